#!lua flags=allow-oom
-- There are only a few of these, and no node can start without them.
local key, value = "claim:" .. ARGV[2], ARGV[3]
call("SET", key, value, "NX")
return call("GET", key)
