#!lua flags=allow-oom
-- There are only a few of these, and no node can start without them.
redis.call("SET", KEYS[1], ARGV[2], "NX")
return redis.call("GET", KEYS[1])
