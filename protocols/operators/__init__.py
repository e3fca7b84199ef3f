"""The routes for tokens, the audit log and bans, and what enforces bans."""
