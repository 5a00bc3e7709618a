---@meta
-- unit.diagnostics: errors and warnings.

---@class tideasm.Location: lightuserdata

---@class tideasm.Diagnostic
---@field severity "error"|"warning"|"note"
---@field message string
---@field name string?  of a warning
---@field count integer?  of the warnings that it stands for
---@field path string?  with line, column and width, unless it is about no source
---@field address string?  instead of those, in a file that is no source
---@field symbol string?  with offset, what that address consists of
---@field offset integer?
---@field instruction string?  the one at that address
---@field line integer
---@field column integer
---@field width integer
---@field text string?  the line as written
---@field statement string?  what was assembled, where the line does not show it
---@field notes tideasm.Diagnostic[]?

---@class tideasm.core.Diagnostics
local Diagnostics = {}

---An error at a line of a known source, with the current expansions as its notes.
---@param path string
---@param line integer
---@param message string
---@param location tideasm.Location?  a kept location, whose notes it gets instead
function Diagnostics:error_at(path, line, message, location) end

---@param name string
---@param level "off"|"on"|"fatal"
---@param is_asked boolean?  by a flag; for a warning of the checker's, the unit then keeps each instruction's line
---@return string? before  nil if there is no such warning
function Diagnostics:set_warning(name, level, is_asked) end

---Turns warnings off for the statements from here on, and all others back to their levels.
---@param bits table<integer, any>  its keys are bits, which tideasm.warning_bits gives
function Diagnostics:mute(bits) end

---Turns rules off everywhere.
---@param bits table<integer, any>
function Diagnostics:disable(bits) end

---@param bit integer
---@param location tideasm.Location?  whose regions count too
---@return boolean
---@return integer regions  the same for locations at which the same is turned off
function Diagnostics:is_muted(bit, location) end

---@return boolean has_disabled
---@return boolean has_regions
function Diagnostics:has_muted() end

---A diagnostic at a kept location, which the unit does not keep.
---@param location tideasm.Location?
---@param severity string
---@param message string
---@return tideasm.Diagnostic
function Diagnostics:describe(location, severity, message) end

---Gives the statements from here on an LdsMark of src/diag/diagnostic.h.
---@param number integer
---@param name string?
function Diagnostics:mark_lds(number, name) end

---@param name string
---@return boolean
function Diagnostics:is_warning_on(name) end

---Whether any warning of the checker's is on.
---@return boolean
---@return boolean has_sites  for its instructions
function Diagnostics:is_checked() end

---Whether a limit was passed and reported. Whoever catches an error must then raise it again.
---@return boolean
function Diagnostics:stopped() end

---@return boolean
function Diagnostics:failed() end

---@param index integer
---@return tideasm.Diagnostic?
function Diagnostics:get(index) end

---@return tideasm.Location
function Diagnostics:keep_location() end

---Makes diagnostics stand at a kept location, until it is called without one.
---@param location tideasm.Location?
function Diagnostics:revisit(location) end
