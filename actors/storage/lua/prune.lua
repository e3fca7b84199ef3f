#!lua flags=allow-oom
-- The too old, then the oldest, and as a last resort the longest games still being played.
-- Returns 1 if there may be more to do.
local oldest = now_ms() - ARGV[2] * 1000
local most_bytes, most_results, steps = tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])

local function expire(id)
    call("DECRBY", "history_bytes", call("HGET", "game:" .. id, "bytes") or 0)
    call("HSET", "game:" .. id, "bytes", 0, "expired", 1)
    call("DEL", "chunks:" .. id)
    call("ZREM", "replays", id)
    call("ZREM", "growing", id)
end

local function forget(id)
    expire(id)
    local kind, state = unpack(call("HMGET", "game:" .. id, "kind", "state"))
    each_index(kind or "", state or "", function(index)
        call("ZREM", index, id)
    end)
    call("DEL", "game:" .. id)
end

for _ = 1, steps do
    local too_much = tonumber(call("GET", "history_bytes") or 0) > most_bytes
    local first, ended_at = unpack(call("ZRANGE", "replays", 0, 0, "WITHSCORES"))
    local longest = too_much and call("ZRANGE", "growing", -1, -1)[1]
    if first and (too_much or tonumber(ended_at) <= oldest) then
        expire(first)
    elseif longest then
        expire(longest)
    elseif call("ZCARD", "ended::") > most_results then
        forget(call("ZRANGE", "ended::", 0, 0)[1])
    else
        return 0
    end
end
return 1
