local sim = require "tests.support.sim"

local NAN, INF, OVFL = 0 / 0, math.huge, "s_setreg_imm32_b32 hwreg(1, 23, 1), 1; "

local function word(value)
  return math.type(value) == "float" and ("<I4"):unpack(("<f"):pack(value)) or value
end

-- Runs lines that ";" separates. The values are in v1 on, a float as an f32, and v40 starts as 0x11223344.
local function run(cpu, text, values)
  local lines = { "v_mov_b32 v40, 0x11223344" }
  for i, value in ipairs(values) do
    lines[i + 1] = ("v_mov_b32 v%d, %#x"):format(i, word(value))
  end
  return sim.lines(cpu, table.concat(lines, "\n") .. "\n" .. text:gsub(";", "\n"))
end

local function words(type, list)
  return sim.buffer("u32", sim.buffer(type, list):string()):list()
end

-- What lane 0 has from v40 on, as so many values of a type.
local function unpacked(result, type, count, bits)
  local registers = {}
  for i = 1, count * bits // 32 do
    registers[i] = result.v(39 + i)
  end
  return sim.buffer(type, sim.buffer("u32", registers):string()):list()
end

-- Each case is a target, the lines, the values from v1 on, and what v40 must hold.
local function holds(sentence, cases)
  it(sentence, function()
    for _, case in ipairs(cases) do
      assert.equal(("%08x"):format(word(case[4])), ("%08x"):format(run(case[1], case[2], case[3]).v(40)), case[2])
    end
  end)
end

-- stylua: ignore
describe("a conversion", function()
  holds("multiplies by the exponent of its scale when it widens, and divides when it narrows", {
    { "gfx950", "v_cvt_scalef32_f32_fp8 v40, v1, v2", { 0x3c, -7.0 }, 6.0 },
    { "gfx950", "v_cvt_scalef32_f32_bf8 v40, v1, 0", { 0x3c }, 2.0 ^ -127 },
    { "gfx950", "v_cvt_scalef32_f32_fp8 v40, v1, v2", { 0, INF }, 0x7fc00000 },
    { "gfx950", "v_cvt_scalef32_pk_bf16_fp4 v40, v1, 0.5", { 0xf1 }, 0xc0403e80 },
    { "gfx950", "v_cvt_scalef32_pk_fp8_f32 v40, v1, -|v2|, 2.0", { -8.0, 4.0 }, 0x1122c0c8 },
    { "gfx950", "s_mov_b32 s4, 4.0; v_cvt_scalef32_pk_bf8_f16 v40, v1, s4", { 0x44003c00 }, 0x11223c34 },
  })

  holds("reads and writes the parts that op_sel picks, and keeps the rest", {
    { "gfx950", "v_cvt_scalef32_f32_fp8 v40, v1, 1.0 op_sel:[1,0,0]", { 0x50484038 }, 2.0 },
    { "gfx950", "v_cvt_scalef32_f16_fp8 v40, v1, 1.0 op_sel:[0,1,1]", { 0x50484038 }, 0x44003344 },
    { "gfx950", "v_cvt_scalef32_pk_f16_fp8 v40, v1, 1.0 op_sel:[1,0,0]", { 0x50484038 }, 0x48004400 },
    { "gfx950", "v_cvt_scalef32_pk_f16_fp4 v40, v1, 1.0 op_sel:[1,1,0]", { 0x42000000 }, 0x40003c00 },
    { "gfx950", "v_cvt_scalef32_pk_fp4_f32 v40, v1, v2, 1.0 op_sel:[0,0,1,0]", { 4.0, 6.0 }, 0x11227644 },
    { "gfx950", "v_cvt_scalef32_pk_fp4_bf16 v40, v1, 1.0 op_sel:[0,0,0,1]", { 0x40c04080 }, 0x11763344 },
    { "gfx950", "v_cvt_scalef32_pk_fp8_bf16 v40, v1, 1.0 op_sel:[0,0,1]", { 0x40003f80 }, 0x40383344 },
    { "gfx950", "v_cvt_scalef32_sr_fp8_f16 v40, v1, 0, 1.0 op_sel:[1,0,1,1]", { 0x40003c00 }, 0x40223344 },
    { "gfx942", "v_cvt_sr_fp8_f32 v40, v1, 0 op_sel:[0,0,0,1]", { 1.0 }, 0x11403344 },
    { "gfx1201", "v_cvt_sr_bf8_f32 v40, v1, 0 byte_sel:1", { 1.0 }, 0x11223c44 },
    { "gfx950", "v_cvt_sr_bf16_f32 v40, v1, 0 op_sel:[0,0,1]", { 1.0 }, 0x3f803344 },
  })

  -- Composable Kernel's tests of the MX formats assert the first four on gfx950.
  holds("gives NaN for what is too large for fp8, and the greatest number for fp4", {
    { "gfx950", "v_cvt_scalef32_pk_fp8_f32 v40, v1, v2, 0.5", { 256.0, -256.0 }, 0x1122ff7f },
    { "gfx950", "v_cvt_scalef32_pk_fp8_f32 v40, v1, v2, v3", { INF, 10000.0, 32.0 }, 0x11227a7f },
    { "gfx950", "v_cvt_scalef32_pk_fp4_f32 v40, v1, v2, 0.5", { 256.0, -256.0 }, 0x112233f7 },
    { "gfx950", "v_cvt_scalef32_pk_fp4_f32 v40, v1, v2, 4.0", { 0x7fc00000, 20.0 }, 0x11223367 },
    { "gfx950", "v_cvt_scalef32_pk_bf8_f32 v40, v1, v2, 1.0", { 61440.0, -61439.0 }, 0x1122fb7c },
    { "gfx950", "v_cvt_scalef32_pk_f16_bf8 v40, v1, 2.0", { 0xfc7b }, 0xfc007c00 },
  })

  holds("saturates under FP16_OVFL, but for a true infinity of 16 bits", {
    { "gfx950", OVFL .. "v_cvt_scalef32_pk_fp8_f32 v40, v1, v2, 0.5", { 256.0, -INF }, 0x1122fe7e },
    { "gfx950", OVFL .. "v_cvt_scalef32_pk_f16_bf8 v40, v1, 2.0", { 0xfc7b }, 0xfc007bff },
    { "gfx950", OVFL .. "v_cvt_sr_f16_f32 v40, v1, -1", { 65505.0 }, 0x11227bff },
    { "gfx942", OVFL .. "v_cvt_sr_fp8_f32 v40, v1, -1", { 241.0 }, 0x1122337f },
  })

  holds("adds the top bits of its seed to the magnitude, and truncates", {
    { "gfx950", "v_cvt_sr_fp8_f32 v40, v1, v2", { 1.03125, 0xbfffffff }, 0x11223338 },
    { "gfx950", "v_cvt_sr_fp8_f32 v40, -v1, v2", { 1.03125, 0xc0000000 }, 0x112233b9 },
    { "gfx950", "v_cvt_sr_fp8_f32 v40, v1, -1", { 1.0 }, 0x11223338 },
    { "gfx950", "v_cvt_sr_fp8_f32 v40, v1, v2", { 1.9375, 0x80000000 }, 0x11223340 },
    { "gfx950", "v_cvt_sr_fp8_f32 v40, v1, v2", { 2.0 ^ -11, 0xc0000000 }, 0x11223301 },
    { "gfx950", "v_cvt_sr_fp8_f32 v40, v1, -1", { 449.0 }, 0x1122337f },
    { "gfx942", "v_cvt_sr_fp8_f32 v40, v1, 0", { -2.0 ^ -11 }, 0x11223300 },
    { "gfx950", "v_cvt_sr_f16_f32 v40, v1, v2", { 1 + 2.0 ^ -11, 0x80000000 }, 0x11223c01 },
    -- The second value has the seed that v_prng_b32 gives next.
    { "gfx950", "v_cvt_scalef32_sr_pk_fp4_f32 v40, v[2:3], v1, 1.0", { 0x40000000, 1.25, 1.25 }, 0x11223332 },
  })

  holds("rounds to the nearest even byte, and puts that among three others", {
    { "gfx803", "v_cvt_pk_u8_f32 v40, v1, 5, v2", { 2.5, 0xaabbccdd }, 0xaabb02dd },
    { "gfx1201", "v_cvt_pk_u8_f32 v40, v1, 3, 0", { 300.0 }, 0xff000000 },
    { "gfx942", "v_cvt_pkaccum_u8_f32 v40, v1, 2", { 1.5 }, 0x11023344 },
    { "gfx704", "v_cvt_pkaccum_u8_f32 v40, v1, v2", { -3.0, 0 }, 0x11223300 },
    { "gfx950", "v_cvt_pk_u8_f32 v40, v1, 0, v40", { NAN }, 0x11223300 },
  })

  holds("flushes a denormal f32 if MODE says so, and follows GPR indexing", {
    { "gfx950", "v_cvt_scalef32_pk_fp4_f32 v40, v1, v1, 0", { 2.0 ^ -127 }, 0x11223322 },
    { "gfx950", "s_setreg_imm32_b32 hwreg(1, 4, 2), 0; v_cvt_scalef32_pk_fp4_f32 v40, v1, v1, 0",
      { 2.0 ^ -127 }, 0x11223300 },
    { "gfx950", "s_set_gpr_idx_on 1, gpr_idx(SRC1,DST); v_cvt_scalef32_f32_fp8 v39, v1, v2; s_set_gpr_idx_off",
      { 0x38, 2.0, 4.0 }, 4.0 },
  })

  it("packs 6-bit values across registers, and takes those of two sources in turn", function()
    local list, evens_first = {}, {}
    for i = 0, 31 do
      list[i + 1], evens_first[i // 2 + i % 2 * 16 + 2] = (i - 16) / 8, (i - 16) / 4
    end
    evens_first[1] = 0
    local packed = run("gfx950", "v_cvt_scalef32_2xpk16_fp6_f32 v[40:45], v[2:17], v[18:33], 2.0", evens_first)
    assert.same(list, unpacked(packed, "fp6", 32, 6))
    local sources = { 1.0, table.unpack(words("fp6", list)) }
    local widened = run("gfx950", "v_cvt_scalef32_pk32_f16_fp6 v[40:55], v[2:7], v1", sources)
    assert.same(list, unpacked(widened, "f16", 32, 16))
  end)

  it("leaves alone the lanes that EXEC or DPP leaves out", function()
    local masked = run("gfx950", "s_mov_b64 exec, 2; v_cvt_scalef32_f32_fp8 v40, v1, 1.0", { 0x38 })
    assert.same({ 0x11223344, word(1.0) }, { masked.v(40, 0), masked.v(40, 1) })
    local shifted = run("gfx1201", "v_cvt_f32_u32 v40, v0; v_cvt_sr_fp8_f32_e64_dpp v40, v40, v1 row_shr:1", { 0 })
    assert.same({ word(16.0), word(2.0) | 0x38, word(3.0) | 0x40 },
      { shifted.v(40, 16), shifted.v(40, 2), shifted.v(40, 3) })
  end)

  holds("follows gfx1250's rules for halves, e5m3, seeds and infinity", {
    { "gfx1250", "v_cvt_f16_fp8_e64 v40, v1 op_sel:[0,1] byte_sel:1", { 0x50484038 }, 0x40003344 },
    { "gfx1250", "v_cvt_pk_f16_bf8_e64 v40, v1 op_sel:[1,0]", { 0x403c0000 }, 0x40003c00 },
    { "gfx1250", "v_cvt_pk_fp8_f16 v40, -v1 op_sel:[0,1]", { 0xc0003c00 }, 0x40b83344 },
    { "gfx1250", "v_cvt_sr_bf8_f16 v40, v1, 0 op_sel:[1,0] byte_sel:2", { 0x40003c00 }, 0x11403344 },
    { "gfx1250", "v_cvt_f32_fp8_e64 v40, v1 byte_sel:1 clamp", { 0xfe00 }, 114688.0 },
    { "gfx1250", "v_cvt_pk_fp8_f32 v40, v1, v2 clamp", { 1.0, 1e6 }, 0x1122ff78 },
    { "gfx1250", OVFL .. "v_cvt_sr_fp8_f32 v40, v1, 0 clamp", { 1e6 }, 0x112233fe },
    { "gfx1250", "v_cvt_sr_pk_bf16_f32 v40, v1, v1, v2", { 0x3f808000, 0x80007fff }, 0x3f813f80 },
    { "gfx1250", "v_cvt_scalef32_sr_pk8_fp4_f16 v40, v[2:5], v1, 1.0",
      { 0x40008000, 0x3d003d00, 0x3d003d00, 0, 0 }, 0x3223 },
    { "gfx1250", OVFL .. "v_cvt_scalef32_pk8_fp8_f16 v[40:41], v[2:5], 1.0", { 0, 0x7c007bff, 0, 0, 0 }, 0x7f7e },
  })

  it("takes its scale from the lane and the byte that scale_sel picks", function()
    -- Byte b of lane i holds the scale 2^(32 * b + i - 64), and the value is 1.
    local function picked(type, source, sel)
      local text = "v_mul_lo_u32 v4, v0, 0x01010101; v_add_nc_u32 v4, 0x9f7f5f3f, v4; "
        .. ("v_cvt_scale_pk8_f32_%s v[40:47], %s, v4 scale_sel:%d"):format(type, source, sel)
      local result = run("gfx1250", text, { 2, 0x38, 0 })
      local low, high = (result.v(40, 3) >> 23) - 63, (result.v(40, 19) >> 23) - 63
      return ("%d.%d %d.%d"):format(low % 32, low // 32, high % 32, high // 32)
    end
    for sel, lanes_and_bytes in pairs { [0] = "3.0 3.1", [3] = "19.2 19.3", [4] = "3.0 3.2", [7] = "19.1 19.3" } do
      assert.equal(lanes_and_bytes, picked("fp4", "v1", sel))
    end
    for sel, lanes_and_bytes in pairs { "19.0 19.0", "3.2 3.2", [4] = "3.1 3.1", [8] = "3.0 3.1" } do
      assert.equal(lanes_and_bytes, picked("fp8", "v[2:3]", sel))
    end
    assert.matches("scale_sel:12 is reserved", sim.failure(picked, "fp8", "v[2:3]", 12))
  end)

  holds("applies omod and clamp to a single f32", {
    { "gfx942", "v_cvt_f32_fp8_e64 v40, v1 clamp", { 0x48 }, 1.0 },
    { "gfx950", "s_setreg_imm32_b32 hwreg(1, 4, 6), 0; v_cvt_f32_bf8_e64 v40, v1 mul:4", { 0x3c }, 4.0 },
  })

  it("refuses them for a pair", function()
    assert.matches("omod is not simulated for v_cvt_pk_f32_fp8",
      sim.failure(run, "gfx942", "v_cvt_pk_f32_fp8_e64 v[40:41], v1 mul:2", {}))
  end)
end)
