#!lua flags=no-writes
return call("ZRANGE", "unannounced", 0, ARGV[2] - 1)
