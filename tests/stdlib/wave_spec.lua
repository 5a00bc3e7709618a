-- The operations of tideasm.std that join lanes and waves, and what all operations share.

local script = require "tests.support.script"
local support = require "tests.support.std"
local list, sim = support.list, support.sim

local function signed(x)
  return (x + 0x80000000 & 0xffffffff) - 0x80000000
end

-- stylua: ignore
local COMBINE = {
  add = function(x, y) return x + y & 0xffffffff end,
  band = function(x, y) return x & y end,
  bor = function(x, y) return x | y end,
  bxor = function(x, y) return x ~ y end,
  smin = function(x, y) return signed(x) < signed(y) and x or y end,
  smax = function(x, y) return signed(x) > signed(y) and x or y end,
  fadd = function(x, y) return x + y end,
  min = math.min, max = math.max, fmin = math.min, fmax = math.max,
}

for seed, target in ipairs(support.targets) do
  local lanes = (target.attributes or #target.cpu == 6) and 64 or 32

  describe("on " .. target.name, function()
    it("reduce and scan combine the lanes that are on, and leave the others", function()
      math.randomseed(seed)
      for name, combine in pairs(COMBINE) do
        local options = { args = { "data: *u32", "lanes: u64" }, group_size = lanes }
        local code = support.kernel(target, options, function(_, std, k)
          local x, at, total = std.vgpr("x", 3), std.vgpr "at", std.sgpr "total"
          std.mul(at, k.item_id_x, 12)
          std.load(x, k.data, at)
          std.when(k.lanes(0, lanes // 32 - 1), function()
            std.reduce(x[1], x[0], name)
            std.reduce(total, x[0], name)
            std.mov(x[2], total)
            std.scan(x[0], x[0], name)
          end)
          std.store(x, k.data, at)
        end)
        local is_float = name:find "^f"
        for _, on in ipairs { -1, 1, 1 << lanes - 1, 0xffff0000, math.random(0), math.random(0) & math.random(0) } do
          local values = list(3 * lanes, function()
            local bits = math.random(0, 0xffffffff)
            return is_float and bits % 2001 - 1000.0
              or name == "band" and ~(1 << bits % 40) & 0xffffffff
              or name == "bor" and 1 << bits % 40 & 0xffffffff
              or bits
          end)
          local data, total = sim.buffer(is_float and "f32" or "u32", values), nil
          sim.run { code = code, group_size = lanes, args = { data, sim.u64(on) } }
          for lane = 0, lanes - 1 do
            if on >> lane & 1 == 1 then
              total = total and combine(total, values[3 * lane + 1]) or values[3 * lane + 1]
              values[3 * lane + 1] = total
            end
          end
          for lane = 0, lanes - 1 do
            if on >> lane & 1 == 1 then
              values[3 * lane + 2], values[3 * lane + 3] = total, total
            end
          end
          assert.equal(table.concat(values, " "), table.concat(data:list(), " "), name)
        end
      end
    end)

    local function exchange(count, scope)
      return support.kernel(
        target,
        { args = { "data: *u32" }, group_size = 128, auto_waits = false },
        function(_, std, k)
          local x, at, mirror = std.vgpr("x", 2), std.vgpr "at", std.vgpr "mirror"
          std.lds("all", 512)
          std.shl(at, k.item_id_x, 2)
          std.sub(mirror, 508, at)
          std.load(x[0], k.data, at)
          std.load(x[1], k.data, at, 512)
          std.wait("loads", count)
          std.lds_store(x[0], at)
          std.barrier(scope)
          std.lds_load(x[0], mirror)
          std.wait("lds", "loads")
          std.add(x[0], x[0], x[1])
          std.store(x[0], k.data, at)
          std.wait()
        end
      )
    end

    it("wait and barrier order the accesses of several waves", function()
      for _, scope in ipairs { false, "global" } do
        local data = sim.buffer("u32", list(256, math.abs))
        sim.run { code = exchange(target.cpu == "gfx803" and 0 or 1, scope or nil), group_size = 128, args = { data } }
        for index = 0, 127 do
          assert.equal(255, data[index])
        end
      end
      assert.matches("missing-wait", sim.failure(exchange, 2), 1, true)
    end)

    it("an operation outside a kernel has its own nops", function()
      local unit = support.unit(target)
      unit:script(function(env)
        local std, s, v = env.require "tideasm.std", env.s, env.v
        -- stylua: ignore
        for _, call in ipairs {
          { "sdiv", v[0], v[1], v[2] }, { "rem", s[0], s[1], s[2] }, { "mul", s(0, 1), s(1, 2), s(3, 4) },
          { "add", v(1, 2), v(0, 1), s(0, 1) }, { "reduce", v[0], v[1], "add" }, { "scan", v[0], v[0], "fmax" },
          { "compare", env.scc, s(0, 1), "<s", 1 << 40 }, { "store", v(0, 8), s(0, 1), v[9], 1 << 24 },
        } do
          std[call[1]](table.unpack(call, 2))
          env.s_endpgm()
        end
      end)
      assert.is_true(#unit:output "obj" > 0)
    end)
  end)
end

describe("an operation of tideasm.std", function()
  it("refuses bad operands at the user's line", function()
    -- stylua: ignore
    for call, message in pairs {
      ["add(v[0], v[1])"] = "add takes 3 operands, not 2",
      ["mov(v[0], 1, 2)"] = "mov takes 2 operands, not 3",
      ["add(v[0], v[1], nil)"] = "not nil",
      ["add(v[0], -v[1], 1)"] = "without modifiers",
      ["add(s[0], scc, 1)"] = "no special register but VCC, EXEC and M0",
      ["add(s[0], v[1], 1)"] = "differs from lane to lane",
      ["add(v[0], v[1], 1 << 32)"] = "does not fit the 32 bits",
      ["add(v[0], v(2, 3), 1)"] = "v[2:3] has 64",
      ["add(v[0], v[1], 8 / 2)"] = "is a float",
      ["add(1, v[1], 1)"] = "takes registers",
      ["div(v(0, 2), v(2, 3), 3)"] = "div works on 32 or 64 bits",
      ["rem(v[0], v[1], 0)"] = "divides by zero",
      ["mov(s[0], v[0])"] = "cannot put v0 into s0",
      ["compare(vcc, v[0], '=', 1)"] = "takes a condition",
      ["compare(s[0], v[0], '<', 1)"] = "a lane mask of 2 SGPRs",
      ["compare(scc, v[0], '<', 1)"] = "cannot put into scc",
      ["compare(vcc, v[0], '<s', v(2, 3))"] = "of one size",
      ["load(v[0], v[1])"] = "needs a base address",
      ["load(v[0], s(0, 1), nil, 4)"] = "not nil",
      ["load(v[0], s(0, 1), v[1], v[2])"] = "takes one index",
      ["load(s[0], v(0, 1))"] = "is scalar",
      ["load_u8(v(0, 1), s(0, 1))"] = "moves one register",
      ["store(s[0], s(2, 3))"] = "move the data through VGPRs",
      ["lds_load(v[0], 65536)"] = "an address in the LDS must be",
      ["lds_load(v[0], 2)"] = "multiple of 4",
      ["wait('load')"] = "wait takes loads, stores, lds and scalar",
      ["wait(nil, 1)"] = "wait takes loads, stores, lds and scalar",
      ["wait('scalar', 1)"] = "in any order",
      ["barrier('lds')"] = "barrier takes nothing",
      ["reduce(s[0], v[0], 'mul')"] = "combines by add",
      ["scan(s[0], v[0], 'add')"] = "writes a VGPR",
    } do
      script.refuses(message, "require('tideasm.std')." .. call)
    end
  end)

  it("keeps its temporaries off operands that were never allocated", function()
    script.emits(
      { "v_mul_lo_u32 v3, v1, v2", "v_mad_u64_u32 v[0:1], vcc, v0, v2, 0", "v_add_u32_e32 v1, v1, v3" },
      "require('tideasm.std').mul(v(0, 1), v(0, 1), v[2])"
    )
  end)
end)
