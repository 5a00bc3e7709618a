-- Conversions between types, with narrow elements packed from the low end of a range. Each goes by way of f32.

local elements = require "tideasm.std.ops.elements"
local lower = require "tideasm.std.ops.lower"
local machine = require "tideasm.std.machine"
local operation = require "tideasm.std.ops.operation"
local types = require "tideasm.std.ops.types"
local fail, file, in_vgpr = machine.fail, machine.file, elements.in_vgpr

local HAS_SDWA = target.has "v_cvt_f16_f32_sdwa"
local BYTES = { [0] = "BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3" }

---What the steps of one conversion share.
---@class tideasm.std.Work
---@field scratch tideasm.std.Scratch
---@field constant fun(bits: integer): tideasm.std.Source  as a long form takes it; an SGPR is filled only once

---@class tideasm.std.ElementType
---@field count integer  of elements in a register
---@field is_integer boolean?
---@field is_missing boolean?  from the target
---@field read fun(d: tideasm.Range, x: tideasm.std.Source, part: integer)?  makes an f32 of one element
---@field read_pair fun(d: tideasm.Range, x: tideasm.Range, half: integer)?
---@field write fun(d: tideasm.Range, floats: any[], work: tideasm.std.Work)?  fills a register, padded with 0

---An f32 whose high half is the nearest bf16. The sum breaks ties to even, but would make a number of some NaNs. The
---last step of a division by 1 passes it on if `x` is finite, and else gives `x`, with a NaN made quiet.
---@param x tideasm.Range
---@param work tideasm.std.Work
---@return tideasm.Range
local function rounded_to_bf16(x, work)
  local sum = work.scratch()
  v_bfe_u32(sum, x, 16, 1)
  if lower.has("add3", "v") then
    v_add3_u32(sum, sum, x, work.constant(0x7fff))
  else
    lower.emit("add", sum, sum, x)
    lower.emit("add", sum, sum, 0x7fff)
  end
  v_div_fixup_f32(sum, sum, 1.0, x)
  return sum
end

---@type tideasm.std.ElementType
local bf16 = { count = 2 }

function bf16.read(d, x, part)
  if part == 0 then
    return v_lshlrev_b32(d, 16, x)
  end
  v_and_b32(d, 0xffff0000, x)
end

function bf16.write(d, floats, work)
  if target.has "v_cvt_pk_bf16_f32" then
    return v_cvt_pk_bf16_f32(d, floats[1], floats[2] or 0)
  end
  local low = rounded_to_bf16(floats[1], work)
  if not floats[2] then
    return v_lshrrev_b32(d, 16, low)
  end
  v_perm_b32(d, rounded_to_bf16(floats[2], work), low, work.constant(0x07060302))
end

---@type tideasm.std.ElementType
local f16 = { count = 2 }

function f16.read(d, x, part)
  if part == 0 then
    v_cvt_f32_f16(d, x)
  elseif HAS_SDWA then
    v_cvt_f32_f16_sdwa(d, x, { src0_sel = "WORD_1" })
  else
    v_fma_mix_f32(d, x, 1.0, "neg(0)", { op_sel = { 1, 0, 0 }, op_sel_hi = { 1, 0, 0 } })
  end
end

function f16.write(d, floats, work)
  if target.has "v_cvt_pk_f16_f32" then
    v_cvt_pk_f16_f32(d, floats[1], floats[2] or 0)
  elseif HAS_SDWA and floats[2] then
    v_cvt_f16_f32(d, floats[1])
    v_cvt_f16_f32_sdwa(d, floats[2], { dst_sel = "WORD_1", dst_unused = "UNUSED_PRESERVE" })
  elseif HAS_SDWA then
    v_cvt_f16_f32_sdwa(d, floats[1], { dst_sel = "WORD_0", dst_unused = "UNUSED_PAD" })
  else
    local halves = {}
    for index, x in ipairs(floats) do
      halves[index] = work.scratch()
      v_cvt_f16_f32(halves[index], x)
    end
    v_pack_b32_f16(d, halves[1], halves[2] or 0)
  end
end

---@param single string
---@param pair string
---@param pack string
---@return tideasm.std.ElementType
local function float8(single, pair, pack)
  return {
    count = 4,
    is_missing = not target.has(pack),
    read = function(d, x, part)
      _ENV[single](d, x, HAS_SDWA and { src0_sel = BYTES[part] } or { byte_sel = part })
    end,
    read_pair = function(d, x, half)
      _ENV[pair](d, x, half == 0 and {} or HAS_SDWA and { src0_sel = "WORD_1" } or { op_sel = { 1, 0 } })
    end,
    write = function(d, floats)
      _ENV[pack](d, floats[1], floats[2] or 0)
      _ENV[pack](d, floats[3] or 0, floats[4] or 0, { op_sel = { 0, 0, 1 } })
    end,
  }
end

---@param to_float function
---@param from_float function
---@return tideasm.std.ElementType
local function integer(to_float, from_float)
  return {
    count = 1,
    is_integer = true,
    read = function(d, x)
      to_float(d, x)
    end,
    write = function(d, floats)
      from_float(d, floats[1])
    end,
  }
end

---@type table<string, tideasm.std.ElementType>
local TYPES = {
  f32 = { count = 1 },
  f16 = f16,
  bf16 = bf16,
  fp8 = float8("v_cvt_f32_fp8", "v_cvt_pk_f32_fp8", "v_cvt_pk_fp8_f32"),
  bf8 = float8("v_cvt_f32_bf8", "v_cvt_pk_f32_bf8", "v_cvt_pk_bf8_f32"),
  i32 = integer(v_cvt_f32_i32, v_cvt_i32_f32),
  u32 = integer(v_cvt_f32_u32, v_cvt_u32_f32),
}

---@param name any
---@return tideasm.std.ElementType
local function type_named(name)
  local found = TYPES[name]
  if not found then
    fail("convert takes d, its type, x and its type; a type is f32, f16, bf16, fp8, bf8, i32 or u32, not %s", name)
  elseif found.is_missing then
    fail("%s has no conversions of %s; the nearest type that it has is f16", target.name, name)
  end
  return found
end

---@return tideasm.std.Work
local function new_work()
  local constants = {}
  return {
    scratch = elements.scratch(),
    constant = function(bits)
      constants[bits] = constants[bits] or target.features.vop3_literal and bits or lower.copy(bits, "s")
      return constants[bits]
    end,
  }
end

---@param d tideasm.Range
---@param to tideasm.std.ElementType
---@param source tideasm.std.Floats
---@param from tideasm.std.ElementType
---@param count integer  of elements
local function emit_elements(d, to, source, from, count)
  local x, work = source[1], new_work()
  local scratch, is_constant, is_direct = work.scratch, type(x) == "number", file(d) == "v"
  -- A result that is no wider, and starts no higher, overwrites only what has been read.
  if machine.overlap(d, x) and (#d > 1 and to.count < from.count or x.first and d.first > x.first) then
    x = elements.set_aside(x --[[@as tideasm.Range]])
  end
  local takes_scalars = from.count == 1 and to.count == 1 and not (source.negated or source.absolute)

  ---@return any  the register that holds an element, without modifiers
  local function word_of(element)
    local word = is_constant and x or x[element // from.count]
    return takes_scalars and file(word) ~= "a" and word or elements.plain(source, word, scratch)
  end
  ---@return any  the element as an f32, which is in `into` if it had to be made
  local function float_of(element, into)
    if not from.read then
      return word_of(element)
    end
    into = into or scratch()
    from.read(into, word_of(element), element % from.count)
    return into
  end

  local index = 0
  while index < #d do
    local pair = from.read_pair and not to.write and is_direct and index % 2 == 0 and index + 1 < #d
    if pair and machine.is_aligned(d(index, index + 1)) then
      from.read_pair(d(index, index + 1), word_of(index), index % 4 // 2)
      index = index + 1
    elseif to.write then
      local floats, first = {}, index * to.count
      for element = first, math.min(first + to.count, count) - 1 do
        floats[#floats + 1] = float_of(element)
      end
      local result = is_direct and d[index] or scratch()
      to.write(result, floats, work)
      elements.deliver(d[index], result)
    else
      elements.deliver(d[index], in_vgpr(float_of(index, is_direct and d[index] or nil), scratch))
    end
    scratch(true)
    index = index + 1
  end
end

---@param x any
---@param name string  of its type
---@return tideasm.std.Floats
local function integer_constant(x, name)
  local least = name == "i32" and -0x80000000 or 0
  return { machine.wrapped(machine.whole("a constant of " .. name, x, least, least + 0xffffffff)) }
end

---@type tideasm.std.Prepare
local function prepare(d, to_name, x, from_name)
  local to, from = type_named(to_name), type_named(from_name)
  if to == from or to.is_integer and from.is_integer then
    fail("convert has nothing to do from %s to %s; mov copies the bits", from_name, to_name)
  elseif from.is_integer and to == bf16 then
    fail("convert would round twice from %s to bf16; if that will do, convert to f32 first", from_name)
  end
  d = operation.range("convert", d, math.maxinteger)
  local source = from.is_integer and type(x) == "number" and integer_constant(x, from_name)
    or elements.source("convert", d, x)
  local bare = source[1]
  if type(bare) == "number" and from.count > 1 then
    fail("convert takes a constant as f32, i32 or u32, not as %s", from_name)
  elseif (source.negated or source.absolute or type(x) == "string" and type(bare) == "number") and from.read then
    fail("convert takes %s only as f32, not as %s", x, from_name)
  end
  types.expect("convert", bare, from_name)

  local count = #d * to.count
  if type(bare) ~= "number" then
    count = to.count > from.count and #bare * from.count or count
    local narrow, name, kind = bare, from_name, from
    if to.count > from.count then
      narrow, name, kind = d, to_name, to
    end
    local needed = (count + kind.count - 1) // kind.count
    if #narrow ~= needed then
      local message = "convert has %d elements here, which as %s take %d registers, and %s has %d"
      fail(message, count, name, needed, narrow, #narrow)
    end
  end
  return function()
    emit_elements(d, to, source, from, count)
  end, "scc vcc"
end

return { convert = operation.new("convert", prepare, 4) }
