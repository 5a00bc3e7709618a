---@meta
-- The operands, labels and streams of docs/scripting.md, for lua-language-server.

---An instruction or a label of a stream.
---@class tideasm.StreamItem
---@field mnemonic string?
---@field name string?
---@field operands any[]
---@field modifiers table<string, any>
---@field size integer
---@field uses tideasm.Use[]
---@field origin tideasm.Origin
---@field mark string?
---@field key integer
---@field placed fun(item: tideasm.StreamItem, firsts: table<tideasm.Range, integer>): tideasm.StreamItem, boolean?
---@field fits fun(item: tideasm.StreamItem, firsts: table<tideasm.Range, integer>): boolean
---@field lds_block string|integer|nil
---@field reads tideasm.Range[]
---@field writes tideasm.Range[]
---@field flow "next"|"branch"|"jump"|"call"|"leave"|"end"|"trap"|nil
---@field with fun(item: tideasm.StreamItem, position: integer, operand: any): tideasm.StreamItem
---@field class string?
---@field is table<string, true>
---@field memory table<string, any>?
---@field matrix table<string, any>?
---@field events string[]
---@field counters string[]
---@field waits table<string, integer>
---@field timing tideasm.Timing?

---@class tideasm.Label: tideasm.StreamItem
---@field name string

---@type tideasm.Range
off = nil

---@param source tideasm.Range|number|string
---@return any
function abs(source) end

---@param source tideasm.Range|number|string
---@return any
function sext(source) end

---@param value number|string|tideasm.Label
---@return any
function lit(value) end

---@param name string?
---@return tideasm.Label
function label(name) end

---@param label tideasm.Label
---@return tideasm.Label
function place(label) end

---@param x userdata
---@param y userdata
function dual(x, y) end

---@param fn function
---@return tideasm.StreamItem[]
function capture(fn, ...) end

---@param stream tideasm.StreamItem[]
---@param comments table<integer, string>?  for a listing under -annotate
function emit(stream, comments) end

---Reports an error at the line that made a captured instruction.
---@param item tideasm.StreamItem|tideasm.Origin
---@param message string
function error_at(item, message) end

---Calls `fn` with those warnings turned off, and returns what it does.
---@param names string|string[]
---@param fn function
---@return any ...
function nowarn(names, fn, ...) end

---Calls `fn`, whose accesses to the LDS stay in that block, and returns what it does.
---@param block string|integer  a name, or an offset from `std.lds`
---@param fn function
---@return any ...
function lds_block(block, fn, ...) end

---@return fun(): tideasm.StreamItem[]
function begin_capture() end

---@param range tideasm.Range
---@return tideasm.Range
---@return fun(message: string) revoke
function lease(range) end
