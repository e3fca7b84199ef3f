#!lua flags=allow-oom
local changes = {}

function changes.leave()
    strike_off(me, now_ms())
end

function changes.freed(...)
    call("ZREM", "evicted", ...)
end

-- Owners that a shard knows and the registry may not. Those that are silent get evicted.
function changes.suspect(...)
    for _, node in ipairs({ ... }) do
        call("ZADD", "leases", "NX", 0, node)
    end
end

function changes.count_waiting(counts)
    for _, count in ipairs(cjson.decode(counts)) do
        local shard, games, at = unpack(count)
        if tonumber(at) >= tonumber(call("HGET", "counted_at", shard) or 0) then
            call("HSET", "counted_at", shard, at)
            if games > 0 then
                call("HSET", "waiting", shard, games)
            else
                call("HDEL", "waiting", shard)
            end
        end
    end
    return table.concat(call("HGETALL", "waiting"), " ")
end

return changes[ARGV[2]](unpack(ARGV, 3))
