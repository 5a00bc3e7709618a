-- Loads and stores of any size at any offset: global ones, scalar ones, those in a buffer, and those of the LDS.

local arithmetic = require "tideasm.std.ops.arithmetic"
local lds = require "tideasm.lds"
local lower = require "tideasm.std.ops.lower"
local machine = require "tideasm.std.machine"
local operation = require "tideasm.std.ops.operation"
local types = require "tideasm.std.ops.types"
local values = require "tideasm.std.values"
local fail, file, features, limits = machine.fail, machine.file, target.features, target.limits

---@type table<string, tideasm.std.Prepare>
local memory = {}

-- Parts of a dword, by the suffix of the function: the size in a global or flat mnemonic, and the LDS instructions.
local PARTS = {
  u8 = { load = "ubyte", store = "byte", read = ds_read_u8, write = ds_write_b8 },
  i8 = { load = "sbyte", read = ds_read_i8 },
  u16 = { load = "ushort", store = "short", read = ds_read_u16, write = ds_write_b16 },
  i16 = { load = "sshort", read = ds_read_i16 },
}

---@type tideasm.std.Policy
local NO_HINTS = {}

local SCALAR_WIDTHS = { 16, 8, 4, 2, 1 }
local SCALAR_LOADS =
  { s_load_dword, s_load_dwordx2, [4] = s_load_dwordx4, [8] = s_load_dwordx8, [16] = s_load_dwordx16 }

---@param where string?
---@param x tideasm.std.Source
---@param y tideasm.std.Source
---@return tideasm.Range
local function sum_of(where, x, y)
  local sum = values.temporary(where == "v" and "v" or "s", 2)
  arithmetic.add(sum, x, y)
  return sum
end

---@class tideasm.std.Address
---@field base tideasm.Range  of 64 bits
---@field index tideasm.Range?  of 32
---@field offset integer

---@param name string
---@param terms table  as table.pack gives them
---@return tideasm.std.Address
local function address_of(name, terms)
  local address = { offset = 0 } ---@type table<string, any>
  for position = 1, terms.n do
    local term = terms[position]
    if type(term) == "number" then
      address.offset = address.offset + machine.whole("an offset", term, math.mininteger, math.maxinteger)
    else
      term = types.integer(name, operation.range(name, term))
      local part = #term == 2 and "base" or "index"
      address[part] = address[part] and fail("%s takes one %s, not %s and %s", name, part, address[part], term) or term
    end
  end
  address.base = address.base or fail("%s needs a base address in a pair of registers", name)
  return address
end

---@param address tideasm.std.Address
---@return tideasm.std.Address  with a signed index added to its base
local function without_sign(address)
  if not types.is_signed(address.index) then
    return address
  end
  return { base = sum_of(file(address.base), address.base, types.widened(address.index)), offset = address.offset }
end

---@param name string
---@param data any
---@param part table?
---@return tideasm.Range
local function vector_data(name, data, part)
  data = operation.range(name, data, math.maxinteger)
  if not (data.file == "v" or data.file == "a" and features.memory_agprs) then
    fail("%s cannot reach %s on %s; move the data through VGPRs", name, data, target.name)
  elseif part and #data > 1 then
    fail("%s moves one register, and %s has %d", name, data, #data)
  end
  return data
end

---Cuts a range into the pieces that one instruction each can move.
---@param data tideasm.Range
---@param widths integer[]
---@return { data: tideasm.Range, at: integer }[]  with their offsets in bytes
local function pieces(data, widths)
  local list, at = {}, 0
  while at < #data do
    for _, width in ipairs(widths) do
      local piece = at + width <= #data and data(at, at + width - 1)
      if piece and machine.is_aligned(piece) then
        list[#list + 1], at = { data = piece, at = 4 * at }, at + width
        break
      end
    end
  end
  return list
end

---@param hints table<string, any>?
---@param offset integer
---@return table<string, any>
local function modifiers_of(hints, offset)
  local modifiers = { offset = offset ~= 0 and offset }
  if hints then
    for name, value in pairs(hints) do
      modifiers[name] = value
    end
  end
  return modifiers
end

---@param data tideasm.Range
---@param address tideasm.std.Address
---@param hints table<string, any>?
local function load_scalar(data, address, hints)
  local base, index, offset = arithmetic.as_pair(address.base), address.index, address.offset
  local list = pieces(data, SCALAR_WIDTHS)
  local is_whole = list[1].data == data
  -- A later piece reads the address again, and so does an XNACK replay of over one dword.
  local may_overwrite = is_whole and (#data == 1 or not features.xnack or features.xnack_off)
  local lacks_offset = not features.smem_two_offsets and (offset ~= 0 or not is_whole)
  if index and (lacks_offset or not may_overwrite and machine.overlap(data, index)) then
    base, index = sum_of("s", base, index), nil
  end
  local fits = offset >= 0 and offset % 4 == 0 and offset + 4 * #data - 1 <= limits.scalar_offset
  if not fits and not index and offset & ~0x7ffffffc == 0 and (is_whole or features.smem_two_offsets) then
    index, offset, fits = lower.copy(offset, "s"), 0, true
  end
  if not fits or not may_overwrite and machine.overlap(data, base) then
    base, offset = sum_of("s", base, offset), 0
  end
  for _, piece in ipairs(list) do
    local load, at = SCALAR_LOADS[#piece.data], offset + piece.at
    load(piece.data, base, index or at, modifiers_of(hints, index and at or 0))
  end
end

---Brings an address into the operands of a global instruction.
---@param address tideasm.std.Address
---@param size integer  in bytes, from the first piece to the last
---@return tideasm.Range vector
---@return tideasm.std.Source scalar  or `off`
---@return integer offset
local function global_operands(address, size)
  local base, index, offset = address.base, address.index, address.offset
  local excess = (offset < -limits.global_offset - 1 or offset > limits.global_offset - size) and offset or 0
  if file(base) == "v" then
    if index or excess ~= 0 or not machine.is_aligned(base) then
      base = sum_of("v", base, index or excess)
      arithmetic.add(base, base, index and excess or 0)
    end
    return base, off, offset - excess
  end
  -- Where the hardware extends the VGPR by its sign, an index of 2 GiB or more must be added beforehand.
  if index and features.signed_global_index then
    local sum = values.temporary(index.file == "v" and "v" or "s", 2)
    if index.file == "v" then
      lower.emit("mad64", sum, index, 1, excess ~= 0 and sum_of("s", base, excess) or arithmetic.as_pair(base))
      return sum, off, offset - excess
    end
    arithmetic.add(sum, base, index)
    base, index = sum, nil
  end
  local is_index = not index and excess >> (features.signed_global_index and 31 or 32) == 0
  local scalar = excess ~= 0 and not is_index and sum_of("s", base, excess) or arithmetic.as_pair(base)
  return index and index.file == "v" and index or lower.copy(index or is_index and excess or 0, "v"),
    scalar,
    offset - excess
end

---The same for a flat instruction, which has neither a scalar operand nor an offset.
---@param address tideasm.std.Address
---@return tideasm.Range vector
---@return nil
---@return integer offset  that is still to be added
local function flat_operands(address)
  local base, index, offset = address.base, address.index, address.offset
  if file(base) == "s" and not index then
    return sum_of("v", base, offset), nil, 0
  end
  return index and sum_of("v", base, index) or base, nil, offset
end

---@param direction "load"|"store"
---@param data tideasm.Range
---@param address tideasm.std.Address
---@param part table?
---@param policy tideasm.std.Policy
local function access_global(direction, data, address, part, policy)
  local list = pieces(data, { 4, 3, 2, 1 })
  local vector, scalar, offset = (features.flat_segments and global_operands or flat_operands)(address, list[#list].at)
  if direction == "load" and list[2] and machine.overlap(data, vector) then
    vector = lower.copy(vector, "v")
  end
  if policy.before then
    policy.before()
  end
  local moved
  for _, piece in ipairs(list) do
    local size = part and part[direction] or #piece.data > 1 and "dwordx" .. #piece.data or "dword"
    local operands, at = { piece.data, vector }, offset + piece.at
    operands[3] = scalar
    operands[#operands + 1] = modifiers_of(policy.modifiers, scalar and at or 0)
    if not scalar and at ~= 0 then
      moved = moved or values.temporary("v", 2)
      arithmetic.add(moved, vector, at)
      operands[2] = moved
    end
    if direction == "store" then
      operands[1], operands[2] = operands[2], operands[1]
    end
    _ENV[(scalar and "global_" or "flat_") .. direction .. "_" .. size](table.unpack(operands))
  end
  if policy.after then
    policy.after()
  end
end

---@param direction "load"|"store"
---@param data tideasm.Range
---@param address tideasm.std.BufferAddress
---@param part table?
---@param policy tideasm.std.Policy
local function access_buffer(direction, data, address, part, policy)
  local list = pieces(data, { 4, 3, 2, 1 })
  local buffer = require "tideasm.std.ops.buffer"
  local vector, resource, scalar, offset = buffer.operands(address, list[#list].at)
  if vector and direction == "load" and list[2] and machine.overlap(data, vector) then
    vector = lower.copy(vector, "v")
  end
  if policy.before then
    policy.before()
  end
  for _, piece in ipairs(list) do
    local modifiers = modifiers_of(policy.modifiers, offset + piece.at)
    modifiers.offen = vector ~= nil
    local move = buffer.MOVES[direction][part and part[direction] or #piece.data]
    move(piece.data, vector or off, resource, scalar, modifiers)
  end
  if policy.after then
    policy.after()
  end
end

---@param direction "read"|"write"
---@param part table?
---@param data tideasm.Range
---@param address tideasm.std.Source
---@param offset integer
---@param align integer
local function access_lds(direction, part, data, address, offset, align)
  local fits = offset >= 0 and offset + 4 * (#data - 1) <= limits.lds_offset and (part or offset % 4 == 0)
  if not fits or file(address) ~= "v" then
    local sum = values.temporary "v"
    arithmetic.add(sum, address, fits and 0 or machine.wrapped(offset))
    address, offset, align = sum, fits and offset or 0, fits and align or math.max(4, math.min(align, offset & -offset))
  end
  local first, second = data, address ---@type any, any
  if direction == "write" then
    first, second = address, data
  end
  if part then
    part[direction](first, second, { offset = offset })
  else
    lds[direction](first, second, { offset = offset, align = align })
  end
end

---@param name string
---@param direction "read"|"write"
---@param part table?
---@return tideasm.std.Prepare
local function lds_access(name, direction, part)
  return function(data, address, offset, align, ...)
    data = vector_data(name, data, part)
    if type(offset) == "table" or type(align) == "table" or type((...)) == "table" then
      fail("%s takes its offset and its alignment as numbers, and no hints, as the LDS has no cache", name)
    end
    offset = machine.whole("an offset", offset or 0, -0x80000000, 0xffffffff)
    align = machine.whole("the alignment", align or 4, 1, 1 << 31)
    if select("#", ...) > 0 then
      fail("%s takes its data, an address, an offset and an alignment, and no more", name)
    elseif type(address) == "number" then
      local last = limits.lds - (part and 1 or 4 * #data)
      address, offset, align = 0, machine.whole("an address in the LDS", offset + address, 0, last), 16
      if not part and offset % 4 ~= 0 then
        fail("%s needs an address that is a multiple of 4, not %d", name, offset)
      end
    else
      address = types.integer(name, operation.range(name, address, 1))
    end
    if not part and (align < 4 or not machine.log2(align)) then
      fail("align %s is not a power of two from 4 up", align)
    end
    return function()
      access_lds(direction, part, data, address, offset, align)
    end, "scc vcc"
  end
end

---@param name string
---@param direction "load"|"store"
---@param part table?
---@return tideasm.std.Prepare
local function global_access(name, direction, part)
  return function(data, ...)
    data = operation.range(name, data, math.maxinteger)
    local is_scalar = direction == "load" and not part and file(data) == "s"
    data = is_scalar and data or vector_data(name, data, part)
    local terms, policy = table.pack(...), NO_HINTS
    local last = terms[terms.n]
    if type(last) == "table" or type(last) == "string" or rawequal(last, scc) then
      policy = require("tideasm.std.ops.hints").policy(name, is_scalar and "scalar" or direction, terms)
    end
    local buffer = machine.is_range(terms[1]) and #terms[1] > 2 and require "tideasm.std.ops.buffer"
    local address = (buffer and buffer.address or address_of)(name, terms) ---@type any
    if is_scalar and (address.v or file(address.base) == "v" or file(address.index) == "v") then
      fail("a load into %s is scalar, so its address cannot differ from lane to lane", data)
    elseif is_scalar and buffer and address.offset % 4 ~= 0 then
      fail("a load into %s is scalar, so its offset in a buffer is a multiple of 4, not %d", data, address.offset)
    end
    return function()
      if buffer and is_scalar then
        buffer.load_scalar(data, pieces(data, SCALAR_WIDTHS), address, policy.modifiers)
      elseif buffer then
        access_buffer(direction, data, address, part, policy)
      elseif is_scalar then
        load_scalar(data, without_sign(address), policy.modifiers)
      else
        access_global(direction, data, without_sign(address), part, policy)
      end
    end,
      is_scalar and "scc" or "scc vcc"
  end
end

---@param suffix string
---@param part table?
local function define(suffix, part)
  memory["load" .. suffix] = global_access("load" .. suffix, "load", part)
  memory["lds_load" .. suffix] = lds_access("lds_load" .. suffix, "read", part)
  if not part or part.store then
    memory["store" .. suffix] = global_access("store" .. suffix, "store", part)
    memory["lds_store" .. suffix] = lds_access("lds_store" .. suffix, "write", part)
  end
end

define ""
for suffix, part in pairs(PARTS) do
  define("_" .. suffix, part)
end

return memory
