#!lua flags=no-writes
local reads = {}

function reads.owned()
    return call("SMEMBERS", "owned:" .. me)
end

-- By the same rules as write.lua.
function reads.refused(games)
    local refused = {}
    for _, game in ipairs(cjson.decode(games)) do
        local id, epoch, house = unpack(game)
        local known, owner, state = unpack(call("HMGET", "game:" .. id, "epoch", "owner", "state"))
        local is_ours = not (house and another_leads())
        if known then
            known = tonumber(known)
            is_ours = (not state and epoch > known) or (owner == me and epoch == known)
        end
        if not is_ours then
            refused[#refused + 1] = id
        end
    end
    return refused
end

function reads.waiting_kinds()
    local kinds = {}
    for _, id in ipairs(call("SMEMBERS", "owned:")) do
        kinds[#kinds + 1] = call("HGET", "game:" .. id, "kind") or nil
    end
    return kinds
end

function reads.locate(id_or_key)
    local id = call("GET", "key:" .. id_or_key) or id_or_key
    local owner, state, kind = unpack(call("HMGET", "game:" .. id, "owner", "state", "kind"))
    return owner and not state and { id, owner, kind } or {}
end

function reads.documents(start, last, limit)
    local rows = call("ZRANGEBYLEX", "document_names", start, last, "LIMIT", 0, limit)
    for at, name in ipairs(rows) do
        rows[at] = { name, call("HGET", "documents", name) }
    end
    return rows
end

return reads[ARGV[2]](unpack(ARGV, 3))
