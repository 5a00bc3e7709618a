---@meta tideasm.description
-- The ISA description as the C tables have it, from src/bind/description.c. Each call makes new tables.

---@class tideasm.Selector where something exists
---@field sets table<string, true> instruction sets
---@field modes table<"wave32"|"wave64"|"true16"|"fake16", true>

---@class tideasm.TargetInfo: tideasm.Selector
---@field name string as a target id has it
---@field set string
---@field major integer
---@field minor integer
---@field stepping integer
---@field sgprs integer
---@field features table<string, true>

---@class tideasm.Field
---@field name string
---@field [integer] integer the position of each bit, from the least significant one

---@class tideasm.Slot the place of an operand
---@field type string
---@field role "read"|"write"|"update"
---@field count integer of registers, unless it has a `sizing`
---@field shift integer
---@field accepts table<string, true> the words of lua/isa/operands.lua
---@field bits table<"acc"|"neg"|"abs"|"sext"|"high", integer> the positions of the bits that qualify it
---@field field tideasm.Field?
---@field list tideasm.Field[] the fields of an operand that is a list of registers
---@field register string? the special register that it always is
---@field syntax string?
---@field sizing string?
---@field optional boolean?

---@class tideasm.Term: tideasm.Selector
---@field name string

---@class tideasm.Keyword: tideasm.Selector
---@field name string
---@field syntax string? nil for a flag
---@field values { least: integer, most: integer, base: integer }[] empty if the field holds the value as it is
---@field terms tideasm.Term[] the names of its values

---@class tideasm.Option the place of a modifier
---@field field tideasm.Field?
---@field keywords tideasm.Keyword[] the ways to set it
---@field initial integer
---@field syntax string?
---@field required boolean?
---@field signed boolean?

---@class tideasm.Form: tideasm.Selector
---@field name string as it is printed
---@field row string the instruction's first name
---@field is_alias boolean?
---@field format string
---@field size integer in bytes, without a literal
---@field opcode integer
---@field op tideasm.Field?
---@field fixed integer[] its words before the opcode, operands and modifiers are put in
---@field operands tideasm.Slot[]
---@field implicit tideasm.Slot[]
---@field options tideasm.Option[]
---@field rules table<string, true>

local description = {}

---@param processor string
---@param attributes table<string, boolean>? as -mattr sets them
---@return tideasm.TargetInfo?  nil if there is no such processor
function description.target(processor, attributes) end

---The mnemonics of a target, or of all targets, in alphabetical order.
---@param processor string?
---@param attributes table<string, boolean>?
---@return string[]
function description.mnemonics(processor, attributes) end

---A mnemonic's forms on all targets, in the order in which they are tried.
---@param mnemonic string
---@return tideasm.Form[]?  nil if there is no such mnemonic
function description.forms(mnemonic) end

---All the fields of a format. Some may share bits.
---@param format string
---@param processor string
---@return tideasm.Field[]
function description.fields(format, processor) end

return description
