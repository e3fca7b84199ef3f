-- The registry's keys, each after "tickhall:{nodes}:". Times are in ms.
--
--   leases       nodes by the time that they die
--   infos        hash: what each node says of itself; loads has how many games it owns
--   changes      nodes by the time that their info last came, changed or went
--   evicted      nodes whose games may still be theirs, by when another node is to free them
--   waiting      hash: shard -> its games that wait for an owner, if any. The shards are the
--                authority, and counted_at has when each was counted, in µs
--   facts        hash: leader, its term, and the newest format that any node has had
--   documents    hash, and document_names keeps them in order
--   writers      hash: node -> the number of its latest change to documents
--   order:NODE   hash: the same for each document
local function leader()
    return call("HGET", "facts", "leader")
end

local function another_leads()
    return (leader() or me) ~= me
end

local function lacks_our_documents(acknowledged)
    return tonumber(call("HGET", "writers", me) or 0) < tonumber(acknowledged)
end

local CHANGES_KEPT_MS = 600000

local function note_change(node, now)
    call("ZADD", "changes", now, node)
    call("ZREMRANGEBYSCORE", "changes", "-inf", now - CHANGES_KEPT_MS)
end

local function strike_off(node, now)
    call("ZREM", "leases", node)
    for _, hash in ipairs({ "infos", "loads", "writers" }) do
        call("HDEL", hash, node)
    end
    note_change(node, now)
    if leader() == node then
        call("HDEL", "facts", "leader")
    end
end
