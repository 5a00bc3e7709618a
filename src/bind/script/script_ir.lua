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

---@class tideasm.Ir
---@field annotates boolean
ir = {}

---@param file "v"|"s"
---@param count integer
---@param name string
---@return tideasm.Range
function ir.virtual(file, count, name) end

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

---@return table?
function ir.open_stream() end

---@param register tideasm.Range?
---@return boolean
function ir.named(register) end

---@param fn fun(stream: tideasm.StreamItem[]): tideasm.StreamItem[]
function ir.on_emit(fn) end
