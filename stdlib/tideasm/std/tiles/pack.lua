-- Splits a tile's registers into the data of single accesses, and puts them together again.

local arithmetic = require "tideasm.std.ops.arithmetic"
local layout = require "tideasm.std.tiles.layout"
local machine = require "tideasm.std.machine"
local std = require "tideasm.std"
local values = require "tideasm.std.values"

local pack = {}

---What each access of a copy moves.
---@class tideasm.std.Plan
---@field size integer  in bytes
---@field within table<integer, integer>  from 0, what each item of an access adds to the number of its first
---@field firsts table<integer, integer>  from 0, the first item of each access
---@field places table<integer, integer>  and where it lies
---@field is_in_order boolean  an access's items follow each other in the registers

---Plans the widest accesses: of the items that lie side by side in memory, or of single ones.
---@param tile { threads: integer[], items: integer[] }
---@param step integer  from one item to the next in memory
---@param bytes integer  of an item there
---@param most integer  bytes in an access
---@return tideasm.std.Plan
function pack.plan(tile, step, bytes, most)
  local bit_of, within, others, steps = {}, {}, {}, {}
  for bit, each in ipairs(tile.items) do
    bit_of[each] = 1 << bit - 1
  end
  while bytes << #within < most and bit_of[step << #within] do
    within[#within + 1] = bit_of[step << #within]
  end
  within = bytes << #within >= 4 and within or {}
  local taken = layout.mask(within)
  for bit, each in ipairs(tile.items) do
    if taken >> bit - 1 & 1 == 0 then
      others[#others + 1], steps[#steps + 1] = 1 << bit - 1, each
    end
  end
  local is_in_order = true
  for bit, number in ipairs(within) do
    is_in_order = is_in_order and number == 1 << bit - 1
  end
  local plan = { size = bytes << #within, is_in_order = is_in_order, within = layout.all(within) }
  plan.firsts, plan.places = layout.all(others), layout.all(steps)
  return plan
end

---Puts the accesses in the order of their columns.
---@param plan tideasm.std.Plan
---@return tideasm.std.Plan plan
function pack.by_columns(plan)
  local firsts, steps = {}, {}
  for bit = 1, machine.log2(#plan.firsts + 1) do
    local access, at = 1 << bit - 1, bit
    local step = plan.places[access]
    while at > 1 and layout.column(steps[at - 1]) > layout.column(step) do
      at = at - 1
    end
    table.insert(firsts, at, plan.firsts[access])
    table.insert(steps, at, step)
  end
  plan.firsts, plan.places = layout.all(firsts), layout.all(steps)
  return plan
end

---An item's register, and its first byte in that.
---@alias tideasm.std.Cell { [1]: tideasm.Range, [2]: integer }

local ZERO_BYTE = 0x0c

---Fills a register with items of one or two bytes.
---@param d tideasm.Range
---@param cells tideasm.std.Cell[]
---@param bytes integer  of each
---@param selectors table<integer, tideasm.Range>  the SGPRs that hold those of v_perm_b32 so far
local function permute(d, cells, bytes, selectors)
  if cells[3] then
    local low, high = values.temporary "v", values.temporary "v"
    permute(low, { cells[1], cells[2] }, 1, selectors)
    permute(high, { cells[3], cells[4] }, 1, selectors)
    return permute(d, { { low, 0 }, { high, 0 } }, 2, selectors)
  end
  local selector = 0
  for byte = 0, 3 do
    local cell = cells[byte // bytes + 1]
    selector = selector | (cell and cell[2] + byte % bytes + byte // bytes * 4 or ZERO_BYTE) << 8 * byte
  end
  if not selectors[selector] then
    selectors[selector] = values.temporary "s"
    s_mov_b32(selectors[selector], selector)
  end
  v_perm_b32(d, cells[2][1], cells[1][1], selectors[selector])
end

---Fills registers with the items that `cell_of` gives, counted from 0.
---@param d tideasm.Range
---@param bytes integer  of an item
---@param cell_of fun(item: integer): tideasm.std.Cell
---@param selectors table<integer, tideasm.Range>
local function assemble(d, bytes, cell_of, selectors)
  for index = 0, #d - 1 do
    local cells = {}
    for item = 0, 4 // bytes - 1 do
      cells[item + 1] = cell_of(index * 4 // bytes + item)
    end
    if bytes == 4 then
      arithmetic.mov(d[index], cells[1][1])
    else
      permute(d[index], cells, bytes, selectors)
    end
  end
end

---@param range tideasm.Range
---@return tideasm.Range
local function in_vgprs(range)
  if range.file == "v" then
    return range
  end
  local copy = values.temporary("v", #range)
  arithmetic.mov(copy, range)
  return copy
end

---@param tile tideasm.std.Fragments
---@param first integer
---@param count integer
---@param type string
---@param d tideasm.Range
local function convert(tile, first, count, type, d)
  local part = math.min(count, tile.piece_size)
  local size = math.max(part * layout.BITS[type] // 32, 1)
  for index = 0, count // part - 1 do
    local from = in_vgprs(tile:registers(first + index * part, part))
    std.convert(d(index * size, index * size + size - 1), type, from, tile.type)
  end
end

---The registers with the items of an access, as a type. They are the tile's own where those will do.
---@param tile tideasm.std.Fragments
---@param plan tideasm.std.Plan
---@param first integer
---@param type string
---@param selectors table<integer, tideasm.Range>
---@param d tideasm.Range?  where they must go
---@return tideasm.Range
function pack.take(tile, plan, first, type, selectors, d)
  local count, bytes, size = #plan.within + 1, tile.stride // 8, math.max(plan.size // 4, 1)
  local register, byte = first * bytes // 4, first * bytes % 4
  if type == tile.type and plan.is_in_order and byte == 0 and size <= tile.piece_size then
    local own = tile:registers(register, size)
    if d then
      arithmetic.mov(d, own)
    end
    return d or target.features.memory_agprs and own or in_vgprs(own)
  end
  d = d or values.temporary("v", size)
  if type ~= tile.type and plan.is_in_order then
    convert(tile, first, count, type, d)
  elseif type ~= tile.type then
    local wide = values.temporary("v", count)
    for item = 0, count - 1 do
      arithmetic.mov(wide[item], tile:registers(first | plan.within[item], 1))
    end
    std.convert(d, type, wide, tile.type)
  elseif count == 1 then
    v_lshrrev_b32(d, 8 * byte, tile:registers(register, 1))
  else
    assemble(d, bytes, function(item)
      local at = (first | plan.within[item]) * bytes
      return { tile:registers(at // 4, 1), at % 4 }
    end, selectors)
  end
  return d
end

---Calls `load` with the registers and the place of each access, and fills each piece once its items have come.
---@param tile tideasm.std.Fragments
---@param plan tideasm.std.Plan
---@param load fun(data: tideasm.Range, place: integer)
function pack.give(tile, plan, load)
  local bytes, size, cells = tile.stride // 8, math.max(plan.size // 4, 1), {}
  local fits = plan.is_in_order and (plan.size >= 4 or bytes == 4) and size <= tile.piece_size
  local is_direct = fits and (target.features.memory_agprs or tile.pieces[1].file == "v")
  local selectors, arrived, in_piece = {}, {}, tile.piece_size * 4 // bytes
  for access = 0, #plan.firsts do
    local first = plan.firsts[access]
    local data = is_direct and tile:registers(first * bytes // 4, size) or values.temporary("v", size)
    load(data, plan.places[access])
    for item = 0, is_direct and -1 or #plan.within do
      local number = first | plan.within[item]
      local piece = number // in_piece
      cells[number], arrived[piece] = { data[item * bytes // 4], item * bytes % 4 }, (arrived[piece] or 0) + 1
      if arrived[piece] == in_piece then
        assemble(tile.pieces[piece + 1], bytes, function(each)
          return cells[piece * in_piece + each]
        end, selectors)
      end
    end
  end
end

---Only accumulators of f32 change their type on the way.
---@param from { name: string, type: string }
---@param to { name: string, type: string }
---@param may_convert boolean?
function pack.expect_type(from, to, may_convert)
  local is_float = to.type:find "^[fb]"
  if from.type ~= to.type and not (may_convert and from.type == "f32" and is_float) then
    machine.fail(
      "'%s' has %s and '%s' has %s; a copy converts only accumulators of f32, to other floats",
      from.name,
      from.type,
      to.name,
      to.type
    )
  end
end

return pack
