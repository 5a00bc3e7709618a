---@meta tideasm.hsa.core
-- What src/bind/hsa/ gives to Lua: the inner loops of reading YAML and a descriptor's fields,
-- and of checking metadata and writing it as MessagePack.

---@class tideasm.hsa.Core
---@field Map table  the metatable of maps
---@field Unsigned table  of { bits = integer }, for a number past Lua's integers
---@field Null table  of the nil of MessagePack
local core = {}

---A table without one of those metatables is a list, unless it has keys but no [1].
---@param value any
---@return "integer"|"unsigned"|"null"|"boolean"|"float"|"string"|"list"|"map"
function core.kind(value) end

---The order in which LLVM writes a map's keys: by kind, and then by value.
---@param key any
---@param other any
---@return boolean
function core.precedes(key, other) end

---@param value any
---@return string
function core.encode(value) end

---A schema in the form that `check` reads.
---@param schema tideasm.Schema
---@return userdata
function core.demand(schema) end

---Checks holder[key]. A string that reads as the wanted kind of value becomes that value. `fault` is told of each value
---that does not fit, and of each key that a map lacks; its `name` is the key in the nearest map.
---@param demand userdata
---@param holder table
---@param key any
---@param resolve fun(text: string): any  what a string reads as
---@param fault fun(schema: tideasm.Schema, holder: table, key: any, name: string, missing: string?)
function core.check(demand, holder, key, resolve, fault) end

---The first document of a text. A fault is raised as { message = string, line = integer }. Lines count from 0.
---`resolve` is not asked about words and small decimals that have no tag.
---@param text string
---@param resolve fun(text: string, tag: string?): any, string?  what a scalar means; or nil, and why
---@return any
---@return tideasm.LineFinder
function core.parse_yaml(text, resolve) end

---The line of an entry of a list or map in a document. The key is an integer, or a string of at most 40 bytes.
---@alias tideasm.LineFinder fun(holder: table, key: integer|string): integer?

---@param fields tideasm.DescriptorField[]
---@return userdata
function core.field_table(fields) end

---From now on, the core reads each sound field that has no handler.
---@param unit tideasm.Unit
---@param fields userdata  from field_table; it must outlive the block
function core.open_fields(unit, fields) end

---Reads the current statement as a field, whether its value fits or not. Nil if the target has no such field.
---@param unit tideasm.Unit
---@return tideasm.Value?
function core.read_field(unit) end

---Unless the unit keeps a listing, fields that have their `implied` value are left out.
---@param unit tideasm.Unit
---@return table<string, tideasm.Value> values
---@return table<string, tideasm.Location> locations
---@return boolean has_errors
function core.close_fields(unit) end

return core
