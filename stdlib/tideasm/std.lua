-- The standard library for kernels. docs/stdlib.md describes each name here; the modules below are not public.

local barriers = require "tideasm.std.barriers"
local blocks = require "tideasm.std.blocks"
local compare = require "tideasm.std.ops.compare"
local flow = require "tideasm.std.flow"
local integer = require "tideasm.std.ops.integer"
local kernel = require "tideasm.std.kernel"
local machine = require "tideasm.std.machine"
local memory = require "tideasm.std.ops.memory"
local fixits = require "tideasm.std.fixits"
local operation = require "tideasm.std.ops.operation"
local passes = require "tideasm.std.passes"
local registers = require "tideasm.std.registers"
local streams = require "tideasm.std.streams"
local sync = require "tideasm.std.ops.sync"
local values = require "tideasm.std.values"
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
  passes = passes,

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

-- These are loaded at the first call of a function, so that a program pays only for what it uses.
-- stylua: ignore
local MODULES = {
  buffer   = function() return require "tideasm.std.ops.buffer" end,
  convert  = function() return require "tideasm.std.ops.convert" end,
  floats   = function() return require "tideasm.std.ops.floats" end,
  groups   = function() return require "tideasm.std.ops.groups" end,
  schedule = function() return { schedule = require "tideasm.std.schedule" } end,
  tiles    = function() return require "tideasm.std.tiles" end,
}

---@param module string
---@param name string
---@return function
local function on_demand(module, name)
  local action
  return function(...)
    action = action or MODULES[module]()[name]
    return action(...)
  end
end

for module, names in pairs {
  convert = "convert",
  floats = "fadd fsub fmul fmin fmax fma fdiv exp2 log2 rcp rsqrt sqrt",
  schedule = "schedule",
  tiles = "mma accumulators multiply tile matrix copy fetch",
} do
  for name in names:gmatch "%S+" do
    std[name] = on_demand(module, name)
  end
end

std.advance = operation.new("advance", on_demand("buffer", "advance"), 2)
std.exchange = operation.new("exchange", on_demand("groups", "exchange"), 3)
std.reduce_group = operation.new("reduce_group", on_demand("groups", "reduce_group"), 3)
std.reduce_lanes = operation.new("reduce_lanes", on_demand("groups", "reduce_lanes"))

local fill_buffer = operation.new("buffer", on_demand("buffer", "buffer"), 3)

---@param base tideasm.Range
---@param bytes tideasm.std.Source
---@param ... any  with three operands, the first is where the buffer goes
---@return tideasm.Range
function std.buffer(base, bytes, ...)
  if select("#", ...) > 0 then
    fill_buffer(base, bytes, ...)
    return base
  end
  local buffer = values.new("s", "buffer", 4)
  fill_buffer(buffer, base, bytes)
  return buffer
end

for name, file in pairs { vgpr = "v", sgpr = "s", agpr = "a" } do
  ---@param holder string
  ---@param count integer?
  ---@param align integer?
  local function allocate(holder, count, align)
    return (registers.named(file, holder, count, align))
  end
  std[name] = allocate
end

for name, file in pairs { value = "v", scalar = "s" } do
  ---@param holder string
  ---@param count integer?
  local function declare(holder, count)
    return (values.new(file, holder, count))
  end
  std[name] = declare
end

---@param holder string
---@return tideasm.Range
function std.mask(holder)
  return (registers.named("s", holder, machine.mask_size))
end

for name, access in pairs(memory) do
  std[name] = operation.new(name, access)
end

for name, action in pairs(integer) do
  std[name] = action
end

return setmetatable(std, {
  __index = function(_, name)
    fail("tideasm.std has no '%s'", name)
  end,
})
