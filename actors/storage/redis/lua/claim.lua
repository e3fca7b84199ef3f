#!lua
redis.call("SET", KEYS[1], ARGV[2], "NX", "PX", ARGV[3])
return redis.call("GET", KEYS[1])
