#!lua flags=allow-oom
-- Changes of owner. Those that take games return each one's id and new epoch.
local changes = {}

local function take(ids)
    for at, id in ipairs(ids) do
        local epoch, owner = holder_of(call("HGET", "owners", id))
        hand(id, epoch + 1, owner, me)
        ids[at] = { id, epoch + 1 }
    end
    return ids
end

function changes.take_waiting(most, playable)
    most, playable = tonumber(most), cjson.decode(playable)
    local kinds, skipped, ids, seen = as_set(playable.kinds), as_set(playable.skipped), {}, 0
    repeat
        local page = games_of("", seen, math.max(most, 20))
        seen = seen + #page
        for _, id in ipairs(page) do
            if #ids < most and not skipped[id] and kinds[call("HGET", "kinds", id)] then
                ids[#ids + 1] = id
            end
        end
    until #page == 0 or #ids == most
    return take(ids)
end

function changes.take_house(term)
    if not is_latest_term(term) then
        return {}
    end
    call("HSET", "facts", "term", term)
    return take(call("SMEMBERS", "house"))
end

-- Answers 1 if it must be asked again.
function changes.release(ids)
    if not empty_the_log(me) then
        return 1
    end
    for _, id in ipairs(cjson.decode(ids)) do
        if call("ZSCORE", "owned", me .. " " .. id) then
            hand(id, holder_of(call("HGET", "owners", id)), me, "")
        end
    end
    return 0
end

return in_order(function()
    return changes[ARGV[4]](unpack(ARGV, 5))
end)
