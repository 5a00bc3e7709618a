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
