// What the token of this tab may do. It only chooses what to show: the server checks each call.

import { get } from "../lib/api.js";
import { thisTab } from "../lib/storage.js";

/** Throws an `ApiError` if the server does not take it. */
export async function learnToken(token) {
  const { id, name, scopes } = await get("api/v1/tokens/me", {}, token);
  thisTab.set("token_name", id === "admin" ? null : name);
  thisTab.set("token_scopes", id === "admin" ? null : Object.keys(scopes).join(" "));
}

/** Null for the admin token. */
export const tokenName = () => thisTab.get("token_name");

export const hasScope = (scope) => thisTab.get("token_scopes")?.split(" ").includes(scope) ?? true;
