-- What every pseudo-operation shares: checked operands, a scope for its temporaries, and its own nops.

local fixits = require "tideasm.std.fixits"
local lower = require "tideasm.std.ops.lower"
local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"
local fail, file = machine.fail, machine.file

local operation = {}

-- While this is true, the code around the operation puts in the nops.
operation.defers_nops = false

local restorer = machine.deferred(function()
  operation.defers_nops = false
end)

---Calls a function that emits instructions, with a scope for temporaries.
---@param action function
function operation.run(action, ...)
  local _ <close> = registers.enter()
  if operation.defers_nops then
    action(...)
    return
  end
  operation.defers_nops = true
  local _ <close> = restorer
  emit((fixits.insert(capture(action, ...), fixits.NOPS)))
end

---@param name string
---@param action function
---@param count integer?  of its operands, if that is fixed
---@return function
function operation.new(name, action, count)
  return function(...)
    if count and select("#", ...) ~= count then
      fail("%s takes %d operands, not %d", name, count, select("#", ...))
    end
    operation.run(action, ...)
  end
end

-- The other special operands, such as SCC, would change under an operation or cannot be written.
local SPECIALS = { [vcc[0]] = true, [vcc[1]] = true, [exec[0]] = true, [exec[1]] = true, [m0] = true }

---@param x any
---@return boolean
local function is_plain_range(x)
  return machine.is_range(x) and not x.modified
end

---@param name string  of the operation
---@param x any
---@param most integer?  registers; 2 by default
---@return tideasm.Range
function operation.range(name, x, most)
  -- A text macro is given the name of registers whose scope has ended, and using them says so.
  x = type(x) == "string" and sym[x] or x
  if not is_plain_range(x) then
    fail("%s takes registers without modifiers, not %s", name, x)
  elseif not (x.first or SPECIALS[x[0]]) then
    fail("%s takes no special register but VCC, EXEC and M0, so not %s", name, x)
  elseif #x > (most or 2) then
    fail("%s works on %s, and %s has %d", name, most == 1 and "32 bits" or "32 or 64 bits", x, 32 * #x)
  elseif x.file == "a" and (most or 2) <= 2 then
    fail("%s cannot reach AGPRs such as %s; mov can", name, x)
  end
  registers.spare(x)
  return x
end

---A source that vector instructions will not change while it is still needed, as they do VCC.
---@generic T
---@param x T
---@return T
function operation.steady(x)
  return (machine.overlap(x, vcc) or machine.overlap(x, exec)) and lower.copy(x, "s") or x
end

---A source of an integer operation whose result is `d`.
---@param name string
---@param d tideasm.Range
---@param x any
---@return tideasm.std.Source
function operation.source(name, d, x)
  if math.type(x) == "float" then
    fail("%s takes integers, and %s is a float; divide with //", name, x)
  elseif math.type(x) == "integer" then
    if #d == 1 and (x < -0x80000000 or x > 0xffffffff) then
      fail("%d does not fit the 32 bits of %s", x, d)
    end
    return #d == 1 and machine.wrapped(x) or x
  end
  x = operation.range(name, x, #d)
  if file(x) == "v" and file(d) == "s" then
    fail("%s has the scalar result %s, so it cannot read %s, which differs from lane to lane", name, d, x)
  end
  return x
end

return operation
