local support = require "tests.support.std"
local list, sim = support.list, support.sim

-- For each type a value, and the bits that mov puts into a pair.
-- stylua: ignore
local VALUES = {
  { "u8", 0xf1, 0xf1 }, { "i8", -3, -3 }, { "u16", 0xf123, 0xf123 }, { "i16", -300, -300 },
  { "f16", -1.5, 0xbe00 }, { "bf16", sim.bf16(-2), 0xc000 }, { "u32", 0xf1234567, 0xf1234567 },
  { "i32", -7, -7 }, { "f32", 2, 0x40000000 }, { "u64", 0x123456789a, 0x123456789a }, { "i64", -9, -9 },
  { "f64", 0.5, 0x3fe0000000000000 }, { "*f16", 0, 0 },
}

local function listing(target, source)
  return support.unit(target):script('local std = require "tideasm.std"\n' .. source):output "asm"
end

local function number(text, key)
  return tonumber(text:match(key .. ":? +(%d+)"))
end

for seed, target in ipairs(support.targets) do
  describe("a kernel on " .. target.name, function()
    it("gets arguments of every type, in any order", function()
      math.randomseed(seed)
      for round = 1, 8 do
        local count, declared, args, expected = round == 1 and #VALUES or math.random(30), {}, {}, {}
        for index = 1, count do
          local value = VALUES[round == 1 and index or math.random(#VALUES)]
          declared[index], args[index], expected[index] = ("a%d: %s"):format(index, value[1]), value[2], value[3]
        end
        local out, at = sim.buffer("u64", count), math.random(count + 1)
        table.insert(declared, at, "out: *u64")
        table.insert(args, at, out)
        local size = { table.unpack({ 1, 1, 1 }, 1, round % 3 + 1) }
        local options = { args = declared, group_size = size, auto_waits = round % 2 == 0 }
        local code = support.kernel(target, options, function(_, std, k)
          for index = 1, count do
            local value = std.vgpr("value", 2)
            std.mov(value, k["a" .. index])
            std.store(value, k.out, 8 * (index - 1))
          end
        end)
        sim.run { code = code, group_size = 1, args = args }
        assert.same(expected, out:list())
      end
    end)

    it("gets its ids in one, two and three dimensions", function()
      for _, size in ipairs { { 70 }, { 5, 15 }, { 3, 5, 6 } } do
        local grid, total = { table.unpack({ 2, 3, 2 }, 1, #size) }, 1
        local code = support.kernel(target, { args = { "out: *u32" }, group_size = size }, function(_, std, k)
          local index = std.vgpr "index"
          std.mov(index, 0)
          for axis = 1, #size do
            for prefix, count in pairs { group_id_ = grid[axis], item_id_ = size[axis] } do
              std.mul(index, index, count)
              std.add(index, index, k[prefix .. ("xyz"):sub(axis, axis)])
              total = total * count
            end
          end
          std.shl(k.item_id_x, index, 2)
          std.store(index, k.out, k.item_id_x)
        end)
        local out = sim.buffer("u32", total)
        sim.run { code = code, groups = grid, group_size = size, args = { out } }
        assert.same(list(total, math.abs), out:list())
      end
    end)

    it("shares a file, and its names, with another", function()
      local unit = support.unit(target):asm [[
        .include "tideasm/std.inc"
        .macro define name, padding
          kernel \name, 1
            auto_waits
            lds gap, \padding
            vgpr x
            mov x, \padding
            arg out, *u32
            lds cell, 4
            lds_store x, cell
            lds_load x, cell
            add x, x, cell
            store x, out, 0
          end_kernel
        .endm
        define first, 100
        define second, 16]]
      for name, expected in pairs { first = 212, second = 32 } do
        local out = sim.buffer("u32", 1)
        sim.run { code = unit:output "hsaco", kernel = name, group_size = 1, args = { out } }
        assert.equal(expected, out[0])
      end
    end)

    it("counts what it allocates and what it names by number, and nothing of an earlier kernel", function()
      local text = listing(
        target,
        [[
        local used = std.kernel({ name = "big", group_size = { 8, 4 }, args = { "x: u8" } }, function()
          std.lds("one", 5)
          std.lds("two", 100)
          std.fix("high", s[30])
          v_mov_b32(v[40], 0)
        end)
        assert(used.vgprs == 41 and used.sgprs == 31 and used.lds == 116 and used.occupancy > 0)
        std.kernel({ name = "small", group_size = 1, descriptor = { float_denorm_mode_32 = 0 } }, function() end)]]
      )
      local big, small = text:match "%.amdhsa_kernel big.*", text:match "%.amdhsa_kernel small.*"
      assert.same({ 41, 41, 1 }, { number(big, "free_vgpr"), number(big, "vgpr_count"), number(small, "free_vgpr") })
      assert.same({ 31, 4 }, { number(big, "free_sgpr"), number(big, "kernarg_size") })
      assert.same({ 116, 116 }, { number(big, "_group_segment_fixed_size"), number(big, "%.group_segment_fixed_size") })
      assert.same({ 3, 0 }, { number(big, "denorm_mode_32"), number(small, "denorm_mode_32") })
      assert.equal(32, number(big, "max_flat_workgroup_size"))
    end)
  end)
end

describe("a kernel's AGPRs", function()
  for cpu, expected in pairs { gfx908 = { 10, 10, 10 }, gfx942 = { 18, 18, 10, 8 } } do
    it("are counted on " .. cpu, function()
      for _, use in ipairs { 'std.agpr("sums", 10)', "v_accvgpr_write_b32(a[9], 0)" } do
        local source =
          'std.kernel({ name = "k", group_size = 64 }, function() std.vgpr("x", 3); v_mov_b32(v[5], 0); %s end)'
        local text, found = listing({ cpu = cpu }, source:format(use)), {}
        for index, key in ipairs { "amdhsa_next_free_vgpr", "vgpr_count", "agpr_count", "accum_offset" } do
          found[index] = number(text, key)
        end
        assert.same(expected, found)
      end
    end)
  end
end)

describe("registers", function()
  it("are aligned, go around fixed ones, and are free again after their scope", function()
    local taken = {}
    support.kernel({ cpu = "gfx942" }, {}, function(env, std)
      local function note(range)
        taken[#taken + 1] = "" .. range
        return range
      end
      std.fix("fixed", env.v[3])
      std.scope(function()
        note(std.vgpr("pair", 2))
        note(std.vgpr "one")
        note(std.vgpr("eighth", 1, 8))
        note(std.sgpr("three", 3))
        note(std.mask "mask")
      end)
      std.free(note(std.vgpr("four", 4)))
      note(std.vgpr("pair", 2))
    end)
    assert.equal("v[4:5] v1 v8 s[4:6] s[8:9] v[4:7] v[4:5]", table.concat(taken, " "))
  end)

  it("give a name in text back to the outer scope", function()
    local unit = support.unit({ cpu = "gfx900" }):asm [[
      .include "tideasm/std.inc"
      vgpr x
      scope
        vgpr "x"
        v_mov_b32 x, 1
      end_scope
      v_mov_b32 x, 2]]
    assert.matches("v1, 1%s+v_mov_b32_e32 v0, 2", unit:output "asm")
  end)

  it("and the rest are as before once a kernel has failed under pcall", function()
    local text = listing(
      { cpu = "gfx900" },
      [[
      for _, count in ipairs { 200, 20 } do
        local fits = pcall(std.kernel, { name = "k", group_size = 1024 }, function(k)
          std.lds("tile", 60000)
          std.when(k.item_id_x, "<", 3, function() std.vgpr("tile", count) end)
        end)
        assert(fits == (count == 20))
      end]]
    )
    assert.equal(21, number(text, "amdhsa_next_free_vgpr"))
    assert.equal(1, select(2, text:gsub("s_endpgm", "")))
  end)
end)
