local sim = require "tests.support.sim"

-- The bits of MODE.
local UP, DOWN, TO_ZERO, KEEPS, IEEE, SATURATES = 5, 10, 15, 0xf0, 0x200, 1 << 23

---Runs instructions under a MODE, with sources in v1 to v3 and 0 in v4, and gives v4 in hexadecimal.
local function under(cpu, mode, text, sources)
  local setup = ("s_setreg_imm32_b32 hwreg(1, 0, 24), %d\nv_mov_b32 v4, 0\n"):format(mode)
  for i, value in ipairs(sources) do
    setup = setup .. ("v_mov_b32 v%d, %s\n"):format(i, value)
  end
  return ("%x"):format(sim.lines(cpu, setup .. text:gsub("; ", "\n")).v(4, 31))
end

local function check(cases)
  for _, case in ipairs(cases) do
    local cpu, mode, text, sources, expected = table.unpack(case)
    it(("gives 0x%x for %s on %s under 0x%x"):format(expected, text, cpu, mode), function()
      assert.equal(("%x"):format(expected), under(cpu, mode, text, sources))
    end)
  end
end

describe("MODE's rounding", function()
  -- The results to the nearest, up, down and toward zero.
  -- stylua: ignore
  for _, case in ipairs {
    { "v_add_f32 v4, v1, v2", { "1.0", "1e-30" }, { 0x3f800000, 0x3f800001, 0x3f800000, 0x3f800000 } },
    { "v_sub_f32 v4, v1, v1", { "1.0" }, { 0, 0, 0x80000000, 0 } },
    { "v_mul_f32 v4, -v1, v1", { "1e30" }, { 0xff800000, 0xff7fffff, 0xff800000, 0xff7fffff } },
    { "v_cvt_f32_u32 v4, v1", { 0xffffffff }, { 0x4f800000, 0x4f800000, 0x4f7fffff, 0x4f7fffff } },
    { "v_add_f64 v[4:5], -1.0, v[1:2]", { 0, 0x100000 }, { 0, 0xffffffff, 0, 0xffffffff } },
    { "v_fma_f16 v4, v1, v1, v2", { 1, 0xf800 }, { 0xf800, 0xf7ff, 0xf800, 0xf7ff } },
    { "v_pk_mul_f16 v4, v1, v2", { 0x80010001, 0x00010001 }, { 0x80000000, 0x80000001, 0x80010000, 0x80000000 } },
    -- The sum is just over a tie, which an f32 or an f64 would lose.
    { "v_fma_mixlo_f16 v4, v1, v1, v2", { "1e-20", 0x3f801000 }, { 0x3c01, 0x3c01, 0x3c00, 0x3c00 } },
    { "s_mov_b32 s4, 0x3c01; s_mul_f16 s4, s4, s4; v_mov_b32 v4, s4", {}, { 0x3c02, 0x3c03, 0x3c02, 0x3c02 } },
    { "s_cvt_f32_i32 s4, 0x1000003; v_mov_b32 v4, s4", {}, { 0x4b800002, 0x4b800002, 0x4b800001, 0x4b800001 } },
    { "v_mul_f32 v4, v1, 1.0 mul:2", { 0x7f7fffff }, { 0x7f800000, 0x7f800000, 0x7f7fffff, 0x7f7fffff } },
    { "v_div_fixup_f32 v4, v1, -1.0, 1.0", { 0x7f800000 }, { 0xff800000, 0xff7fffff, 0xff800000, 0xff7fffff } },
    { "v_cvt_pk_u8_f32 v4, v1, 0, 0; v_cvt_pk_u8_f32 v4, v2, 1, v4", { "2.5", "3.5" }, { 0x402, 0x403, 0x302, 0x302 } },
    -- These ignore it.
    { "v_rndne_f32 v4, v1", { "2.5" }, { 0x40000000, 0x40000000, 0x40000000, 0x40000000 } },
    { "v_fract_f32 v4, v1", { "3.0" }, { 0, 0, 0, 0 } },
    { "v_rcp_f32 v4, v1", { "3.0" }, { 0x3eaaaaab, 0x3eaaaaab, 0x3eaaaaab, 0x3eaaaaab } },
    { "v_rcp_f16 v4, v1 mul:4", { 0x400 }, { 0x7c00, 0x7c00, 0x7c00, 0x7c00 } },
  } do
    local text, sources, expected = table.unpack(case)
    it("applies to " .. text, function()
      for i, rounding in ipairs { 0, UP, DOWN, TO_ZERO } do
        assert.equal(("%x"):format(expected[i]), under("gfx1201", KEEPS | rounding, text, sources))
      end
    end)
  end

  -- f32 has one field, and f16 and f64 the other.
  check {
    { "gfx900", 4, "v_add_f32 v4, 1.0, v1", { "1e-30" }, 0x3f800000 },
    { "gfx900", 4, "v_cvt_f16_f32 v4, v1", { 0x3f800001 }, 0x3c01 },
    { "gfx900", 1, "v_cvt_f16_f32 v4, v1", { 0x3f800001 }, 0x3c00 },
  }

  it("is not the host's in a trace, or after a fault", function()
    local one, small, seen = 1.0, 1e-30, {}
    local function look()
      seen[one + small] = true
    end
    local text = "s_round_mode 5\nv_add_f32 v1, 1.0, 0.5\ns_add_f32 s4, 1.0, 0.5\ns_trap 2"
    assert.matches("s_trap", sim.failure(sim.lines, "gfx1201", text, { trace = look }))
    look()
    assert.same({ true }, seen)
  end)
end)

describe("FP16_OVFL", function()
  -- stylua: ignore
  check {
    { "gfx900",  SATURATES,      "v_pk_add_f16 v4, v1, v1", { 0x7c00f800 }, 0x7c00fbff },
    { "gfx900",  SATURATES | UP, "v_cvt_f16_f32 v4, v1", { "1e9" }, 0x7bff },
    { "gfx900",  SATURATES,      "v_mul_f32 v4, v1, v1", { "1e30" }, 0x7f800000 },
    { "gfx1100", SATURATES,      "v_rcp_f16 v4, v1", { 0x8000 }, 0xfbff },
    { "gfx1100", SATURATES,      "v_mul_f16 v4, v1, v1 div:2", { 0x7000 }, 0x77ff },
    { "gfx1201", SATURATES,      "s_cvt_f16_f32 s4, 1e9; v_mov_b32 v4, s4", {}, 0x7bff },
    { "gfx1201", SATURATES,      "v_cvt_pk_bf8_f32 v4, v1, v2", { "1e9", 0xff800000 }, 0xfc7b },
    { "gfx950",  SATURATES,      "v_cvt_pk_f16_f32 v4, v1, v2", { "1e9", 0xff800000 }, 0xfc007bff },
  }
end)

describe("a tiny number", function()
  -- stylua: ignore
  check {
    -- As denormals these round up to the least normal number. With all their digits, only the third does.
    { "gfx942",  KEEPS, "v_mul_f32 v4, v1, v2", { 0xffffff, 0x3f000000 }, 0x800000 },
    { "gfx942",  0,     "v_mul_f32 v1, v1, v2; v_mov_b32 v4, v1", { 0x80ffffff, 0x3f000000 }, 0x80000000 },
    { "gfx942",  0,     "v_mul_f32 v4, v1, v2", { 0x800001, 0x3f7ffffe }, 0x800000 },
    { "gfx942",  0,     "v_ldexp_f32 v4, v1, v2", { 0x7f7fffff, -254 }, 0 },
    { "gfx942",  0,     "v_fma_f16 v4, v1, 0.5, 0", { 0x7ff }, 0 },
    { "gfx942",  0,     "v_mul_f64 v[6:7], v[2:3], 0.5; v_mov_b32 v4, v7", { 0, -1, 0x1fffff }, 0 },
    { "gfx942",  0,     "v_fma_f32 v4, 0, v1, v2", { 0x7f7fffff, 0x800000 }, 0x800000 },
    { "gfx1201", 0x10,  "v_max_num_f32 v4, v1, 0", { 5 }, 5 },
    { "gfx1201", 0x20,  "v_max_num_f32 v4, v1, 0", { 5 }, 0 },
    { "gfx1201", 0,     "s_cmp_eq_f32 1, 0; s_cselect_b32 s4, 7, 0; v_mov_b32 v4, s4", {}, 7 },
    { "gfx1201", 0,     "v_pack_b32_f16 v4, v1, v2", { 0x8001, 0x7c01 }, 0x7e018000 },
    { "gfx1201", 0,     "v_cvt_pk_rtz_f16_f32 v4, v1, 1.0", { "1e-6" }, 0x3c000000 },
    { "gfx1201", KEEPS, "v_fma_dx9_zero_f32 v4, v1, v2, 0", { 5, "1e30" }, 0 },
    { "gfx1201", KEEPS, "v_cubeid_f32 v4, v1, 0, 0", { 5 }, 0x40800000 },
    -- omod
    { "gfx1201", KEEPS, "v_add_f16 v4, v1, 0 mul:4", { 0x8300 }, 0 },
    { "gfx1201", KEEPS, "v_add_f16 v4, v1, 0 div:2", { 0x87ff }, 0x8000 },
    { "gfx1201", KEEPS, "v_mul_f16 v4, v1, 0.5 mul:2", { 0x7ff }, 0 },
    { "gfx1100", KEEPS, "v_add_f16 v4, v1, 0 mul:4", { 0x8300 }, 0x8300 },
  }
end)

describe("a NaN", function()
  local SIGNALLING, QUIETED, OTHER = 0xff800005, 0xffc00005, 0x7fc00009
  -- stylua: ignore
  check {
    { "gfx1100", 0,    "v_add_f32 v4, v1, v2", { SIGNALLING, OTHER }, SIGNALLING },
    { "gfx1100", IEEE, "v_add_f32 v4, v1, v2", { SIGNALLING, OTHER }, QUIETED },
    { "gfx1100", IEEE, "v_add_f32 v4, v2, v1", { SIGNALLING, OTHER }, OTHER },
    { "gfx1201", 0,    "v_mul_f32 v4, 2.0, v1", { SIGNALLING }, QUIETED },
    { "gfx1201", 0,    "v_fma_f32 v4, 0, v1, v2", { 0x7f800000, OTHER }, 0xffc00000 },
    { "gfx1201", 0,    "v_fma_dx9_zero_f32 v4, 0, v1, v2", { SIGNALLING, OTHER }, OTHER },
    { "gfx1201", 0,    "v_sqrt_f16 v4, -1.0", {}, 0xfe00 },
    { "gfx1100", 0,    "v_cvt_f32_f16 v4, v1", { 0x7c01 }, 0x7f802000 },
    { "gfx1100", 0,    "v_cvt_f16_f32 v4, v1", { SIGNALLING }, 0xfe00 },
    { "gfx1100", 0,    "v_cvt_floor_i32_f32 v4, v1", { OTHER }, 0x7fffffff },
    { "gfx1201", 0,    "v_cvt_pk_bf8_f32 v4, v1, 0", { OTHER }, 0xfe },
    { "gfx1201", 0,    "v_cvt_pk_fp8_f32 v4, v1, 0", { OTHER }, 0xff },
    { "gfx1201", 0,    "v_cvt_f32_bf8 v4, v1", { 0x7d }, 0xffc00000 },
    { "gfx942",  0,    "v_max_f32 v4, 1.0, v1", { SIGNALLING }, 0x3f800000 },
    { "gfx942",  IEEE, "v_max_f32 v4, 1.0, v1", { SIGNALLING }, QUIETED },
    { "gfx942",  IEEE, "v_max_f32 v4, 1.0, v1", { OTHER }, 0x3f800000 },
    { "gfx942",  IEEE, "v_pk_min_f16 v4, v1, v2", { 0x7e007c01, 0x3c003c00 }, 0x3c007e01 },
    { "gfx942",  IEEE, "v_max3_f32 v4, 4.0, v1, 1.0", { SIGNALLING }, 0x3f800000 },
    { "gfx942",  IEEE, "v_med3_f32 v4, 4.0, 1.0, v1", { SIGNALLING }, QUIETED },
    { "gfx950",  IEEE, "v_maximum3_f32 v4, v2, v1, 1.0", { SIGNALLING, OTHER }, OTHER },
    { "gfx1201", 0,    "v_max_num_f32 v4, 1.0, v1", { SIGNALLING }, 0x3f800000 },
  }
end)

describe("a dot product of floats", function()
  local F16, BF16 = "v_dot2_f32_f16 v4, v1, v2, v3", "v_dot2_f32_bf16 v4, v1, v2, v3"
  -- stylua: ignore
  check {
    -- Captured from hardware, for the tests of AMD's emulator: 3 * 8 + 8 * 4 - 1, and a tie less a denormal.
    { "gfx1100", 0,  F16, { 0x48004200, 0x44004800, "-1.0" }, 0x425c0001 },
    { "gfx1201", 0,  F16, { 0x48004200, 0x44004800, "-1.0" }, 0x425c0000 },
    { "gfx1100", 0,  "v_dot2_f16_f16 v4, v1, v2, v3", { 0x3e006400, 0x3c003c00, 0x8001 }, 0x6402 },
    { "gfx1201", 0,  "v_dot2_f16_f16 v4, v1, v2, v3", { 0x3e006400, 0x3c003c00, 0x8001 }, 0x6401 },
    -- 1 - 2^-48, whose second term is less than a unit.
    { "gfx1201", 0,  F16, { 0x80013c00, 0x00013c00, 0 }, 0x3f7fffff },
    { "gfx1100", 0,  F16, { 0x80013c00, 0x00013c00, 0 }, 0x3f7fffff },
    { "gfx1030", 0,  F16, { 0x80013c00, 0x00013c00, 0 }, 0x3f800000 },
    { "gfx1201", UP, F16, { 0x00013c00, 0x00013c00, 0 }, 0x3f800000 },
    { "gfx1201", 0,  "v_dot4_f32_bf8_bf8 v4, v1, v2, 0", { 0x813c, 0x013c }, 0x3f7fffff },
    { "gfx1201", 0,  BF16, { 1, 0x3f80, 2 }, 0x10002 },
    { "gfx1100", 0,  BF16, { 1, 0x3f80, 2 }, 0 },
    { "gfx1201", 0,  "v_dot2_bf16_bf16 v4, v1, v2, v3", { 0x3f80, 0x3f80, 0x3bff }, 0x3f80 },
    { "gfx1201", 0,  F16, { 0x7e00, 0, 0x7f800001 }, 0xffc00a3d },
    { "gfx1201", 0,  F16, { 0x7c00, 0, 0x7f800001 }, 0xffc00000 },
    { "gfx1100", 0,  F16, { 0, 0, 0x7f800001 }, 0x7fc00001 },
    { "gfx1201", 0,  F16 .. " neg_hi:[0,0,1]", { 0, 0, "-2.0" }, 0x40000000 },
    -- Inline constants
    { "gfx1201", 0,  "v_dot2_f32_f16 v4, 2.0, v1, 0", { 0x3c003c00 }, 0x40000000 },
    { "gfx1201", 0,  "v_dot2_f32_bf16 v4, 2.0, v1, 0", { 0x3f803f80 }, 0x40800000 },
    { "gfx1100", 0,  "v_dot2acc_f32_f16 v4, 2.0, v1", { 0x3c003c00 }, 0x40800000 },
  }
end)
