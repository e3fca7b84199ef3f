#!lua
local key, value, keep_ms = "claim:" .. ARGV[2], ARGV[3], ARGV[4]
call("SET", key, value, "NX", "PX", keep_ms)
return call("GET", key)
