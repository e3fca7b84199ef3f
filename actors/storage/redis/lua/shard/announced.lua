#!lua flags=allow-oom
call("ZREM", "unannounced", unpack(ARGV, 2))
return 1
