-- The library as text macros. Where Lua gets a value, text gets a symbol; where Lua gives a body, text ends a block.

local arguments = require "tideasm.std.arguments"
local blocks = require "tideasm.std.blocks"
local flow = require "tideasm.std.flow"
local kernel = require "tideasm.std.kernel"
local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"
local std = require "tideasm.std"
local values = require "tideasm.std.values"

---@type table<string, function>
local macros = { otherwise = flow.otherwise, descriptor_field = kernel.field }

---Gives a name back what it stood for. No symbol can be undefined, so one that stood for nothing gets a revoked lease.
---@param name string
---@param earlier any
local function restore(name, earlier)
  if earlier ~= nil and (type(earlier) ~= "userdata" or earlier.virtual or pcall(lease, earlier)) then
    sym[name] = earlier
  elseif type(sym[name]) == "number" or machine.is_range(sym[name]) and sym[name].virtual then
    local range, revoke = lease(s[0])
    sym[name] = range
    revoke(("'%s' is used after its kernel has ended"):format(name))
  end
end

---A name that stands for something already arrives as that.
---@param name any
---@return string
local function new_name(name)
  if type(name) ~= "string" then
    machine.fail("this name stands for %s already; put it in quotes to give it anew", name)
  end
  return name
end

---@param name string
---@param value any
---@param lasts boolean?  as long as the kernel
local function define(name, value, lasts)
  local earlier = sym[name]
  sym[name] = value
  registers.at_end(function()
    restore(name, earlier ~= name and earlier or nil)
  end, lasts)
end

---@param declare function
---@param lasts boolean?
---@return function
local function naming(declare, lasts)
  return function(name, ...)
    define(name, declare(new_name(name), ...), lasts)
  end
end

for _, name in ipairs { "vgpr", "sgpr", "agpr", "mask", "fix" } do
  macros[name] = naming(std[name] --[[@as function]])
end
-- A value lasts as long as the kernel. Its name can be given again, to a new one, as by a macro that is called twice.
for _, name in ipairs { "value", "scalar" } do
  local declare = naming(std[name] --[[@as function]], true)
  macros[name] = function(given, ...)
    declare(values.names[given] or given, ...)
  end
end
macros.lds = naming(std.lds, true)

-- A name that stands for no registers yet becomes a scalar.
function macros.buffer(name, ...)
  if select("#", ...) ~= 2 then
    machine.fail "buffer takes a name or 4 SGPRs, a base and a size in bytes"
  elseif type(name) == "string" then
    macros.scalar(name, 4)
    name = sym[name]
  end
  std.buffer(name, ...)
end

---@type table<string, any>  the values of the open kernel, as their symbols have them
local published = {}

---Gives the kernel's new values their symbols, and follows those that a preload has moved.
---@param open tideasm.std.Kernel
local function publish(open)
  for path, value in pairs(open.values) do
    if published[path] == nil and type(value) ~= "table" then
      define(path, value)
    elseif not rawequal(published[path], value) and type(value) ~= "table" then
      sym[path] = value
    end
    published[path] = value
  end
end

function macros.kernel(name, ...)
  local open = kernel.begin(name, { ... })
  published = {}
  for id, register in pairs(open.values) do
    sym[id], published[id] = register, register
  end
end

function macros.arg(name, type_name)
  local open = kernel.open "an argument"
  if type_name == nil then
    machine.fail "arg takes a name and a type, as in arg n, u32"
  end
  arguments.add(open, new_name(name), tostring(type_name))
  publish(open)
end

function macros.preload(count)
  local open = kernel.open "preload"
  arguments.preload(open, count or true)
  publish(open)
end

function macros.dynamic_lds(name, align, size_name)
  local open, dynamic_lds = kernel.open "dynamic_lds", require "tideasm.std.dynamic_lds"
  if name == nil then
    machine.fail "dynamic_lds takes a name for its offset"
  end
  define(name, dynamic_lds.begin(open, new_name(name), dynamic_lds.alignment(align or 16)))
  if size_name then
    define(size_name, dynamic_lds.size(open, new_name(size_name)))
  end
end

function macros.auto_waits(is_on)
  kernel.auto_waits(is_on or 1)
end

function macros.scope()
  blocks.enter { kind = "scope" }
end

---Text goes on after an error, so a block is opened even if its first line is wrong.
---@param kind string
---@param begin function
---@return function
local function opening(kind, begin)
  return function(...)
    local depth = #blocks.open
    local _ <close> = machine.deferred(function()
      if #blocks.open == depth and kind ~= "kernel" then
        flow.stand_in(kind)
      elseif #blocks.open == 0 then
        begin("refused", 1, 1, 1)
        blocks.open[1].finish = nil
      end
    end)
    begin(...)
  end
end

for _, kind in ipairs { "kernel", "scope", "when", "loop_while", "for_each" } do
  macros[kind] = opening(kind, macros[kind] or flow[kind])
  macros["end_" .. kind] = function()
    blocks.close(kind)
  end
end

-- A stream is a line of text, which most often calls a macro.
function macros.interleave(...)
  local list, ratio, operands = {}, {}, { ... }
  list.disjoint = operands[3] ~= nil and operands[#operands] == "disjoint" and table.remove(operands) ~= nil
  for _, given in ipairs(operands) do
    table.insert(
      type(given) == "number" and ratio or list,
      type(given) == "number" and given or std.capture(asm, given)
    )
  end
  emit(std.interleave(list, ratio[1] and ratio or nil))
end

function macros.schedule(line, ...)
  local budgets = { ... }
  local is_disjoint = budgets[#budgets] == "disjoint" and table.remove(budgets) ~= nil
  if type(line) ~= "string" or budgets[3] then
    machine.fail "schedule takes a line, and may take a budget of VGPRs, one of SGPRs, and the word disjoint"
  end
  emit(std.schedule(std.capture(asm, line), { vgprs = budgets[1], sgprs = budgets[2], disjoint = is_disjoint }))
end

function macros.mend(line)
  emit(std.mend(capture(asm, line)))
end

-- Text has no streams and no tiles.
local FOR_LUA = " capture mma accumulators multiply tile matrix copy fetch "
for name, value in pairs(std) do
  macros[name] = macros[name] or type(value) == "function" and not FOR_LUA:find(" " .. name .. " ") and value or nil
end

-- Lua would drop the arguments beyond these in silence.
-- stylua: ignore
local MOST_ARGUMENTS = {
  scope = 0, otherwise = 0, auto_waits = 1, mask = 1, free = 1, mend = 1, arg = 2, fix = 2, descriptor_field = 2,
  preload = 1, dynamic_lds = 3,
  value = 2, scalar = 2, vgpr = 3, sgpr = 3, agpr = 3, lds = 3, when = 3, loop_while = 3, leave_if = 3, for_each = 4,
}
for name, action in pairs(macros) do
  local most = name:find "^end_" and 0 or MOST_ARGUMENTS[name]
  macro(name, not most and action or function(...)
    if select("#", ...) > most then
      machine.fail("%s takes %s arguments, not %d", name, most == 0 and "no" or "up to " .. most, select("#", ...))
    end
    action(...)
  end, { weak = true })
end
sym.wave_size, sym.wave_vcc, sym.wave_exec = machine.wave_size, std.vcc, std.exec
