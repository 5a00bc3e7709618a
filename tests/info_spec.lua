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
