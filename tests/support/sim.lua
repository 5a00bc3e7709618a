-- Assembles a few lines into a kernel, and runs it on the simulator in this process.
--
--   local sim = require "tests.support.sim"  -- all of tideasm.sim, and the functions below
--   local result = sim.lines("gfx900", "v_add_u32 v1, 5, v0")
--   assert.equal(8, result.v(1, 3))

local prefix = require("tests.support.installed").prefix
package.path = prefix .. "/share/lua/5.4/?.lua;" .. package.path
package.cpath = prefix .. "/lib/lua/5.4/?.so;" .. package.cpath

local tideasm = require "tideasm"
local description = require "tideasm.description"
local kernel = require "tests.support.kernel"

local sim = setmetatable({}, { __index = require "tideasm.sim" })

---A source as a code object.
function sim.assemble(cpu, source, attributes)
  local unit = tideasm.new { cpu = cpu, attributes = attributes, listing = false }
  return unit:asm(source):output "hsaco"
end

---The code object of a kernel named k: the lines, then s_endpgm. It has all registers, the address of its arguments
---in s[0:1], and denormals. `options.fields` are .amdhsa_ directives without that prefix, `options.wave64` asks for
---that size, `options.attributes` are those of -mattr, and `options.after` is source to follow the kernel.
function sim.kernel(cpu, lines, options)
  options = options or {}
  local has = description.target(cpu).features
  local fields = { next_free_vgpr = 256, next_free_sgpr = 96, user_sgpr_kernarg_segment_ptr = 1 }
  fields.float_denorm_mode_32 = 3
  if has.unified_vgprs then
    fields.next_free_vgpr, fields.accum_offset = 512, 256
  end
  for name, value in pairs(options.fields or {}) do
    fields[name] = value
  end
  local attributes = { table.unpack(options.attributes or {}) }
  attributes[#attributes + 1] = options.wave64 and "+wavefrontsize64" or nil
  return sim.assemble(cpu, kernel.source("k", lines .. "\ns_endpgm", fields) .. (options.after or ""), attributes)
end

local RUN_OPTIONS = { "groups", "group_size", "args", "dynamic_lds", "dynamic_stack", "max_steps", "trace" }

---Runs such a kernel, as one full wave unless `options` has more of sim.run's. To sim.run's result it adds the
---registers of the last wave to end: s(n, type), v(n, lane, type) and a(n, lane, type) for n below 64, and exec, vcc,
---scc and m0. They are read by a trace, so `options.trace` takes their place. Such lines show what
---instructions compute, so they need no waits unless `options.unchecked` is false.
function sim.lines(cpu, lines, options)
  options = options or {}
  local run = { code = sim.kernel(cpu, lines, options), unchecked = options.unchecked ~= false }
  for _, name in ipairs(RUN_OPTIONS) do
    run[name] = options[name]
  end
  local target = description.target(cpu)
  run.group_size = run.group_size or options.wave64 and 64 or target.wave_size
  local last, words = {}, { s = {}, v = {}, a = {} }
  run.trace = run.trace
    or function(wave)
      if wave.kind == "valu" or wave.kind == "salu" or wave.text ~= "s_endpgm" then
        return
      end
      last = { exec = wave.exec, vcc = wave.vcc, scc = wave.scc, m0 = wave.m0 }
      local vgpr, agpr = wave.vgpr, target.features.agprs and wave.agpr
      for n = 0, 63 do
        words.s[n * 64] = wave:sgpr(n)
        for lane = 0, wave.lanes - 1 do
          words.v[n * 64 + lane], words.a[n * 64 + lane] = vgpr(wave, n, lane), agpr and agpr(wave, n, lane)
        end
      end
    end
  local result = sim.run(run)
  local function read(file, n, lane, type)
    local low, high = words[file][n * 64 + lane], words[file][(n + 1) * 64 + lane]
    return sim.buffer(type or "u32", ("<I4I4"):pack(low, high or 0))[0]
  end
  function result.s(n, type)
    return read("s", n, 0, type)
  end
  function result.v(n, lane, type)
    return read("v", n, lane or 0, type)
  end
  function result.a(n, lane, type)
    return read("a", n, lane or 0, type)
  end
  result.exec, result.vcc, result.scc, result.m0 = last.exec, last.vcc, last.scc, last.m0
  return result
end

---The message of the error that a function must raise, without the place in the spec.
function sim.failure(action, ...)
  local finished, message = pcall(action, ...)
  assert(not finished, "it raised no error")
  return (tostring(message):gsub("^[^\n:]*%.lua:%d+: ", ""))
end

return sim
