---@meta tideasm.workers
-- What src/command/workers.c gives to Lua, in the command alone.

local workers = {}

---Calls `job` for each number from 1 to `count`, here and in forks, whose other effects on Lua are lost.
---@param count integer
---@param most integer?  processes; one for each core by default
---@param job fun(index: integer): string[]
---@return table<integer, string[]>  the results; those of a fork that has died are missing or cut short
function workers.map(count, most, job) end

return workers
