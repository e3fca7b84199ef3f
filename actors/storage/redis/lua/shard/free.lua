#!lua flags=allow-oom
-- Leaves the games of nodes that have gone for others to adopt. Answers 1 if there may be more.
local room = tonumber(ARGV[2])
for _, node in ipairs({ unpack(ARGV, 3) }) do
    if not empty_the_log(node) then
        return with_counts(1)
    end
    for _, id in ipairs(games_of(node, 0, room)) do
        hand(id, holder_of(call("HGET", "owners", id)), node, "")
        room = room - 1
    end
    if room == 0 then
        return with_counts(1)
    end
    call("SREM", "unsure", node)
    call("HDEL", "writers", node) -- If it is alive after all, this tells it to check its games.
end
return with_counts(0)
