-- Tiles in the LDS, and the copies between them and registers.

local arithmetic = require "tideasm.std.ops.arithmetic"
local layout = require "tideasm.std.tiles.layout"
local machine = require "tideasm.std.machine"
local pack = require "tideasm.std.tiles.pack"
local registers = require "tideasm.std.registers"
local setup = require "tideasm.std.tiles.setup"
local swizzle = require "tideasm.std.tiles.swizzle"
local values = require "tideasm.std.values"
local ROW, fail = layout.ROW, machine.fail

local tiles = {}

---A tile, or a view of one.
---@class tideasm.std.Tile
---@field kind "tile"
---@field name string
---@field type string
---@field rows integer
---@field columns integer
---@field offset integer  in the LDS
---@field size integer  of the whole tile, in bytes
---@field row_bits integer  from one row to the next, before the swizzle
---@field column_bits integer
---@field corner integer  the offset in the tile at which the view begins
---@field flips table<integer, integer>  the swizzle
---@field chunk integer  the bytes that it keeps side by side
local Tile = { kind = "tile" }
Tile.__index = Tile

---The bytes from the view's corner to a place, before the swizzle.
---@param place integer
---@return integer
function Tile:distance(place)
  return (place // ROW * self.row_bits + place % ROW * self.column_bits) // 8
end

---The place that is so many bytes from the corner.
---@param distance integer
---@return integer
function Tile:place(distance)
  local bits = 8 * distance
  if self.row_bits > self.column_bits then
    return bits // self.row_bits * ROW + bits % self.row_bits // self.column_bits
  end
  return bits // self.column_bits + bits % self.column_bits // self.row_bits * ROW
end

---@param changes table
---@return tideasm.std.Tile
function Tile:with(changes)
  for key, value in next, self do
    changes[key] = changes[key] == nil and value or changes[key]
  end
  return setmetatable(changes, Tile)
end

---@return tideasm.std.Tile
function Tile:transposed()
  local rows, columns = self.columns, self.rows
  return self:with { rows = rows, columns = columns, row_bits = self.column_bits, column_bits = self.row_bits }
end

---The part that begins at a row and a column, and has the shape of what it is copied to or from.
---@param row any
---@param column any
---@return tideasm.std.Tile
function Tile:at(row, column)
  row = machine.whole(("a row of '%s'"):format(self.name), row, 0, self.rows - 1)
  column = machine.whole(("a column of '%s'"):format(self.name), column, 0, self.columns - 1)
  -- A part must start at a multiple of its size, so that its places and the corner have no bit in common.
  local function room(size, start)
    return start == 0 and size or start & -start
  end
  local corner = self.corner + self:distance(row * ROW + column)
  return self:with { rows = room(self.rows, row), columns = room(self.columns, column), corner = corner }
end

---@param tile tideasm.std.Tile
---@param data { threads: integer[], items: integer[] }
---@return tideasm.std.Plan
local function plan_for(tile, data)
  local bytes = layout.bytes(tile.type)
  return pack.plan(data, tile:place(bytes), bytes, tile.chunk)
end

local TRANSPOSING = target.has "ds_read_b64_tr_b16" and { load = ds_read_b64_tr_b16, size = 8 }
  or target.has "ds_load_tr16_b128" and { load = ds_load_tr16_b128, size = 16 }

---A load that transposes: each lane gives the address of elements that lie side by side, and gets one from each of as
---many lanes. Nothing if the target has none, or the lanes of the fragments do not want neighbours.
---@param tile tideasm.std.Tile
---@param to tideasm.std.Fragments
---@return tideasm.std.Plan?, integer[]? threads, function? load
local function transposing(tile, to)
  if not TRANSPOSING or TRANSPOSING.size > tile.chunk or tile.row_bits ~= 16 or to.stride ~= 16 then
    return
  end
  local size = TRANSPOSING.size
  local gathers = capture(TRANSPOSING.load, values.temporary("v", size // 4), values.temporary "v")[1].memory.gathers
  local bits, plan = machine.log2(size // 2), pack.plan(to, 1, 2, size)
  for bit = 1, bits do
    if to.threads[bit] ~= ROW << bit - 1 or plan.size ~= size or not plan.is_in_order then
      return
    end
  end
  local threads, items, lanes = {}, 0, bits
  for bit = 1, #to.threads do
    if gathers >> bit - 1 & 1 == 1 then
      items = items + 1
      threads[bit] = to.items[items]
    else
      lanes = lanes + 1
      threads[bit] = to.threads[lanes]
    end
  end
  return plan, threads, TRANSPOSING.load
end

-- stylua: ignore
local ACCESSES = {
  load = { ds_read_u8, ds_read_u16, [4] = ds_read_b32, [8] = ds_read_b64, [16] = ds_read_b128 },
  store = { ds_write_b8, ds_write_b16, [4] = ds_write_b32, [8] = ds_write_b64, [16] = ds_write_b128 },
}

---How fragments are read from a tile.
---@param tile tideasm.std.Tile
---@param to tideasm.std.Fragments
---@return tideasm.std.Plan, integer[] threads, function load
local function reading(tile, to)
  local plan, threads, load = transposing(tile, to)
  if plan and threads and load then
    return plan, threads, load
  end
  plan = plan_for(tile, to)
  return plan, to.threads, ACCESSES.load[plan.size]
end

---Gives the address register and the offset for a place. Accesses share a register as far as the swizzle lets them.
---@param tile tideasm.std.Tile
---@param threads integer[]
---@return fun(place: integer): tideasm.Range, { offset: integer }
local function addresser(tile, threads)
  local steps = layout.map(threads, function(step)
    return swizzle.apply(tile.flips, tile:distance(step))
  end)
  local start, key, mask = setup.start(), table.concat(steps, " "), layout.mask(steps)
  local first = start:value(key, "an address in the LDS", function(address)
    setup.combine(address, v[0], steps)
  end)
  local function register(flipped, beyond)
    return start:value(("%s ~%d +%d"):format(key, flipped, beyond), "an address in the LDS", function(moved)
      if flipped ~= 0 then
        v_xor_b32(moved, flipped, first)
      end
      arithmetic.add(moved, flipped ~= 0 and moved or first, beyond)
    end)
  end
  local known, near = { [0] = first }, target.limits.lds_offset
  return function(place)
    local offset = swizzle.apply(tile.flips, tile.corner + tile:distance(place))
    local flipped, added = offset & mask, tile.offset + (offset & ~mask)
    local far = added & ~near
    known[far << 32 | flipped] = known[far << 32 | flipped] or register(flipped, far)
    return known[far << 32 | flipped], { offset = added & near }
  end
end

---@param tile tideasm.std.Tile
---@param data tideasm.std.Fragments
local function expect_room(tile, data)
  if data.rows > tile.rows or data.columns > tile.columns then
    local message = "'%s' is %d by %d, and '%s' has room for %d by %d there; a part starts at a multiple of its size"
    fail(message, data.name, data.rows, data.columns, tile.name, tile.rows, tile.columns)
  end
end

---@param to tideasm.std.Fragments
---@param tile tideasm.std.Tile
function tiles.read(to, tile)
  expect_room(tile, to)
  pack.expect_type(tile, to)
  local plan, threads, load = reading(tile, to)
  local address_of = addresser(tile, threads)
  if plan.size >= 4 then
    pack.by_columns(plan) -- as `multiply` wants them
  end
  lds_block(tile.name, setup.together, pack.give, to, plan, function(data, place)
    load(data, address_of(place))
  end)
end

---@param tile tideasm.std.Tile
---@param from tideasm.std.Fragments
function tiles.write(tile, from)
  expect_room(tile, from)
  pack.expect_type(from, tile, true)
  local plan, address_of, selectors = plan_for(tile, from), addresser(tile, from.threads), {}
  lds_block(tile.name, setup.together, function()
    for access = 0, #plan.firsts do
      local address, modifiers = address_of(plan.places[access])
      ACCESSES.store[plan.size](address, pack.take(from, plan, plan.firsts[access], tile.type, selectors), modifiers)
    end
  end)
end

---How the workgroup holds a tile on its way from a matrix, whose rows are the tile's.
---@param tile tideasm.std.Tile
---@param most integer  bytes that a lane moves at once
---@return { threads: integer[], items: integer[] }
function tiles.staging(tile, most)
  local items, bytes = setup.kernel("a copy").items, layout.bytes(tile.type)
  local share = tile.size // items
  if tile.row_bits > tile.column_bits then
    -- The lanes fill the LDS in order, as a load into it does, and each fetches what the swizzle puts there.
    local size = math.min(share, most, tile.chunk, tile.row_bits // 8)
    local function places(steps)
      return layout.map(steps, function(offset)
        return tile:place(swizzle.undo(tile.flips, offset))
      end)
    end
    local own = layout.count(layout.count({}, bytes, size), size * items, tile.size)
    return { threads = places(layout.count({}, size, size * items)), items = places(own) }
  end
  -- Each lane loads a block by rows and stores it by columns.
  local run, count = 16 // bytes, share // bytes
  local height = math.min(run, tile.rows, 1 << machine.log2(count) // 2)
  local width = math.min(run, tile.columns, count // height)
  local steps = layout.count({}, ROW * height, ROW * math.min(run, tile.rows))
  layout.count(layout.count(steps, width, tile.columns), ROW * math.min(run, tile.rows), ROW * tile.rows)
  local own, bits = layout.count(layout.count({}, 1, width), ROW, ROW * height), machine.log2(items) --[[@as integer]]
  return { threads = table.move(steps, 1, bits, 1, {}), items = table.move(steps, bits + 1, #steps, #own + 1, own) }
end

---@param tile tideasm.std.Tile
---@param direction "load"|"store"
---@param size integer
---@param threads integer[]
---@return tideasm.std.Pattern
local function pattern(tile, direction, size, threads)
  local function distance(step)
    return tile:distance(step)
  end
  return { direction = direction, size = size, steps = layout.map(threads, distance) }
end

---Gives a tile a swizzle for the reads of some fragments, or else of 16 bytes from each row; and if it can, for the
---way in too. Lanes that read 8 bytes may need chunks of that size.
---@param tile tideasm.std.Tile
---@param reader tideasm.std.Fragments?
---@param is_transposed boolean?
local function choose_swizzle(tile, reader, is_transposed)
  local line = math.max(tile.row_bits, tile.column_bits) // 8
  local by_rows = { direction = "load", size = 16, steps = layout.count({}, line, tile.size) }
  local read = by_rows
  if reader then
    local view = is_transposed and tile:transposed() or tile
    local plan, threads = reading(view, reader)
    read = pattern(view, "load", plan.size, threads)
  end
  local staged = tile.row_bits < tile.column_bits and tiles.staging(tile, 16)
  for chunk = 16, read.size == 8 and 8 or 16, -8 do
    tile.chunk = chunk
    local write = staged and pattern(tile, "store", plan_for(tile, staged).size, staged.threads)
    local flips = write and swizzle.find({ read, write }, tile.size, chunk) or swizzle.find({ read }, tile.size, chunk)
    if flips then
      tile.flips = flips
      return
    end
  end
  tile.chunk, tile.flips = 16, swizzle.find({ by_rows }, tile.size, 16) or {}
end

---@param name any
---@param options any
---@return tideasm.std.Tile
function tiles.new(name, options)
  local quoted, items = machine.quoted(name), setup.kernel("a tile").items
  machine.options("a tile", options, "rows columns type reader transposed_reader by_columns swizzle")
  local reader = options.reader or options.transposed_reader
  if reader ~= nil and (type(reader) ~= "table" or reader.kind ~= "fragments") then
    fail("the reader of %s is the fragments that it will be copied to, not %s", quoted, reader)
  elseif options.reader and options.transposed_reader then
    fail("%s has one swizzle, so give it a reader or a transposed_reader, and not both", quoted)
  elseif options.swizzle ~= nil and type(options.swizzle) ~= "boolean" then
    fail("the swizzle of %s is true or false, not %s; its reader decides the rest", quoted, options.swizzle)
  end
  local type = layout.type(options.type or reader and reader.type)
  local bits, by_columns = layout.BITS[type], options.by_columns
  if bits < 8 and (by_columns or options.transposed_reader) then
    fail("%s has two elements in a byte, so it cannot be transposed", quoted)
  end
  local why = "as 16 bytes lie side by side"
  local rows = layout.side("the rows of " .. quoted, options.rows, by_columns and 128 // bits or 1, why)
  local columns = layout.side("the columns of " .. quoted, options.columns, by_columns and 1 or 128 // bits, why)
  local size = rows * columns * bits // 8
  if size < 4 * items then
    fail(
      "%s has %d bytes, and each of %d work-items copies 4; give it %d rows",
      quoted,
      size,
      items,
      4 * items * rows // size
    )
  end
  local left = target.limits.lds - setup.kernel("a tile").pool.lds_size
  if size > left then
    local fitting = layout.power_below(math.max(left * rows // size, 1))
    local hint = fitting * size // rows <= left and ("%d rows of %d would fit"):format(fitting, columns)
      or "shrink the tiles before it"
    fail(
      "%s needs %d bytes of LDS, and %d of %s's %d are left; %s",
      quoted,
      size,
      left,
      target.name,
      target.limits.lds,
      hint
    )
  end
  for _, block in ipairs(registers.lds_blocks()) do
    if block.name == name then
      fail("the kernel has a block of the LDS named %s already", quoted)
    end
  end
  local tile = setmetatable({ name = name, type = type, rows = rows, columns = columns, size = size, corner = 0 }, Tile)
  tile.row_bits, tile.column_bits = by_columns and bits or bits * columns, by_columns and bits * rows or bits
  tile.offset, tile.flips, tile.chunk = registers.lds(name, size, math.min(size, 256)), {}, 16
  if options.swizzle ~= false then
    choose_swizzle(tile, reader, not options.reader)
  end
  return tile
end

setup.publish(Tile, "the tile '%s'", "transposed at")

return tiles
