-- Starts every script of shard/, registry/ and table/. They name a key by what follows its hash
-- tag, and can reach only those that the caller has declared.
local declared, after_tag = {}, KEYS[1]:find("}", 1, true) + 2
for _, key in ipairs(KEYS) do
    declared[key:sub(after_tag)] = key
end

local function call(command, name, ...)
    return redis.call(command, declared[name] or error(name .. " is not declared"), ...)
end

-- For more arguments than Lua's stack holds. Pairs stay together.
local function call_with_all(command, name, arguments)
    for first = 1, #arguments, 2000 do
        call(command, name, unpack(arguments, first, math.min(first + 1999, #arguments)))
    end
end

local function now_us()
    local time = redis.call("TIME")
    return time[1] * 1000000 + time[2]
end

local function now_ms()
    return math.floor(now_us() / 1000)
end

local me = ARGV[1]
