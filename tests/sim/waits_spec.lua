-- Registers and bytes of the LDS that are used before their loads are known to have landed.

local sim = require "tests.support.sim"

local START = [[
  s_load_dwordx2 s[2:3], s[0:1], 0
  v_lshlrev_b32 v0, 2, v0
  .if .amdgcn.gfx_generation_number < 12
  s_waitcnt lgkmcnt(0)
  .else
  s_wait_kmcnt 0
  .endif
]]

---The fault of some lines that are apart by semicolons, or nil. s[2:3] has a buffer, and v0 four times the lane.
local function fault_of(cpu, lines, unchecked)
  local options = { args = { sim.buffer("u32", 1024) }, fields = { group_segment_fixed_size = 4096 } }
  options.unchecked, options.trace = unchecked or false, function() end
  local finished, message = pcall(sim.lines, cpu, START .. lines:gsub(";", "\n"), options)
  assert(finished or message:find "no wait", message)
  return not finished and message or nil
end

local function load(register)
  return ("global_load_dword %s, v0, s[2:3];"):format(register)
end

describe("a register whose load has not landed", function()
  it("is an error that names the load and the wait", function()
    local message = fault_of("gfx900", load "v1" .. load "v2" .. "v_mov_b32 v3, v1")
    assert.equal(
      "k+0x20, workgroup 0, wave 0: v1 is read with no wait for the load that writes it; "
        .. "put 's_waitcnt vmcnt(1)' before this\n    v_mov_b32_e32 v3, v1\n"
        .. "  the other access is at k+0x10\n    global_load_dword v1, v0, s[2:3]",
      message:match "k%+.*"
    )
    assert.matches("v1 is overwritten .* 's_wait_loadcnt 0x0'", fault_of("gfx1201", load "v1" .. "v_mov_b32 v1, 0"))
    assert.matches("a5 is read", fault_of("gfx942", "global_load_dwordx2 a[4:5], v0, s[2:3];v_accvgpr_read_b32 v1, a5"))
    assert.matches("vcc is read", fault_of("gfx900", "s_load_dwordx2 vcc, s[2:3], 0;s_cbranch_vccz 0"))
  end)

  it("passes in a run that is unchecked", function()
    assert.is_nil(fault_of("gfx900", load "v1" .. "v_mov_b32 v3, v1", true))
  end)

  it("has landed once few enough of an ordered queue are left", function()
    local both = load "v1" .. load "v2" .. "s_waitcnt vmcnt(1);"
    assert.is_nil(fault_of("gfx900", both .. "v_mov_b32 v3, v1"))
    assert.matches("v2 is read .*vmcnt%(0%)", fault_of("gfx900", both .. "v_mov_b32 v3, v2"))
  end)

  it("counts a store where the target has it in the same queue", function()
    local lines = load "v1" .. "global_store_dword v0, v0, s[2:3];s_waitcnt vmcnt(1);v_mov_b32 v3, v1"
    assert.is_nil(fault_of("gfx900", lines))
    assert.matches("v1 is read", fault_of("gfx1030", lines))
  end)

  it("needs a count of 0 for a scalar load, and no more for the LDS beside one", function()
    local loads = "ds_read_b32 v1, v0;s_load_dword s4, s[2:3], 0;s_load_dword s5, s[2:3], 4;"
    assert.matches("s4 is read .*lgkmcnt%(0%)", fault_of("gfx900", loads .. "s_waitcnt lgkmcnt(1);s_mov_b32 s6, s4"))
    assert.matches("v1 is read", fault_of("gfx900", loads .. "s_waitcnt lgkmcnt(1);v_mov_b32 v3, v1"))
    assert.is_nil(fault_of("gfx900", loads .. "ds_read_b32 v2, v0;s_waitcnt lgkmcnt(1);v_mov_b32 v3, v1"))
  end)

  it("has landed once more loads follow than the counter holds", function()
    local function after(count)
      return fault_of("gfx900", "ds_read_b32 v1, v0;" .. ("ds_read_b32 v2, v0;"):rep(count) .. "v_mov_b32 v3, v1")
    end
    assert.matches("lgkmcnt%(14%)", after(14))
    assert.is_nil(after(15))
  end)

  it("may be loaded again by the same path alone", function()
    assert.is_nil(fault_of("gfx900", (load "v1"):rep(200)))
    assert.matches("v1 is overwritten", fault_of("gfx1201", load "v1" .. load "v1"))
    assert.matches("v1 is overwritten", fault_of("gfx900", load "v1" .. "ds_read_b32 v1, v0"))
    assert.matches(
      "v1 is read",
      fault_of("gfx900", "v_mov_b32 v1, 0;" .. load "v1" .. "global_load_dword v1, v1, s[2:3]")
    )
  end)

  it("is free in the lanes that were off, and in the half that a load leaves", function()
    local partly = "s_mov_b64 exec, 1;" .. load "v1" .. "s_mov_b64 exec, 2;"
    assert.is_nil(fault_of("gfx900", partly .. "v_mov_b32 v1, 0"))
    assert.matches("v1 is read", fault_of("gfx900", partly .. "v_readlane_b32 s4, v1, 0"))
    local low = "global_load_d16_b16 v1, v0, s[2:3];"
    assert.is_nil(fault_of("gfx1201", low .. "global_load_d16_hi_b16 v1, v0, s[2:3]"))
    assert.matches("v1 is read", fault_of("gfx1201", low .. "global_store_b16 v0, v1, s[2:3]"))
  end)

  it("is found where M0 leads, and not where the instruction names", function()
    local function moved_by(index)
      return fault_of("gfx1030", load "v4" .. load "v6" .. ("s_mov_b32 m0, %d;v_movrels_b32 v1, v4"):format(index))
    end
    assert.is_nil(moved_by(1))
    assert.matches("v6 is read", moved_by(2))
    local scalar = "s_load_dword s9, s[2:3], 0;s_mov_b32 m0, 1;s_nop 0;s_movrels_b32 s4, s8"
    assert.matches("s9 is read", fault_of("gfx900", scalar))
  end)

  it("is written by an atomic only if that returns", function()
    assert.is_nil(fault_of("gfx900", "global_atomic_add v0, v1, s[2:3];v_mov_b32 v1, 0"))
    assert.matches("v2 is read", fault_of("gfx900", "global_atomic_add v2, v0, v1, s[2:3] glc;v_mov_b32 v1, v2"))
  end)

  it("needs the counter of the memory that a flat load has reached", function()
    local function after(address, wait)
      return fault_of("gfx1030", address .. "flat_load_dword v1, v[2:3];s_waitcnt " .. wait .. ";v_mov_b32 v4, v1")
    end
    local global = "v_mov_b32 v2, s2;v_mov_b32 v3, s3;"
    local shared = "s_mov_b64 s[4:5], src_shared_base;v_mov_b32 v2, 0;v_mov_b32 v3, s5;"
    assert.is_nil(after(global, "vmcnt(0)"))
    assert.matches("vmcnt%(0%)", after(global, "lgkmcnt(0)"))
    assert.is_nil(after(shared, "lgkmcnt(0)"))
    assert.matches("lgkmcnt%(0%)", after(shared, "vmcnt(0)"))
  end)
end)

describe("a byte of the LDS whose load has not landed", function()
  local FETCHES = "s_mov_b32 m0, 0;s_nop 0;global_load_lds_dword v0, s[2:3];"
    .. "s_mov_b32 m0, 256;s_nop 0;global_load_lds_dword v0, s[2:3];"

  it("is an error, whatever the bytes are", function()
    local message =
      fault_of("gfx942", "ds_write_b32 v0, v9;v_mov_b32 v9, 0;ds_write_b32 v0, v9;" .. FETCHES .. "ds_read_b32 v1, v0")
    assert.matches("lane 0: this reads 0x0 in the LDS with no wait .*vmcnt%(1%).*global_load_lds_dword", message)
    assert.matches("this writes 0x100", fault_of("gfx942", FETCHES .. "ds_write_b32 v0, v9 offset:256"))
  end)

  it("names a wait that does not count the instruction at fault", function()
    local first = "global_store_b32 v0, v0, s[2:3] offset:512;s_wait_storecnt 0;v_add_nc_u32 v1, 512, v0;"
      .. "global_load_async_to_lds_b32 v0, v0, s[2:3];"
    local second = "global_load_async_to_lds_b32 v0, v1, s[2:3]"
    assert.matches("put 's_wait_asynccnt 0x0'", fault_of("gfx1250", first .. second))
    assert.is_nil(fault_of("gfx1250", first .. "s_wait_asynccnt 0;" .. second))
  end)

  it("is told from the bytes of a load that has", function()
    assert.is_nil(fault_of("gfx942", FETCHES .. "s_waitcnt vmcnt(1);ds_read_b32 v1, v0"))
    assert.matches("0x100", fault_of("gfx942", FETCHES .. "s_waitcnt vmcnt(1);ds_read_b32 v1, v0 offset:4"))
  end)
end)
