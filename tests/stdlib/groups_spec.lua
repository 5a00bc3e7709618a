-- The exchanges and reductions of tideasm.std over a part of a wave, and over a workgroup.

local script = require "tests.support.script"
local support = require "tests.support.std"
local list, sim = support.list, support.sim

local TARGETS = {
  { name = "gfx950", cpu = "gfx950" },
  { name = "gfx1030 in wave64", cpu = "gfx1030", attributes = { "+wavefrontsize64" } },
  table.unpack(support.targets),
}

local function sum(x, y)
  return x + y
end

local WAYS = { { "add", "u32", sum }, { "fmax", "f32", math.max }, { "fadd", "f32", sum }, { "smin", "i32", math.min } }

local function numbers(count, type)
  return list(count, function()
    return math.random(0, 2000) - (type == "u32" and 0 or 1000)
  end)
end

for seed, target in ipairs(TARGETS) do
  local lanes = (target.attributes or #target.cpu == 6) and 64 or 32

  ---Each lane has a pair x. `apply` makes a pair d of it for each case, apart from x, in place or one register on.
  local function check_lanes(cases, type, apply, expect)
    local options = { args = { "results: *u32", "input: *u32" }, group_size = lanes, auto_waits = type ~= "u32" }
    local code = support.kernel(target, options, function(_, std, k)
      local at = std.value "at"
      std.shl(at, k.item_id_x, 3)
      for index, case in ipairs(cases) do
        local room = std.value("room", 4)
        local x, d = room(0, 1), room(index % 3, index % 3 + 1)
        std.load(x, k.input, at)
        std.wait "loads"
        apply(std, d, x, case)
        std.store(d, k.results, at, 8 * lanes * (index - 1))
      end
    end)
    local input, results = numbers(2 * lanes, type), sim.buffer(type, 2 * lanes * #cases)
    sim.run { code = code, group_size = lanes, args = { results, sim.buffer(type, input) } }
    local expected = list(#results, function(at)
      return expect(cases[at // (2 * lanes) + 1], at // 2 % lanes, function(lane)
        return input[2 * lane + at % 2 + 1]
      end)
    end)
    assert.same(expected, results:list())
  end

  describe("on " .. target.name, function()
    it("exchange gives each lane the value of the lane that differs in one bit", function()
      math.randomseed(seed)
      local cases = list(lanes == 64 and 18 or 15, function(index)
        return 1 << index // 3
      end)
      check_lanes(cases, "u32", function(std, d, x, bit)
        std.exchange(d, x, bit)
      end, function(bit, lane, value_of)
        return value_of(lane ~ bit)
      end)
    end)

    it("reduce_lanes gives each lane the combination of its group, at every count and stride", function()
      math.randomseed(seed)
      local cases = {}
      for count = 0, 6 do
        for stride = 0, 6 do
          cases[#cases + 1] = 1 << count + stride <= lanes and { count = 1 << count, stride = 1 << stride } or nil
        end
      end
      for _, way in ipairs { WAYS[1], WAYS[seed % 3 + 2] } do
        check_lanes(cases, way[2], function(std, d, x, case)
          std.reduce_lanes(d, x, way[1], case.count, case.stride)
        end, function(case, lane, value_of)
          local total = value_of(lane)
          for step = 1, case.count - 1 do
            total = way[3](total, value_of(lane ~ step * case.stride))
          end
          return total
        end)
      end
    end)

    it("reduce_group combines a workgroup of any shape, in a loop and after its ids have changed", function()
      math.randomseed(seed)
      for index, size in ipairs { { 20, 1, 1 }, { 100, 1, 1 }, { 10, 7, 5 }, { 32, 32, 1 } } do
        local how, type, combine = table.unpack(WAYS[index])
        local items = size[1] * size[2] * size[3]
        local options = { args = { "data: *u32" }, group_size = size, auto_waits = index ~= 2 }
        local code = support.kernel(target, options, function(_, std, k)
          local at, x, total = k.item_id_z, std.value("x", 3), std.scalar "total"
          for _, axis in ipairs { { size[2], k.item_id_y }, { size[1], k.item_id_x } } do
            std.mul(at, at, axis[1])
            std.add(at, at, axis[2])
            std.mov(axis[2], 0)
          end
          std.mul(at, at, 12)
          std.for_each(std.scalar "round", 0, 2, function()
            std.load(x, k.data, at)
            std.wait "loads"
            std.reduce_group(total, x[2], how)
            std.reduce_group(x(1, 2), x(0, 1), how)
            std.mov(x[0], total)
            std.store(x, k.data, at)
            std.add(at, at, 12 * items)
          end)
        end)
        local input, totals = numbers(6 * items, type), {}
        for at, value in ipairs(input) do
          local key = (at - 1) // (3 * items) * 3 + at % 3
          totals[key] = totals[key] and combine(totals[key], value) or value
        end
        local data = sim.buffer(type, input)
        sim.run { code = code, group_size = size, args = { data } }
        local expected = list(6 * items, function(at)
          return totals[at // (3 * items) * 3 + at % 3]
        end)
        assert.same(expected, data:list())
      end
    end)

    it("reduce_lanes outside a kernel has its own nops and waits", function()
      local unit = support.unit(target)
      unit:script(function(env)
        env.require("tideasm.std").reduce_lanes(env.v[0], env.v[1], "fadd", lanes // 2, 2)
        env.s_endpgm()
      end)
      assert.is_true(#unit:output "obj" > 0)
    end)
  end)
end

describe("a reduction", function()
  it("over lanes keeps no temporary live round a loop", function()
    for _, cpu in ipairs { "gfx942", "gfx950", "gfx1100" } do
      local counts = {}
      for _, times in ipairs { 1, 8 } do
        support.unit({ cpu = cpu }):script(function(env)
          local std = env.require "tideasm.std"
          counts[times] = std.kernel({ name = "k", group_size = 64 }, function(k)
            std.for_each(std.scalar "round", 0, 2, function()
              for _ = 1, times do
                std.reduce_lanes(k.item_id_x, k.item_id_x, "max", 8, 4)
              end
            end)
          end).vgprs
        end)
      end
      assert.equal(counts[1], counts[8], cpu)
    end
  end)

  it("over a workgroup is refused where not every wave reaches it", function()
    local body = 'std.when(k.item_id_x, "<", 64, function()\nstd.reduce_group(k.item_id_x, k.item_id_x, "add") end)'
    local unit = support.source(support.targets[3], "group_size = 128", body)
    assert.matches("^3: this barrier is in a divergent when", support.refusal(unit))
  end)

  it("refuses bad operands at the user's line", function()
    -- stylua: ignore
    for call, message in pairs {
      ["exchange(v[0], v[1], 3)"] = "a power of two from 1 to 32 in a wave of 64, not 3",
      ["exchange(v[0], s[1], 1)"] = "works on VGPRs, not on s1",
      ["reduce_lanes(v[0], v(1, 2), 'add', 4)"] = "must be as long",
      ["reduce_lanes(v[0], v[1], 'add')"] = "a count of lanes",
      ["reduce_lanes(v[0], v[1], 'mul', 4)"] = "combines by add",
      ["reduce_lanes(v[0], v[1], 'add', 128)"] = "from 1 to 64",
      ["reduce_lanes(v[0], v[1], 'add', 4, 32)"] = "the stride of 4 lanes is a power of two from 1 to 16",
      ["reduce_group(v[0], v[1], 'add')"] = "belongs in a kernel",
    } do
      script.refuses(message, "require('tideasm.std')." .. call)
    end
  end)
end)
