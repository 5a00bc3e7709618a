-- Matrices in global memory, and the copies between them and registers. A matrix is seen from a corner that can move.
-- Its buffer ends with the last element, so the hardware clips the rows. A lane clips a column by going out of range.

local arithmetic = require "tideasm.std.ops.arithmetic"
local layout = require "tideasm.std.tiles.layout"
local machine = require "tideasm.std.machine"
local operation = require "tideasm.std.ops.operation"
local pack = require "tideasm.std.tiles.pack"
local setup = require "tideasm.std.tiles.setup"
local std = require "tideasm.std"
local values = require "tideasm.std.values"
local ROW, VCC, fail = layout.ROW, machine.vcc, machine.fail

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
local Matrix = { kind = "matrix" }
Matrix.__index = Matrix

local MOST_BYTES, MOST_OFFSET = 0x7fffffff, 4095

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
  return bits < 8 and computed("shr", columns, 1) or computed("mul", columns, bits // 8)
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
  local pitch = bytes_of(bits, uniform("the pitch of " .. quoted, options.pitch or columns))
  local width, corner, size =
    values.new("s", "the width of " .. quoted, 1), values.temporary("s", 2), values.temporary("s", 2)
  std.sub(width, columns, left)

  local skipped = bytes_of(bits, left)
  std.mul(corner, top, pitch)
  std.add(corner, corner, options.base)
  std.add(corner, corner, skipped)
  -- A larger matrix is cut off where no tile reaches.
  std.mul(size, computed("smax", computed("sub", rows, top), 0), pitch)
  std.min(size[1], size[1], 1)
  std.shl(size[1], size[1], 31)
  std.bor(size[0], size[0], size[1])
  std.min(size[0], size[0], MOST_BYTES)
  local unused = options.pitch and computed("add", skipped, computed("sub", pitch, bytes_of(bits, columns))) or skipped
  local buffer = std.buffer(corner, unused == 0 and size[0] or computed("smax", computed("sub", size[0], unused), 0))
  local self = { name = name, type = type, bits = bits, buffer = buffer, pitch = pitch, width = width }
  self.anchor = setup.here "a matrix"
  return setmetatable(self, Matrix)
end

---Moves the corner down and to the right.
---@param rows any
---@param columns any
function Matrix:advance(rows, columns)
  rows, columns = uniform("the rows to advance by", rows), uniform("the columns to advance by", columns or 0)
  std.advance(self.buffer, computed("add", computed("mul", rows, self.pitch), bytes_of(self.bits, columns)))
  if columns ~= 0 then
    std.sub(self.width, self.width, columns)
  end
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
  local function flipped(x, bits)
    local d = bits == 0 and x or values.temporary "v"
    return bits ~= 0 and v_xor_b32(d, bits, x) or d
  end
  return function(place)
    local flips, rows, bytes = place & mask, layout.row(place & ~mask), in_bytes(place & ~mask)
    local beyond = bytes & ~MOST_OFFSET
    local first = anchor:value(key .. " ~" .. flips, name, function(d)
      arithmetic.mul(d, flipped(row, layout.row(flips)), self.pitch)
      arithmetic.add(d, d, flipped(column, in_bytes(flips)))
    end)
    return rows | beyond == 0 and first or anchor:value(
      ("%s ~%d +%d +%d"):format(key, flips, rows, beyond),
      name,
      function(d)
        arithmetic.add(d, first, computed("add", computed("mul", self.pitch, rows), beyond))
      end
    ),
      bytes - beyond
  end
end

---Calls `wide` if so many columns lie inside and each row starts at a dword, and else `narrow`.
---@param columns integer
---@param is_inside boolean?  the user has promised that
---@param wide fun()
---@param narrow fun()
function Matrix:choose(columns, is_inside, wide, narrow)
  if is_inside then
    return wide()
  end
  local usable = values.temporary "s"
  operation.now("scc", function()
    s_or_b32(usable, self.buffer[0], self.pitch)
    s_and_b32(usable, usable, 3)
    s_cselect_b32(usable, 0, self.width)
  end)
  std.when(usable, ">=s", columns, wide, narrow)
end

-- stylua: ignore
matrices.accesses = {
  load = { buffer_load_ubyte, buffer_load_ushort, [4] = buffer_load_dword, [8] = buffer_load_dwordx2, [16] = buffer_load_dwordx4 },
  store = { buffer_store_byte, buffer_store_short, [4] = buffer_store_dword, [8] = buffer_store_dwordx2, [16] = buffer_store_dwordx4 },
}

-- From gfx12 on, an SGPR offset cannot be a constant.
local NO_OFFSET = target.features.temporal_hints and "null" or 0

---@param direction "load"|"store"
---@param size integer
---@param data tideasm.Range
---@param offset tideasm.Range
---@param immediate integer
function Matrix:access(direction, size, data, offset, immediate)
  matrices.accesses[direction][size](data, offset, self.buffer, NO_OFFSET, { offen = true, offset = immediate })
end

---An offset that no buffer reaches, whatever a tile adds to it.
---@return tideasm.Range
function matrices.nowhere()
  local offset = values.temporary "v"
  v_mov_b32(offset, -MOST_BYTES - 1)
  return offset
end

---Calls `visit` with a plan, and with a function that accesses a place.
---@param direction "load"|"store"
---@param tile { threads: integer[], items: integer[] }
---@param is_clipped boolean
---@param visit fun(plan: tideasm.std.Plan, access: fun(data: tideasm.Range, place: integer))
function Matrix:visit(direction, tile, is_clipped, visit)
  local bytes, offset_of = math.max(self.bits // 8, 1), self:addresser(tile.threads)
  local plan = pack.plan(tile, 8 * bytes // self.bits, bytes, is_clipped and bytes or 16)
  if not is_clipped then
    return visit(plan, function(data, place)
      self:access(direction, plan.size, data, offset_of(place))
    end)
  end
  -- Accesses go column by column, and those of one column share a compare.
  pack.by_columns(plan)
  operation.now("scc vcc", function()
    local room, nowhere, clipped, compared = values.temporary "v", matrices.nowhere(), values.temporary "v", nil
    setup.combine(room, setup.id(), layout.map(tile.threads, layout.column))
    arithmetic.sub(room, self.width, room)
    visit(plan, function(data, place)
      local offset, immediate = offset_of(place)
      if compared ~= place % ROW then
        compared = place % ROW
        v_cmp_lt_i32(VCC, compared, room)
      end
      v_cndmask_b32(clipped, nowhere, offset, VCC)
      self:access(direction, plan.size, data, clipped, immediate)
    end)
  end)
end

---@param to tideasm.std.Fragments
---@param matrix tideasm.std.GlobalMatrix
---@param is_inside boolean?
function matrices.load(to, matrix, is_inside)
  pack.expect_type(matrix, to)
  local function load(plan, access)
    pack.give(to, plan, access)
  end
  matrix:choose(to.columns, is_inside, function()
    matrix:visit("load", to, false, load)
  end, function()
    matrix:visit("load", to, true, load)
  end)
end

---@param matrix tideasm.std.GlobalMatrix
---@param from tideasm.std.Fragments
---@param is_inside boolean?
function matrices.store(matrix, from, is_inside)
  pack.expect_type(from, matrix, true)
  local function store(plan, access)
    local selectors = {}
    for index = 0, #plan.firsts do
      access(pack.take(from, plan, plan.firsts[index], matrix.type, selectors), plan.places[index])
    end
  end
  matrix:choose(from.columns, is_inside, function()
    matrix:visit("store", from, false, store)
  end, function()
    matrix:visit("store", from, true, store)
  end)
end

return matrices
