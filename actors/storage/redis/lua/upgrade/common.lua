-- Carries format 1 (see format1/common.lua) over to format 2. That format runs only on a single Redis,
-- so these scripts, like its own, work out their keys as they go.
--
--   upgrade            the stage: "shared", "live" or "ended". It is absent at any other time
--   upgrade_nodes      hash: every node seen meanwhile -> 1 if it knows format 2, or else 0
--   upgrade_games      set of the live games that are still to move
--   upgrade_pause      present while Redis is left to other work
local function call(command, key, ...)
    return redis.call(command, "tickhall:" .. key, ...)
end
