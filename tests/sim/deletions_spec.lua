-- Takes each barrier and each wait out of the examples in turn. The simulator must report it, unless the checker
-- finds too that another wait has made it needless.

local support = require "tests.support.std"
local tideasm = require "tideasm"
local sim = support.sim

local function noise(type, length)
  return sim.buffer(
    type,
    support.list(length, function(index)
      return (index + 1) * 2654435761 % 4099 % 251
    end)
  )
end

local RUNS = {
  ["saxpy.lua"] = { group_size = 256, args = { noise("f32", 200), noise("f32", 200), sim.f32(2), 200 } },
  ["reduce.lua"] = { group_size = 256, args = { noise("f32", 1), noise("f32", 600), 600, 256 } },
  ["transpose.s"] = { group_size = { 32, 8 }, args = { noise("u32", 1024), noise("u32", 1024), 32, 32 } },
  ["histogram.s"] = { group_size = 256, args = { noise("u32", 256), noise("u8", 600), 600, 256 } },
  ["gemm.lua"] = { group_size = 256, args = { noise("f32", 999), noise("f32", 999), noise("f32", 999), 30, 30, 33 } },
}

local function listing_of(target, name)
  local file <close> = assert(io.open("examples/" .. name))
  local unit = support.unit(target)
  return unit[name:find "%.lua$" and "script" or "asm"](unit, file:read "a", name):output "asm"
end

local function assemble(cpu, text, warnings)
  return tideasm.new({ cpu = cpu, warnings = warnings }):asm(text):output "hsaco"
end

for _, cpu in ipairs { "gfx942", "gfx1201" } do
  describe("on " .. cpu .. ", the simulator misses no barrier or wait that is taken out of", function()
    for name, options in pairs(RUNS) do
      it("examples/" .. name, function()
        local listing, reported = listing_of({ cpu = cpu }, name), 0
        for from, line, to in listing:gmatch "()\n%s*(s_[bw]a[ri][rt][^\n]*)()" do
          if not line:find "^s_wait_alu" then
            local text = listing:sub(1, from) .. listing:sub(to)
            options.code = assemble(cpu, text)
            local finished, message = pcall(sim.run, options)
            if finished then
              assert.matches("^s_wait", line)
              assemble(cpu, text, { "error=missing-wait", "error=possible-wait" })
            else
              assert(message:find "a race at" or message:find "no wait for" or message:find "not signalled", message)
              reported = reported + 1
            end
          end
        end
        assert.is_true(reported > 0)
      end)
    end
  end)
end
