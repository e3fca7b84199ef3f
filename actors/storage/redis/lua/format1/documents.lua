#!lua
if another_leads() then
    return 0
end
-- Documents are written by many tasks at once, so each has an order of its own.
for index = 3, #ARGV, 2 do
    if is_overtaken("document " .. ARGV[index], ARGV[2]) then
        return redis.error_reply("a later change came first")
    end
end
for index = 3, #ARGV, 2 do
    local name, blob = ARGV[index], ARGV[index + 1]
    if blob == "" then
        call("HDEL", "documents", name)
        call("ZREM", "document_names", name)
        call("HDEL", "order:" .. me, "document " .. name)
    else
        call("HSET", "documents", name, blob)
        call("ZADD", "document_names", 0, name)
    end
end
return 1
