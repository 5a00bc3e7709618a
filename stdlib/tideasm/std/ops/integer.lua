-- `mov` and the integer operations, as users call them.

local arithmetic = require "tideasm.std.ops.arithmetic"
local division = require "tideasm.std.ops.division"
local machine = require "tideasm.std.machine"
local operation = require "tideasm.std.ops.operation"
local types = require "tideasm.std.ops.types"

local integer = {}

integer.mov = operation.new("mov", function(d, x)
  d = operation.range("mov", d, math.maxinteger)
  if math.type(x) == "float" then
    x = machine.float_bits(x, #d)
  elseif type(x) == "number" then
    x = operation.source("mov", #d == 2 and d or d[0], x)
  else
    x = operation.range("mov", x, math.maxinteger)
    if #x > #d or machine.file(d) == "s" and machine.file(x) ~= "s" then
      machine.fail("mov cannot put %s into %s", x, d)
    end
  end
  return function()
    arithmetic.mov(d, #d == 2 and types.widened(x) or x)
  end, "scc"
end, 2)

local SHIFTS = { shl = true, shr = true, sar = true }

---@param names string
---@param most integer  registers in the result
---@param count integer  of sources
local function define(names, most, count)
  for name in names:gmatch "%S+" do
    integer[name] = operation.new(name, function(d, ...)
      local sources = { ... }
      d = operation.range(name, d, most)
      for index = 1, count do
        sources[index] = operation.source(name, d, sources[index])
      end
      local chosen = types.operation(name, table.unpack(sources))
      types.operation(name, d)
      if division[chosen] and sources[2] == 0 then
        machine.fail("%s divides by zero", chosen)
      end
      local function lower()
        local widened = sources
        if #d == 2 then
          widened = {}
          for index, x in ipairs(sources) do
            widened[index] = index == 2 and SHIFTS[name] and x or types.widened(x)
          end
        end
        (arithmetic[chosen] or division[chosen])(d, table.unpack(widened))
      end
      -- A scalar division works in the vector unit too.
      return lower, (machine.file(d) == "v" or division[chosen]) and "scc vcc" or "scc"
    end, count + 1)
  end
end
define("add sub mul shl shr sar band bor bxor div rem sdiv srem", 2, 2)
define("mul_hi smul_hi min max smin smax", 1, 2)
define("shl_add", 1, 3)

return integer
