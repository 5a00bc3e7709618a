---@meta tideasm.check.core
-- What src/bind/check/ gives to Lua. Nodes and classes count from 1.

---Registers that an instruction reads or writes. The items of an image's address list are one each. Classes share
---these tables, and the lists of them.
---@class tideasm.check.Use
---@field field string?  such as "vdst", "src0" or "soffset"; nil if it has none
---@field file "sgpr"|"vgpr"|"agpr"|"special"  a trap temporary counts as an SGPR
---@field name string?  of a special register, such as "vcc_lo", "m0" or "src_scc"
---@field count integer
---@field reads boolean
---@field writes boolean
---@field is_implicit boolean
---@field half "l"|"h"|nil

---Instructions that are alike in all but their register numbers, constants and offsets.
---@class tideasm.check.InstClass: tideasm.Semantics
---@field name string  as it is printed
---@field row string  the instruction's first name, which is the same on all generations and in all forms
---@field format string  such as "VOP2_SDWA"
---@field uses tideasm.check.Use[]
---@field modifiers table<string, integer>  what the field holds, for each of at most 4 bits, by its first keyword
---@field op_sel_width integer?  the elements of its op_sel
---@field overwrites_source boolean?  a scalar or vector memory instruction, with its result
---@field immediate integer?  the 16 bits of a SOPP or SOPK instruction that neither branches nor computes with them;
---the target of an export, the number of a barrier, or from gfx12 on a constant for M0

---@class tideasm.check.Code
local Code = {}

---@param known table?  keeps the classes, for other code of the same target to share
---@return tideasm.check.InstClass[]
function Code:classes(known) end

---@param node integer
---@return integer offset  in bytes; in a stream, the position in its list
---@return integer class
function Code:node(node) end

---A node at which the flow graph does not show all that happens.
---@class tideasm.check.Border
---@field node integer
---@field section integer  which `check` adds, with the next two
---@field offset integer
---@field owner tideasm.check.Owner?
---@field size integer
---@field kind "call"|"jump"|"return"|"branch"|"end"|"index"  a branch has no target; at an end, no node comes next

---@class tideasm.check.Borders
---@field [integer] tideasm.check.Border
---@field count integer  of all nodes

---@return tideasm.check.Borders
function Code:borders() end

---Whether a node stands between an s_getpc_b64 and the last use of its result, or is that use.
---@param node integer
---@return boolean
function Code:is_after_getpc(node) end

---The nodes with a VGPR whose bank is not known, or those at which scheduling mode 2 may be on.
---@param mode "lacks_bank"|"is_expert"
---@return table<integer, true>
function Code:nodes_with(mode) end

---How a register is written, from its number in src/check/code.h.
---@param first integer
---@param count integer?
---@return string
function Code:register(first, count) end

---src/check/waits.h explains these. Counters, queues and paths count from 1.
---@class tideasm.check.WaitQueue
---@field counter integer
---@field limit integer
---@field is_ordered boolean
---@field witnesses integer[]?

---@class tideasm.check.WaitEffects
---@field [integer] { queue: integer, uses: integer, memories: integer?, path: integer?, is_source: boolean, is_doubtful: boolean? }  its events
---@field reads integer[]?  the halves of each use; without these two, all of what its role says
---@field writes integer[]?
---@field wait table<integer, integer>?  by counter
---@field memories integer?
---@field lds_role integer?
---@field masked integer?
---@field m0 integer?
---@field ends integer?
---@field interlock integer?
---@field arrives boolean?
---@field departs boolean?
---@field may_use_all boolean?
---@field compares boolean?
---@field is_taken_if boolean?

---@class tideasm.check.MissingWait
---@field [integer] integer?  the count to wait for, by counter
---@field node integer
---@field cause integer
---@field first integer  of the registers
---@field count integer
---@field memory integer?  its bit, if they are no registers
---@field is_read boolean
---@field is_source boolean
---@field is_precaution boolean

---@param queues tideasm.check.WaitQueue[]
---@param classes tideasm.check.WaitEffects[]
---@param level tideasm.check.WaitLevel
---@param given tideasm.check.MissingWait[]?  taken to be put in
---@return tideasm.check.MissingWait[]
---@return integer? cut  the node at which it began to leave paths out
function Code:missing_waits(queues, classes, level, given) end

---The greatest value that an entry leads to, and the offset of an instruction that has it, unless it is 0.
---@class tideasm.check.Peak
---@field value integer
---@field offset integer

---The measures of src/check/reach.h.
---@alias tideasm.check.Reach table<"vgprs"|"agprs"|"sgprs"|"specials"|"overrun", tideasm.check.Peak>

---@param bytes string  from which the code was read
---@param entries integer[]
---@param borders integer[]  where functions start and end
---@return tideasm.check.Reach[]  one for each entry
function Code:reach(bytes, entries, borders) end

---For each instruction that names the highest VGPR of its function, that register.
---@return table<integer, integer>  by node
function Code:last_vgprs() end

---A hazard rule as src/check/hazard.h has it. The lists are by class.
---@class tideasm.check.CompiledRule
---@field first table<integer, integer>
---@field second table<integer, integer>
---@field reach table<integer, integer>
---@field weight table<integer, integer>  1 where it has none
---@field busy table<integer, integer>
---@field fixit integer
---@field shares_registers boolean
---@field sgpr integer?

---@param rules tideasm.check.CompiledRule[]
---@param need fun(rule: integer, first_class: integer, second_class: integer, exact: boolean, distance: integer): integer
---@param report fun(rule: integer, first: integer, second: integer, distance: integer, need: integer, register: integer, count: integer)
---@param is_conservative boolean?  where a search is cut short, `report` gets 0 as the first
function Code:hazards(rules, need, report, is_conservative) end

---What one selector has selected. One that names no registers stands for all of them.
---@alias tideasm.check.Selection { masks: table<integer, integer>, names_registers: boolean }

---A rule as src/check/sequence.h has it.
---@class tideasm.check.CompiledSequence
---@field primes tideasm.check.Selection[]
---@field unprimes tideasm.check.Selection[]
---@field first tideasm.check.Selection[]
---@field second tideasm.check.Selection[]
---@field ends tideasm.check.Selection[]
---@field needs_priming boolean
---@field primes_pairs boolean?
---@field is_primed_by_caller boolean?
---@field unpriming_run integer?

---@param rules tideasm.check.CompiledSequence[]  that share a fix-it
---@param report fun(rule: integer, first: integer, second: integer, register: integer)
function Code:sequences(rules, report) end

---@param classes table<integer, integer>  a number other than 0 for each that is wanted
---@return integer[]
function Code:nodes_of(classes) end

---@param node integer
---@return integer? next
---@return integer? target  of a branch, if that is another
function Code:successors(node) end

---@param node integer
---@param most integer  that are wanted
---@return integer[]
function Code:predecessors(node, most) end

---The registers of one of the `uses` of the node's class.
---@param node integer
---@param use integer
---@return integer first
---@return integer count
function Code:access(node, use) end

---@param node integer
---@return integer word  the first
---@return integer size  in bytes
function Code:encoding(node) end

---A basic block, with the blocks that it leads to: the next, and then a branch's target.
---@class tideasm.check.Block
---@field [integer] integer
---@field first integer  of its nodes
---@field last integer

---@return tideasm.check.Block[]
function Code:blocks() end

---@param bytes string  from which the code was read
---@param path integer[]  the nodes of a loop's round
---@param residents tideasm.estimate.Residents
---@return tideasm.Estimate
---@return integer[] stalls  for each of those nodes, the cycles that a wave waits there
function Code:estimate(bytes, path, residents) end

local core = {}

---Raises an error if the unit's target has no timing model.
---@param unit tideasm.Unit
function core.require_timing(unit) end

---The location of the statement that an offset of the unit's object came from.
---@param unit tideasm.Unit
---@param section integer
---@param offset integer
---@return tideasm.Location?
function core.locate(unit, section, offset) end

---@param unit tideasm.Unit
---@param location tideasm.Location
---@param line integer?  another of the same source
---@return tideasm.Location
function core.at_line(unit, location, line) end

---@class tideasm.check.SectionCode
---@field bytes string  of a section
---@field starts integer[]
---@field own_index integer?  if it is one of the unit's own sections, all of whose instructions are starts too

---The code that can be reached from some offsets of some sections. Its method `reach` needs there to be only one.
---@param unit tideasm.Unit  for its target
---@param parts tideasm.check.SectionCode[]
---@return tideasm.check.Code
---@return integer[] ends  the last node of each part
function core.read(unit, parts) end

---Gives a unit a warning, with a note at its cause.
---@param unit tideasm.Unit
---@param location tideasm.Location
---@param name string
---@param message string
---@param count integer  of the findings that it stands for
---@param cause tideasm.Location?
---@param note string?
function core.warn(unit, location, name, message, count, cause, note) end

---What the checks of kernels need of a finished unit's object. Sections that are not loaded are blank, and the others
---have `own` in place of their bytes. Left out are constants, labels that are neither functions nor descriptors nor the
---target of a relocation, and the relocations of sections with neither a descriptor nor a relocated branch.
---@param unit tideasm.Unit
---@return tideasm.ElfFile
function core.outline(unit) end

---@param section tideasm.Section
---@param from integer
---@param to integer
---@return string
function core.bytes(section, from, to) end

---At most what each kernel in a section of the unit reaches; nil if control may leave one. It decodes nothing.
---@param unit tideasm.Unit
---@param section integer
---@param entries integer[]
---@param ends integer[]  one for each kernel; further entries do not count
---@return tideasm.check.Reach[]?
function core.bound(unit, section, entries, ends) end

---Whether the first 256 bytes of a kernel are a prologue that it can do without.
---@param unit tideasm.Unit  for its target
---@param bytes string
---@return boolean
function core.is_prologue(unit, bytes) end

return core
