---@meta
-- What docs/passes.md adds to the script interface, for lua-language-server.

---An operand of an instruction, named or implicit.
---@class tideasm.Use
---@field [integer] tideasm.Range  its single registers
---@field reads boolean?
---@field writes boolean?
---@field part "l"|"h"|"some"|nil
---@field all_lanes boolean?
---@field is_early boolean?
---@field starts integer?

---@class tideasm.Origin
---@field file string?
---@field line integer
---@field serial integer
---@field mark string?
---@field note string?

---Slot 2p - 1 is when the instruction at position p reads, and slot 2p when it writes.
---@class tideasm.Liveness
---@field is_opaque boolean
---@field is_live fun(self: tideasm.Liveness, register: tideasm.Range, position: integer): boolean
---@field pressure fun(self: tideasm.Liveness, file: "v"|"s"): integer[]
---@field registers fun(self: tideasm.Liveness, file: "v"|"s", slot: integer): tideasm.Range[]
---@field loses_flag fun(self: tideasm.Liveness): boolean
---@field fault fun(self: tideasm.Liveness): "unwritten"|"misaligned"|nil, integer, tideasm.Range
---@field values fun(self: tideasm.Liveness, file: "v"|"s"): tideasm.Range[]
---@field begin fun(self: tideasm.Liveness, file: "v"|"s", reserved: integer): integer, boolean
---@field find fun(self: tideasm.Liveness, value: tideasm.Range, from: integer, limit: integer, is_wary: boolean?): integer?
---@field take fun(self: tideasm.Liveness, value: tideasm.Range, first: integer)

---@class tideasm.Ir
---@field annotates boolean
---@field keeps_lines boolean
ir = {}

---@param file "v"|"s"
---@param count integer
---@param name string
---@return tideasm.Range
function ir.virtual(file, count, name) end

---@param x any
---@return boolean
function ir.is_range(x) end

---@param range tideasm.Range
---@return tideasm.Range
function ir.unleased(range) end

---@param of tideasm.Origin|tideasm.StreamItem|nil
---@param mark string?
---@param note string?
---@return tideasm.Origin
function ir.origin(of, mark, note) end

---@return integer
function ir.serial() end

---@param origin tideasm.Origin|tideasm.StreamItem
---@param fn function
---@return any ...
function ir.from(origin, fn, ...) end

---@return any
function ir.open_stream() end

---Raises an error unless it is a list of captured instructions and labels.
---@param stream any
---@param name string  of the function that takes it
function ir.expect_stream(stream, name) end

---@param stream table
---@param ... string
---@return integer[]
function ir.find(stream, ...) end

---@param stream tideasm.StreamItem[]
---@return integer bytes
---@return integer agprs
function ir.measure(stream) end

---@param stream tideasm.StreamItem[]
---@return tideasm.Liveness
function ir.liveness(stream) end

---@class tideasm.ReorderRules
---@field fences integer[]?
---@field edges integer[]?
---@field keeps_counts boolean?
---@field distances (tideasm.StreamItem|integer)[]?
---@field limit (fun(file: "v"|"s", peak: integer, named: integer): integer)?

---@param stream tideasm.StreamItem[]
---@param rules tideasm.ReorderRules
---@return tideasm.StreamItem[]
---@return { v: integer, s: integer } needed
---@return boolean is_held  by `keeps_counts`
function ir.reorder(stream, rules) end

---@class tideasm.AluDelay
---@field index integer
---@field valu integer
---@field trans integer
---@field salu integer

---@param stream tideasm.StreamItem[]
---@return tideasm.AluDelay[]
function ir.delays(stream) end

---@param register tideasm.Range?
---@return boolean
function ir.named(register) end

---@param fn fun(stream: tideasm.StreamItem[]): tideasm.StreamItem[]
function ir.on_emit(fn) end
