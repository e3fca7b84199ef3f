#!lua flags=allow-oom
strike_off(me)
