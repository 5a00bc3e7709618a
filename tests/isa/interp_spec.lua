local isa = require "tests.support.isa"

describe("interpolation", function()
  it("takes VINTRP, or VOP3 for a modifier", function()
    isa.encodes("gfx700", { { "v_interp_mov_f32 v9, p10, attr32.y", "c8268100" } })
    isa.encodes("gfx900", {
      { "v_interp_p1_f32 v1, v1, attr0.x", "d4040001", "v_interp_p1_f32_e32 v1, v1, attr0.x" },
      { "v_interp_mov_f32_e64 v1, p0, attr3.y clamp mul:2", "d2728001 08000443" },
      { "v_interp_p1lv_f16 v1, v2, attr3.y, -|v3| high", "d2750401 840e0543" },
    })
  end)

  it("names halves of registers in VINTERP", function()
    isa.encodes(
      "gfx1100",
      { { "v_interp_p2_f16_f32 v0.h, v1.h, v2, v3 op_sel:[1,0,0,1] wait_exp:0", "cd034800 040e0501" } }
    )
  end)

  it("loads parameters with the waits of its generation", function()
    isa.encodes("gfx1100", { { "lds_param_load v1, attr2.z wait_vdst:15", "ce0f0a01" } })
    isa.encodes("gfx1200", { { "ds_param_load v1, attr2.z wait_va_vdst:15 wait_vm_vsrc:1", "ce8f0a01" } })
  end)

  it("refuses what is no attribute or parameter", function()
    isa.refuses("gfx900", {
      { "v_interp_p1_f32 v0, v1, attr33.x", "attr33 is out of range: the last is attr32" },
      { "v_interp_p1_f32 v0, v1, attr0.q", "expected an attribute and its channel x, y, z or w, such as attr0.x" },
      { "v_interp_mov_f32 v0, p1, attr0.x", "expected the parameter p10, p20 or p0" },
    })
  end)
end)
