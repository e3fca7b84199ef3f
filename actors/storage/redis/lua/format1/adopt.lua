#!lua flags=allow-oom
local function as_set(list)
    local set = {}
    for _, item in ipairs(list) do
        set[item] = true
    end
    return set
end

-- Takes up to `wanted` ids out of the waiting games, and leaves those that we cannot play.
local function take_playable(wanted, playable)
    local kinds, skipped, ids, cursor = as_set(playable.kinds), as_set(playable.skipped), {}, "0"
    repeat
        local page = call("SSCAN", "owned:", cursor, "COUNT", 250)
        cursor = page[1]
        for _, id in ipairs(page[2]) do
            if #ids < wanted and not skipped[id] then
                local kind = call("HGET", "game:" .. id, "kind")
                if (not kind or kinds[kind]) and call("SREM", "owned:", id) == 1 then
                    ids[#ids + 1] = id
                end
            end
        end
    until cursor == "0" or #ids == wanted
    return ids
end

local ids, orphans = {}, {}
if ARGV[2] ~= "house" then
    ids = take_playable(tonumber(ARGV[2]), cjson.decode(ARGV[3]))
elseif call("GET", "duty") == me then
    ids = call("SMEMBERS", "house")
end
for _, id in ipairs(ids) do
    local game = "game:" .. id
    local owner = call("HGET", game, "owner")
    if owner then
        hand(id, owner, me)
        orphans[#orphans + 1] = {
            id,
            call("HINCRBY", game, "epoch", 1),
            call("HMGET", game, "number", "kind", "house", "record", "position", "snapshot"),
            call("HGETALL", "parts:" .. id),
        }
    end
end
return orphans
