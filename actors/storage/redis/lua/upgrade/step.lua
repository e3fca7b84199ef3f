#!lua flags=allow-oom
-- Takes the next step, and answers with the stage. Each game moves whole, and is never in both.
local me, registry, shards = ARGV[1], ARGV[2], cjson.decode(ARGV[3])
local GAMES_A_STEP, PAUSE_MS, LEASE_MS = 50, 10, 5000

local function as_table(flat)
    local fields = {}
    for at = 1, #flat, 2 do
        fields[flat[at]] = flat[at + 1]
    end
    return fields
end

local function rename(old, new)
    if call("EXISTS", old) == 1 then
        call("RENAME", old, "tickhall:" .. new)
    end
end

-- As in keys.py.
local function shard_of(name)
    local sum = 0
    for at = 1, #name do
        sum = sum + name:byte(at)
    end
    return shards[sum % #shards + 1]
end

local function move_history(id, shard, size)
    rename("chunks:" .. id, shard .. "history:" .. id)
    call("HINCRBY", shard .. "facts", "history_bytes", size)
    if call("ZSCORE", "replays", id) then
        call("HSET", shard .. "sizes", id, size)
    end
    for _, set in ipairs({ "growing", "replays" }) do
        local score = call("ZSCORE", set, id)
        if score then
            call("ZADD", shard .. set, score, id)
            call("ZREM", set, id)
        end
    end
end

local function move_live(id, shard, kind, house, owner)
    call("HSET", shard .. "kinds", id, kind)
    if house == "1" then
        call("SADD", shard .. "house", id)
    end
    if owner ~= "" or house ~= "1" then
        call("ZADD", shard .. "owned", 0, owner .. " " .. id)
    end
    if owner ~= "" then
        call("HSETNX", shard .. "writers", owner, 0)
    end
    call("HSET", shard .. "positions", id, call("HGET", shard .. "game:" .. id, "position") or 0)
    call("HDEL", shard .. "game:" .. id, "position")
    local last = -1
    for position, part in pairs(as_table(call("HGETALL", "parts:" .. id))) do
        call("HSET", shard .. "parts", id .. " " .. position, part)
        last = math.max(last, tonumber(position))
    end
    call("HSET", shard .. "parts", id, last)
    local keys = "\n"
    for _, key in ipairs(call("SMEMBERS", "keys:" .. id)) do
        if call("GET", "key:" .. key) == id then
            keys = keys .. key .. "\n"
            call("HSET", shard_of(key) .. "seats", key, id)
            call("DEL", "key:" .. key)
        end
    end
    call("HSET", shard .. "game:" .. id, "keys", keys)
    call("DEL", "parts:" .. id, "tickhall:keys:" .. id)
end

local function move_ended(id, shard, number, kind, state)
    local rest = " " .. ("0"):rep(19 - #number) .. number .. " " .. id
    for _, index in ipairs({ ":", kind .. ":", ":" .. state, kind .. ":" .. state }) do
        call("ZADD", shard .. "ended", 0, index .. rest)
        call("ZREM", "ended:" .. index, id)
    end
end

local function move(id)
    local number, kind, house, epoch, owner, state, size = unpack(
        call("HMGET", "game:" .. id, "number", "kind", "house", "epoch", "owner", "state", "bytes")
    )
    if not (number and kind and epoch and owner) then -- Something else has removed it.
        return call("ZREM", "ended::", id)
    end
    local shard = shard_of(id)
    call("HDEL", "game:" .. id, "epoch", "owner", "bytes")
    rename("game:" .. id, shard .. "game:" .. id)
    call("HSET", shard .. "owners", id, epoch .. " " .. owner .. (state and " ended" or ""))
    move_history(id, shard, tonumber(size or 0))
    if state then
        move_ended(id, shard, number, kind, state)
    else
        move_live(id, shard, kind, house, owner)
    end
end

local function only_newer_nodes_remain()
    local all_newer = true
    call("HSET", "upgrade_nodes", me, 1)
    for _, node in ipairs(call("ZRANGE", "leases", 0, -1)) do
        call("HSETNX", "upgrade_nodes", node, 0)
        all_newer = all_newer and call("HGET", "upgrade_nodes", node) == "1"
    end
    return all_newer
end

-- An older node that was only cut off finds its writes refused for good, so its games stay paused.
local function shut_out_older_nodes()
    for node, is_newer in pairs(as_table(call("HGETALL", "upgrade_nodes"))) do
        call("DEL", "order:" .. node)
        if is_newer == "0" then
            call("HSET", "order:" .. node, "games", "1e18")
        end
    end
    call("SET", "duty", "upgraded")
end

local function move_the_registry()
    local time = redis.call("TIME")
    for _, node in ipairs({ "", unpack(call("ZRANGE", "leases", 0, -1)) }) do
        call("SUNIONSTORE", "upgrade_games", "tickhall:upgrade_games", "tickhall:owned:" .. node)
        call("DEL", "owned:" .. node)
        if node ~= "" then -- No node beats until the live games have moved.
            call("ZADD", registry .. "leases", time[1] * 1000 + 2 * LEASE_MS, node)
        end
    end
    call("SUNIONSTORE", "upgrade_games", "tickhall:upgrade_games", "tickhall:house")
    local leader = call("GET", "duty")
    if leader then
        call("HSET", registry .. "facts", "leader", leader, "term", time[1] * 1000)
    end
    rename("cards", registry .. "infos")
    rename("documents", registry .. "documents")
    rename("document_names", registry .. "document_names")
    shut_out_older_nodes()
    call("DEL", "leases", "tickhall:house", "tickhall:upgrade_nodes", "tickhall:history_bytes")
end

local stage = call("GET", "upgrade")
if call("GET", "format") == "1" then
    stage = "shared"
    call("SET", "format", 2)
end
if stage == "shared" and only_newer_nodes_remain() then
    stage = "live"
    move_the_registry()
elseif stage == "live" then
    for _, id in ipairs(call("SPOP", "upgrade_games", GAMES_A_STEP)) do
        move(id)
    end
    stage = call("EXISTS", "upgrade_games") == 1 and "live" or "ended"
elseif stage == "ended" and call("SET", "upgrade_pause", 1, "NX", "PX", PAUSE_MS) then
    for _, id in ipairs(call("ZREVRANGE", "ended::", 0, GAMES_A_STEP - 1)) do
        move(id)
    end
end
if not stage or (stage == "ended" and call("EXISTS", "ended::") == 0) then
    call("DEL", "upgrade")
    return ""
end
call("SET", "upgrade", stage)
return stage
