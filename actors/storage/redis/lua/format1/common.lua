-- Format 1, which a node uses for as long as it shares Redis with nodes that know no other.
-- Every key starts with "tickhall:". Blobs are packed as in packing.py.
--
--   game:ID        hash: number, kind, house, epoch, owner, bytes of history, expired; then
--                  record, position and snapshot while it is live, or state and result
--   parts:ID       hash: position -> the journal since the snapshot
--   chunks:ID      hash: position -> history
--   key:KEY        the id of the game with that seat key; keys:ID is the set of a game's keys
--   owned:NODE     set of live games. Those that wait for an owner are in "owned:"
--   house          set of the live games that belong with the leader
--   ended:KIND:STATE   ids by number. An empty KIND or STATE stands for all
--   replays        ended games that have history, by the time that they ended
--   growing        live games, by bytes of history; history_bytes is the sum over all games
--   leases         nodes by the time that they die, in ms; cards is a hash of what they say
--   duty, format   the leader, and the newest format that any node has had
--   order:NODE     hash: the number of a node's latest write of each sort
--   claim:NAME     a value; documents is a hash, and document_names keeps them in order
local me = ARGV[1]

local function call(command, key, ...)
    return redis.call(command, "tickhall:" .. key, ...)
end

if call("GET", "upgrade") ~= "shared" then
    return redis.error_reply("format 1 has been left behind")
end

local function now_ms()
    local time = redis.call("TIME")
    return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function another_leads()
    return (call("GET", "duty") or me) ~= me
end

local function is_overtaken(sort, number)
    if tonumber(call("HGET", "order:" .. me, sort) or 0) > tonumber(number) then
        return true
    end
    call("HSET", "order:" .. me, sort, number)
    call("EXPIRE", "order:" .. me, 86400)
    return false
end

local function hand(id, from, to)
    call("SREM", "owned:" .. from, id)
    call("HSET", "game:" .. id, "owner", to)
    if to ~= "" then
        call("ZADD", "leases", "NX", 0, to) -- An owner is always listed, if only to be evicted.
    end
    if to ~= "" or call("SISMEMBER", "house", id) == 0 then
        call("SADD", "owned:" .. to, id)
    end
end

local function strike_off(node)
    for _, id in ipairs(call("SMEMBERS", "owned:" .. node)) do
        hand(id, node, "")
    end
    call("ZREM", "leases", node)
    call("HDEL", "cards", node)
    if call("GET", "duty") == node then
        call("DEL", "duty")
    end
end

local function each_index(kind, state, visit)
    for _, index in ipairs({ ":", kind .. ":", ":" .. state, kind .. ":" .. state }) do
        visit("ended:" .. index)
    end
end
