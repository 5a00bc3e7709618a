local command = require "tests.support.command"

local function info(arguments)
  local result = command.run("info " .. arguments)
  assert.equal("", result.stderr)
  return result.stdout
end

describe("tideasm info", function()
  it("lists each processor with its other names", function()
    assert.matches("\ngfx803 +8%.0%.3 +64 +102 +fiji polaris10 polaris11\n", info "")
  end)

  it("lists the mnemonics of a target in its modes", function()
    assert.matches("\nv_dual_mov_b32\n", info "-mcpu=gfx1100")
    assert.not_matches("v_dual", info "-mcpu=gfx1100 -mattr=+wavefrontsize64")
  end)

  it("follows an instruction through its renaming", function()
    assert.matches("s_add_u32 +SOP2 +0x00 +gfx6 to gfx11\ns_add_co_u32 +SOP2 +0x00 +gfx12\n", info "s_add_u32")
  end)

  it("shows implicit operands and the ranges of modifiers", function()
    assert.matches("scc +read and written +implicit", info "s_addc_u32")
    assert.matches("offset0:0..255  offset1:0..255  gds", info "-mcpu=gfx900 ds_read2_b32", 1, true)
  end)

  it("shows what an instruction does", function()
    assert.matches(
      "memory +global atomic min, 4 bytes, signed, returns\n +counters +vmcnt\n",
      info "-mcpu=gfx1030 global_atomic_smin"
    )
    assert.matches("flow +branch\n", info "s_cbranch_vccz")
    assert.matches("waits for +dscnt, loadcnt\n", info "s_wait_loadcnt_dscnt")
    assert.matches("C and D +block lane%[3:2%], row lane%[5:4%], column lane%[1:0%]\n", info "v_mfma_f64_4x4x4f64")
  end)

  it("draws which lane and item hold each element of a matrix", function()
    local text = info "-mcpu=gfx942 v_mfma_f32_32x32x8_f16"
    assert.matches("\n +31 │ 31.0 31.1 31.2 31.3 │ 63.0 63.1 63.2 63.3 │\n", text:match "A: 32 by 8.-┘")
    assert.matches("\n +6 │ 32.2 33.2 … 63.2 │\n", text:match "B: 8 by 32.-┘")
    assert.matches("\n +21 │ 32.9  33.9  … 63.9  │\n", text:match "C and D: 32 by 32.-┘")
    assert.matches("A: 4 by 1, block 0 of 16", info "-mcpu=gfx942 v_mfma_f32_4x4x1_16b_f32")
  end)

  it("draws each layout of the largest products in a box of at most 120 columns", function()
    for arguments, layouts in pairs {
      ["gfx950 v_mfma_scale_f32_16x16x128_f8f6f4"] = 7,
      ["gfx950 v_smfmac_i32_16x16x128_i8"] = 4,
      ["gfx1201 -mattr=+wavefrontsize64 v_swmmac_i32_16x16x64_iu4"] = 4,
      ["gfx1250 v_wmma_i32_16x16x64_iu8"] = 3,
    } do
      local count = 0
      for box in info("-mcpu=" .. arguments):gmatch "as lane%.item[^\n]*\n[^\n]*\n(.-┘)" do
        local width = utf8.len(box:match "[^\n]*")
        for line in box:gmatch "[^\n]+" do
          assert.is_true(utf8.len(line) == width and width <= 120, line)
        end
        count = count + 1
      end
      assert.equal(layouts, count, arguments)
    end
  end)

  it("says whether a form is simulated on the target", function()
    assert.matches("on gfx900; simulated\n", info "-mcpu=gfx900 s_branch")
    assert.matches("on gfx600; not simulated\n", info "-mcpu=gfx600 s_branch")
    assert.matches("on gfx900; not simulated\n", info "-mcpu=gfx900 image_load")
  end)

  it("names a field that is too narrow for its name below the box", function()
    assert.matches("└ gds\n", info "-mcpu=gfx900 ds_read_b32")
  end)

  it("says where an instruction is, if the target lacks it", function()
    local result = command.run "info -mcpu=gfx900 s_mul_u64"
    assert.equal("tideasm: error: gfx900 has no s_mul_u64; it is on gfx12\n", result.stderr)
    assert.equal(1, result.status)
  end)

  it("suggests a mnemonic", function()
    assert.matches("did you mean 's_mul_i32'?", command.run("info s_mull_i32").stderr, 1, true)
  end)
end)
