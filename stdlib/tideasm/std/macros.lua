-- The library as text macros. Where Lua gets a value, text gets a symbol; where Lua gives a body, text ends a block.

local blocks = require "tideasm.std.blocks"
local flow = require "tideasm.std.flow"
local kernel = require "tideasm.std.kernel"
local machine = require "tideasm.std.machine"
local std = require "tideasm.std"

---@type table<string, function>
local macros = { otherwise = flow.otherwise }

---A name that stands for something already arrives as that.
---@param declare function
---@return function
local function naming(declare)
  return function(name, ...)
    if type(name) ~= "string" then
      machine.fail("this name stands for %s already; put it in quotes to give it anew", name)
    end
    sym[name] = declare(name, ...)
  end
end

for _, name in ipairs { "vgpr", "sgpr", "agpr", "mask", "fix", "lds" } do
  macros[name] = naming(std[name])
end
macros.arg = naming(kernel.argument)

function macros.kernel(name, ...)
  for id, register in pairs(kernel.begin(name, { ... }).values) do
    sym[id] = register
  end
end

function macros.auto_waits()
  local self = blocks.innermost("kernel", "auto_waits") ---@cast self tideasm.std.Kernel
  self.auto_waits = true
end

function macros.descriptor_field(name, value)
  local self = blocks.innermost("kernel", "descriptor_field") ---@cast self tideasm.std.Kernel
  self.descriptor[name] = value
end

function macros.scope()
  blocks.enter { kind = "scope" }
end

for _, kind in ipairs { "kernel", "scope", "when", "loop_while", "for_each" } do
  macros[kind] = macros[kind] or flow[kind]
  macros["end_" .. kind] = function()
    blocks.close(kind)
  end
end

-- A stream is a line of text, which most often calls a macro.
function macros.interleave(...)
  local list, ratio = {}, {}
  for _, given in ipairs { ... } do
    table.insert(
      type(given) == "number" and ratio or list,
      type(given) == "number" and given or std.capture(asm, given)
    )
  end
  emit(std.interleave(list, ratio[1] and ratio or nil))
end

function macros.mend(line)
  emit(std.mend(capture(asm, line)))
end

for name, value in pairs(std) do
  macros[name] = macros[name] or type(value) == "function" and name ~= "capture" and value or nil
end
for name, action in pairs(macros) do
  macro(name, action)
end
sym.wave_size, sym.wave_vcc, sym.wave_exec = machine.wave_size, std.vcc, std.exec
