-- The keys of one table, each after "tickhall:{table.NAME}:". Blobs are packed as in packing.py.
--
--   rows     hash: name -> blob
--   names    sorted set of the same names
--   last     the number of the latest appended row
--
-- ARGV has the counts of expected rows and of changes, then those as names and blobs, and then the
-- blobs to append. An empty blob stands for no row.
local function commit()
    local changes = 4 + 2 * ARGV[2]
    local appended = changes + 2 * ARGV[3]
    for at = 4, changes - 1, 2 do
        if (call("HGET", "rows", ARGV[at]) or "") ~= ARGV[at + 1] then
            return 0
        end
    end
    local function put(name, blob)
        if blob == "" then
            call("HDEL", "rows", name)
            call("ZREM", "names", name)
        else
            call("HSET", "rows", name, blob)
            call("ZADD", "names", 0, name)
        end
    end
    for at = changes, appended - 1, 2 do
        put(ARGV[at], ARGV[at + 1])
    end
    if appended <= #ARGV then
        local last = math.max(tonumber(call("GET", "last") or 0), now_us() - 1)
        for at = appended, #ARGV do
            last = last + 1
            put(("log/%016.0f"):format(last), ARGV[at])
        end
        call("SET", "last", ("%.0f"):format(last))
    end
    return 1
end
