local support = require "tests.support.std"
local sim = support.sim

local ARGS =
  'group_size = 1, args = { "out: *u64", "n: i32", "a: f32", "m: u32", "b: i8", "h: f16", "w: i64", "d: f64" }'
local START = 'local x, y, i = std.vgpr("x", 2), std.sgpr("y", 2), std.sgpr "i"; std.mov(x, 0); '

local function unit(target, body)
  return support.source(target, ARGS, START .. body .. " std.store(x, k.out)")
end

local function holds(condition)
  return ("std.when(%s, function() std.mov(x, 1) end)"):format(condition)
end

for _, target in ipairs(support.targets) do
  it("an argument's type decides on " .. target.name, function()
    for body, expected in pairs {
      [holds 'k.n, "<", 5'] = 1,
      [holds '-8, "<", k.n'] = 1,
      [holds 'k.n, "<u", 5'] = 0,
      [holds 'k.item_id_x, ">", k.b'] = 1,
      [holds 'k.w, "<", k.n'] = 1,
      [holds 'k.w, "<", k.m'] = 1,
      [holds 'k.a, "<", -1'] = 1,
      [holds 'k.a, ">", -2.0'] = 1,
      [holds 'k.d, "==", 0'] = 1,
      ["std.div(x[0], k.n, 2)"] = -3 & 0xffffffff,
      ["std.rem(x[0], k.n, k.b)"] = -1 & 0xffffffff,
      ["std.max(x[0], k.n, 3)"] = 3,
      ["std.mul_hi(x[0], k.n, 3)"] = 0xffffffff,
      ["std.reduce(x[0], k.n, 'max')"] = -7 & 0xffffffff,
      ["std.mov(x, k.n)"] = -7,
      ["std.add(x, k.w, k.n)"] = -(1 << 40) - 7,
      ["std.mul(y, k.n, k.m) std.mov(x, y)"] = -7 * 0x80000000,
      ["std.band(x[0], k.a, 0x7fffffff)"] = 0x3fc00000,
      ["std.for_each(i, 0, k.n, function() std.add(x, x, 1) end)"] = 0,
      ["std.for_each(i, k.n, 2, function() std.add(x, x, 1) end)"] = 9,
      ["std.for_each(y, k.n, k.b, function() std.add(x, x, 1) end)"] = 5,
      ["std.load(x, k.out, k.n, 15)"] = 55,
    } do
      local out = sim.buffer("u64", { 0, 55 })
      local args = { out, -7, -1.5, 0x80000000, -2, 1.0, -(1 << 40), -0.0 }
      sim.run { code = unit(target, body):output "hsaco", group_size = 1, args = args }
      assert.equal(expected, out[0], body)
    end
  end)
end

describe("an operation is refused", function()
  for body, message in pairs {
    ["std.add(x[0], k.a, 1)"] = "add takes integers, and 'a' is an f32",
    ["std.shl(y, k.d, 1)"] = "shl takes integers, and 'd' is an f64",
    ["std.add(k.a, k.n, 1)"] = "add takes integers, and 'a' is an f32",
    ["std.load(x, k.out, k.a)"] = "load takes integers",
    ["std.lds_load(x, k.a)"] = "lds_load takes integers",
    ["std.reduce(i, k.a, 'add')"] = "add takes integers",
    ["std.for_each(i, 0, k.a, print)"] = "for_each takes integers",
    [holds 'k.item_id_x, "<", k.a'] = "'a' is an f32 and 'item_id_x' is a u32",
    [holds 'k.h, "<", 1.0'] = "'h' is an f16, and when compares floats of 32 or 64 bits",
    [holds 'k.n, "<", k.m'] = "'n' is an i32 and 'm' is a u32",
    [holds 'k.n, "<", 0x80000000'] = "does not fit in 32 bits with a sign",
    ["std.for_each(i, 0, 0xffffffff, 2, print)"] = "for_each would wrap round",
    ["std.for_each(i, k.m, 0xffffff80, 256, print)"] = "for_each would wrap round",
    ["std.for_each(i, k.n, 0x7fffffff, 2, print)"] = "for_each would wrap round",
    ["std.for_each(y, 0, -1, 2, print)"] = "for_each would wrap round",
  } do
    it("with " .. message .. ": " .. body, function()
      assert.matches("^2: .*" .. message, support.refusal(unit({ cpu = "gfx900" }, body)))
    end)
  end

  it("only if its counter does wrap", function()
    for _, bounds in ipairs { "i, 1, 0xffffffff, 2", "i, 0, 0xffffffff", "i, 5, 5, 0xffffffff", "y, 1, -1, 2" } do
      local body = ("std.for_each(%s, function() end)"):format(bounds)
      assert.is_nil(support.refusal(unit({ cpu = "gfx900" }, body)), bounds)
    end
  end)

  it("in text too", function()
    local source = '.include "tideasm/std.inc"\nkernel k, 64\narg scale, f32\nmul v1, v0, scale\nend_kernel'
    assert.matches("^4: mul takes integers", support.refusal(support.unit({ cpu = "gfx900" }):asm(source)))
  end)
end)
