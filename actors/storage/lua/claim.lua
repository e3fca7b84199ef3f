#!lua
local key, value, keep_ms = "claim:" .. ARGV[2], ARGV[3], ARGV[4]
if call("SET", key, value, "NX") and keep_ms ~= "0" then
    call("PEXPIRE", key, keep_ms)
end
return call("GET", key)
