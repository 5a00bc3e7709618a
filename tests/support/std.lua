-- Builds kernels with tideasm.std in this process, and runs them on the simulator.

local sim = require "tests.support.sim"
local tideasm = require "tideasm"

local support = {}

---@class tests.Target
---@field name string
---@field cpu string
---@field attributes string[]?

-- The seven that the library is held to, and one of them again in wave64.
support.targets = {}
for index, cpu in ipairs { "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250" } do
  support.targets[index] = { name = cpu, cpu = cpu }
end
table.insert(support.targets, { name = "gfx1100 in wave64", cpu = "gfx1100", attributes = { "+wavefrontsize64" } })

---A unit in which every warning is an error, unless the target has `warnings` of its own.
function support.unit(target, params)
  return tideasm.new {
    cpu = target.cpu,
    attributes = target.attributes,
    warnings = target.warnings or { "extra", "error" },
    include_dirs = { "examples" },
    params = params,
  }
end

---The code object of a kernel whose body is `body(_ENV, std, k)`.
function support.kernel(target, options, body)
  local unit = support.unit(target)
  unit:script(function(_ENV)
    local std = require "tideasm.std"
    local full = { name = "k", group_size = 64 }
    for key, value in pairs(options) do
      full[key] = value
    end
    std.kernel(full, function(k)
      body(_ENV, std, k)
    end)
  end)
  return unit:output "hsaco"
end

---A unit with a kernel whose body is Lua source, which sees `std` and `k`. `options` is the text of its table's fields.
function support.source(target, options, body)
  local source = 'local std = require "tideasm.std"; std.kernel({ name = "k", %s }, function(k)\n%s\nend)'
  return support.unit(target):script(source:format(options, body), "mine")
end

---The instructions of a unit's listing, on one line with a semicolon after each.
function support.code(unit)
  local found = {}
  for line in ("\n" .. unit:output "asm"):gmatch "\n%s*(%l+_[^\n:]*:?[^\n]*)" do
    found[#found + 1] = line .. ";"
  end
  return table.concat(found, " ")
end

---The line and the message of a unit's first diagnostic, or nil if it has none.
function support.refusal(unit)
  unit:finish()
  local first = unit:diagnostics()[1]
  return first and ("%d: %s"):format(first.line, first.message)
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
