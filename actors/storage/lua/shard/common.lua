-- The keys of one shard, each after "tickhall:{TAG}:". Blobs are packed as in packing.py.
--
--   game:ID      hash: number, kind, house, expired; then record, position, snapshot and seat keys
--                while it is live, or state and result
--   history:ID   hash: position -> chunk
--   owners       hash: id -> "EPOCH NODE", and " ended" once it has. NODE is empty while it waits
--   owned        sorted set of "NODE ID", for live games but the house's that wait
--   kinds        hash: id -> kind, for live games; house is the set of those of the leader
--   parts        hash: "ID POSITION" -> a part since the snapshot, and ID -> the last position
--   seats        hash: seat key -> id. A key's shard is its own, and not its game's
--   ended        sorted set of "KIND:STATE NUMBER ID". An empty KIND or STATE stands for all
--   sizes        hash: id -> bytes of history
--   growing      live games, by bytes of history; replays has ended ones, by when they ended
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
end

local function index_entries(id, number, kind, state)
    local entries, rest = {}, " " .. ("0"):rep(19 - #number) .. number .. " " .. id
    for at, index in ipairs({ ":", kind .. ":", ":" .. state, kind .. ":" .. state }) do
        entries[at] = index .. rest
    end
    return entries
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
