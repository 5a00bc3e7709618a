---@meta tideasm.description
-- The ISA description as the C tables have it, from src/bind/description.c. Leave its tables unchanged.

---@class tideasm.Selector where something exists
---@field sets table<string, true> instruction sets
---@field modes table<string, true>  wave32, wave64, true16 or fake16; the checker adds xnack_on, xnack_any or xnack_off

---@class tideasm.Semantics what an instruction does, in the words of lua/isa/semantics.lua and counters.lua
---@field class "salu"|"control"|"smem"|"valu"|"mfma"|"wmma"|"vmem"|"ds"|"ldsdir"|"export"
---@field flow "next"|"branch"|"jump"|"call"|"leave"|"end"|"trap"
---@field is table<string, true> its class and its traits
---@field memory tideasm.MemoryAccess?
---@field matrix tideasm.Matrix?
---@field events string[] that it raises
---@field counters string[] the counter of each of those
---@field waits table<string, integer> it starts once these counters are at most so high
---@field timing tideasm.Timing? nil if the target has no model; the checker's instructions lack it

---@class tideasm.Timing in cycles, as in src/isa/timing.h
---@field engine "none"|"salu"|"valu"|"trans"|"matrix"|"lds"|"memory"
---@field issue integer
---@field valu integer
---@field busy integer
---@field latency integer
---@field awaits_matrix true?

---@class tideasm.TimingModel likewise
---@field simds integer
---@field lds_engines integer
---@field memory_engines integer
---@field taken_branch integer
---@field barrier integer
---@field lds_queue integer
---@field memory_queue integer
---@field line_bytes integer
---@field line_cycles integer
---@field scalar_lag integer
---@field access_lag integer
---@field branch_lag integer
---@field announces_delays boolean

---@class tideasm.MemoryAccess
---@field space "global"|"flat"|"scratch"|"buffer"|"image"|"lds"|"gds"
---@field direction "load"|"store"|"atomic"
---@field atomic string? the operation
---@field size integer? in bytes, for each lane
---@field element string?
---@field half "l"|"h"|nil of its data register, if it moves only one
---@field transposed integer? the bits of the elements that the lanes exchange
---@field gathers integer? then the bits in which the numbers of the lanes differ whose elements one lane gets
---@field [string] true? its flags, such as `lds`, `block` and `returns`

---@class tideasm.Matrix D = A * B + C
---@field m integer
---@field n integer
---@field k integer
---@field blocks integer
---@field a string the type of A's elements
---@field b string
---@field c string
---@field d string
---@field sparse boolean
---@field pipe "xdl"|"sgemm"|"dgemm"|nil of an MFMA
---@field passes integer? of an MFMA, of four cycles each
---@field mnemonic string? where it is listed by `products`
---@field layouts table<string, tideasm.MatrixLayout> by the names of docs/scripting.md

---@class tideasm.MatrixLayout as in src/isa/tables.h
---@field lanes integer
---@field items integer
---@field stride integer
---@field lane_steps integer[]
---@field item_steps integer[]

---EventRule of src/isa/semantics.h.
---@alias tideasm.EventRule { counter: string, queue: string?, path: string?, is_ordered: boolean, locks: boolean }

---@class tideasm.Counting
---@field counters { [integer]: string, [string]: integer } the target's counters in order, and the limit of each
---@field events { [integer]: string, [string]: tideasm.EventRule } the same for its events
---@field nop_states integer the most wait states that one s_nop gives

---@class tideasm.TargetInfo: tideasm.Selector, tideasm.Counting
---@field name string as a target id has it
---@field set string
---@field major integer
---@field minor integer
---@field stepping integer
---@field sgprs integer
---@field ttmps integer
---@field wave_size integer
---@field features table<string, true>
---@field timing tideasm.TimingModel?

---@class tideasm.Field
---@field name string
---@field [integer] integer the position of each bit, from the least significant one

---@class tideasm.Slot how a form holds an operand; lua/isa/tools/shapes.lua explains its flags
---@field type string
---@field role "read"|"write"|"update"
---@field count integer of registers, unless it has a `sizing`
---@field accepts table<string, true> the words of lua/isa/operands.lua
---@field classes integer the same, as bits
---@field bits table<"acc"|"neg"|"abs"|"sext"|"high", integer> the positions of the bits that qualify it
---@field field tideasm.Field?
---@field list tideasm.Field[] the fields of an operand that is a list of registers
---@field name string of its field or its special register; else "literal" or "off"
---@field is_special boolean? it is always that special register
---@field syntax string?
---@field sizing string?
---@field [string] true? its flags, such as `optional` and `tied`
---@field is_address boolean? of an image
---@field type_bits integer
---@field is_float boolean?
---@field is_signed boolean?

---@class tideasm.Term: tideasm.Selector
---@field name string
---@field most integer? the greatest count of a counter
---@field mask integer? its bits in the immediate
---@field value integer? of any other term

---@class tideasm.Keyword: tideasm.Selector
---@field name string
---@field syntax string? nil for a flag
---@field values { least: integer, most: integer, base: integer }[] empty if the field holds the value as it is
---@field terms tideasm.Term[] the names of its values

---@class tideasm.Option how a form holds a modifier; lua/isa/tools/shapes.lua explains its flags
---@field field tideasm.Field?
---@field keywords tideasm.Keyword[] the ways to set it
---@field syntax string?
---@field [string] true? its flags, such as `required` and `signed`
---@field unusable integer the bits of its value that must be 0
---@field id integer

---@class tideasm.Form: tideasm.Selector, tideasm.Shape
---@field id integer
---@field name string as it is printed
---@field row string the instruction's first name
---@field opcode integer

---@class tideasm.Outline a form, without its shape
---@field id integer
---@field row string the instruction's first name
---@field mnemonic string one that leads to it
---@field name string
---@field format string
---@field opcode integer
---@field shape integer the same for forms that share one

---@class tideasm.Special
---@field name string
---@field is table<string, true> the words by which a slot accepts it
---@field classes integer the same, as bits
---@field least integer the narrowest operand that it can be, in registers
---@field most integer
---@field exists boolean?

---@class tideasm.Shape all that forms with different opcodes can share
---@field format string
---@field size integer in bytes, without a literal
---@field op tideasm.Field?
---@field fixed integer[] its words before the opcode, operands and modifiers are put in
---@field operands tideasm.Slot[]
---@field implicit tideasm.Slot[]
---@field options tideasm.Option[]
---@field rules table<string, true>

local description = {}

---@param processor string|tideasm.Unit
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

---@param form integer its id
---@return tideasm.Shape
function description.shape(form) end

---What a form does on a target, with no optional modifier and an immediate of 0.
---@param form integer its id
---@param processor string|tideasm.Unit
---@param attributes table<string, boolean>?
---@return tideasm.Semantics
function description.semantics(form, processor, attributes) end

---The matrix products whose A has a type.
---@param type string
---@param processor string
---@param attributes table<string, boolean>?
---@return tideasm.Matrix[]
function description.products(type, processor, attributes) end

---For loads and stores, by the dwords in a lane: the count of banks, and a mask of lanes for each phase.
---@alias tideasm.LdsPhases table<"load"|"store", { banks: integer, [integer]: integer }[]>

---@param processor string
---@return tideasm.LdsPhases
function description.phases(processor) end

---The forms of a unit's target, by mnemonic.
---@param unit tideasm.Unit
---@return tideasm.Outline[]
function description.outlines(unit) end

---The special registers of all targets.
---@param unit tideasm.Unit
---@return tideasm.Special[]
function description.specials(unit) end

---The names of a group, such as the counters of s_waitcnt, on all targets.
---@param group string
---@return tideasm.Term[]
function description.terms(group) end

return description
