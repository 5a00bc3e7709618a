-- Dense MFMA and WMMA. Where an element lies is taken from the manuals' formulas and tables, which go from the element
-- to its register; the simulator goes the other way.
local matrix = require "tests.support.matrix"
local sim = require "tests.support.sim"

local A, B, C, WIDTHS, registers = matrix.A, matrix.B, matrix.C, matrix.widths, matrix.registers

---`case.input(block, row or column, k)` gives a lane and an item. `case.a`, `b` and `c` give the elements that the
---product is to use, if not those in the registers.
local function check(case)
  local lanes = case.lanes or 64
  matrix.check(case, function(put)
    matrix.each(case.blocks or 1, case.m or 16, case.k, function(block, i, k)
      local lane, item = case.input(block, i, k)
      for copy = lane, lanes - 1, case.repeats or lanes do
        put("a", case.from, A(block, i, k), copy, item)
        put("b", case.from, B(block, k, i), copy, item)
      end
    end)
  end)
end

local function operands(results, inputs, addend)
  local d = registers("d", results)
  return (" %s, %s, %s, %s "):format(d, registers("a", inputs), registers("b", inputs), addend or d)
end

describe("MFMA", function()
  -- "General input and output layout" in the manual of CDNA3, with its names.
  local function mfma(cpu, name, more)
    local case = more or {}
    local to, M, K, blocks = name:match "^(%w+)_(%d+)x%d+x(%d+)_?(%d*)"
    M, K, blocks = tonumber(M), tonumber(K), tonumber(blocks) or 1
    local K_L, H = K * M * blocks // 64, to == "f64" and 1 or 4
    local B_I = math.ceil(64 / (M * M / H))
    local M_I = 64 // B_I // M
    local G = M // (H * M_I)
    case.cpu, case.m, case.k, case.blocks, case.to, case.from = cpu, M, K, blocks, to, name:match "%w+$"
    function case.input(b, i, k)
      return i + M * (b + blocks * (k // K_L)), k % K_L
    end
    function case.result(b, i, j)
      return j + M * (i // H % M_I + M_I * (b % B_I)), i % H + H * (i // (H * M_I) + G * (b // B_I))
    end
    local list = operands(M * M * blocks * WIDTHS[to] // 2048, K_L * WIDTHS[case.from] // 32, case.addend)
    case.line = "v_mfma_" .. name .. list .. (case.modifiers or "")
    check(case)
  end

  it("lays out each shape as the manual does", function()
    local names = "f32_32x32x1_2b_f32 f32_16x16x1_4b_f32 f32_4x4x1_16b_f32 f32_32x32x2_f32 f32_16x16x4_f32 "
      .. "f32_4x4x4_16b_f16 f32_32x32x8_f16 f32_16x16x4_4b_bf16 i32_16x16x32_i8 f64_16x16x4_f64"
    for name in names:gmatch "%S+" do
      mfma("gfx942", name)
    end
    mfma("gfx950", "f32_16x16x32_bf16")
    mfma("gfx950", "i32_32x32x32_i8")
  end)

  it("broadcasts blocks of A by cbsz and abid, and lanes of B by blgp", function()
    local function a(block, i, k)
      return A(block // 2 * 2 + 1, i, k)
    end
    mfma("gfx942", "f32_32x32x1_2b_f32", { modifiers = "cbsz:1 abid:1", a = a })
    mfma("gfx942", "f32_16x16x1_4b_f32", { modifiers = "cbsz:1 abid:1", a = a })
    for blgp, blocks in ipairs { "0101", "2323", "1230", "0000", "1111", "2222", "3333" } do
      local function b(block, k, j)
        return B(tonumber(blocks:sub(block + 1, block + 1)), k, j)
      end
      mfma("gfx942", "f32_16x16x1_4b_f32", { modifiers = "blgp:" .. blgp, b = b })
    end
  end)

  it("takes a constant for all of C, and negates f64 matrices", function()
    local function c()
      return -2
    end
    local function b(...)
      return -B(...)
    end
    mfma("gfx942", "f32_16x16x16_f16", { addend = "-2.0", c = c })
    mfma("gfx942", "f64_16x16x4_f64", { addend = "2.0", modifiers = "neg:[0,1,1]", b = b, c = c })
  end)

  -- The first element of D, where all registers of A hold one word and all those of B another.
  local function uniform(cpu, name, a, b)
    local lines = "v_mov_b32 v0, %d\nv_mov_b32 v1, v0\nv_mov_b32 v2, %d\nv_mov_b32 v3, v2\ns_mov_b64 exec, 0\n"
    return sim.lines(cpu, lines:format(a, b) .. name .. " a[0:3], v[0:1], v[2:3], 0").a(0, 5, "f32")
  end

  it("reads each generation's small floats, whatever EXEC is", function()
    assert.equal(32 * 240 * 57344, uniform("gfx942", "v_mfma_f32_16x16x32_fp8_bf8", 0x7f7f7f7f, 0x7f7f7f7f))
    assert.equal(32 * 448 * 2 ^ -16, uniform("gfx950", "v_mfma_f32_16x16x32_fp8_bf8", 0x7e7e7e7e, 0x01010101))
    assert.equal(8, uniform("gfx942", "v_mfma_f32_16x16x8_xf32", 0x3f800fff, 0x3f800000))
  end)

  it("flushes denormals of f16 on gfx90a alone", function()
    assert.equal(0, uniform("gfx90a", "v_mfma_f32_16x16x16f16", 0x00010001, 0x3c003c00))
    assert.equal(2 ^ -20, uniform("gfx942", "v_mfma_f32_16x16x16f16", 0x00010001, 0x3c003c00))
  end)

  it("refuses what is undefined", function()
    for line, message in pairs {
      ["v_mfma_f32_16x16x4_f32 v[0:3], v4, v5, 0 cbsz:1"] = "cbsz:1 is undefined",
      ["v_mfma_f32_4x4x1_16b_f32 v[0:3], v4, v5, 0 cbsz:1 abid:2"] = "abid:2 is undefined",
    } do
      assert.matches(message, sim.failure(sim.lines, "gfx950", line), 1, true)
    end
  end)
end)

describe("WMMA", function()
  local function wmma(cpu, lanes, name, more)
    local case = more or {}
    case.cpu, case.lanes, case.k, case.to = cpu, lanes, tonumber(name:match "x(%d+)_"), name:match "^%w+"
    case.from = name:match("%w+$"):gsub("u", "")
    local width, is_narrow = WIDTHS[case.from], WIDTHS[case.to] == 16
    local results, inputs = 256 // lanes, case.k * width // 32
    if cpu == "gfx1100" then
      case.repeats, case.off = 16, case.to == "i32" and 0 or case.to == "bf16" and 1 or 1e-4 -- as the hardware is
      function case.input(_, i, k)
        return i, k
      end
      function case.result(_, i, j)
        return i % (lanes // 16) * 16 + j, i // (lanes // 16) * (is_narrow and 2 or 1) + (case.half or 0)
      end
    else
      -- "Matrix Element Storage in VGPRs" in the manual of RDNA4.
      results, inputs = results // (is_narrow and 2 or 1), inputs * 16 // lanes
      function case.input(_, i, k)
        if width == 16 then
          return i + (k >> 2 & (lanes == 32 and 1 or 3)) * 16, k % 4 + (lanes == 32 and k // 8 * 4 or 0)
        elseif width == 8 and lanes == 64 then
          return i + k // 8 * 16 + (k >> 2 & 1) * 32, k % 4
        end
        return i + k // 8 * 16, k % 8
      end
      function case.result(_, i, j)
        return i // 8 * 16 + j + (lanes == 64 and i // 4 % 2 * 32 or 0), i % (256 // lanes)
      end
    end
    if cpu == "gfx1250" then
      function case.input(_, i, k)
        local run = width == 32 and 2 or 8
        return i + k // run % 2 * 16, k % run + k // (2 * run) * run
      end
    end
    local modifiers = case.modifiers or case.to == "i32" and "neg_lo:[1,1,0]" or ""
    case.line = "v_wmma_" .. name .. operands(results, inputs) .. modifiers
    check(case)
  end

  it("lays out each type as the manuals do, in both wave sizes", function()
    local names = "f32_16x16x16_f16 f16_16x16x16_f16 bf16_16x16x16_bf16 i32_16x16x16_iu8 i32_16x16x16_iu4"
    for name in names:gmatch "%S+" do
      for lanes = 32, 64, 32 do
        wmma("gfx1100", lanes, name)
        wmma("gfx1201", lanes, name)
      end
    end
  end)

  it("lays out the deeper products of gfx1250", function()
    local names = "f32_16x16x4_f32 f32_16x16x32_f16 f16_16x16x32_f16 bf16_16x16x32_bf16 i32_16x16x64_iu8 "
      .. "f32_16x16x64_fp8_fp8 f16_16x16x128_bf8_bf8"
    for name in names:gmatch "%S+" do
      wmma("gfx1250", 32, name)
    end
  end)

  it("adds to f32 and gives bf16 in a bf16f32 product", function()
    local lines = "v_mov_b32 v%d, 0x3f803f80\n"
    lines = lines:rep(8):format(0, 1, 2, 3, 4, 5, 6, 7) .. "v_wmma_bf16f32_16x16x32_bf16 v[8:11], v[0:7], v[0:7], 2.0"
    assert.equal(0x42084208, sim.lines("gfx1250", lines).v(11, 31))
  end)

  it("refuses to negate A or B on gfx1250", function()
    local line = "v_wmma_f32_16x16x32_f16 v[8:15], v[0:7], v[0:7], 0 neg_hi:[0,1,0]"
    assert.matches("neg_hi are undefined for floats of A and B", sim.failure(sim.lines, "gfx1250", line), 1, true)
  end)

  it("picks a half of C and D by op_sel on gfx11", function()
    wmma("gfx1100", 32, "f16_16x16x16_f16", { modifiers = "op_sel:[0,0,1]", half = 1 })
  end)

  it("negates halves of A and B, and reads integers as unsigned without neg_lo", function()
    local function a(block, i, k)
      return A(block, i, k) * (k % 2 == 0 and -1 or 1)
    end
    local function c(...)
      return math.abs(C(...))
    end
    local function b(...)
      return B(...) & 255
    end
    wmma("gfx1201", 32, "f32_16x16x16_f16", { modifiers = "neg_lo:[1,0,0] neg_hi:[0,0,1]", a = a, c = c })
    wmma("gfx1100", 32, "i32_16x16x16_iu8", { modifiers = "neg_lo:[1,0,0]", b = b })
  end)

  it("saturates an integer sum with clamp", function()
    local lines = "v_mov_b32 v8, -1\nv_mov_b32 v0, 0x7fffffff\nv_wmma_i32_16x16x16_iu4 v[0:7], v8, v8, v[0:7]"
    assert.equal(0x7fffffff + 16 * 225, sim.lines("gfx1201", lines).v(0))
    assert.equal(0x7fffffff, sim.lines("gfx1201", lines .. " clamp").v(0))
  end)

  it("refuses an A that is not repeated on gfx11", function()
    local message = sim.failure(sim.lines, "gfx1100", "v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], 0")
    assert.matches("lane 16: v0 differs from lane 0", message, 1, true)
  end)
end)
