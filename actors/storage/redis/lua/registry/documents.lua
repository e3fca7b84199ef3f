#!lua
local number, order = tonumber(ARGV[2]), "order:" .. me
if another_leads() then
    return 0
elseif lacks_our_documents(ARGV[3]) then -- This change builds on those that are lost.
    return redis.error_reply("it has lost earlier changes, so competitions are being read again")
end
-- Documents are written by many tasks at once, so each has an order of its own.
for index = 4, #ARGV, 2 do
    if tonumber(call("HGET", order, ARGV[index]) or 0) > number then
        return redis.error_reply("a later change came first")
    end
end
for index = 4, #ARGV, 2 do
    local name, blob = ARGV[index], ARGV[index + 1]
    if blob == "" then
        call("HDEL", "documents", name)
        call("ZREM", "document_names", name)
        call("HDEL", order, name)
    else
        call("HSET", "documents", name, blob)
        call("ZADD", "document_names", 0, name)
        call("HSET", order, name, number)
    end
end
call("EXPIRE", order, 86400)
call("HSET", "writers", me, math.max(number, tonumber(call("HGET", "writers", me) or 0)))
return 1
