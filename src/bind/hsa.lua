---@meta tideasm.yaml.core
-- What src/bind/unit/target.c and src/bind/yaml.c give to Lua.

---@class tideasm.Target
---@field name string  as a target id has it
---@field generation integer  for scripts; our own code asks for features
---@field wave_size 32|64
---@field sgprs integer  how many an instruction can name
---@field constant_bus integer  how many values it carries for one instruction
---@field code_object_version integer  so far
---@field cumode boolean
---@field tgsplit boolean
---@field xnack "any"|"off"|"on"|nil  nil where the processor has no such mode
---@field sramecc "any"|"off"|"on"|nil
---@field has table<string, true>  its features, by their names in lua/isa

---@class tideasm.Unit
local Unit = {}

---@return tideasm.Target
function Unit:target() end

---@param version integer  4, 5 or 6
function Unit:set_code_object_version(version) end

local yaml = {}

---The first document of a text. A fault is raised as { message = string, line = integer }. Lines count from 0.
---@param text string
---@param resolve fun(text: string, tag: string?): any, string?  what a scalar means; or nil, and why
---@param map table  the metatable for maps
---@param lines table<table, table<any, integer>>?  gets, for each list and map, the line of each of its entries
---@return any
function yaml.parse(text, resolve, map, lines) end

return yaml
