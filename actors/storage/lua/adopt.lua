#!lua flags=allow-oom
local ids, orphans = {}, {}
if ARGV[2] ~= "house" then
    ids = call("SPOP", "owned:", ARGV[2])
elseif call("GET", "duty") == me then
    ids = call("SMEMBERS", "house")
end
for _, id in ipairs(ids) do
    local game = "game:" .. id
    local owner = call("HGET", game, "owner")
    if owner then
        hand(id, owner, me)
        orphans[#orphans + 1] = {
            id,
            call("HINCRBY", game, "epoch", 1),
            call("HMGET", game, "number", "kind", "house", "record", "position", "snapshot"),
            call("HGETALL", "parts:" .. id),
        }
    end
end
return orphans
