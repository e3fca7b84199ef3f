#!lua flags=no-writes
-- Long lists of words are joined with spaces, which the caller splits faster than it parses arrays.
local reads = {}

function reads.check(acknowledged, wants_writers)
    if tonumber(call("HGET", "writers", me) or 0) < tonumber(acknowledged) then
        return false
    end
    return with_counts(wants_writers == "1" and table.concat(call("HKEYS", "writers"), " ") or "")
end

function reads.owned()
    return games_of(me, 0, -1)
end

function reads.orphans(ids)
    local orphans = {}
    for at, id in ipairs(cjson.decode(ids)) do
        local game = call("HMGET", "game:" .. id, "number", "kind", "house", "record", "snapshot")
        local first, parts = tonumber(call("HGET", "positions", id) or 0), {}
        for position = first, tonumber(call("HGET", "parts", id) or -1) do
            parts[#parts + 1] = call("HGET", "parts", ("%s %d"):format(id, position))
            if not parts[#parts] then
                break
            end
        end
        orphans[at] = { game, first, parts }
    end
    return orphans
end

-- By the same rules as write.lua.
function reads.refused(term, games)
    local refused = {}
    for _, game in ipairs(cjson.decode(games)) do
        local id, epoch, house = unpack(game)
        local entry, is_ours = call("HGET", "owners", id), not house or is_latest_term(term)
        if entry then
            local known, owner, has_ended = holder_of(entry)
            is_ours = (not has_ended and epoch > known) or (owner == me and epoch == known)
        end
        if not is_ours then
            refused[#refused + 1] = id
        end
    end
    return refused
end

function reads.waiting_kinds()
    local kinds = games_of("", 0, -1)
    for at, id in ipairs(kinds) do
        kinds[at] = call("HGET", "kinds", id)
    end
    return table.concat(kinds, " ")
end

-- A live game's owner and kind, or the id that a seat key leads to.
function reads.locate(id_or_key)
    local kind = call("HGET", "kinds", id_or_key)
    if kind then
        return { (select(2, holder_of(call("HGET", "owners", id_or_key)))), kind }
    end
    return call("HGET", "seats", id_or_key)
end

-- "KIND:STATE NUMBER ID" for each ended game between two such entries.
function reads.index(first, last, newest_first, limit)
    local command = newest_first == "1" and "ZREVRANGEBYLEX" or "ZRANGEBYLEX"
    return table.concat(call(command, "ended", first, last, "LIMIT", 0, limit), " ")
end

function reads.results(ids)
    ids = cjson.decode(ids)
    for at, id in ipairs(ids) do
        ids[at] = call("HGET", "game:" .. id, "result")
    end
    return ids
end

-- "ID TIME" for the games with replays that ended by a time, the latest first.
function reads.replays(latest, limit)
    return table.concat(call("ZREVRANGEBYSCORE", "replays", latest, "(0", "WITHSCORES", "LIMIT", 0, limit), " ")
end

function reads.history(id)
    local state, expired = unpack(call("HMGET", "game:" .. id, "state", "expired"))
    return state and not expired and call("HGETALL", "history:" .. id) or {}
end

-- "RANK ID SIZE" for the games that retention comes to first, the size of all, and the time.
function reads.first_to_go(which, limit)
    local rows = {}
    if which == "results" then
        local first, last = starting_with(":")
        for at, entry in ipairs(call("ZRANGEBYLEX", "ended", first, last, "LIMIT", 0, limit)) do
            rows[at] = entry:sub(3) .. " 1"
        end
        return { table.concat(rows, " "), call("ZLEXCOUNT", "ended", first, last), now_ms() }
    end
    local command, sign = "ZRANGE", ""
    if which == "growing" then
        command, sign = "ZREVRANGE", "-"
    end
    local page = call(command, which, 0, limit - 1, "WITHSCORES")
    for at = 1, #page, 2 do
        rows[#rows + 1] = sign .. page[at + 1] .. " " .. page[at] .. " " .. history_bytes(page[at])
    end
    local total = tonumber(call("HGET", "facts", "history_bytes") or 0)
    return { table.concat(rows, " "), total, now_ms() }
end

return reads[ARGV[2]](unpack(ARGV, 3))
