---@meta
-- What src/bind/unit/object.c gives to Lua: sections, data, symbols and values. Sections, data and labels list
-- themselves; the attributes of symbols do not. A method that can fail reports why, and returns false or nothing.

---@class tideasm.Section: lightuserdata
---@class tideasm.KeptPlace: lightuserdata
---@class tideasm.Late: lightuserdata  an expression that waits for a symbol, or is an address
---@alias tideasm.Value integer|tideasm.Late

---@class tideasm.SectionTraits  with ELF's numbers, which tideasm.elf names
---@field type integer?  SHT_PROGBITS by default
---@field flags integer?
---@field alignment integer?  raises that of an existing section too
---@field entry_size integer?
---@field group string?
---@field comdat boolean?
---@field linked string?
---@field unique integer?

---@class tideasm.Unit
local Unit = {}

-- Sections

---Finds the section of that name, `group`, `linked` and `unique`, or makes it with these traits.
---@param name string
---@param traits tideasm.SectionTraits
---@return tideasm.Section
function Unit:section(name, traits) end

---@param section tideasm.Section
---@return tideasm.Section previous
function Unit:switch(section) end

---@return integer offset
---@return tideasm.Section current
---@return integer gaps  how many of the section's lie before it; see src/unit/gap.h
function Unit:position() end

---Gives every gap its size, and moves the code and the labels that follow.
function Unit:close_gaps() end

---Where an offset lies once the gaps are closed.
---@param section tideasm.Section
---@param offset integer
---@param gaps integer?  as `position` gave it; without it, the offset is that of a byte
---@return integer
function Unit:moved(section, offset, gaps) end

---Makes the bytes that a .org is about to add a gap, if the section has gaps, and says whether it did.
---@param place tideasm.Value
---@param size integer
---@param byte integer
---@return boolean
function Unit:add_org_gap(place, size, byte) end

---@param section tideasm.Section
---@return { name: string, type: integer, flags: integer, entry_size: integer, size: integer, group: string?, comdat: boolean? }
function Unit:describe_section(section) end

-- Data, at the end of the current section

---@param bytes string
---@return boolean
function Unit:emit_bytes(bytes) end

---A late value is filled in by `finish`, or becomes a relocation.
---@param value tideasm.Value
---@param size 1|2|4|8
---@return boolean
function Unit:emit_value(value, size) end

---@param count integer
---@param pattern integer
---@param size integer  of the pattern, up to 8
---@return boolean
function Unit:fill(count, pattern, size) end

---@param alignment integer  a power of two
---@param pattern integer?  by default s_nop in code, and zeros elsewhere
---@param size integer?  of the pattern
---@param most integer?  if it takes more bytes than this, none are added
---@return boolean
function Unit:align(alignment, pattern, size, most) end

---Overwrites bytes that were emitted before. The listing does not show it.
---@param section tideasm.Section
---@param offset integer
---@param bytes string
function Unit:patch(section, offset, bytes) end

---The listing does not show it.
---@param offset tideasm.Value  a label's address, or a number of bytes into the current section
---@param target tideasm.Value
---@param type integer  R_AMDGPU_*
---@param size integer  of what a linker writes there
function Unit:add_relocation(offset, target, type, size) end

-- Symbols

---@alias tideasm.Binding "unset"|"local"|"global"|"weak"|"unique"
---@alias tideasm.Visibility "default"|"internal"|"hidden"|"protected"

---@param name string
---@return boolean
function Unit:place_label(name) end

---@param name string
---@param binding tideasm.Binding
---@return tideasm.Binding previous
function Unit:set_binding(name, binding) end

---@param name string
---@param visibility tideasm.Visibility
function Unit:set_visibility(name, visibility) end

---@param name string
---@param type integer  STT_*
---@return integer previous
function Unit:set_type(name, type) end

---@param name string
---@param size tideasm.Value
function Unit:set_size(name, size) end

---Makes it an object to which a linker gives room, global unless it has a binding.
---@param name string
---@param size integer
---@param alignment integer
---@param index integer  SHN_COMMON or SHN_AMDGPU_LDS
---@return boolean
function Unit:set_common(name, size, alignment, index) end

---Nil if nothing has named it yet. A label has a section and an offset.
---@param name string
---@return { defined: boolean, binding: tideasm.Binding, visibility: tideasm.Visibility, type: integer, section: tideasm.Section?, offset: integer? }?
function Unit:describe_symbol(name) end

---Defines .amdgcn.next_free_vgpr and the like, or the symbols that the other triples have for them.
---@param is_hsa boolean
function Unit:predefine(is_hsa) end

-- Values

---Reads an expression from an index of the operands in hand.
---@param index integer
---@return tideasm.Value? value
---@return integer next_index  past any blanks
function Unit:read_value(index) end

---@param name string
---@param specifier string?  such as "rel64" or "abs32@lo"
---@return tideasm.Value
function Unit:symbol_value(name, specifier) end

---The address of the next byte.
---@return tideasm.Value
function Unit:here() end

---Applies an operator ("+", "<<", or "~" to one operand) or a function ("max", "alignto", "totalnumvgprs").
---@param operation string
---@param ... tideasm.Value
---@return tideasm.Value?
function Unit:compute(operation, ...) end

---The number that a value comes to by now; or nil, with an offset and a section if it is an address.
---@param value tideasm.Value
---@return integer? number
---@return integer? offset
---@return tideasm.Section? section
function Unit:resolve(value) end

---The number that a value must be by now.
---@param value tideasm.Value
---@return integer?
function Unit:require(value) end

---@param value tideasm.Value
---@return string
function Unit:value_text(value) end

-- Places and the listing

---@return tideasm.KeptPlace
function Unit:keep_place() end

---Makes diagnostics stand at a kept place, until it is called without one.
---@param place tideasm.KeptPlace?
function Unit:revisit(place) end

---@return boolean
function Unit:is_listed() end

---Adds text to the listing, if there is one. A line brings its own end.
---@param ... string|integer
function Unit:list(...) end

---Calls a function, with nothing that it does listed.
---@param action function
---@return any ...
function Unit:unlisted(action, ...) end
