-- The standard library for kernels. docs/stdlib.md describes each name here; the modules below are not public.

local arithmetic = require "tideasm.std.ops.arithmetic"
local barriers = require "tideasm.std.barriers"
local blocks = require "tideasm.std.blocks"
local compare = require "tideasm.std.ops.compare"
local division = require "tideasm.std.ops.division"
local flow = require "tideasm.std.flow"
local kernel = require "tideasm.std.kernel"
local machine = require "tideasm.std.machine"
local memory = require "tideasm.std.ops.memory"
local fixits = require "tideasm.std.fixits"
local operation = require "tideasm.std.ops.operation"
local registers = require "tideasm.std.registers"
local streams = require "tideasm.std.streams"
local sync = require "tideasm.std.ops.sync"
local types = require "tideasm.std.ops.types"
local wave = require "tideasm.std.ops.wave"
local fail = machine.fail

local std = {
  kernel = blocks.around("kernel", kernel.declare),
  scope = blocks.around("scope", function()
    blocks.enter { kind = "scope" }
  end),
  when = blocks.around("when", flow.when, flow.otherwise),
  loop_while = blocks.around("loop_while", flow.loop_while),
  for_each = blocks.around("for_each", flow.for_each),
  leave_if = flow.leave_if,

  fix = registers.fix,
  free = registers.free,
  lds = registers.lds,
  vcc = machine.vcc,
  exec = machine.exec,

  compare = operation.new("compare", compare.into, 4),
  reduce = operation.new("reduce", wave.reduce, 3),
  scan = operation.new("scan", wave.scan, 3),
  wait = sync.wait,
  barrier = barriers.barrier,

  capture = streams.capture,
  interleave = streams.interleave,
  mend = fixits.mend,
}

for name, file in pairs { vgpr = "v", sgpr = "s", agpr = "a" } do
  ---@param holder string
  ---@param count integer?
  ---@param align integer?
  local function allocate(holder, count, align)
    return (registers.named(file, holder, count, align))
  end
  std[name] = allocate
end

---@param holder string
---@return tideasm.Range
function std.mask(holder)
  return (registers.named("s", holder, machine.mask_size))
end

for name, access in pairs(memory) do
  std[name] = operation.new(name, access)
end

std.mov = operation.new("mov", function(d, x)
  d = operation.range("mov", d, math.maxinteger)
  if math.type(x) == "float" then
    x = machine.float_bits(x, #d)
  elseif type(x) == "number" then
    x = operation.source("mov", #d == 2 and d or d[0], x)
  else
    x = operation.range("mov", x, math.maxinteger)
    if #x > #d or machine.file(d) == "s" and machine.file(x) ~= "s" then
      fail("mov cannot put %s into %s", x, d)
    end
    x = #d == 2 and types.widened(x) or x
  end
  arithmetic.mov(d, x)
end, 2)

local SHIFTS = { shl = true, shr = true, sar = true }

---@param names string
---@param most integer  registers in the result
---@param count integer  of sources
local function define(names, most, count)
  for name in names:gmatch "%S+" do
    std[name] = operation.new(name, function(d, ...)
      local sources = { ... }
      d = operation.range(name, d, most)
      for index = 1, count do
        sources[index] = operation.source(name, d, sources[index])
      end
      local chosen = types.operation(name, table.unpack(sources))
      types.operation(name, d)
      for index = 1, count do
        local is_count = index == 2 and SHIFTS[name]
        sources[index] = #d == 2 and not is_count and types.widened(sources[index]) or sources[index]
        sources[index] = d.file == "v" and operation.steady(sources[index]) or sources[index]
      end
      local action = arithmetic[chosen] or division[chosen]
      action(d, table.unpack(sources))
    end, count + 1)
  end
end
define("add sub mul shl shr sar band bor bxor", 2, 2)
define("mul_hi smul_hi min max smin smax div rem sdiv srem", 1, 2)
define("shl_add", 1, 3)

return setmetatable(std, {
  __index = function(_, name)
    fail("tideasm.std has no '%s'", name)
  end,
})
