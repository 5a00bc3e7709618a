-- Tiles in registers, spread over the workgroup as a matrix instruction wants them.
--
-- The left factor goes to the instruction as B and the right one as A. That transposes its result, so a lane holds
-- parts of a few rows, and the sums lie as a left factor does. Which of the tile's columns and which k an instruction's
-- own stand for is free, as long as its operands agree: they are chosen so that a lane has 16 bytes side by side.

local integer = require "tideasm.std.ops.integer"
local layout = require "tideasm.std.tiles.layout"
local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"
local row_reductions = require "tideasm.std.tiles.rows"
local setup = require "tideasm.std.tiles.setup"
local values = require "tideasm.std.values"
local ROW, fail, log2 = layout.ROW, machine.fail, machine.log2

local fragments = {}

---@class tideasm.std.Fragments
---@field kind "fragments"
---@field name string
---@field type string
---@field rows integer
---@field columns integer
---@field threads integer[]  the steps of a work-item's id
---@field items integer[]  those of its items: first along a row, and then from row to row. Two of 4 bits count as one
---@field stride integer  from one item to the next, in bits
---@field pieces tideasm.Range[]  its registers, in equal parts
---@field piece_size integer
---@field lane_rows integer  of how many rows a lane holds parts
---@field mma tideasm.std.Mma?
---@field role "sums"|"left"|"right"|nil
---@field sums tideasm.std.Fragments?  that a factor is for
---@field scales tideasm.std.Fragments?
---@field right_rows { threads: integer[], items: integer[] }?  the steps of the sums' columns, by a right factor's bits
local Fragments = { kind = "fragments" }
Fragments.__index = Fragments

---Gives a tile its registers. Each piece is a value of its own, so that it takes them only while it is live.
---@param self table
---@param least integer  registers in a piece
---@param in_agprs boolean?
---@return tideasm.std.Fragments
function fragments.new(self, least, in_agprs)
  self.stride = self.stride or math.max(layout.BITS[self.type], 8)
  self.pieces, self.lane_rows = {}, self.lane_rows or 1
  local count = math.max((self.stride << #self.items) // 32, 1)
  local most = in_agprs and target.limits.agprs or math.min(target.limits.vgprs, 256)
  if most == 0 then
    fail("%s has no AGPRs for '%s'; leave out the option agprs", target.name, self.name)
  elseif count > most then
    local message = "'%s' takes %d registers in each lane, and there are %d; make it %d times smaller, or add waves"
    fail(message, self.name, count, most, count // most)
  end
  local size, whole =
    math.min(math.max(least, 4), count // self.lane_rows), in_agprs and registers.named("a", self.name, count)
  for first = 0, count - 1, size do
    self.pieces[#self.pieces + 1] = whole and whole(first, first + size - 1) or values.new("v", self.name, size)
  end
  self.piece_size = size
  return setmetatable(self, Fragments)
end

---@return integer  its registers in each lane
function Fragments:__len()
  return #self.pieces * self.piece_size
end

---Some registers of one piece, counted from the tile's first.
---@param first integer
---@param count integer
---@return tideasm.Range
function Fragments:registers(first, count)
  local piece, at = self.pieces[first // self.piece_size + 1], first % self.piece_size
  return count == self.piece_size and piece or piece(at, at + count - 1)
end

---The steps along a row: first items, up to 16 bytes of a factor; then some lanes; then the other items.
---@param mma tideasm.std.Mma
---@param item_bits integer
---@param lane_bits integer
---@return integer[] items
---@return integer[] lanes
local function along_row(mma, item_bits, lane_bits)
  local run = math.min(1 << item_bits, 128 // layout.BITS[mma.type])
  local items = layout.count(layout.count({}, 1, run), run << lane_bits, 1 << item_bits + lane_bits)
  return items, layout.count({}, run, run << lane_bits)
end

---@param ... integer[]
---@return integer[]
local function joined(...)
  local list = {}
  for _, part in ipairs { ... } do
    table.move(part, 1, #part, #list + 1, list)
  end
  return list
end

---@param name any
---@param options any
---@return tideasm.std.Fragments
function fragments.sums(name, options)
  local quoted, waves = machine.quoted(name), setup.kernel("accumulators").items // machine.wave_size
  machine.options("accumulators", options, "mma rows columns across agprs")
  local mma = options.mma
  if type(mma) ~= "table" or not mma.mnemonic then
    fail("%s needs the option mma, from std.mma", quoted)
  end
  local across = layout.side("the waves across " .. quoted, options.across or 1, 1)
  if across > waves then
    fail("%s has %d waves across, and the workgroup has %d", quoted, across, waves)
  end
  local m, down = mma.m, waves // across
  local function why(count)
    return ("for %d wave%s with products of %d"):format(count, count > 1 and "s" or "", m)
  end
  local rows = layout.side("the rows of " .. quoted, options.rows, m * down, why(down))
  local columns = layout.side("the columns of " .. quoted, options.columns, m * across, why(across))
  local height, width, own = rows // down, columns // across, mma.c

  local upper_lanes = table.move(own.lane_steps, log2(m) + 1, #own.lane_steps, 1, {})
  local items, lanes = along_row(mma, #own.item_steps + log2(width // m), #upper_lanes)
  -- Lane bit t of the instruction's A is bit t of its result's row, which is a column here.
  local right_rows = { threads = {}, items = table.move(items, #own.item_steps + 1, #items, 1, {}) }
  for bit, step in ipairs(own.item_steps) do
    right_rows.threads[log2(step // m) + 1] = items[bit]
  end
  for bit, step in ipairs(upper_lanes) do
    right_rows.threads[log2(step // m) + 1] = lanes[bit]
  end

  local threads = joined(layout.count({}, ROW, ROW * m), lanes)
  layout.count(layout.count(threads, width, columns), ROW * height, ROW * rows)
  local in_agprs = options.agprs
  if in_agprs == nil then
    local count = height * width // machine.wave_size
    in_agprs = target.features.agprs and (count > 128 or not target.features.memory_agprs)
  elseif not in_agprs and target.features.agprs and not target.features.memory_agprs then
    fail("%s has its sums only in AGPRs; leave out the option agprs", target.name)
  end
  local self = { name = name, type = mma.result, rows = rows, columns = columns, mma = mma, role = "sums" }
  self.threads, self.items = threads, layout.count(items, ROW * m, ROW * height)
  self.lane_rows, self.right_rows = height // m, right_rows
  return fragments.new(self, own.registers, in_agprs)
end

---The scales of a factor, each in a register of its own.
---@param factor tideasm.std.Fragments
---@return tideasm.std.Fragments
local function scales_of(factor)
  local function of_scale(step)
    return step >= ROW and step or step // layout.SCALED
  end
  local items = {}
  for _, step in ipairs(factor.items) do
    items[#items + 1] = step >= layout.SCALED and of_scale(step) or nil
  end
  local self =
    { name = factor.name .. "'s scales", type = "u8", stride = 32, items = items, lane_rows = factor.lane_rows }
  self.rows, self.columns, self.threads =
    factor.rows, factor.columns // layout.SCALED, layout.map(factor.threads, of_scale)
  return fragments.new(self, 1)
end

---@param sums tideasm.std.Fragments
---@param role "left"|"right"
---@param name any
---@param depth any
---@return tideasm.std.Fragments
local function factor_of(sums, role, name, depth)
  if sums.role ~= "sums" then
    fail("only accumulators have factors, and '%s' is none", sums.name)
  end
  local mma, is_left = sums.mma, role == "left" ---@cast mma -nil
  local own, line_bits, lane_bits = mma.a, log2(mma.m), log2(machine.wave_size)
  depth = layout.side("the depth of " .. machine.quoted(name), depth, mma.k, "which is k of the product")
  local items, lanes = along_row(mma, #own.item_steps + log2(depth // mma.k), #own.lane_steps - line_bits)
  if layout.BITS[mma.type] < 8 then
    table.remove(items, 1)
  end
  local threads = layout.map(sums.threads, function(step)
    return is_left and step & -ROW or step % ROW * ROW
  end)
  for bit = 1, lane_bits do
    threads[bit] = bit > line_bits and (lanes[bit - line_bits] or 0)
      or is_left and threads[bit]
      or sums.right_rows.threads[bit] * ROW
  end
  local lane_rows = is_left and sums.lane_rows or 1 << #sums.right_rows.items
  for bit = 1, log2(lane_rows) do
    items[#items + 1] = is_left and ROW * mma.m << bit - 1 or ROW * sums.right_rows.items[bit]
  end
  local self = { name = name, type = mma.type, rows = is_left and sums.rows or sums.columns, columns = depth }
  self.threads, self.items, self.lane_rows, self.mma, self.role, self.sums = threads, items, lane_rows, mma, role, sums
  local factor = fragments.new(self, own.registers)
  factor.scales = mma.a_scale and scales_of(factor)
  return factor
end

---@param name string
---@param depth integer
---@return tideasm.std.Fragments
function Fragments:left(name, depth)
  return factor_of(self, "left", name, depth)
end

---@param name string
---@param depth integer
---@return tideasm.std.Fragments
function Fragments:right(name, depth)
  return factor_of(self, "right", name, depth)
end

---Gives each register the same 32 bits.
---@param x number|tideasm.Range
function Fragments:fill(x)
  for _, piece in ipairs(self.pieces) do
    if type(x) == "number" and #piece > 2 then
      integer.mov(piece, x)
    else
      for _, register in pairs(piece) do
        integer.mov(register, x)
      end
    end
  end
end

---Goes through the pieces, each with the number of its row among the lane's.
---@return fun(): tideasm.Range?, integer
function Fragments:each()
  local index = 0
  return function()
    index = index + 1
    return self.pieces[index], (index - 1) * self.lane_rows // #self.pieces
  end
end

---Goes through the registers of 32-bit elements, each with its row and column from the work-item's `origin`.
---@return fun(): tideasm.Range?, integer?, integer?
function Fragments:elements()
  if self.stride ~= 32 then
    fail("'%s' has several elements in each register", self.name)
  end
  local places, item = layout.all(self.items), -1
  return function()
    item = item + 1
    if places[item] then
      return self:registers(item, 1), places[item] // ROW, places[item] % ROW
    end
  end
end

---Where the work-item's first element lies.
---@return tideasm.Range row
---@return tideasm.Range column
function Fragments:origin()
  local row, column = values.new("v", "row", 1), values.new("v", "column", 1)
  setup.combine(row, setup.id(), layout.map(self.threads, layout.row))
  setup.combine(column, setup.id(), layout.map(self.threads, layout.column))
  return row, column
end

---@param tile tideasm.std.Fragments
---@return string  the same for fragments that lie alike
local function key_of(tile)
  return table.concat(tile.threads, " ") .. ", " .. table.concat(tile.items, " ")
end

---@param tile any
---@param role string
---@param sums tideasm.std.Fragments
local function expect_role(tile, role, sums)
  if getmetatable(tile) ~= Fragments or tile.role ~= role then
    fail "multiply takes accumulators, and then a left and a right factor of theirs"
  elseif tile.sums and tile.sums ~= sums and key_of(tile.sums) ~= key_of(sums) then
    fail("'%s' is a factor of '%s', which lies otherwise than '%s'", tile.name, tile.sums.name, sums.name)
  end
end

---@param sums any
---@param left any
---@param right any
---@param addend any
function fragments.multiply(sums, left, right, addend)
  expect_role(sums, "sums", sums)
  expect_role(left, "left", sums)
  expect_role(right, "right", sums)
  local mma = left.mma
  if
    left.columns ~= right.columns
    or right.mma.mnemonic ~= mma.mnemonic
    or right.type ~= left.type
    or mma.result ~= sums.type
  then
    fail("'%s' and '%s' must have one depth and one product, which gives %s", left.name, right.name, sums.type)
  elseif addend ~= nil and addend ~= 0 then
    fail("multiply adds to its accumulators, or with a last 0 replaces them; it cannot add to %s", addend)
  end
  -- The first matrix core takes its addend only from AGPRs.
  if addend and target.features.agprs and not target.features.memory_agprs then
    sums:fill(0)
    addend = nil
  end
  local size, sum_size, steps = mma.a.registers, mma.c.registers, left.columns // mma.k
  for step = 0, steps - 1 do
    for row = 0, left.lane_rows - 1 do
      local x = row * steps + step
      local b, b_scale = left:registers(x * size, size), left.scales and left.scales:registers(x, 1)
      for column = 0, right.lane_rows - 1 do
        local y, d = column * steps + step, sums:registers((row * right.lane_rows + column) * sum_size, sum_size)
        mma(
          d,
          right:registers(y * size, size),
          b,
          step == 0 and addend or d,
          b_scale and right.scales:registers(y, 1),
          b_scale
        )
      end
    end
  end
end

Fragments.fold_rows, Fragments.join_rows, Fragments.reduce_rows =
  row_reductions.fold, row_reductions.join, row_reductions.reduce

local METHODS = "left right fill each elements origin fold_rows join_rows reduce_rows"
setup.publish(Fragments, "the fragments '%s', whose registers come from :each()", METHODS)

return fragments
