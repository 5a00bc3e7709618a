local command = require "tests.support.command"
local _, surely_missing = require "tests.support.check" "-Wall"
local expect, findings = require "tests.support.check" "-Wall -Wextra"
local kernel = require "tests.support.kernel"

local function lines(text)
  return (text:gsub("%s*|%s*", "\n"))
end

describe("the banks of VGPRs", function()
  -- Each of these names v2 in an operand that the mode's field puts in the second bank.
  -- stylua: ignore
  local GOVERNED = {
    [0x01] = { "v_mov_b32 v0, v2", "ds_load_b32 v0, v2", "global_load_b32 v0, v2, s[0:1]",
               "buffer_load_b32 v0, v2, s[0:3], null offen", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v2" },
    [0x04] = { "v_subrev_f32 v0, v1, v2", "v_fmaak_f32 v0, v1, v2, 7", "ds_store_b32 v0, v2", "v_cmp_eq_u32 v0, v2",
               "global_store_b32 v0, v2, s[0:1]", "scratch_store_b32 off, v2, off" },
    [0x10] = { "v_fma_f32 v0, v1, v1, v2", "v_fmamk_f32 v0, v1, 7, v2", "ds_store_2addr_b32 v0, v1, v2",
               "v_dual_fmamk_f32 v0, v1, 7, v2 :: v_dual_mov_b32 v1, v0" },
    [0x40] = { "v_fmac_f32 v2, v0, v1", "buffer_store_b32 v2, off, s[0:3], null",
               "global_load_async_to_lds_b32 v2, v0, s[0:1]" },
  }
  for field, instructions in pairs(GOVERNED) do
    for _, instruction in ipairs(instructions) do
      it(("follow the field 0x%02x in %s"):format(field, instruction), function()
        local source = "s_set_vgpr_msb 0x40 | ds_swizzle_b32 v2, v9 | s_set_vgpr_msb %d | %s"
        expect("gfx1250", lines(source:format(field, "+s_wait_dscnt 0x0 | " .. instruction)))
        expect("gfx1250", lines(source:format(0x55 & ~field, instruction)))
      end)
    end
  end

  it("leave a product's scales in the first", function()
    local source = "ds_load_b32 v2, v9 | s_set_vgpr_msb 0x55 | +s_wait_dscnt 0x0 | v_wmma_ld_scale_paired_b32 v2, v3"
    expect("gfx1250", lines(source))
  end)

  it("hold the rest of a range that passes v255", function()
    local source = "ds_load_b128 v[254:257], v9 | s_set_vgpr_msb 1 | +s_wait_dscnt 0x0 | v_mov_b32 v0, v1"
    expect("gfx1250", lines(source))
  end)

  it("are set by a write to MODE, which on gfx1250 sets them whatever its field", function()
    local source = "s_set_vgpr_msb 0x80 | ds_load_b32 v2, v9 | s_setreg_imm32_b32 hwreg(1, %s | %s v_mov_b32 v0, v2"
    expect("gfx1251", lines(source:format("14, 2), 2", "+s_wait_dscnt 0x0 |")))
    expect("gfx1251", lines(source:format("0, 4), 0x8000", "")))
    expect("gfx1250", lines(source:format("0, 4), 0x8000", "+s_wait_dscnt 0x0 |")))
  end)

  it("last through branches, and past padding that never runs", function()
    local source = "s_set_vgpr_msb 0x41 | ds_load_b32 v2, v9 | s_branch a | s_nop 0 | a: | +s_wait_dscnt 0x0 | "
    expect("gfx1250", lines(source .. "v_mov_b32 v0, v2 | s_cbranch_scc0 a"))
  end)

  it("are not guessed where paths disagree", function()
    local source = "ds_load_b32 v2, v9 | s_cbranch_scc0 a | s_set_vgpr_msb 1 | a: | v_mov_b32 v0, v2"
    assert.same({}, findings("gfx1250", { lines(source) }))
    expect("gfx1250", lines(source .. " | +s_wait_dscnt 0x0 | v_add_f32 v0, 0, v2"))
  end)

  it("are reported as unchecked where they are not known", function()
    for _, start in ipairs {
      "s_cbranch_scc0 a | s_set_vgpr_msb 1",
      "s_nop 0 | s_setreg_b32 hwreg(1, 12, 8), s0",
      "s_set_vgpr_msb 1 | s_swap_pc_i64 s[30:31], s[0:1]",
    } do
      local source = lines(start .. " | a: v_mov_b32 v0, v2 | s_set_vgpr_msb 0 | v_mov_b32 v0, v2 | s_endpgm\n")
      local run = command.run("check -mcpu=gfx1250 in.s", { ["in.s"] = source })
      assert.matches("in.s:3:1: note: left unchecked: a VGPR whose bank", run.stderr)
      assert.matches(" 1  unchecked: unknown%-bank", run.stdout)
    end
  end)

  it("count among a kernel's registers, by default too", function()
    local text = kernel.source("k", "s_set_vgpr_msb 0xc0\nv_mov_b32 v7, 0\ns_endpgm")
    for _, flags in ipairs { "", "-Wall" } do
      local run = command.assemble(text, "-mcpu=gfx1250 -filetype=null " .. flags)
      assert.matches("'k' uses v775,.* it needs .amdhsa_next_free_vgpr 776", run.stderr)
    end
  end)
end)

describe("scheduling mode 2", function()
  local ON, OFF = "s_setreg_imm32_b32 hwreg(26, 0, 2), 2 | ", "s_setreg_imm32_b32 hwreg(26, 0, 2), 0 | "
  local STORE = "ds_store_b32 v0, v1"

  local function expect_on_both(source)
    expect("gfx1201", lines(source))
    expect("gfx1250", lines(source))
  end

  it("holds a memory instruction for the vector results that it reads or overwrites", function()
    expect_on_both(ON .. "v_mov_b32 v1, 0 | v_mov_b32 v2, v1 | +s_wait_alu depctr_va_vdst(1) |" .. STORE)
    expect_on_both(ON .. "v_mov_b32 v1, 0 | v_mov_b32 v1, 1 | +s_wait_alu depctr_va_vdst(0) | ds_load_b32 v1, v0")
  end)

  ---Holds a source against its marks, none of which -Wall may ask for.
  local function expect_possible(source)
    expect_on_both(source)
    assert.same({}, surely_missing("gfx1201", { lines((source:gsub("%+[^|]*", ""))) }))
  end

  it("counts double precision apart, and out of caution where LLVM 22 does not", function()
    local FMA, WAIT = "v_fma_f64 v[2:3], v[4:5], v[4:5], v[4:5] |", "+s_wait_alu depctr_va_vdst(%d) |"
    expect_on_both(ON .. "v_mov_b32 v1, 0 |" .. FMA .. WAIT:format(0) .. STORE)
    expect_on_both(ON .. "v_cvt_f32_f64 v1, v[4:5] |" .. FMA .. "v_mov_b32 v6, 0 |" .. WAIT:format(1) .. STORE)
    for _, disputed in ipairs { "v_add_f64 v[2:3], v[4:5], v[4:5]", "v_cmp_lt_f64 vcc_lo, v[4:5], v[4:5]" } do
      expect_possible(ON .. "v_mov_b32 v1, 0 |" .. disputed .. "| s_wait_alu 0x1fff |" .. WAIT:format(0) .. STORE)
    end
  end)

  it("takes an access's sources to be read once it has finished, and not for a wait that ends another", function()
    local LOAD, WAIT = "global_load_b32 v2, v1, s[0:1] |", "s_mov_b32 s2, 0 | +s_wait_alu depctr_vm_vsrc(%d) |"
    local SAMPLE = "image_sample v2, v1, s[0:7], s[8:11] dmask:1 dim:1D |"
    expect("gfx1201", lines(ON .. LOAD .. "global_load_b32 v3, v4, s[0:1] | s_wait_loadcnt 1 | v_mov_b32 v1, 0"))
    expect("gfx1201", lines(ON .. SAMPLE .. "s_wait_samplecnt 0 | s_nop 0 | v_mov_b32 v5, 0 | v_mov_b32 v1, 0"))
    local stored = LOAD .. "global_store_b32 v4, v4, s[0:1] | s_wait_loadcnt 1 |"
    expect("gfx1201", lines(ON .. stored .. WAIT:format(1) .. "v_mov_b32 v1, 0"))
    expect("gfx1201", lines(ON .. SAMPLE .. "s_wait_bvhcnt 0 |" .. WAIT:format(0) .. "v_mov_b32 v1, 0"))
    expect_possible(ON .. STORE .. "| s_wait_loadcnt 0 | +s_wait_alu depctr_vm_vsrc(0) | v_mov_b32 v1, 0")
  end)

  it("waits for everything before the mode is turned off or control leaves, out of caution", function()
    for _, last in ipairs { OFF, "s_setpc_b64 s[30:31]" } do
      expect_possible(ON .. "v_mov_b32 v1, 0 | +s_wait_alu depctr_va_vdst(0) |" .. last)
    end
    expect_on_both(ON .. "v_mov_b32 v1, 0 | s_setreg_imm32_b32 hwreg(26, 2, 1), 1")
  end)

  it("counts each unit's results apart", function()
    expect_on_both(ON .. "v_exp_f32 v1, 0 | v_mov_b32 v2, 0 | +s_wait_alu depctr_va_vdst(0) |" .. STORE)
  end)

  it("holds a write for the memory instruction that has yet to read the register", function()
    expect_on_both(ON .. STORE .. "| ds_store_b32 v2, v3 | +s_wait_alu depctr_vm_vsrc(1) | v_mov_b32 v1, 0")
    expect_on_both(
      ON .. STORE .. "| s_wait_loadcnt 0 | s_mov_b32 s0, 0 | +s_wait_alu depctr_vm_vsrc(0) | v_mov_b32 v1, 0"
    )
    expect_on_both(ON .. STORE .. "| s_wait_dscnt 0 | s_mov_b32 s0, 0 | v_mov_b32 v1, 0")
  end)

  it("applies where some path has turned it on", function()
    local pair = "v_mov_b32 v1, 0 | %s" .. STORE
    expect_on_both(pair:format "" .. "| s_wait_idle |" .. ON .. OFF .. pair:format "")
    expect_on_both("s_cbranch_scc0 a |" .. ON .. "a: |" .. pair:format "+s_wait_alu depctr_va_vdst(0) |")
  end)
end)
