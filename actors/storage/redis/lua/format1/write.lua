#!lua
if is_overtaken("games", ARGV[2]) then
    return redis.error_reply("a later write came first")
end
local blobs, read, refused = ARGV[4], 0, {}

local function next_blob(length)
    read = read + length
    return blobs:sub(read - length + 1, read)
end

-- Puts each blob in place of its length, in the order that they were added.
local function fill_in(parts, rare)
    for _, pairs_of in ipairs({ parts, rare.chunks or {}, { rare.snapshot } }) do
        for _, pair in ipairs(pairs_of) do
            pair[2] = next_blob(pair[2])
        end
    end
    rare.record = rare.record and next_blob(rare.record)
    if rare.result then
        rare.result[2] = next_blob(rare.result[2])
    end
end

local function enter(id, epoch, number, kind, house)
    call("HSET", "game:" .. id, "number", number, "kind", kind, "house", house, "epoch", epoch)
    if house == 1 then
        call("SADD", "house", id)
    end
    hand(id, "", me)
end

local function add_chunks(id, chunks)
    local added = 0
    for _, chunk in ipairs(chunks) do
        added = added + #chunk[2] - call("HSTRLEN", "chunks:" .. id, chunk[1])
        call("HSET", "chunks:" .. id, chunk[1], chunk[2])
    end
    call("INCRBY", "history_bytes", added)
    call("ZADD", "growing", call("HINCRBY", "game:" .. id, "bytes", added), id)
end

local function finish(id, number, kind, state, result)
    call("HDEL", "game:" .. id, "record", "position", "snapshot")
    call("HSET", "game:" .. id, "state", state, "result", result)
    for _, key in ipairs(call("SMEMBERS", "keys:" .. id)) do
        if call("GET", "key:" .. key) == id then
            call("DEL", "key:" .. key)
        end
    end
    call("DEL", "keys:" .. id)
    call("DEL", "parts:" .. id)
    call("SREM", "owned:" .. me, id)
    call("SREM", "house", id)
    if call("ZREM", "growing", id) == 1 then
        local expired = call("HEXISTS", "game:" .. id, "expired") == 1
        call("ZADD", "replays", expired and 0 or now_ms(), id)
    end
    each_index(kind, state, function(index)
        call("ZADD", index, number, id)
    end)
end

local function store(id, parts, rare)
    if rare.chunks then
        add_chunks(id, rare.chunks)
    end
    if rare.result then
        return finish(id, rare.title[1], rare.title[2], rare.result[1], rare.result[2])
    end
    if rare.snapshot then
        call("HSET", "game:" .. id, "position", rare.snapshot[1], "snapshot", rare.snapshot[2])
        call("DEL", "parts:" .. id)
    end
    if rare.record then
        call("HSET", "game:" .. id, "record", rare.record)
    end
    for _, part in ipairs(parts) do
        call("HSET", "parts:" .. id, part[1], part[2])
    end
    for _, key in ipairs(rare.keys or {}) do
        call("SET", "key:" .. key, id)
        call("SADD", "keys:" .. id, key)
    end
end

for _, write in ipairs(cjson.decode(ARGV[3])) do
    local id, epoch, parts, rare = unpack(write)
    fill_in(parts, rare)
    local known, owner, state = unpack(call("HMGET", "game:" .. id, "epoch", "owner", "state"))
    if not known then -- It is new, or Redis has lost it. Then its next snapshot brings it back.
        if rare.title and rare.title[3] == 1 and another_leads() then
            refused[#refused + 1] = id
        elseif rare.title then
            enter(id, epoch, unpack(rare.title))
            store(id, parts, rare)
        end
    elseif not state and epoch > tonumber(known) then -- Redis has lost our adoption of it.
        call("HSET", "game:" .. id, "epoch", epoch)
        hand(id, owner, me)
        store(id, parts, rare)
    elseif owner ~= me or epoch ~= tonumber(known) then
        refused[#refused + 1] = id
    elseif not state then
        store(id, parts, rare)
    end
end
return refused
