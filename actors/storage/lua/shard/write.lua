#!lua
-- Most games bring only a part, so those of all games are checked and stored in one command each.
local term, plan, blobs = ARGV[4], cjson.decode(ARGV[5]), ARGV[6]
local new_parts, old_parts, refused, freed_keys = {}, {}, {}, {}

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
        added = added + #data - call("HSTRLEN", "history:" .. id, chunk[1])
        call("HSET", "history:" .. id, chunk[1], data)
    end
    call("HINCRBY", "facts", "history_bytes", added)
    call("ZADD", "growing", call("HINCRBY", "sizes", id, added), id)
end

local function drop_parts(id)
    local last = call("HGET", "parts", id)
    if last then
        old_parts[#old_parts + 1] = id
        for position = tonumber(call("HGET", "game:" .. id, "position") or 0), tonumber(last) do
            old_parts[#old_parts + 1] = ("%s %d"):format(id, position)
        end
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
    call("HDEL", game, "record", "position", "snapshot", "keys")
    call("HSET", "owners", id, epoch .. " " .. me .. " ended")
    call("ZREM", "owned", me .. " " .. id)
    call("HDEL", "kinds", id)
    call("SREM", "house", id)
    if call("ZREM", "growing", id) == 1 then
        call("ZADD", "replays", call("HEXISTS", game, "expired") == 1 and 0 or now_ms(), id)
    end
    for _, entry in ipairs(index_entries(id, number, kind, state)) do
        call("ZADD", "ended", 0, entry)
    end
end

local function store_rare(id, epoch, rare)
    if rare.chunks then
        add_chunks(id, rare.chunks)
    end
    if rare.result then
        return finish(id, epoch, rare.title[1], rare.title[2], rare.result[1], blob(rare.result[2]))
    end
    if rare.snapshot then
        drop_parts(id)
        call("HSET", "game:" .. id, "position", rare.snapshot[1], "snapshot", blob(rare.snapshot[2]))
    end
    if rare.record then
        call("HSET", "game:" .. id, "record", blob(rare.record))
    end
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

return in_order(function()
    local ids, count, by_me = {}, 0, " " .. me
    for at, write in ipairs(plan) do
        ids[at] = write[1]
    end
    for at, entry in ipairs(call("HMGET", "owners", unpack(ids))) do
        local id, epoch, parts, rare = unpack(plan[at])
        if entry == epoch .. by_me or settle(id, epoch, entry, rare and rare.title) then
            if rare then
                store_rare(id, epoch, rare)
            end
            for part = 1, #parts, 3 do
                new_parts[count + 1] = id .. " " .. parts[part]
                new_parts[count + 2] = blobs:sub(parts[part + 1], parts[part + 2])
                count = count + 2
            end
            if #parts > 0 then
                new_parts[count + 1], new_parts[count + 2] = id, parts[#parts - 2]
                count = count + 2
            end
        end
    end
    call_with_all("HDEL", "parts", old_parts)
    call_with_all("HSET", "parts", new_parts)
    return { refused, freed_keys }
end)
