-- How matrix products align and round. The values that are called captured were taken on an MI300X, a W7900 and an
-- R9700 for AMD's emulator, rocjitsu. The others follow from the rules in docs/simulator-model.md.
local matrix = require "tests.support.matrix"
local sim = require "tests.support.sim"

local function f32(bits)
  return (("<f"):unpack(("<I4"):pack(bits)))
end

---The bits of D[0,0], from the first row of A and column of B. `run` of their elements lie in a lane.
local function first(cpu, line, type, run, a, b, c)
  local read = matrix.run(cpu, #cpu == 7 and 32 or 64, line, function(put)
    for name, values in pairs { a = a, b = b } do
      for k, value in pairs(values) do
        put(name, type, value, (k - 1) // run * 16, (k - 1) % run)
        if cpu == "gfx1100" then
          put(name, type, value, 16, k - 1)
        end
      end
    end
    put("c", "f32", c, 0, 0)
  end)
  return read("i32", 0, 0) & 0xffffffff
end

---The first word of D, where each of the operands has one word in all its registers.
local function uniform(cpu, line, words)
  local read = matrix.run(cpu, 32, line, function(put)
    for name, word in pairs(words) do
      matrix.each(1, 32, name == "index" and 1 or 8, function(_, lane, item)
        put(name, "i32", word, lane, item)
      end)
    end
  end)
  return read("i32", 0, 0) & 0xffffffff
end

local SATURATING = "s_setreg_imm32_b32 hwreg(1, 23, 1), 1\n"

describe("MFMA on gfx942", function()
  local function mfma(type, a, b, c, before)
    local k, run = ({ xf32 = 8, i8 = 32 })[type] or 16, 64 // matrix.widths[type]
    local name = ("v_mfma_f32_16x16x%d_%s"):format(k, type == "i8" and "fp8_fp8" or type)
    return first("gfx942", (before or "") .. name .. " v[32:35], v[0:1], v[16:17], v[32:35]", type, run, a, b, c)
  end

  it("gives captured values", function()
    local a, b = { -1024, 3, -1024, 0.75 }, { -1024, 1 + 2 ^ -10, 1024, 1 + 2 ^ -10 }
    assert.equal(0x402c0000, mfma("f16", a, b, -1 - 2 ^ -10))
    a = { f32(0x3e992000), f32(0x3d45c000), f32(0xbf15c000), f32(0x3f072000) }
    b = { f32(0xbe60a000), f32(0xbe610000), f32(0xbf790000), f32(0xbebea000) }
    assert.equal(0xbe613a06, mfma("f16", a, b, f32(0xbf04247a)))
  end)

  it("cuts terms toward zero, and C downward, 24 bits below the greatest", function()
    assert.equal(0x3f800000, mfma("f16", { 1, 3 * 2 ^ -14 }, { 1, -2 ^ -12 }, 0))
    assert.equal(0x3f7fffff, mfma("bf16", { 1 }, { 1 }, -2 ^ -40))
  end)

  it("rounds after 8 terms of 16 bits, or 4 of xf32", function()
    local function cancelled(type, at)
      return f32(mfma(type, { 2 ^ 14, -2 ^ 14, [at] = 1 }, { 2 ^ 14, 2 ^ 14, [at] = 1 }, 0))
    end
    assert.same(
      { 0, 1, 0, 1 },
      { cancelled("f16", 8), cancelled("f16", 9), cancelled("xf32", 4), cancelled("xf32", 5) }
    )
  end)

  it("sums even and odd terms of 8 bits apart, and drops a C that is far below them", function()
    -- 2^7, 2^-7 and its negative.
    assert.equal(2 ^ 14, f32(mfma("i8", { 0x78, 0, 0x08 }, { 0x78, 0, 0x88 }, 0)))
    assert.equal(2 ^ 14 - 2 ^ -10, f32(mfma("i8", { 0x78, 0x08 }, { 0x78, 0x88 }, 0)))
    assert.equal(2 ^ 14, f32(mfma("i8", { 0x78 }, { 0x78 }, -2 ^ -12)))
  end)

  it("takes a term from 2^128 on as infinite, and has one NaN", function()
    assert.equal(0x7f800000, mfma("bf16", { 2 ^ 64 }, { 2 ^ 64 }, -2 ^ 127))
    assert.equal(0xffc00000, mfma("bf16", { 2 ^ 64, -2 ^ 64 }, { 2 ^ 64, 2 ^ 64 }, 0))
    assert.equal(0xffc00000, mfma("f16", { 1 }, { 1 }, f32(0x7fc12345)))
    assert.equal(0x7f7fffff, mfma("bf16", { 2 ^ 64 }, { 2 ^ 64 }, 0, SATURATING))
  end)

  it("keeps denormals", function()
    assert.equal(0x201, mfma("bf16", { 2 ^ -130 }, { 2 ^ -10 }, 2 ^ -149))
  end)
end)

describe("MFMA on gfx90a", function()
  it("adds terms in pairs, as f32", function()
    local line = "v_mfma_f32_16x16x16f16 v[32:35], v[0:1], v[16:17], v[32:35]"
    assert.equal(0, f32(first("gfx90a", line, "f16", 4, { 2 ^ 13, 1, -2 ^ 13 }, { 2 ^ 13, 1, 2 ^ 13 }, 0)))
    assert.equal(1, f32(first("gfx90a", line, "f16", 4, { 2 ^ 13, -2 ^ 13, 1 }, { 2 ^ 13, 2 ^ 13, 1 }, 0)))
  end)
end)

describe("WMMA", function()
  it("is off by a unit on gfx11 for a term whose sign is not that of C", function()
    local line = "v_wmma_f32_16x16x16_f16 v[32:39], v[0:7], v[16:23], v[32:39]"
    assert.equal(57, f32(first("gfx1100", line, "f16", 16, { 3, 8 }, { 8, 4 }, 1)))
    assert.equal(55 + 2 ^ -18, f32(first("gfx1100", line, "f16", 16, { 3, 8 }, { 8, 4 }, -1)))
  end)

  it("rounds terms down on gfx12", function()
    local line = "v_wmma_f32_16x16x16_f16 v[32:39], v[0:3], v[16:19], v[32:39]"
    assert.equal(55, f32(first("gfx1201", line, "f16", 4, { 3, 8 }, { 8, 4 }, -1)))
    assert.equal(0x3f7fffff, first("gfx1201", line, "f16", 4, { 1, 2 ^ -20 }, { 1, -2 ^ -20 }, 0))
  end)

  it("gives captured values", function()
    local function captured(cpu, line, a, b, c, index)
      return uniform(cpu, line, { a = a, b = b, c = c, index = index })
    end
    local line = "v_swmmac_bf16_16x16x32_bf16 v[32:35], v[0:3], v[16:23], v64 index_key:1"
    assert.equal(0x43804380, captured("gfx1201", line, 0x3f003f00, 0x3f003f00, 0x43804380, 0x44444444))
    line = "v_swmmac_f32_16x16x32_f16 v[32:39], v[0:3], v[16:23], v64 index_key:1 neg_hi:[0,1,0]"
    assert.equal(0x422e0000, captured("gfx1201", line, 0xbc003c00, 0x42004000, 0xbf000000, 0xeeddc988))
    line = "v_wmma_f32_16x16x16_fp8_bf8 v[32:39], v[0:1], v[16:17], v[32:39]"
    assert.equal(0x486001e0, captured("gfx1201", line, 0x013840b8, 0x407b3c01, 0xbf000000))
    assert.equal(0xffc00a3d, captured("gfx1201", line, 0x7f7f7f7f, 0x3c3c3c3c, 0))
    line = "v_wmma_f32_16x16x16_fp8_fp8 v[32:39], v[0:1], v[16:17], v[32:39] neg_lo:[0,0,1]"
    assert.equal(0x41880000, captured("gfx1201", line, 0x38383838, 0x38383838, 0x3f800000))
  end)

  it("saturates integers after each step", function()
    local line = "v_mov_b32 v1, 0\nv_wmma_i32_16x16x16_iu4 v[32:39], v[0:1], v[16:17], v[32:39] neg_lo:[1,1,0] clamp"
    assert.equal(0x7fffff1f, uniform("gfx1100", line, { a = 0x88887777, b = 0x77777777, c = 0x7ffffff5 }))
  end)

  it("overflows to the greatest f16 under FP16_OVFL", function()
    local words = { a = 0x5c005c00, b = 0x5c005c00 }
    for cpu, line in pairs {
      gfx1201 = "v_wmma_f16_16x16x16_f16 v[32:35], v[0:3], v[16:19], 0",
      gfx1250 = "v_wmma_f16_16x16x32_f16 v[32:35], v[0:7], v[16:23], 0",
    } do
      assert.equal(0x7c007c00, uniform(cpu, line, words))
      assert.equal(0x7bff7bff, uniform(cpu, SATURATING .. line, words))
    end
  end)
end)

-- The simulator has RDNA's rule twice: for one sum, and for a strip of a matrix at a time.
describe("a WMMA with two terms", function()
  local EDGES = { f16 = { 0, 1, 0x3ff, 0x400, 0x7bff, 0x7c00, 0x7e00 }, bf16 = { 0, 1, 0x80, 0x7f7f, 0x7f80, 0x7fc0 } }
  local ADDENDS = { 0, 1, 0x7fffff, 0x800000, 0x7f7fffff, 0x7f800000, 0x7fc00000 }

  local function draw(edges, width, one)
    local near = one + math.random(-(1 << width - 4), 1 << width - 4)
    return (math.random(8) == 1 and edges[math.random(#edges)] or near) | math.random(0, 1) << width - 1
  end

  -- A row of A starts with a pair, and so does a column of B. gfx11 takes two terms at a step and loses a unit for a
  -- zero of the other sign, so there each later step is a dot product of zeros.
  for cpu, sources in pairs { gfx1100 = "v[0:7], v[16:23]", gfx1201 = "v[0:3], v[16:19]" } do
    for type, one in pairs { f16 = 0x3c00, bf16 = 0x3f80 } do
      it(("of %s gives the bits of a dot product on %s"):format(type, cpu), function()
        math.randomseed(1)
        local dot = "v_dot2_f32_" .. type
        local lines = { ("v_wmma_f32_16x16x16_%s v[40:47], %s, v[32:39]"):format(type, sources) }
        for item = 0, 7 do
          local row = cpu == "gfx1100" and 2 * item or item
          table.insert(
            lines,
            ("v_readlane_b32 s4, v0, %d\n%s v%d, s4, v16, v%d"):format(row, dot, 32 + item, 32 + item)
          )
          table.insert(
            lines,
            ("%s v%d, v1, v1, v%d\n"):format(dot, 32 + item, 32 + item):rep(cpu == "gfx1100" and 7 or 0)
          )
        end
        for _ = 1, 8 do
          local read = matrix.run(cpu, 32, table.concat(lines, "\n"), function(put)
            matrix.each(2, 16, 2, function(side, lane, item)
              local bits = draw(EDGES[type], 16, one) << 16 * item
              for at = lane, cpu == "gfx1100" and 31 or 15, 16 do
                put(side == 0 and "a" or "b", "i32", bits, at, 0)
              end
            end)
            matrix.each(1, 16, 8, function(_, lane, item)
              put("c", "i32", draw(ADDENDS, 32, 0x3f800000), lane, item)
            end)
          end)
          matrix.each(1, 16, 8, function(_, lane, item)
            assert.equal(read("i32", lane, item), read("i32", lane, 8 + item))
          end)
        end
      end)
    end
  end
end)

describe("a random product of bf16", function()
  local function exponent(x, least)
    return math.max(x == 0 and least or (("<I8"):unpack(("<d"):pack(x)) >> 52 & 0x7ff) - 1023, least)
  end

  local function down(x, unit)
    return x / 2 ^ unit // 1 * 2 ^ unit
  end

  local function is_negative(x)
    return x < 0 or 1 / x < 0
  end

  local function cut(x, unit)
    return x < 0 and -down(-x, unit) or down(x, unit)
  end

  local function nearest(x)
    return sim.buffer("f32", { x })[0]
  end

  local function flushed(x)
    return math.abs(x) < 2 ^ -126 and x * 0 or x
  end

  ---The sum of some terms, each aligned by `align`, and the greatest of their exponents.
  local function aligned(a, b, from, to, align)
    local sum, top = 0, -400
    for k = from, to do
      top = a[k] * b[k] == 0 and top or math.max(top, exponent(a[k], -126) + exponent(b[k], -126))
    end
    for k = from, to do
      sum = sum + align(a[k] * b[k], top - 24)
    end
    return sum, top
  end

  -- Each adds the terms of one step, from k on.
  local steps = {}

  function steps.gfx942(a, b, c, k)
    local sum, top = aligned(a, b, k, k + 7, cut)
    top = math.max(top, exponent(c, -126))
    sum = down(sum, top - 32) + down(c, top - 24)
    return nearest(down(sum, exponent(sum, -126) - 31))
  end

  function steps.gfx1201(a, b, c, k)
    local early, early_top = aligned(a, b, k, k + 1, down)
    local late, late_top = aligned(a, b, k + 2, k + 3, down)
    local unit = math.max(early_top, late_top, exponent(c, -126) - 2) - 24
    c = math.abs(c) < 2 ^ unit and unit > -126 and 0 or c
    return nearest(down(early, unit) + down(late, unit) + down(c, unit))
  end

  function steps.gfx1100(a, b, c, k)
    a, b, c = { flushed(a[k]), flushed(a[k + 1]) }, { flushed(b[k]), flushed(b[k + 1]) }, flushed(c)
    local unit = math.max(select(2, aligned(a, b, 1, 2, cut)), exponent(c, -400) - 2) - 24
    local sum = cut(c, unit)
    for i = 1, 2 do
      local term = a[i] * b[i]
      local lost = is_negative(term) == is_negative(c) and 0 or is_negative(term) and -1 or 1
      sum = sum + cut(term, unit) + lost * 2 ^ unit
    end
    return (sum == 0 or math.abs(nearest(2 * sum)) < 2 ^ -125) and 0.0 or nearest(sum)
  end

  for cpu, case in pairs {
    gfx942 = { "v_mfma_f32_16x16x16_bf16 v[32:35], v[0:1], v[16:17], v[32:35]", lanes = 64, step = 8, height = 4 },
    gfx1201 = { "v_wmma_f32_16x16x16_bf16 v[32:39], v[0:3], v[16:19], v[32:39]", lanes = 32, step = 4, height = 8 },
    gfx1100 = { "v_wmma_f32_16x16x16_bf16 v[32:39], v[0:7], v[16:23], v[32:39]", lanes = 32, step = 2, height = 1 },
  } do
    it("follows the rule of " .. cpu .. ", from denormals to great numbers", function()
      math.randomseed(5)
      local groups = case.lanes // 16
      local function result(i, j)
        return j + i // case.height % groups * 16, i % case.height + i // (case.height * groups) * case.height
      end
      for _, range in ipairs {
        { 0, 0, 2 },
        { 0, 0, 20 },
        { -66, -66, 6 },
        { -126, 10, 6 },
        { -75, -70, 9 },
        { 50, 55, 7 },
      } do
        local function random(type, middle)
          local size = math.random(8) == 1 and 0 or 2 ^ (middle + math.random(-range[3], range[3]))
          return sim.buffer(type, { (math.random() - 0.5) * size })[0]
        end
        local a, b, c = {}, {}, {}
        local read = matrix.run(cpu, case.lanes, case[1], function(put)
          matrix.each(1, 16, 16, function(_, i, k)
            a[i], b[i] = a[i] or {}, b[i] or {}
            a[i][k], b[i][k], c[16 * i + k] =
              random("bf16", range[1]), random("bf16", range[2]), random("f32", range[1] + range[2])
            for group = 0, groups - 1 do
              if cpu == "gfx1100" or k // 4 % groups == group then
                local item = cpu == "gfx1100" and k or k % 4 + k // (4 * groups) * 4
                put("a", "bf16", a[i][k], i + 16 * group, item)
                put("b", "bf16", b[i][k], i + 16 * group, item)
              end
            end
            put("c", "f32", c[16 * i + k], result(i, k))
          end)
        end)
        matrix.each(1, 16, 16, function(_, i, j)
          local sum = c[16 * i + j]
          for k = 0, 15, case.step do
            sum = steps[cpu](a[i], b[j], sum, k)
          end
          assert.equal(sum, read("f32", result(i, j)))
        end)
      end
    end)
  end
end)
