-- Matrices in global memory, and the accesses to them. A matrix is seen from a corner that can move. Its buffer ends
-- with the last element, so the hardware clips the rows.

local arithmetic = require "tideasm.std.ops.arithmetic"
local buffers = require "tideasm.std.ops.buffer"
local layout = require "tideasm.std.tiles.layout"
local machine = require "tideasm.std.machine"
local operation = require "tideasm.std.ops.operation"
local pack = require "tideasm.std.tiles.pack"
local setup = require "tideasm.std.tiles.setup"
local std = require "tideasm.std"
local values = require "tideasm.std.values"
local fail = machine.fail

local matrices = {}

---@class tideasm.std.GlobalMatrix
---@field kind "matrix"
---@field name string
---@field type string
---@field bits integer  of an element
---@field buffer tideasm.Range  from the corner on
---@field pitch tideasm.std.Source  in bytes
---@field width tideasm.Range  the columns from the corner on, with a sign
---@field anchor tideasm.std.Anchor
---@field size tideasm.Range  the bytes of its rows from the first corner on, up to MOST_BYTES
---@field most_columns integer?  from the corner on, if constants tell
---@field rows_reached integer  by its highest copy
---@field moves_down boolean?
local Matrix = { kind = "matrix" }
Matrix.__index = Matrix

local MOST_BYTES = 0x7fffffff

-- The immediate offsets that every target has.
local OFFSETS = 4096

---@param what string
---@param x any
---@return tideasm.std.Source
local function uniform(what, x)
  if type(x) == "number" then
    return machine.whole(what, x, 0, MOST_BYTES)
  elseif machine.file(x) ~= "s" or #x ~= 1 then
    fail("%s must be a number or an SGPR, not %s", what, x)
  end
  return x
end

-- What two numbers come to, so that they take no instruction.
-- stylua: ignore
local FOLDED = {
  add = function(x, y) return x + y end,
  sub = function(x, y) return x - y end,
  mul = function(x, y) return x * y end,
  shr = function(x, y) return x >> y end,
  smax = math.max,
}

---@param name string
---@param x tideasm.std.Source
---@param y tideasm.std.Source
---@return tideasm.std.Source
local function computed(name, x, y)
  if type(x) == "number" and type(y) == "number" then
    return FOLDED[name](x, y)
  elseif name == "mul" and (x == 0 or y == 0) then
    return 0
  elseif name == "add" and x == 0 or (name == "add" or name == "sub") and y == 0 then
    return x == 0 and y or x
  end
  local d = values.temporary "s"
  std[name](d, x, y)
  return d
end

---@param bits integer
---@param columns tideasm.std.Source
---@return tideasm.std.Source
local function bytes_of(bits, columns)
  if bits < 8 and type(columns) == "number" and columns % 2 == 1 then
    fail("a byte has two elements of mxfp4, so columns come in pairs; the nearest to %d is %d", columns, columns + 1)
  end
  return bits < 8 and computed("shr", columns, 1) or computed("mul", columns, bits // 8)
end

---The bytes of so many rows, up to MOST_BYTES.
---@param pair tideasm.Range  of SGPRs, whose first is the result
---@param rows tideasm.std.Source
---@param pitch tideasm.std.Source
---@return tideasm.Range
local function bytes_of_rows(pair, rows, pitch)
  std.mul(pair, rows, pitch)
  std.min(pair[1], pair[1], 1)
  std.shl(pair[1], pair[1], 31)
  std.bor(pair[0], pair[0], pair[1])
  std.min(pair[0], pair[0], MOST_BYTES)
  return pair[0]
end

local LLVM_TRAP = 2

---Offsets have 31 bits. Where only the running kernel can tell that they would not do, it stops before it copies.
---@param matrix tideasm.std.GlobalMatrix
local function trap_if_too_large(matrix)
  local function require_below(x, limit)
    local good = label()
    s_cmp_lt_u32(x, limit)
    s_cbranch_scc1(good)
    s_trap(LLVM_TRAP)
    place(good)
  end
  if matrix.rows_reached > 0 and not math.type(matrix.pitch) then
    require_below(matrix.pitch, MOST_BYTES // (matrix.rows_reached + 1) + 1)
  end
  if matrix.moves_down then
    require_below(matrix.size, MOST_BYTES)
  end
end

---@param name any
---@param options any
---@return tideasm.std.GlobalMatrix
function matrices.new(name, options)
  local quoted = machine.quoted(name)
  machine.options("a matrix", options, "base type rows columns pitch top left")
  setup.kernel "a matrix"
  if machine.file(options.base) ~= "s" or #options.base ~= 2 then
    fail("the base of %s must be a pair of SGPRs, not %s", quoted, options.base)
  end
  local type = layout.type(options.type)
  local bits = layout.BITS[type]
  local rows, columns =
    uniform("the rows of " .. quoted, options.rows), uniform("the columns of " .. quoted, options.columns)
  local top, left =
    uniform("the top of " .. quoted, options.top or 0), uniform("the left of " .. quoted, options.left or 0)
  local stride = uniform("the pitch of " .. quoted, options.pitch or columns)
  -- It is cut off too, so that its bytes do not wrap.
  local pitch =
    bytes_of(bits, bits > 8 and not math.type(stride) and computed("min", stride, (1 << 34) // bits) or stride)
  if math.type(options.pitch) and math.type(columns) and options.pitch < columns then
    fail("the pitch of %s is %d, which is less than its %d columns", quoted, options.pitch, columns)
  end
  local width, corner = values.new("s", "the width of " .. quoted, 1), values.temporary("s", 2)
  std.sub(width, columns, left)

  local skipped = bytes_of(bits, left)
  std.mul(corner, top, pitch)
  std.add(corner, corner, options.base)
  std.add(corner, corner, skipped)
  -- A larger matrix is cut off where no tile reaches.
  local size = bytes_of_rows(values.temporary("s", 2), computed("smax", computed("sub", rows, top), 0), pitch)
  local unused = options.pitch and computed("add", skipped, computed("sub", pitch, bytes_of(bits, columns))) or skipped
  local buffer = std.buffer(corner, unused == 0 and size or computed("smax", computed("sub", size, unused), 0))
  local self = { name = name, type = type, bits = bits, buffer = buffer, pitch = pitch, width = width }
  self.size = size
  self.most_columns = math.type(columns) and columns - (math.type(left) and left or 0)
  self.anchor, self.rows_reached = setup.here "a matrix", 0
  self.anchor:at_end(function()
    trap_if_too_large(self)
  end)
  return setmetatable(self, Matrix)
end

---Notes a copy of so many rows and columns, and refuses it if constants show that it cannot work.
---@param shape { rows: integer, columns: integer }
---@param is_inside boolean?
function Matrix:expect_reach(shape, is_inside)
  local pitch = math.type(self.pitch) and self.pitch --[[@as integer?]]
  if pitch and (shape.rows + 1) * pitch > MOST_BYTES then
    local most = MOST_BYTES // (shape.rows + 1)
    fail(
      "'%s' has rows of %d bytes, and a copy of %d rows reaches only those of %d",
      self.name,
      pitch,
      shape.rows,
      most
    )
  elseif is_inside and pitch and pitch % 4 ~= 0 then
    fail("'%s' has rows of %d bytes, and a copy is inside only with a multiple of 4", self.name, pitch)
  elseif is_inside and shape.columns > (self.most_columns or math.huge) then
    fail("'%s' has %d columns there, so a copy of %d is not inside it", self.name, self.most_columns, shape.columns)
  end
  self.rows_reached = math.max(self.rows_reached, shape.rows)
end

---Moves the corner down and to the right.
---@param rows any
---@param columns any
function Matrix:advance(rows, columns)
  rows, columns = uniform("the rows to advance by", rows), uniform("the columns to advance by", columns or 0)
  local is_short = math.type(rows) and rows <= self.rows_reached -- the bytes of a copy's rows are known to fit
  local down = is_short and computed("mul", rows, self.pitch)
    or bytes_of_rows(values.temporary("s", 2), rows, self.pitch)
  std.advance(self.buffer, computed("add", down, bytes_of(self.bits, columns)))
  self.moves_down = self.moves_down or rows ~= 0
  if columns ~= 0 then
    std.sub(self.width, self.width, columns)
  end
end

---@param x tideasm.Range
---@param bits integer
---@return tideasm.Range
local function flipped(x, bits)
  if bits == 0 then
    return x
  end
  local d = values.temporary "v"
  v_xor_b32(d, bits, x)
  return d
end

---Gives the offset register and the immediate for a place.
---@param threads integer[]
---@return fun(place: integer): tideasm.Range, integer
function Matrix:addresser(threads)
  local anchor, key, mask, id = self.anchor, table.concat(threads, " "), layout.mask(threads), setup.id()
  local function in_bytes(place)
    return layout.column(place) * self.bits // 8
  end
  local name = ("an offset in '%s'"):format(self.name)
  local row = anchor:value(key .. " row", name, function(d)
    setup.combine(d, id, layout.map(threads, layout.row))
  end)
  local column = anchor:value(key .. " column", name, function(d)
    setup.combine(d, id, layout.map(threads, in_bytes))
  end)
  ---@param flips integer  the part of a place that shares bits with the work-items' own
  ---@param rows integer
  ---@param beyond integer  bytes
  local function register(flips, rows, beyond)
    local first = anchor:value(key .. " ~" .. flips, name, function(d)
      arithmetic.mul(d, flipped(row, layout.row(flips)), self.pitch)
      arithmetic.add(d, d, flipped(column, in_bytes(flips)))
    end)
    return rows | beyond == 0 and first
      or anchor:value(("%s ~%d +%d +%d"):format(key, flips, rows, beyond), name, function(d)
        arithmetic.add(d, first, computed("add", computed("mul", self.pitch, rows), beyond))
      end)
  end
  local known, near = {}, ~mask & 8 * OFFSETS // self.bits - 1
  return function(place)
    local far = place & ~near
    known[far] = known[far] or register(far & mask, layout.row(far & ~mask), in_bytes(far & ~mask))
    return known[far], in_bytes(place & near)
  end
end

---The columns that wide accesses can copy: those from the corner on, or none unless each row starts at a dword.
---@return tideasm.Range
function Matrix:inside()
  local usable = values.new("s", ("the columns inside '%s'"):format(self.name), 1)
  operation.now("scc", function()
    s_or_b32(usable, self.buffer[0], self.pitch)
    s_and_b32(usable, usable, 3)
    s_cselect_b32(usable, 0, self.width)
  end)
  return usable
end

---Calls `wide` if so many columns are inside, and else `narrow`.
---@param columns integer
---@param is_inside boolean?  the user has promised that
---@param wide fun()
---@param narrow fun()
function Matrix:choose(columns, is_inside, wide, narrow)
  if is_inside then
    return wide()
  end
  std.when(self:inside(), ">=s", columns, wide, narrow)
end

local MOVES = buffers.MOVES
local PARTS = { load = { MOVES.load.ubyte, MOVES.load.ushort }, store = { MOVES.store.byte, MOVES.store.short } }

---@param direction "load"|"store"
---@param size integer
---@param data tideasm.Range
---@param offset tideasm.Range
---@param immediate integer
function Matrix:access(direction, size, data, offset, immediate)
  local move = PARTS[direction][size] or MOVES[direction][size // 4]
  move(data, offset, self.buffer, buffers.NO_SCALAR, { offen = true, offset = immediate })
end

---An offset that no buffer reaches, whatever a tile adds to it.
---@return tideasm.Range
function matrices.nowhere()
  local offset = values.temporary "v"
  v_mov_b32(offset, -MOST_BYTES - 1)
  return offset
end

---@param tile { threads: integer[], items: integer[] }
---@param most integer?  bytes in an access; by default those of one item
---@return tideasm.std.Plan
function Matrix:plan(tile, most)
  local bytes = layout.bytes(self.type)
  return pack.plan(tile, 8 * bytes // self.bits, bytes, most or bytes)
end

setup.publish(Matrix, "the matrix '%s'", "advance inside")

return matrices
