-- The keys of one shard, each after "tickhall:{TAG}:". Blobs are packed as in packing.py.
--
--   game:ID      hash: number, kind, house, expired; then record, snapshot and seat keys while it
--                is live, or state and result
--   history:ID   hash: position -> chunk
--   owners       hash: id -> "EPOCH NODE", and " ended" once it has. NODE is empty while it waits
--   owned        sorted set of "NODE ID", for live games but the house's that wait
--   kinds        hash: id -> kind, for live games; house is the set of those of the leader
--   positions    hash: id -> the position of a live game's snapshot
--   log          hash: "NODE ROUND" -> many games' parts, as log.py explains
--   unsure       set of the nodes that have had a game taken from them, and may not know it
--   parts        hash: "ID POSITION" -> a part since the snapshot, and ID -> the last position
--   seats        hash: seat key -> id. A key's shard is its own, and not its game's
--   ended        sorted set of "KIND:STATE NUMBER ID". An empty KIND or STATE stands for all
--   growing      live games, by bytes of history
--   replays      ended games that have history, by when they ended; sizes is a hash of its bytes
--   unannounced  ended games that may not be in the log of events yet, by when they ended
--   writers      hash: node -> the number of its latest change here
--   facts        hash: history_bytes, and the term of the latest leader to take the house's games
local function holder_of(entry)
    local epoch, owner, rest = entry:match("^(%d+) (%S*)(.*)$")
    return tonumber(epoch), owner, rest ~= ""
end

local function starting_with(word)
    return "[" .. word .. " ", "(" .. word .. "!"
end

local function games_of(node, skipped, most)
    local first, last = starting_with(node)
    local ids = call("ZRANGEBYLEX", "owned", first, last, "LIMIT", skipped, most)
    for at, member in ipairs(ids) do
        ids[at] = member:sub(#node + 2)
    end
    return ids
end

local function hand(id, epoch, from, to)
    call("ZREM", "owned", from .. " " .. id)
    call("HSET", "owners", id, epoch .. " " .. to)
    if to ~= "" or call("SISMEMBER", "house", id) == 0 then
        call("ZADD", "owned", 0, to .. " " .. id)
    end
    if from ~= "" and from ~= me then
        call("SADD", "unsure", from)
    end
end

-- Stores each "ID EPOCH POSITION LENGTH PART" if the node owns that game at that epoch, and no
-- snapshot has replaced the part. With `wanted`, only for those ids. Returns how many it read.
local function store_parts(node, entries, wanted)
    local games, fields, at, count = {}, {}, 1, 0
    while at <= #entries do
        local _, head, id, epoch, position, length = entries:find("^(%S+) (%d+) (%d+) (%d+) ", at)
        if not head then -- The rest is damaged. Recovery finds that those parts are missing.
            break
        end
        at, count = head + 1 + length, count + 1
        if not games[id] and (not wanted or wanted[id]) then
            local first = tonumber(call("HGET", "positions", id) or 0)
            games[id] = { owner = call("HGET", "owners", id), first = first }
        end
        local game = games[id]
        if game and tonumber(position) >= game.first and game.owner == epoch .. " " .. node then
            fields[#fields + 1] = id .. " " .. position
            fields[#fields + 1] = entries:sub(head + 1, at - 1)
            game.last = math.max(game.last or 0, tonumber(position))
        end
    end
    for id, game in pairs(games) do
        if game.last and game.last > tonumber(call("HGET", "parts", id) or -1) then
            fields[#fields + 1] = id
            fields[#fields + 1] = game.last
        end
    end
    call_with_all("HSET", "parts", fields)
    return count
end

-- Must return true before any game leaves a node. It does a slice of the work at each call.
local function empty_the_log(node)
    local ROUNDS, room = 32, 1000
    for round = 0, ROUNDS - 1 do
        local entries = call("HGET", "log", node .. " " .. round)
        if entries and room <= 0 then
            return false
        elseif entries then
            room = room - store_parts(node, entries)
            call("HDEL", "log", node .. " " .. round)
        end
    end
    return true
end

local function as_set(list)
    local set = {}
    for _, item in ipairs(list) do
        set[item] = true
    end
    return set
end

local function index_entries(id, number, kind, state)
    local entries, rest = {}, " " .. ("0"):rep(19 - #number) .. number .. " " .. id
    for at, index in ipairs({ ":", kind .. ":", ":" .. state, kind .. ":" .. state }) do
        entries[at] = index .. rest
    end
    return entries
end

local function history_bytes(id)
    return tonumber(call("HGET", "sizes", id) or call("ZSCORE", "growing", id) or 0)
end

local function is_latest_term(term)
    return tonumber(term) >= tonumber(call("HGET", "facts", "term") or 1)
end

-- An answer, with how many games are ours and how many wait, and when that was so.
local function with_counts(answer)
    local ours = call("ZLEXCOUNT", "owned", starting_with(me))
    return { answer, ours, call("ZLEXCOUNT", "owned", starting_with("")), now_us() }
end

-- ARGV[2] numbers this change, and ARGV[3] is the last that the node has had an answer to. If the
-- shard lacks that one, as after a failover, nothing is done and the answer is nil.
local function in_order(change)
    local latest = tonumber(call("HGET", "writers", me) or 0)
    if latest < tonumber(ARGV[3]) then
        return false
    elseif latest > tonumber(ARGV[2]) then
        return redis.error_reply("a later write came first")
    end
    call("HSET", "writers", me, ARGV[2])
    return with_counts(change())
end
