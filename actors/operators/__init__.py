"""What lets a team run a service: tokens, the audit log and bans."""
