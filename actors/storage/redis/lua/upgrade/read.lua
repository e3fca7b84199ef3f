#!lua flags=no-writes
-- The ended games that have not moved yet.
local reads = {}

function reads.result(id)
    return call("HGET", "game:" .. id, "result")
end

function reads.by_id(ids)
    ids = cjson.decode(ids)
    for at, id in ipairs(ids) do
        ids[at] = call("HGET", "game:" .. id, "result")
    end
    return ids
end

function reads.results(index, start, newest_first, limit)
    local command, last = "ZRANGEBYSCORE", "+inf"
    if newest_first == "1" then
        command, last = "ZREVRANGEBYSCORE", "-inf"
    end
    local rows = call(command, "ended:" .. index, start, last, "LIMIT", 0, limit)
    for at, id in ipairs(rows) do
        rows[at] = call("HMGET", "game:" .. id, "number", "result")
    end
    return rows
end

-- "ID TIME" for the games with replays that ended by a time, the latest first.
function reads.replays(latest, limit)
    return table.concat(call("ZREVRANGEBYSCORE", "replays", latest, "(0", "WITHSCORES", "LIMIT", 0, limit), " ")
end

function reads.history(id)
    local state, expired = unpack(call("HMGET", "game:" .. id, "state", "expired"))
    return state and not expired and call("HGETALL", "chunks:" .. id) or {}
end

return reads[ARGV[2]](unpack(ARGV, 3))
