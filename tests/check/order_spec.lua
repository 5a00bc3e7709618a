local command = require "tests.support.command"
local expect, _, mend_tangles = require "tests.support.check" "-Wmissing-wait -Wpossible-wait"
local _, surely_missing = require "tests.support.check" "-Wmissing-wait"

---Holds a source against its marks, none of which -Wall may ask for.
local function expect_possible(cpu, source)
  expect(cpu, source)
  assert.same({}, surely_missing(cpu, { (source:gsub("%+ [^\n]*", "")) }))
end

local function in_block(name, line)
  return (".lds_block %s\n%s\n.end_lds_block\n"):format(name, line)
end
local function load(name)
  return in_block(name, "global_load_lds_dword v[2:3], off")
end
local function read(name)
  return in_block(name, "ds_read_b32 v1, v0")
end

describe("possible-wait", function()
  it("asks a flat load that has its vmcnt for lgkmcnt too", function()
    expect_possible(
      "gfx942",
      "flat_load_dword v2, v[0:1]\ns_waitcnt vmcnt(0)\n+ s_waitcnt lgkmcnt(0)\nv_mov_b32 v3, v2"
    )
    expect("gfx803", "flat_load_dword v2, v[0:1]\ns_waitcnt vmcnt(0)\nv_mov_b32 v3, v2")
  end)

  it("does not repeat a wait that is surely missing", function()
    expect(
      "gfx942",
      "global_load_lds_dword v[2:3], off\nglobal_load_dword v0, v[2:3], off\n+ s_waitcnt vmcnt(0)\nds_read_b32 v1, v0"
    )
  end)

  it("takes memory accesses of one half for accesses of the register", function()
    expect_possible(
      "gfx900",
      "ds_read_u16_d16 v2, v0\n+ s_waitcnt lgkmcnt(0)\nglobal_load_short_d16_hi v2, v[0:1], off"
    )
  end)

  it("lets a sample overtake another on gfx11.5", function()
    local sample = "image_sample v2, v[0:1], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D\n"
    expect_possible("gfx1150", sample .. "+ s_waitcnt vmcnt(0)\n" .. sample)
    expect("gfx1100", sample .. sample)
  end)

  it("keeps an atomic of gfx1250 out of the replay of other accesses", function()
    local atomic = "flat_atomic_add_u32 v[4:5], v6\n"
    expect_possible("gfx1250", "flat_load_b32 v1, v[2:3]\n+ s_wait_xcnt 0x0\n" .. atomic .. atomic)
  end)

  it("waits for all registers before a return or an indexed access", function()
    expect_possible("gfx900", "ds_read_b32 v1, v0\n+ s_waitcnt lgkmcnt(0)\ns_setpc_b64 s[30:31]")
    expect_possible("gfx1030", "ds_read_b32 v5, v0\n+ s_waitcnt lgkmcnt(0)\nv_movrels_b32 v1, v2")
  end)
end)

describe("the order of the LDS", function()
  it("puts a load into it after the wave's own accesses, and before its later ones", function()
    expect_possible(
      "gfx942",
      [[
      ds_read_b32 v1, v0
      + s_waitcnt lgkmcnt(0)
      global_load_lds_dword v[2:3], off
      buffer_load_dword v0, s[4:7], 0 offen lds
      global_load_dword v4, v[2:3], off
      ds_bpermute_b32 v5, v0, v0
      + s_waitcnt vmcnt(1)
      ds_write_b32 v0, v0]]
    )
  end)

  it("has a barrier wait unless both sides only read", function()
    local source = "%s\n%s\ns_barrier\n%s\ns_endpgm"
    local reading, writing, wait = "ds_read_b32 v1, v0", "ds_write_b32 v0, v0", "+ s_waitcnt lgkmcnt(0)"
    expect_possible("gfx942", source:format(reading, wait, writing))
    expect_possible("gfx942", source:format(writing, wait, reading))
    expect("gfx942", source:format(reading, "", reading))
    expect("gfx942", source:format(writing, "", ""))
    expect_possible("gfx942", reading .. "\n" .. wait .. "\ns_barrier")
  end)

  it("counts async loads, async stores and tensors each in their own order", function()
    expect_possible(
      "gfx1250",
      [[
      global_load_async_to_lds_b32 v0, v[2:3], off
      tensor_load_to_lds s[0:3], s[4:11]
      + s_wait_asynccnt 0x0
      + s_wait_tensorcnt 0x0
      s_barrier_signal -1
      s_barrier_wait -1
      global_store_async_from_lds_b32 v[2:3], v0, off
      ds_load_b32 v4, v0
      + s_wait_asynccnt 0x0
      ds_store_b32 v0, v0
      s_endpgm]]
    )
  end)

  it("orders only the accesses of one block, and those of none", function()
    expect(
      "gfx942",
      load "a" .. load "b" .. read "c" .. ".lds_block a\n+ s_waitcnt vmcnt(1)\nds_read_b32 v1, v0\n.end_lds_block"
    )
    expect("gfx942", load "a" .. load "b" .. "+ s_waitcnt vmcnt(0)\nds_read_b32 v1, v0")
  end)

  it("gives an access no block for being encoded like one in an earlier function", function()
    expect("gfx942", read "b" .. "s_endpgm\n" .. load "a" .. "+ s_waitcnt vmcnt(0)\nds_read_b32 v1, v0\ns_endpgm")
  end)

  it("goes by the outermost region", function()
    expect("gfx942", load "a" .. in_block("b", read "a"))
  end)

  it("leaves a load outstanding until the last barrier before its block is used", function()
    local function half(coming, present)
      return load(coming)
        .. "+ s_waitcnt vmcnt(1)\ns_barrier\n"
        .. read(present)
        .. "+ s_waitcnt lgkmcnt(0)\ns_barrier\n"
    end
    local loop = load "a" .. "again:\n" .. half("b", "a") .. half("a", "b") .. "s_cbranch_scc1 again\n"
    expect("gfx942", loop .. "+ s_waitcnt vmcnt(0)\ns_barrier\nds_write_b32 v0, v0\ns_endpgm")
  end)

  it("knows that waves may meet at different barriers", function()
    local producer = load "a" .. "+ s_waitcnt vmcnt(0)\ns_barrier\ns_endpgm\n"
    expect("gfx942", "s_cbranch_vccz consume\n" .. producer .. "consume:\ns_barrier\n" .. read "a" .. "s_endpgm")
    -- Some waves run one barrier behind the others.
    local staggered = "s_cbranch_vccz ahead\ns_barrier\nahead:\n"
      .. load "a"
      .. "+ s_waitcnt vmcnt(0)\ns_barrier\ns_barrier\n"
    expect("gfx942", staggered .. read "a" .. "s_endpgm")
  end)

  it("gives mends that leave any tangle of blocks and barriers clean", function()
    local patterns = {
      "global_load_async_to_lds_b32 v%d, v[8:9], off",
      "global_store_async_from_lds_b32 v[8:9], v%d, off",
      "flat_load_b32 v%d, v[8:9]",
      "global_store_b32 v[8:9], v%d, off",
      "s_load_b32 s%d, s[2:3], 0",
      "ds_load_b32 v%d, v%d",
      "ds_store_b32 v%d, v%d",
      "v_add_f32 v%d, s%d, v8",
      "s_barrier_signal -1",
      "s_barrier_wait -1",
      "s_cbranch_vccz l%d",
    }
    mend_tangles("gfx1250", patterns, true)
  end)

  it("names the function of a region in the notes of an error within it", function()
    for name, argument in pairs { lds_block = "a", nowarn = "user" } do
      local source = (".lua\n%s(%q, function() error 'x' end)\n.endlua"):format(name, argument)
      assert.matches(("in function '%s'"):format(name), command.assemble(source, "-filetype=null").stderr, 1, true)
    end
  end)

  it("refuses a region without a name or an end", function()
    for source, message in pairs {
      [".lds_block\n.end_lds_block"] = "in.s:1:1: error: expected the name of a block",
      ["s_nop 0\n.lds_block a"] = "in.s:2:1: error: this .lds_block is never closed",
      [".end_lds_block"] = "in.s:1:1: error: .end_lds_block has no .lds_block before it",
    } do
      assert.matches(message, command.assemble(source, "-filetype=null").stderr, 1, true)
    end
  end)
end)

describe("a wait that no register asks for", function()
  it("follows a GWS instruction at once", function()
    expect("gfx900", "ds_gws_barrier v0 gds\n+ s_waitcnt lgkmcnt(0)\ns_nop 0\ns_nop 0")
  end)

  it("comes before a store of system scope on gfx12.0, out of caution", function()
    local store = "global_store_b32 v[0:1], v2, off scope:SCOPE_SYS\n"
    local others = "s_load_b32 s0, s[2:3], 0\nflat_load_b32 v3, v[0:1]\nglobal_store_b32 v[0:1], v2, off\n"
    local waits = "+ s_wait_loadcnt 0x0\n+ s_wait_kmcnt 0x0\n+ s_wait_storecnt 0x0\n"
    expect_possible("gfx1200", others .. waits .. store .. "+ s_wait_storecnt 0x0\n" .. store)
    expect("gfx1200", "ds_load_b32 v3, v0\n" .. store)
    expect("gfx1200", others .. "global_atomic_add_u32 v[0:1], v2, off scope:SCOPE_SYS")
    expect("gfx1250", others .. store)
  end)

  it("comes before a scalar prefetch of gfx1250", function()
    local access, prefetch = "global_load_b32 v2, v[0:1], off\n", "s_prefetch_data s[2:3], 0, null, 1\n"
    assert.same({ { line = 2, mend = "s_wait_xcnt 0x0" } }, surely_missing("gfx1250", { access .. prefetch }))
    expect("gfx1250", access .. "s_wait_loadcnt 0\n" .. prefetch)
    expect("gfx1200", access .. prefetch)
  end)

  it("keeps a scalar load from spoiling VCCZ before gfx8", function()
    local source = "s_load_dword s2, s[0:1], 0\nv_cmp_eq_u32 vcc, v0, v1\n%s\ns_cbranch_vccz done\ndone:"
    expect("gfx700", source:format "+ s_waitcnt lgkmcnt(0)\n+ s_mov_b64 vcc, vcc")
    expect("gfx803", source:format "")
  end)
end)
