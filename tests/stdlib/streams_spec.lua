local support = require "tests.support.std"
local list, sim = support.list, support.sim

local function lines(cpu, source, is_text)
  local unit, found = support.unit { cpu = cpu }, {}
  if is_text then
    unit:asm('.include "tideasm/std.inc"\n' .. source)
  else
    unit:script('local std = require "tideasm.std"\n' .. source)
  end
  for line in ("\n" .. unit:output "asm"):gmatch "\n%s*([svdg][%l_]*_[^\n]*)" do
    found[#found + 1] = line
  end
  return found
end

-- The order of a merge, with "s" for each scalar instruction and "v" for each vector one.
local function order(one, other, ratio)
  local source = "emit(std.interleave({ std.capture(asm, [[%s]]), std.capture(asm, [[%s]]) }, %s))"
  return (table.concat(lines("gfx1100", source:format(one, other, ratio)), "\n"):gsub("(.)[^\n]*\n?", "%1"))
end

local SCALAR, VECTOR = "s_mov_b32 s9, 0\n", "v_mov_b32 v9, 0\n"

describe("interleave", function()
  it("takes turns by the ratio, and then what is left", function()
    assert.equal("svvsvvsvs", order(SCALAR:rep(4), VECTOR:rep(5), "{ 1, 2 }"))
    assert.equal("sssvsvvv", order(SCALAR:rep(4), VECTOR:rep(4), "{ 3, 1 }"))
  end)

  it("spreads the streams evenly without one", function()
    assert.equal("svvvsvvv", order(SCALAR:rep(2), VECTOR:rep(6)))
    assert.equal("vv", order("", VECTOR:rep(2)))
  end)

  it("keeps together what SCC, EXEC, a branch or the program counter ties", function()
    for _, tied in ipairs {
      "s_add_u32 s0, s0, 1\ns_mov_b32 s3, 0\ns_addc_u32 s1, s1, 0\n",
      "s_and_saveexec_b32 s0, s1\ns_mov_b32 s3, 0\ns_mov_b32 exec_lo, s0\n",
      "again: s_mov_b32 s3, 0\ns_sub_u32 s0, s0, 1\ns_cbranch_scc0 again\n",
      "s_getpc_b64 s[0:1]\ns_mov_b32 s3, 0\ns_add_u32 s0, s0, x@rel32@lo+8\n",
      "s_cbranch_execz 2\ns_mov_b32 s3, 0\ns_mov_b32 s3, 1\n",
      "s_clause 1\ns_load_b32 s2, s[0:1]\ns_load_b32 s3, s[0:1] 4\n",
    } do
      assert.matches("^svsssv+sv*$", order(SCALAR .. tied .. SCALAR, VECTOR:rep(5), "{ 1, 1 }"))
    end
  end)

  it("takes lines in text", function()
    local source = ".macro twice line\n\\line\n\\line\n.endm\n.macro one\ntwice v_nop\n.endm\n"
    local found = lines("gfx900", source .. 'interleave one, "s_sleep 1", 1, 1', true)
    assert.same({ "v_nop", "s_sleep 1", "v_nop" }, found)
  end)

  for _, target in ipairs(support.targets) do
    it("keeps temporaries, carries and branches apart on " .. target.name, function()
      local code = support.kernel(target, { args = { "out: *u64" } }, function(env, std, k)
        local function work(x, divisor)
          std.mov(x, k.item_id_x)
          std.div(x[0], x[0], divisor)
          std.when(x[0], ">", 2, function()
            std.add(x, x, 0xfffffffc)
          end)
          std.add(x, x, 0xffffffff)
        end
        local x, y = std.vgpr("x", 2), std.vgpr("y", 2)
        env.emit(std.interleave { std.capture(work, x, 7), std.capture(work, y, 11) })
        std.add(x, x, y)
        std.shl(k.item_id_x, k.item_id_x, 3)
        std.store(x, k.out, k.item_id_x)
      end)
      local function work(x)
        return x + (x > 2 and 0xfffffffc or 0) + 0xffffffff
      end
      local out = sim.buffer("u64", 64)
      sim.run { code = code, group_size = 64, args = { out } }
      local expected = list(64, function(id)
        return work(id // 7) + work(id // 11)
      end)
      assert.same(expected, out:list())
    end)
  end
end)

describe("mend", function()
  local READS = "ds_read_b32 v1, v0\nds_read_b32 v2, v0\nv_mov_b32 v3, v1\nv_mov_b32 v3, v2\n"

  it("puts in the weakest waits, and nothing the second time", function()
    for cpu, wait in pairs { gfx900 = "s_waitcnt lgkmcnt(%d)", gfx1201 = "s_wait_dscnt 0x%d" } do
      local found = lines(cpu, ("emit(std.mend(std.mend(capture(asm, %q))))"):format(READS))
      assert.same({ 6, wait:format(1), wait:format(0) }, { #found, found[3], found[5] })
    end
  end)

  it("puts in nops, in text too", function()
    local found =
      lines("gfx900", ".macro body\nv_readfirstlane_b32 s0, v0\nv_readlane_b32 s1, v0, s0\n.endm\nmend body", true)
    assert.same({ 3, "s_nop 3" }, { #found, found[2] })
  end)
end)
