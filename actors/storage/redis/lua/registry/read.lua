#!lua flags=no-writes
local reads = {}

function reads.lead()
    return { leader() or "", tonumber(call("HGET", "facts", "term") or 1) }
end

function reads.documents(start, last, limit)
    local rows = call("ZRANGEBYLEX", "document_names", start, last, "LIMIT", 0, limit)
    for at, name in ipairs(rows) do
        rows[at] = { name, call("HGET", "documents", name) }
    end
    return rows
end

return reads[ARGV[2]](unpack(ARGV, 3))
