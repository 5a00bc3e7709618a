-- What the operations that work on ranges, element by element, share: their operands, and their temporaries.
-- The vector unit does the work, so a result in SGPRs or AGPRs goes through a VGPR, as does a source in AGPRs.

local machine = require "tideasm.std.machine"
local mov = require "tideasm.std.ops.move"
local operation = require "tideasm.std.ops.operation"
local registers = require "tideasm.std.registers"
local values = require "tideasm.std.values"
local fail, file = machine.fail, machine.file

local elements = {}

---A source, with its modifiers apart, so that its registers can be copied.
---@class tideasm.std.Floats
---@field [1] tideasm.std.Source  without modifiers
---@field negated boolean?
---@field absolute boolean?

---@param name string  of the operation
---@param x number
---@return number  the nearest f32
local function constant(name, x)
  local rounded = ("<f"):unpack(("<f"):pack(x))
  if math.abs(rounded) == math.huge and rounded ~= x then
    fail("%s works on f32, which ends at 3.4e38, so %s does not fit", name, x)
  end
  return rounded
end

---@param name string
---@param x tideasm.Range  with modifiers
---@return tideasm.std.Floats
local function with_modifiers(name, x)
  local whole = x.virtual or ({ v = v, s = s, a = a })[x.file]
  local bare = whole and whole(x.first - whole.first, x.first - whole.first + #x - 1)
  local given = ir.unleased(x)
  if not bare or given ~= -bare and given ~= abs(bare) and given ~= -abs(bare) then
    fail("%s takes - and abs on numbered registers, and no other modifier, so not %s", name, x)
  end
  return { bare, negated = given ~= abs(bare), absolute = given ~= -bare }
end

-- Text has no number for these.
local INFINITIES = { inf = math.huge, ["-inf"] = -math.huge }

---@param name string
---@param d tideasm.Range  the result
---@param x any
---@return tideasm.std.Floats
function elements.source(name, d, x)
  x = INFINITIES[x] or x
  if type(x) == "number" then
    return { constant(name, x) }
  end
  local source = machine.is_range(x) and x.modified and with_modifiers(name, x) or { x }
  source[1] = operation.range(name, source[1], math.maxinteger)
  if file(d) == "s" and file(source[1]) ~= "s" then
    fail("%s has the scalar result %s, so it cannot read %s, which differs from lane to lane", name, d, x)
  end
  return source
end

---@param source tideasm.std.Floats
---@param register tideasm.std.Source  one of its elements, or a copy
---@return any  the operand
function elements.modified(source, register)
  register = source.absolute and abs(register) or register
  return source.negated and -register or register
end

---Gives out temporary VGPRs, and takes them all back when it is called with true. Only outside a kernel does it give
---them out again: there they are held until the operation ends, and in a kernel new ones leave the order free.
---@alias tideasm.std.Scratch fun(is_done: boolean?): tideasm.Range

---@return tideasm.std.Scratch
function elements.scratch()
  local pool, taken, reuses = {}, 0, not registers.kernel_stream()
  return function(is_done)
    taken = is_done and (reuses and 0 or taken) or taken + 1
    pool[taken] = pool[taken] or not is_done and values.temporary "v" or nil
    return pool[taken]
  end
end

---@param x tideasm.std.Source  one register, or a constant
---@param scratch tideasm.std.Scratch
---@return tideasm.Range
function elements.in_vgpr(x, scratch)
  if file(x) == "v" then
    return x --[[@as tideasm.Range]]
  end
  local copy = scratch()
  mov(copy, math.type(x) == "float" and machine.float_bits(x --[[@as number]], 1) or x)
  return copy
end

---An element in a VGPR with its modifiers applied, for instructions that take none.
---@param source tideasm.std.Floats
---@param x tideasm.std.Source
---@param scratch tideasm.std.Scratch
---@return tideasm.Range
function elements.plain(source, x, scratch)
  x = elements.in_vgpr(x, scratch)
  if not (source.negated or source.absolute) then
    return x
  end
  local result, apply = scratch(), not source.negated and v_and_b32 or source.absolute and v_or_b32 or v_xor_b32
  apply(result, source.negated and 0x80000000 or 0x7fffffff, x)
  return result
end

---Moves a result from the VGPR in which it was made.
---@param d tideasm.Range
---@param result tideasm.Range
function elements.deliver(d, result)
  if file(d) == "s" then
    v_readfirstlane_b32(d, result)
  elseif d ~= result then
    mov(d, result)
  end
end

---@param x tideasm.Range
---@return tideasm.Range  a temporary that holds it
function elements.set_aside(x)
  local copy = values.temporary(file(x) == "s" and #x <= 32 and "s" or "v", #x)
  mov(copy, x)
  return copy
end

return elements
