local command = require "tests.support.command"

-- Two blocks of 256 bytes, and an address in either.
local KERNEL = [[
local std = require "tideasm.std"
std.kernel({ name = "k", group_size = 64, args = { "from: *u32", "n: u32" } }, function(k)
  local a, b = std.lds("a", 256), std.lds("b", 256)
  local at, x = std.vgpr "at", std.vgpr "x"
  std.shl(at, k.item_id_x, 2)
  local function load(m0_value)
    s_mov_b32(m0, m0_value)
    global_load_lds_dword(at, k.from)
  end
  %s
end)
]]

---The counts of vmcnt that a source waits for. It must draw no warning.
local function counts_of(name, source)
  local run = command.run("-mcpu=gfx942 -Wall -Wextra " .. name, { [name] = source })
  assert.equal("", run.stderr)
  local counts = {}
  for count in run.stdout:gmatch "vmcnt%((%d+)%)" do
    counts[#counts + 1] = tonumber(count)
  end
  return counts
end

local function counts(body)
  return counts_of("k.lua", KERNEL:format(body))
end

describe("blocks of the LDS in a kernel", function()
  it("let a double-buffered loop wait only for the tile that it reads", function()
    local body = [[
      load(a)
      std.for_each(std.sgpr "i", 0, k.n, function()
        for _, tiles in ipairs { { b, a }, { a, b } } do
          load(tiles[1])
          std.barrier()
          std.lds_load(x, at, tiles[2])
          std.barrier()
        end
      end)]]
    assert.same({ 1, 1 }, counts(body))
  end)

  it("are known from a constant address, and from a bounded register that is added into M0", function()
    assert.same({ 1 }, counts "load(a) load(b) std.lds_load(x, a + 8)")
    local sum = "load(a) s_add_u32(m0, k.n, std.lds('c', 512)) global_load_lds_dword(at, k.from) std.lds_load(x, at, a)"
    assert.same({ 1 }, counts("std.band(k.n, k.n, 256) " .. sum))
    assert.same({ 0 }, counts(sum))
  end)

  it("are not known where a register may reach another block", function()
    for _, move in ipairs {
      "std.add(at, at, k.n)",
      "std.band(x, k.n, 1) std.shl(x, x, 8) std.add(at, at, x)",
      "std.shl(at, k.item_id_x, 3)",
      "std.for_each(std.sgpr 'i', 0, k.n, function() std.add(at, at, 4) end)",
      "std.mov(at, k.n) s_mov_b64(exec, 1) std.mov(at, 0) s_mov_b64(exec, -1)",
    } do
      assert.same({ 0 }, counts(move .. " load(a) load(b) std.lds_load(x, at, a)"), move)
    end
    assert.same({ 0 }, counts "load(a) load(k.n) std.lds_load(x, at, a)")
  end)

  it("are not known where the address holds another block's offset", function()
    assert.same({ 0 }, counts "load(a) load(b) std.add(at, at, b) std.lds_load(x, at, 0)")
    local toggled =
      "std.for_each(std.sgpr 'i', 0, k.n, function() load(b) std.lds_load(x, at, a) std.bxor(at, at, b) end)"
    assert.same({ 0 }, counts(toggled))
    assert.same(
      { 0 },
      counts "std.add(at, at, b) emit(std.mend(capture(function() load(b) std.lds_load(x, at, 0) end)))"
    )
  end)

  it("are not known where paths differ in M0, or a load runs past its block", function()
    local forked =
      "s_mov_b32(m0, b) std.when(k.n, '==', 0, function() s_mov_b32(m0, a) end) global_load_lds_dword(at, k.from)"
    assert.same({ 0 }, counts(forked .. " std.lds_load(x, at, a)"))
    assert.same({ 0 }, counts "load(a + 128) std.lds_load(x, at, b)")
  end)

  it("can be named, by their own names or by others", function()
    assert.same({ 1 }, counts "load(a) load(b) lds_block(a, std.lds_load, x, k.n)")
    assert.same({ 1 }, counts "load(a) lds_block('b', load, k.n) std.lds_load(x, at, a)")
    assert.same(
      { 1 },
      counts "lds_block('p', load, k.n) lds_block('q', load, k.n) lds_block('p', std.lds_load, x, at, b)"
    )
  end)

  it("may overlap a name that std.lds did not give", function()
    assert.same({ 0 }, counts "lds_block('half', load, k.n) std.lds_load(x, at, a)")
  end)

  it("stay with captured instructions", function()
    local body = [[
      lds_block("p", load, k.n)
      local fetch = std.capture(lds_block, "q", load, k.n)
      local work = std.capture(lds_block, "p", ds_read_b32, x, at)
      assert(work[1].lds_block == "p" and work[1]:with(1, at).lds_block == "p")
      emit(std.interleave({ fetch, work }, { 2, 1 }))]]
    assert.same({ 1 }, counts(body))
  end)

  it("work alike in text", function()
    local source = [[
      .include "tideasm/std.inc"
      kernel k, 64
        arg from, *u32
        arg place, u32
        lds ping, 256
        lds pong, 256
        vgpr x
        s_mov_b32 m0, ping
        global_load_lds_dword item_id_x, from
        s_mov_b32 m0, place
        .lds_block pong
        global_load_lds_dword item_id_x, from
        .end_lds_block
        barrier
        lds_load x, item_id_x, ping + 4
      end_kernel]]
    assert.same({ 1 }, counts_of("k.s", source))
  end)

  it("refuse what is no block", function()
    local run = command.run("-mcpu=gfx942 k.lua", { ["k.lua"] = "lds_block(-1, s_nop, 0)" })
    assert.matches("lds_block takes the name of a block or an offset in the LDS", run.stderr, 1, true)
  end)
end)
