#!lua flags=no-writes
local what, first, last, most = unpack(ARGV, 2, 5)
if what == "get" then
    return call("HMGET", "rows", unpack(ARGV, 3))
elseif what == "count" then
    return call("ZLEXCOUNT", "names", first, last)
end
local names = what == "forwards" and call("ZRANGEBYLEX", "names", first, last, "LIMIT", 0, most)
    or call("ZREVRANGEBYLEX", "names", last, first, "LIMIT", 0, most)
return { names, #names > 0 and call("HMGET", "rows", unpack(names)) or {} }
