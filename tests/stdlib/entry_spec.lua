local support = require "tests.support.std"
local sim = support.sim

describe("a kernel's entry", function()
  local function listing(target, options, body)
    return support.source(target, options, body or ""):output "asm"
  end

  it("has 16 user and system SGPRs where wave32 needs them", function()
    for cpu, needs in pairs { gfx1100 = true, gfx1101 = false, gfx1102 = true, ["gfx11-generic"] = true } do
      for dimensions, size in ipairs { "64", "{ 8, 8 }", "{ 4, 4, 4 }" } do
        local count = listing({ cpu = cpu }, "group_size = " .. size):match "user_sgpr_count (%d+)"
        assert.equal(needs and 16 - dimensions or 2, tonumber(count))
      end
    end
    local wave64 = { cpu = "gfx1100", attributes = { "+wavefrontsize64" } }
    assert.matches("user_sgpr_count 2\n", listing(wave64, "group_size = 64"))
  end)

  it("keeps the workgroup's ids from arguments that go where they came", function()
    local args = ('"p%d: u64", '):rep(7):format(1, 2, 3, 4, 5, 6, 7)
    local body = [[
      local x = std.vgpr "x"
      std.shl_add(x, k.group_id_y, 1, k.group_id_x) std.shl_add(x, k.group_id_z, 2, x) std.shl(x, x, 2)
      std.store(x, k.out, x)]]
    local unit =
      support.source({ cpu = "gfx1100" }, ('group_size = { 1, 1, 1 }, args = { "out: *u32", %s }'):format(args), body)
    local out = sim.buffer("u32", 8)
    sim.run { code = unit:output "hsaco", groups = { 2, 2, 2 }, group_size = 1, args = { out, 9, 9, 9, 9, 9, 9, 9 } }
    assert.same({ 0, 4, 8, 12, 16, 20, 24, 28 }, out:list())
  end)

  it("is followed by whole cache lines", function()
    for cpu, size in pairs { gfx900 = 4, gfx942 = 64 * 17, gfx1030 = 64 * 4, gfx1201 = 128 * 4 } do
      assert.equal(size, #support.source({ cpu = cpu }, "group_size = 64", ""):output "bin", cpu)
    end
  end)

  it("writes scalar stores back before each end", function()
    local body = 'std.when(s[2], "==", 0, function() s_store_dword(s[2], s(0, 1), 0) s_endpgm() end)'
    local code = support.code(support.source({ cpu = "gfx900" }, "group_size = 64", body))
    assert.equal(2, select(2, code:gsub("s_dcache_wb; s_endpgm;", "")))
  end)

  it("has a nop before it gives up its VGPRs", function()
    local body = 'v_nop() s_sendmsg "sendmsg(MSG_DEALLOC_VGPRS)"'
    assert.matches("s_nop 0; s_sendmsg", support.code(support.source({ cpu = "gfx1100" }, "group_size = 64", body)))
  end)
end)

describe("on gfx1250", function()
  local function code(body, options)
    return support.code(support.source({ cpu = "gfx1250" }, options or "group_size = 64", body))
  end

  it("a kernel first sets the replay mode", function()
    assert.matches("^s_setreg_imm32_b32 hwreg%(HW_REG_WAVE_MODE, 25, 1%), 1;", code "")
  end)

  -- The simulator lacks clusters, so the entry's scalar code runs as gfx1201, with SGPRs for the hardware's state.
  it("a workgroup's ids are right with clusters and without", function()
    local entry = code("", "group_size = { 4, 4, 4 }"):match "; (.-) v_bfe"
    entry = entry:gsub("s_getreg_b32 (%w+), hwreg%b()", "s_mov_b32 %1, s20"):gsub("ttmp(%d)", "s2%1"):gsub(";", "\n")
    for cluster, expected in pairs { [0] = { 5, 6, 7 }, [3] = { 5 * 2 + 1, 6 * 3 + 2, 7 * 4 + 3 } } do
      local body = ([[
        local out, ids = std.fix("address", s(30, 31)), std.value("ids", 3)
        std.mov(out, k.out) std.mov(s[20], %d) std.mov(s[26], 0x321321) std.mov(s[27], 0x70006) std.mov(s[29], 5)
        asm %q std.mov(ids, s(2, 4)) std.store(ids, out)]]):format(cluster, entry)
      local unit = support.source({ cpu = "gfx1201" }, 'group_size = 1, args = { "out: *u32" }', body)
      local out = sim.buffer("u32", 3)
      sim.run { code = unit:output "hsaco", group_size = 1, args = { out } }
      assert.same(expected, out:list())
    end
  end)

  it("an index has no sign, though the hardware's has", function()
    local sum = "v_mad_nc_u64_u32 (%S+), v0, 1, s%[0:1%]; global_load_b32 v4, %1, off offset:8;"
    assert.matches(sum, code "std.load(v[4], s(0, 1), v[0], 8)")
    assert.matches("s_add_nc_u64 %S+ s%[0:1%], %S*0x90000000", code "std.load(v[4], s(0, 1), 0x90000000)")
  end)

  it("64-bit arithmetic takes one instruction", function()
    local body =
      "std.add(v(0, 1), v(2, 3), 1 << 40) std.sub(v(0, 1), v(0, 1), s(0, 1)) std.mul(v(0, 1), v(0, 1), v(2, 3))"
    assert.matches("v_add_nc_u64_e32 [^;]*; v_sub_nc_u64_e64 [^;]*; v_mul_u64_e32 [^;]*; s_endpgm", code(body))
  end)

  it("a global barrier invalidates no cache", function()
    assert.matches("s_barrier_wait %S+ s_endpgm", code 'std.barrier "global"')
  end)

  it("a kernel whose waits are the user's still gets those for a replay", function()
    local body = "std.load(v[4], v(2, 3)) std.mov(v[2], 0)"
    assert.matches("off; s_wait_xcnt 0x0; v_mov", code(body, "group_size = 64, auto_waits = false"))
  end)

  it("a kernel has v0 to v255", function()
    local function refusal(body)
      return support.refusal(support.source({ cpu = "gfx1250" }, "group_size = 32", body))
    end
    assert.matches("has 256 in all", refusal 'std.vgpr("x", 256)')
    assert.matches("^2: .*another bank", refusal "s_set_vgpr_msb(1)")
  end)
end)

describe("a kernel is refused", function()
  local function refusal(target, options, body)
    return support.refusal(support.source(target, options, body))
  end

  it("if its workgroup does not fit on one compute unit in CU mode", function()
    local body = 'std.vgpr("x", 100)'
    assert.is_nil(refusal({ cpu = "gfx1030" }, "group_size = 1024", body))
    local message = "^2: .* a workgroup of 1024 on gfx1030 has 64 in all"
    assert.matches(message, refusal({ cpu = "gfx1030", attributes = { "+cumode" } }, "group_size = 1024", body))
    local options = "group_size = 1024, descriptor = { workgroup_processor_mode = 0 }"
    assert.matches("too many .* in CU mode", refusal({ cpu = "gfx1030" }, options, body))
  end)

  it("at a hazard that no nop can end, with no warning turned on", function()
    local target, body = { cpu = "gfx1100", warnings = {} }, "v_mad_u64_u32(v(%d, %d), vcc_lo, v[2], v[6], 0)"
    assert.matches("^2: rule mad64%-overlap", refusal(target, "group_size = 64", body:format(2, 3)))
    assert.is_nil(refusal(target, "group_size = 64", body:format(4, 5)))
  end)

  it("if it has LDS under +tgsplit", function()
    local target = { cpu = "gfx942", attributes = { "+tgsplit" } }
    assert.matches("share none", refusal(target, "group_size = 64", 'std.lds("x", 4)'))
    assert.matches(
      "s_barrier; buffer_inv sc0;",
      support.code(support.source(target, "group_size = 64", 'std.barrier "global"'))
    )
  end)

  it("for a generic processor before version 6", function()
    local unit = support.unit({ cpu = "gfx11-generic" }):asm ".amdhsa_code_object_version 5"
    unit:script 'require("tideasm.std").kernel({ name = "k", group_size = 1 }, print)'
    assert.matches("needs version 6", support.refusal(unit))
  end)
end)

describe("a range of 256 registers", function()
  it("works in Lua and in text", function()
    local options, out = 'group_size = 1, args = { "out: *u32" }', sim.buffer("u32", 256)
    local body = [[
      sym.sums = std.agpr("sums", 256)
      asm '.include "tideasm/std.inc"\nmov sums, 7\nmov sums[128:255], 9'
      std.store(sym.sums, k.out)
      std.free(sym.sums)]]
    sim.run { code = support.source({ cpu = "gfx942" }, options, body):output "hsaco", group_size = 1, args = { out } }
    assert.same({ 7, 7, 9, 9 }, { out[0], out[127], out[128], out[255] })
  end)

  it("is no operand", function()
    for _, line in ipairs { "v_mov_b32 v[0:255], 0", "image_load v0, v[0:255], s[0:7] dmask:1" } do
      assert.matches("^1: ", support.refusal(support.unit({ cpu = "gfx900" }):asm(line)))
    end
  end)
end)
