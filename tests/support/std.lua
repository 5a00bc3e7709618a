-- Builds kernels with tideasm.std in this process, and runs them on the simulator.

local sim = require "tests.support.sim"
local tideasm = require "tideasm"

local support = {}

---@class tests.Target
---@field name string
---@field cpu string
---@field attributes string[]?

-- The six that the library is held to, and one of them again in wave64.
support.targets = {}
for index, cpu in ipairs { "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201" } do
  support.targets[index] = { name = cpu, cpu = cpu }
end
table.insert(support.targets, { name = "gfx1100 in wave64", cpu = "gfx1100", attributes = { "+wavefrontsize64" } })

---A unit in which every warning is an error.
function support.unit(target, params)
  return tideasm.new {
    cpu = target.cpu,
    attributes = target.attributes,
    warnings = { "all", "error" },
    include_dirs = { "examples" },
    params = params,
  }
end

---The code object of a kernel whose body is `body(_ENV, std, k)`. Its waits are automatic unless `options` says not.
function support.kernel(target, options, body)
  local unit = support.unit(target)
  unit:script(function(_ENV)
    local std = require "tideasm.std"
    local full = { name = "k", group_size = 64, auto_waits = true }
    for key, value in pairs(options) do
      full[key] = value
    end
    std.kernel(full, function(k)
      body(_ENV, std, k)
    end)
  end)
  return unit:output "hsaco"
end

---The code object of a file of examples/.
function support.example(target, name, params)
  local unit = support.unit(target, params)
  if name:find "%.lua$" then
    unit:script(function(script)
      script.require((name:gsub("%.lua$", "")))
    end)
  else
    unit:asm(('.include "%s"'):format(name))
  end
  return unit:output "hsaco"
end

---A list of what a function gives for 0 to count - 1.
function support.list(count, value)
  local list = {}
  for index = 0, count - 1 do
    list[index + 1] = value(index)
  end
  return list
end

---What a buffer holds, as a list.
function support.contents(buffer)
  return support.list(#buffer, function(index)
    return buffer[index]
  end)
end

support.sim = sim

return support
