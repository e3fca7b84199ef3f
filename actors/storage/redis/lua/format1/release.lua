#!lua flags=allow-oom
for index = 2, #ARGV do
    if call("SISMEMBER", "owned:" .. me, ARGV[index]) == 1 then
        hand(ARGV[index], me, "")
    end
end
