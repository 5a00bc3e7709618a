---@meta
-- What src/bind/unit/debug.c gives to Lua.

---@class tideasm.Unit
local Unit = {}

---@param section tideasm.Section
---@param offset integer
---@return tideasm.Value
function Unit:address(section, offset) end

---Sets the unit's one mark at the next instruction or data, and returns where it was. Alignment moves a mark past
---the padding, and a change of section before anything was emitted removes it.
---@return integer? offset
---@return tideasm.Section section
function Unit:renew_mark() end
