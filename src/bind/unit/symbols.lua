---@meta
-- unit.symbols: symbols and values. Labels list themselves; attributes do not.
-- A method that can fail reports why, and returns false or nothing.

---@class tideasm.Late: lightuserdata  an expression that waits for a symbol, or is an address
---@alias tideasm.Value integer|tideasm.Late
---@alias tideasm.Binding "unset"|"local"|"global"|"weak"|"unique"
---@alias tideasm.Visibility "default"|"internal"|"hidden"|"protected"

---@class tideasm.core.Symbols
local Symbols = {}

---The number that a text comes to, or nil. It reports nothing.
---@param text string
---@return integer?
function Symbols:evaluate(text) end

---@param name string
---@param value tideasm.Value
function Symbols:assign(name, value) end

---@param name string
---@return boolean
function Symbols:place_label(name) end

---@param name string
---@param binding tideasm.Binding
---@return tideasm.Binding previous
function Symbols:set_binding(name, binding) end

---@param name string
---@param visibility tideasm.Visibility
function Symbols:set_visibility(name, visibility) end

---@param name string
---@param type integer  STT_*
---@return integer previous
function Symbols:set_type(name, type) end

---The listing shows it as .size.
---@param name string
---@param size tideasm.Value
function Symbols:set_size(name, size) end

---Makes it an object to which a linker gives room, global unless it has a binding.
---@param name string
---@param size integer
---@param alignment integer
---@param index integer  SHN_COMMON or SHN_AMDGPU_LDS
---@return boolean
function Symbols:set_common(name, size, alignment, index) end

---Nil if nothing has named it yet. A label has a section.
---@param name string
---@return { defined: boolean, binding: tideasm.Binding, visibility: tideasm.Visibility, section: tideasm.Section? }?
function Symbols:describe(name) end

---@param name string
---@param specifier string?  such as "rel64" or "abs32@lo"
---@return tideasm.Value
function Symbols:value(name, specifier) end

---The address of the next byte.
---@return tideasm.Value
function Symbols:here() end

---Applies an operator ("+", "<<", or "~" to one operand) or a function ("max", "alignto", "totalnumvgprs").
---@param operation string
---@param ... tideasm.Value
---@return tideasm.Value?
function Symbols:compute(operation, ...) end

---The number that a value comes to by now; or nil, with an offset and a section if it is an address.
---@param value tideasm.Value
---@return integer? number
---@return integer? offset
---@return tideasm.Section? section
function Symbols:resolve(value) end

---The number that a value must be by now.
---@param value tideasm.Value
---@return integer?
function Symbols:require(value) end

---@param value tideasm.Value
---@return string
function Symbols:value_text(value) end

---@param section tideasm.Section
---@param offset integer
---@return tideasm.Value
function Symbols:address(section, offset) end

---As .weakref. The listing does not show it.
---@param alias string
---@param target string
---@return boolean
function Symbols:refer_weakly(alias, target) end
