-- Arithmetic on f32, element by element.

local elements = require "tideasm.std.ops.elements"
local lower = require "tideasm.std.ops.lower"
local machine = require "tideasm.std.machine"
local operation = require "tideasm.std.ops.operation"
local types = require "tideasm.std.ops.types"
local file, modified, size = machine.file, elements.modified, machine.size

local HAS_VOP3_LITERAL = target.features.vop3_literal

---Makes one element of a result, in a VGPR. Its sources are on the constant bus only as far as that has room.
---@alias tideasm.std.FloatStep fun(d: tideasm.Range, operands: any[], sources: table, scratch: function)

---@param instruction function
---@return tideasm.std.FloatStep
local function unary(instruction)
  return function(d, operands, sources)
    instruction(d, modified(sources[1], operands[1]))
  end
end

---The short form needs a VGPR as its second source.
---@param instruction function
---@param swapped function?  the same with its sources swapped, if that is another
---@return tideasm.std.FloatStep
local function binary(instruction, swapped)
  return function(d, operands, sources)
    local x, y = modified(sources[1], operands[1]), modified(sources[2], operands[2])
    if file(operands[2]) == "v" then
      return instruction(d, x, y)
    end
    (swapped or instruction)(d, y, x)
  end
end

---@type tideasm.std.FloatStep
local function fused(d, operands, sources)
  v_fma_f32(d, modified(sources[1], operands[1]), modified(sources[2], operands[2]), modified(sources[3], operands[3]))
end

---A quotient that is rounded correctly: Newton's method on operands that are scaled away from overflow and denormals.
---@type tideasm.std.FloatStep
local function quotient(d, operands, sources, scratch)
  for index, source in ipairs(sources) do -- v_div_scale has no abs
    operands[index] = source.absolute and elements.plain(source, operands[index], scratch)
      or modified(source, operands[index])
  end
  local x, y = operands[1], operands[2]
  local divisor, dividend, inverse, guess, lack = scratch(), scratch(), scratch(), scratch(), scratch()
  v_div_scale_f32(divisor, machine.vcc, y, y, x)
  v_rcp_f32(inverse, divisor)
  v_div_scale_f32(dividend, machine.vcc, x, y, x)
  v_fma_f32(lack, -divisor, inverse, 1.0)
  v_fma_f32(inverse, lack, inverse, inverse)
  v_mul_f32(guess, dividend, inverse)
  v_fma_f32(lack, -divisor, guess, dividend)
  v_fma_f32(guess, lack, inverse, guess)
  v_fma_f32(lack, -divisor, guess, dividend)
  v_div_fmas_f32(guess, lack, inverse, guess)
  v_div_fixup_f32(d, guess, y, x)
end

---@param x tideasm.std.Source
---@return boolean
local function is_on_bus(x)
  return file(x) == "s" or type(x) == "number" and not target.is_inline(x)
end

---Copies the sources that the result would overwrite too early, and those that no element's instruction could take.
---A source that serves every element is so copied only once.
---@param d tideasm.Range
---@param sources tideasm.std.Floats[]
---@param is_short boolean  the instruction has a short form
---@return tideasm.std.Source[] ranges
---@return table<integer, true> crowded  the ranges of SGPRs that must come through VGPRs
local function settled(d, sources, is_short)
  local ranges, crowded, room, has_literal = {}, {}, target.limits.constant_bus, false
  for _, source in ipairs(sources) do
    is_short = is_short and not (source.negated or source.absolute)
  end
  is_short = is_short and (#sources == 1 or file(sources[1][1]) == "v" or file(sources[2][1]) == "v")
  for index, source in ipairs(sources) do
    local x = source[1]
    if #d > 1 and machine.overlap(d, x) and (#x == 1 or x.first and d.first > x.first) then
      x = elements.set_aside(x --[[@as tideasm.Range]])
    end
    if is_on_bus(x) and room > 0 then
      if type(x) == "number" and (has_literal or not (is_short or HAS_VOP3_LITERAL)) then
        x = lower.copy(x, "s")
      end
      room, has_literal = room - 1, has_literal or type(x) == "number"
    elseif (is_on_bus(x) or file(x) == "a") and size(x) <= 1 then
      x = lower.copy(x, "v")
    elseif is_on_bus(x) or file(x) == "a" then
      crowded[index] = true
    end
    ranges[index] = x
  end
  return ranges, crowded
end

---@param name string
---@param count integer  of sources
---@param step tideasm.std.FloatStep
---@return function
local function define(name, count, step)
  return operation.new(name, function(d, ...)
    d = operation.range(name, d, math.maxinteger)
    local sources = { ... }
    for index = 1, count do
      sources[index] = elements.source(name, d, sources[index])
      local x = sources[index][1]
      types.expect(name, x, "f32")
      if size(x) > 1 and #x ~= #d then
        machine.fail("%s has %d elements in %s, so a source has as many or one, and %s has %d", name, #d, d, x, #x)
      end
    end
    return function()
      local ranges, crowded = settled(d, sources, count < 3 and step ~= quotient)
      local scratch, operands, is_direct = elements.scratch(), {}, file(d) == "v"
      for element = 0, #d - 1 do
        for index = 1, count do
          local x = ranges[index]
          x = size(x) > 1 and x[element] or x
          operands[index] = crowded[index] and elements.in_vgpr(x, scratch) or x
        end
        local result = is_direct and d[element] or scratch()
        step(result, operands, sources, scratch)
        if not is_direct then
          elements.deliver(d[element], result)
        end
        scratch(true)
      end
    end,
      step == quotient and "scc vcc" or "scc"
  end, count + 1)
end

return {
  fadd = define("fadd", 2, binary(v_add_f32)),
  fsub = define("fsub", 2, binary(v_sub_f32, v_subrev_f32)),
  fmul = define("fmul", 2, binary(v_mul_f32)),
  fmin = define("fmin", 2, binary(v_min_f32)),
  fmax = define("fmax", 2, binary(v_max_f32)),
  fma = define("fma", 3, fused),
  fdiv = define("fdiv", 2, quotient),
  exp2 = define("exp2", 1, unary(v_exp_f32)),
  log2 = define("log2", 1, unary(v_log_f32)),
  rcp = define("rcp", 1, unary(v_rcp_f32)),
  rsqrt = define("rsqrt", 1, unary(v_rsq_f32)),
  sqrt = define("sqrt", 1, unary(v_sqrt_f32)),
}
