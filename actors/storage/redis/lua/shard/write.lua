#!lua
-- The games of the plan are checked one by one. Those of the log are the node's unless it is unsure.
local term, round, logged, still_needed, parts, plan, blobs = unpack(ARGV, 4)
local refused, freed_keys, positions, last_parts, added_bytes = {}, {}, {}, {}, 0

local function blob(span)
    return blobs:sub(span[1], span[2])
end

local function enter(id, epoch, number, kind, house)
    call("HSET", "game:" .. id, "number", number, "kind", kind, "house", house)
    call("HSET", "kinds", id, kind)
    if house == 1 then
        call("SADD", "house", id)
    end
    hand(id, epoch, "", me)
end

local function add_chunks(id, chunks)
    local added = 0
    for _, chunk in ipairs(chunks) do
        local data = blob(chunk[2])
        added = added + #data * call("HSET", "history:" .. id, chunk[1], data)
    end
    added_bytes = added_bytes + added
    call("ZINCRBY", "growing", added, id)
end

local function drop_parts(id)
    local last = last_parts[id]
    if last then
        local fields = { id }
        for position = tonumber(call("HGET", "positions", id) or 0), tonumber(last) do
            fields[#fields + 1] = ("%s %d"):format(id, position)
        end
        call_with_all("HDEL", "parts", fields)
    end
end

local function add_keys(id, keys)
    local known = call("HGET", "game:" .. id, "keys") or "\n"
    for _, key in ipairs(keys) do
        if not known:find("\n" .. key .. "\n", 1, true) then
            known = known .. key .. "\n"
        end
    end
    call("HSET", "game:" .. id, "keys", known)
end

local function finish(id, epoch, number, kind, state, result)
    local game = "game:" .. id
    drop_parts(id)
    for key in (call("HGET", game, "keys") or ""):gmatch("[^\n]+") do
        freed_keys[#freed_keys + 1] = { key, id }
    end
    call("HSET", game, "state", state, "result", result)
    call("HDEL", game, "record", "snapshot", "keys")
    call("HDEL", "positions", id)
    call("HSET", "owners", id, epoch .. " " .. me .. " ended")
    call("ZREM", "owned", me .. " " .. id)
    call("HDEL", "kinds", id)
    call("SREM", "house", id)
    call("ZADD", "unannounced", now_ms(), id)
    local size = call("ZSCORE", "growing", id)
    if size then
        call("ZREM", "growing", id)
        call("HSET", "sizes", id, tonumber(size))
        call("ZADD", "replays", call("HEXISTS", game, "expired") == 1 and 0 or now_ms(), id)
    end
    for _, entry in ipairs(index_entries(id, number, kind, state)) do
        call("ZADD", "ended", 0, entry)
    end
end

local function store(id, epoch, rare)
    if rare.chunks then
        add_chunks(id, rare.chunks)
    end
    if rare.result then
        return finish(id, epoch, rare.title[1], rare.title[2], rare.result[1], blob(rare.result[2]))
    end
    local fields = rare.record and { "record", blob(rare.record) } or {}
    if rare.snapshot then
        drop_parts(id)
        fields[#fields + 1] = "snapshot"
        fields[#fields + 1] = blob(rare.snapshot[2])
        positions[#positions + 1] = id
        positions[#positions + 1] = rare.snapshot[1]
    end
    call_with_all("HSET", "game:" .. id, fields)
    if rare.keys then
        add_keys(id, rare.keys)
    end
end

-- For a game that is not plainly ours. True if the write is to be stored.
local function settle(id, epoch, entry, title)
    if not entry then -- It is new, or Redis has lost it. Then its next snapshot brings it back.
        if title and title[3] == 1 and not is_latest_term(term) then
            refused[#refused + 1] = id
        elseif title then
            enter(id, epoch, unpack(title))
            return true
        end
        return false
    end
    local known, owner, has_ended = holder_of(entry)
    if not has_ended and tonumber(epoch) > known then -- Redis has lost our adoption of it.
        hand(id, epoch, owner, me)
        return true
    elseif owner ~= me or tonumber(epoch) ~= known then
        refused[#refused + 1] = id
    end
    return false
end

local function check_and_store(writes)
    local ids = {}
    for at, write in ipairs(writes) do
        ids[at] = write[1]
    end
    local entries, lasts = call("HMGET", "owners", unpack(ids)), call("HMGET", "parts", unpack(ids))
    for at, write in ipairs(writes) do
        local id, epoch, rare = unpack(write)
        last_parts[id] = lasts[at]
        if entries[at] == epoch .. " " .. me or settle(id, epoch, entries[at], rare.title) then
            store(id, epoch, rare)
        end
    end
    call_with_all("HSET", "positions", positions)
    if added_bytes > 0 then
        call("HINCRBY", "facts", "history_bytes", added_bytes)
    end
end

local function add_to_the_log()
    if still_needed ~= "[]" then
        local oldest = call("HGET", "log", me .. " " .. round)
        store_parts(me, oldest or "", as_set(cjson.decode(still_needed)))
    end
    call("HSET", "log", me .. " " .. round, logged)
end

return in_order(function()
    if round == "trusts none" then
        call("SREM", "unsure", me)
    elseif logged ~= "" and (ARGV[3] == "0" or call("SISMEMBER", "unsure", me) == 1) then
        return {} -- Its trust dates from before a loss, or from before a game was taken.
    elseif logged ~= "" then
        add_to_the_log()
    end
    if plan ~= "[]" then
        check_and_store(cjson.decode(plan))
    end
    store_parts(me, parts)
    return { refused, freed_keys }
end)
