#!lua flags=allow-oom
local info, lease_ms, wants_to_lead, evict, format = unpack(ARGV, 2)
local now = now_ms()
call("ZADD", "leases", now + lease_ms, me)
local is_new = call("HSET", "cards", me, info)
if evict == "1" then
    for _, node in ipairs(call("ZRANGEBYSCORE", "leases", "-inf", now)) do
        strike_off(node)
    end
end

local newest = tonumber(call("GET", "format") or 0)
if tonumber(format) > newest then
    newest = tonumber(format)
    call("SET", "format", format)
end
if wants_to_lead == "1" and tonumber(format) == newest then
    call("SET", "duty", me, "NX")
elseif wants_to_lead == "0" and not another_leads() then
    call("DEL", "duty")
end

local members = {}
for _, node in ipairs(call("ZRANGEBYSCORE", "leases", now + 1, "+inf")) do
    members[#members + 1] = { node, call("HGET", "cards", node), call("SCARD", "owned:" .. node) }
end
return { members, call("SCARD", "owned:"), call("GET", "duty") or "", newest, is_new }
