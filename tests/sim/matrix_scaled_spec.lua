-- Products whose inputs have a chosen format, with and without a scale for each block along k.
local matrix = require "tests.support.matrix"
local sim = require "tests.support.sim"

local FORMATS = { fp8 = 0, bf8 = 1, fp6 = 2, bf6 = 3, fp4 = 4 }

local function exponent(side, line, block)
  return (line * 7 + block * (side == "a" and 3 or 2) + line // 3) % 5 - 2
end

---`case.formats` has that of `a` and `b`. With a `case.block`, `case.scale(side, line, block)` gives a scale's lane and
---byte, and `case.code(exponent)` its bits.
local function check(case)
  local function scale(side, line, k)
    return case.block and 2 ^ exponent(side, line, k // case.block) or 1
  end
  function case.a(_, i, k)
    return matrix.A(0, i, k) * scale("a", i, k)
  end
  function case.b(_, k, j)
    return matrix.B(0, k, j) * scale("b", j, k)
  end
  case.to = "f32"
  matrix.check(case, function(put)
    for side, lines in pairs { a = case.m, b = case.n } do
      local format, groups = case.formats[side], case.lanes // case.n
      local run = matrix.widths[format] == 8 and 16 or 32
      matrix.each(1, lines, case.k, function(_, i, k)
        local item = k % run + k // (run * groups) * run + i // case.n * case.k // groups
        local value = side == "a" and matrix.A(0, i, k) or matrix.B(0, k, i)
        put(side, format, value, i % case.n + k // run % groups * case.n, item)
        if case.block and k % case.block == 0 then
          local power = exponent(side, i, k // case.block)
          put(
            side .. "_scale",
            "i8",
            case.code and case.code(power) or power + 127,
            case.scale(side, i, k // case.block)
          )
        end
      end)
    end
  end)
end

local function operands(case)
  local function input(side, lines)
    return matrix.registers(side, lines * case.k * matrix.widths[case.formats[side]] // 32 // case.lanes)
  end
  local d = matrix.registers("d", case.m * case.n // case.lanes)
  return (" %s, %s, %s, %s"):format(d, input("a", case.m), input("b", case.n), d)
end

describe("MFMA of f8f6f4", function()
  local function mfma(m, a, b, bytes)
    local case = { cpu = "gfx950", lanes = 64, m = m, n = m, k = 2048 // m, formats = { a = a, b = b } }
    function case.result(_, i, j)
      return j + i // 4 % (64 // m) * m, i % 4 + i // (256 // m) * 4
    end
    local name, scales = ("f32_%dx%dx%d_f8f6f4"):format(m, m, case.k), ""
    if bytes then
      name, case.block = "scale_" .. name, 32
      scales = (", v64, v66 op_sel:[%d,%d,0] op_sel_hi:[%d,%d,0]"):format(
        bytes.a & 1,
        bytes.b & 1,
        bytes.a >> 1,
        bytes.b >> 1
      )
      function case.scale(side, line, block)
        return line + m * block, bytes[side]
      end
    end
    case.line = ("v_mfma_%s%s%s cbsz:%d blgp:%d"):format(name, operands(case), scales, FORMATS[a], FORMATS[b])
    check(case)
  end

  it("pairs the elements of any two formats", function()
    mfma(16, "fp8", "fp4")
    mfma(16, "fp6", "bf8")
    mfma(32, "fp4", "bf6")
    mfma(32, "bf8", "fp6")
  end)

  it("scales each 32 elements by the byte that op_sel and op_sel_hi pick", function()
    mfma(16, "fp4", "fp4", { a = 1, b = 2 })
    mfma(16, "fp8", "bf6", { a = 3, b = 0 })
    mfma(32, "fp6", "fp8", { a = 2, b = 3 })
  end)

  it("keeps terms whose scales are beyond f32, and has a NaN for a scale of 255", function()
    local function scaled(a, b)
      local lines = ("v_mov_b32 v%d, 0x77777777\n"):rep(4):format(4, 5, 6, 7)
        .. ("v_mov_b32 v8, %d\nv_mov_b32 v9, %d\n"):format(a, b)
        .. "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[4:7], 0, v8, v9 op_sel_hi:[0,0,0] cbsz:4 blgp:4"
      return sim.lines("gfx950", lines).v(0, 0, "f32")
    end
    assert.equal(128 * 36, scaled(254, 0))
    assert.matches("nan", tostring(scaled(255, 127)))
  end)

  -- No assembler takes a scaled product whose scales are not VGPRs, so its first half is written apart.
  local function apart(scales)
    local lines = ("v_mov_b32 v%d, 0x22222222\n"):rep(4):format(4, 5, 6, 7)
      .. ("v_mov_b32 v8, 0x8100\nv_mfma_ld_scale_b32 %s\n"):format(scales)
      .. ".long 0xd3ad0c00, 0x82020904 ; the product of v[4:7] with itself as fp4, into v[0:3]"
    return sim.lines("gfx950", lines, { unchecked = false }).v(3, 63, "f32")
  end

  it("takes the exponent of an inline float as a scale", function()
    assert.equal(128 * 2, apart "4.0, -0.5 op_sel_hi:[0,0]")
    assert.equal(128 / 2, apart "0.15915494, v8 op_sel:[1,1] op_sel_hi:[1,0]")
  end)

  it("refuses scales that the manual does not define", function()
    assert.matches("the scale of A is undefined", sim.failure(apart, "s0, v8"))
    assert.matches("the scale of B is undefined", sim.failure(apart, "v8, 1"))
  end)

  it("refuses a format that is not defined", function()
    local line = "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[8:15], v[8:15], 0 blgp:5"
    assert.matches("format 5 of B is undefined", sim.failure(sim.lines, "gfx950", line), 1, true)
  end)
end)

describe("WMMA of f8f6f4", function()
  local function wmma(m, a, b, more)
    local case = more or {}
    case.cpu, case.lanes, case.m, case.n, case.k, case.formats = "gfx1250", 32, m, 16, 128, { a = a, b = b }
    function case.result(_, i, j)
      return j + i // 8 % 2 * 16, i % 8 + i // 16 * 8
    end
    function case.scale(side, line, block)
      return line + (side == case.upper and 16 or 0), block
    end
    local prefix = ({ [16] = "scale16_", [32] = "scale_" })[case.block] or ""
    local scales = ({ [16] = ", v[64:65], v[66:67]", [32] = ", v64, v66" })[case.block] or ""
    local formats = (" matrix_a_fmt:%d matrix_b_fmt:%d"):format(FORMATS[a], FORMATS[b])
    local name = ("v_wmma_%sf32_%dx16x128_%s"):format(prefix, m, m == 32 and "f4" or "f8f6f4")
    case.line = name .. operands(case) .. scales .. (m == 32 and "" or formats) .. " " .. (case.modifiers or "")
    check(case)
  end

  it("pairs the elements of any two formats, and has 32 rows of fp4", function()
    wmma(16, "fp8", "fp4")
    wmma(16, "bf6", "bf8")
    wmma(32, "fp4", "fp4")
  end)

  it("scales each 16 or 32 elements, from either half of the lanes", function()
    wmma(16, "fp8", "fp6", { block = 32, upper = "a", modifiers = "matrix_a_scale:1" })
    wmma(16, "fp4", "bf8", { block = 16, upper = "b", modifiers = "matrix_b_scale:1" })
    wmma(32, "fp4", "fp4", { block = 32 })
  end)

  it("reads the scales of fp4 as E5M3 or E4M3", function()
    for format, bias in ipairs { 15, 7 } do
      local function code(power)
        return power + bias << 3
      end
      local modifiers = ("matrix_a_scale_fmt:%d matrix_b_scale_fmt:%d"):format(format, format)
      wmma(32, "fp4", "fp4", { block = 16, code = code, modifiers = modifiers })
    end
  end)

  local ONES = ("v_mov_b32 v%d, 0x22222222\n"):rep(8):format(8, 9, 10, 11, 12, 13, 14, 15)
    .. "s_mov_b32 s4, 0x12345681\nv_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:15], v[8:15], 0, %s "
    .. "matrix_a_fmt:4 matrix_b_fmt:4 %s"

  it("takes one scale from an SGPR, and none for the constant 0", function()
    assert.equal(4 * 128, sim.lines("gfx1250", ONES:format("s4, 0", "")).v(7, 31, "f32"))
  end)

  it("refuses scales that the manual does not define", function()
    assert.matches("the scale of B is undefined", sim.failure(sim.lines, "gfx1250", ONES:format("0, 1", "")))
    local message = sim.failure(sim.lines, "gfx1250", ONES:format("0, 0", "matrix_a_scale_fmt:1"))
    assert.matches("the format of A's scales is undefined", message)
  end)
end)
