#!lua flags=allow-oom
-- Removes the replays of the games in ARGV[2], and all that is left of those in ARGV[3].
local function expire(id)
    call("HINCRBY", "facts", "history_bytes", 0 - history_bytes(id))
    call("HDEL", "sizes", id)
    call("UNLINK", "history:" .. id)
    call("ZREM", "replays", id)
    call("ZREM", "growing", id)
end

for _, id in ipairs(cjson.decode(ARGV[2])) do
    expire(id)
    if call("HEXISTS", "owners", id) == 1 then
        call("HSET", "game:" .. id, "expired", 1)
    end
end
for _, id in ipairs(cjson.decode(ARGV[3])) do
    local number, kind, state = unpack(call("HMGET", "game:" .. id, "number", "kind", "state"))
    if state then
        expire(id)
        call("ZREM", "ended", unpack(index_entries(id, number, kind, state)))
        call("HDEL", "owners", id)
        call("ZREM", "unannounced", id)
        call("DEL", "game:" .. id)
    end
end
