#!lua
return in_order(function()
    for _, seat in ipairs(cjson.decode(ARGV[4])) do
        local key, id, is_live = unpack(seat)
        if is_live then
            call("HSET", "seats", key, id)
        elseif call("HGET", "seats", key) == id then
            call("HDEL", "seats", key)
        end
    end
    return 1
end)
