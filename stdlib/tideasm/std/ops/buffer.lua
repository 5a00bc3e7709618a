-- Buffers: raw resources, whose range check clips an access, and the loads and stores that go through them.

local arithmetic = require "tideasm.std.ops.arithmetic"
local lower = require "tideasm.std.ops.lower"
local machine = require "tideasm.std.machine"
local mov = require "tideasm.std.ops.move"
local operation = require "tideasm.std.ops.operation"
local types = require "tideasm.std.ops.types"
local values = require "tideasm.std.values"
local fail, file, features, limits = machine.fail, machine.file, target.features, target.limits

local buffer = {}

-- A resource's last word. Format 0 would mean that nothing is bound, so it has one of 32 bits. OOB_SELECT = 3 checks
-- the offset against the size in bytes, and gfx10 wants RESOURCE_LEVEL = 1.
-- stylua: ignore
local LAST_WORD = features.wide_resource and 0
  or features.wide_swizzle and 3 << 28 | 20 << 12
  or features.oob_select and 3 << 28 | 1 << 24 | 20 << 12
  or 4 << 15

-- The bits of the address in the second word. In a wide resource the size begins right above them.
local HIGH_BITS = features.wide_resource and 25 or 16
local HIGH_MASK = (1 << HIGH_BITS) - 1

-- The format that has the temporal hints takes no constant for soffset.
local NO_SCALAR = features.temporal_hints and "null" or 0
buffer.NO_SCALAR = NO_SCALAR

---@param name string
---@param x any
---@return tideasm.Range
local function resource(name, x)
  x = operation.range(name, x, math.maxinteger)
  if x.file ~= "s" or #x ~= 4 then
    fail("%s takes a buffer, which is 4 SGPRs, not %s", name, x)
  end
  return x
end

---@param name string
---@param bytes any
---@return tideasm.std.Source
local function byte_count(name, bytes)
  if type(bytes) == "number" then
    return machine.whole("the bytes of " .. name, bytes, 0, 0x7fffffff)
  end
  bytes = types.integer(name, operation.range(name, bytes, 1))
  if file(bytes) ~= "s" then
    fail("%s takes its bytes in an SGPR or as an integer, not in %s", name, bytes)
  end
  return bytes
end

---@param x tideasm.std.Source
---@param written tideasm.Range
---@return tideasm.std.Source  a copy, if writing those registers would change it
local function apart(x, written)
  return machine.overlap(x, written) and lower.copy(x, "s") or x
end

---Puts the size into a resource that has none.
---@param d tideasm.Range
---@param bytes tideasm.std.Source
local function set_size(d, bytes)
  if not features.wide_resource then
    mov(d[2], bytes)
  elseif type(bytes) == "number" then
    arithmetic.bor(d[1], d[1], machine.wrapped(bytes << HIGH_BITS))
    mov(d[2], bytes >> 32 - HIGH_BITS)
  else
    s_lshl_b32(d[2], bytes, HIGH_BITS)
    s_or_b32(d[1], d[1], d[2])
    s_lshr_b32(d[2], bytes, 32 - HIGH_BITS)
  end
end

---@type tideasm.std.Prepare
function buffer.buffer(d, base, bytes)
  d, bytes = resource("buffer", d), byte_count("buffer", bytes)
  base = types.integer("buffer", operation.range("buffer", base))
  if file(base) ~= "s" or #base ~= 2 then
    fail("a buffer is the same for all lanes, so its base is a pair of SGPRs, not %s", base)
  end
  return function()
    local from, size = base == d(0, 1) and base or apart(base, d), apart(bytes, d)
    mov(d[0], from[0])
    s_and_b32(d[1], from[1], HIGH_MASK)
    set_size(d, size)
    mov(d[3], LAST_WORD)
  end,
    "scc"
end

---@type tideasm.std.Prepare
function buffer.advance(d, bytes)
  d, bytes = resource("advance", d), byte_count("advance", bytes)
  return function()
    local step, size = apart(bytes, d), d[2]
    if features.wide_resource then
      size = values.temporary "s"
      s_lshr_b32(size, d[1], HIGH_BITS)
      s_lshl_b32(d[2], d[2], 32 - HIGH_BITS)
      s_or_b32(size, size, d[2])
      s_and_b32(d[1], d[1], HIGH_MASK)
    end
    s_add_u32(d[0], d[0], step)
    s_addc_u32(d[1], d[1], 0)
    s_sub_u32(size, size, step)
    s_cselect_b32(size, 0, size)
    set_size(d, size)
  end,
    "scc"
end

---An address in a buffer.
---@class tideasm.std.BufferAddress
---@field resource tideasm.Range
---@field v tideasm.Range?  an index in a VGPR
---@field s tideasm.Range?  and one in an SGPR
---@field offset integer

---@param name string
---@param terms table  as table.pack gives them, with the buffer first
---@return tideasm.std.BufferAddress
function buffer.address(name, terms)
  local address = { resource = resource(name, terms[1]), offset = 0 } ---@type table<string, any>
  for position = 2, terms.n do
    local term = terms[position]
    if type(term) == "number" then
      address.offset = address.offset + machine.whole("an offset in a buffer", term, -0x80000000, 0x7fffffff)
    else
      term = types.integer(name, operation.range(name, term))
      local where = file(term) --[[@as string]]
      if #term > 1 then
        fail("%s has a buffer for its base, so it takes indices of 32 bits, not %s", name, term)
      elseif address[where] then
        fail("%s takes one index in a VGPR and one in an SGPR, not %s and %s", name, address[where], term)
      end
      address[where] = term
    end
  end
  local is_constant = not (address.v or address.s)
  machine.whole("an offset in a buffer", address.offset, is_constant and 0 or -0x80000000, 0x7fffffff)
  return address
end

---@param where "v"|"s"
---@param x tideasm.std.Source?
---@param y tideasm.std.Source
---@return tideasm.Range
local function sum_of(where, x, y)
  local sum = values.temporary(where)
  arithmetic.add(sum, x or 0, y)
  return sum
end

---@param address tideasm.std.BufferAddress
---@return tideasm.Range
local function aligned_resource(address)
  return machine.is_aligned(address.resource) and address.resource or lower.copy(address.resource, "s")
end

---Brings an address into the operands of a buffer instruction. The hardware adds those without a sign, so whatever may
---be negative is added beforehand, as is a scalar offset that the range check would skip.
---@param address tideasm.std.BufferAddress
---@param size integer  in bytes, from the first piece to the last
---@return tideasm.Range? vector
---@return tideasm.Range resource
---@return tideasm.std.Source|string scalar
---@return integer offset
function buffer.operands(address, size)
  local vector, scalar, offset = address.v, address.s, address.offset ---@type tideasm.Range?, any, integer
  local may_be_negative = offset < 0 or types.is_signed(scalar)
  if offset < 0 or offset + size > limits.buffer_offset or may_be_negative and offset ~= 0 then
    scalar, offset = scalar and sum_of("s", scalar, offset) or offset, 0
  end
  if scalar and (features.range_skips_soffset or may_be_negative and vector) then
    vector, scalar = sum_of("v", vector, scalar), nil
  elseif type(scalar) == "number" then
    scalar = lower.copy(scalar, "s")
  end
  return vector, aligned_resource(address), scalar or NO_SCALAR, offset
end

-- The vector instructions, by their dwords or their part of one.
-- stylua: ignore
buffer.MOVES = {
  load = {
    buffer_load_dword, buffer_load_dwordx2, buffer_load_dwordx3, buffer_load_dwordx4,
    ubyte = buffer_load_ubyte, sbyte = buffer_load_sbyte, ushort = buffer_load_ushort, sshort = buffer_load_sshort,
  },
  store = {
    buffer_store_dword, buffer_store_dwordx2, buffer_store_dwordx3, buffer_store_dwordx4,
    byte = buffer_store_byte, short = buffer_store_short,
  },
}

-- stylua: ignore
local SCALAR_LOADS = {
  s_buffer_load_dword, s_buffer_load_dwordx2,
  [4] = s_buffer_load_dwordx4, [8] = s_buffer_load_dwordx8, [16] = s_buffer_load_dwordx16,
}

---@param data tideasm.Range
---@param pieces { data: tideasm.Range, at: integer }[]
---@param address tideasm.std.BufferAddress
---@param modifiers table<string, any>?
function buffer.load_scalar(data, pieces, address, modifiers)
  local from, index = apart(aligned_resource(address), data), address.s and apart(address.s, data)
  for _, piece in ipairs(pieces) do
    local at = address.offset + piece.at ---@type tideasm.std.Source
    if index or at > limits.scalar_offset then
      at = at == 0 and index or sum_of("s", index, at)
    end
    SCALAR_LOADS[#piece.data](piece.data, from, at, modifiers or {})
  end
end

return buffer
