#!lua flags=allow-oom
-- Its work does not grow with the nodes: it answers with those that have changed since the last
-- beat, and with the loads of a few.
local info, games, lease_ms, wants_to_lead, evict, format, since, acknowledged = unpack(ARGV, 2)
local LOADS, FREED_AT_ONCE, FREE_WITHIN_MS = 16, 16, 3000
local now = now_ms()

call("ZADD", "leases", now + lease_ms, me)
call("HSET", "loads", me, games)
local old_info = call("HGET", "infos", me)
if old_info ~= info then
    call("HSET", "infos", me, info)
    call("ZREM", "evicted", me)
    note_change(me, now)
end

local lapsed, to_free = call("ZRANGEBYSCORE", "leases", "-inf", now), {}
if evict == "1" then
    for _, node in ipairs(lapsed) do
        strike_off(node, now)
        call("ZADD", "evicted", 0, node)
    end
    lapsed, to_free = {}, call("ZRANGEBYSCORE", "evicted", "-inf", now, "LIMIT", 0, FREED_AT_ONCE)
    for _, node in ipairs(to_free) do
        call("ZADD", "evicted", now + FREE_WITHIN_MS, node)
    end
end

local leads, term, newest = unpack(call("HMGET", "facts", "leader", "term", "format"))
newest = tonumber(newest or 0)
if tonumber(format) > newest then
    newest = tonumber(format)
    call("HSET", "facts", "format", format)
end
if wants_to_lead == "1" and not leads and tonumber(format) == newest then
    leads = me -- A term is a time, so that it still rises if Redis has lost the last.
    call("HSET", "facts", "leader", me, "term", math.max(now, (term or 0) + 1))
elseif wants_to_lead == "0" and leads == me then
    leads = false
    call("HDEL", "facts", "leader")
end

since = tonumber(since)
local is_whole, infos = since > now or since <= now - CHANGES_KEPT_MS, {}
if is_whole then
    infos = call("HGETALL", "infos")
else
    for at, node in ipairs(call("ZRANGEBYSCORE", "changes", since, "+inf")) do
        infos[2 * at - 1], infos[2 * at] = node, call("HGET", "infos", node)
    end
end
return {
    { now, is_whole and 1 or 0, infos, call("HLEN", "infos"), lapsed },
    table.concat(call("HRANDFIELD", "loads", LOADS, "WITHVALUES"), " "),
    table.concat(call("HGETALL", "waiting"), " "),
    to_free,
    leads or "",
    newest,
    old_info and 1 or 0,
    lacks_our_documents(acknowledged) and 1 or 0,
}
