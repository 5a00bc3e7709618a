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

  it("drops no stream and no option in silence", function()
    for operands, message in pairs {
      ["{ one, nil, one }"] = "item 2 is nil",
      ["{ [2] = one }"] = "item 1 is nil",
      ["{ one, one, ratio = { 1, 2 } }"] = "only other key is disjoint, not 'ratio'",
      ["{ one, one }, { disjiont = true }"] = "not 'disjiont'",
      ["{ one, { v[0] } }"] = "stream 2 holds v0",
    } do
      local source = ('local one = capture(v_nop) require("tideasm.std").interleave(%s)'):format(operands)
      assert.matches(message, support.refusal(support.unit({ cpu = "gfx900" }):script(source)))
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

-- The merge of lines of text, as the number of each instruction's stream. Semicolons part the instructions.
local function turns(cpu, texts, options)
  local found = {}
  local unit = support.unit { cpu = cpu, warnings = {} }
  unit:script(function(env)
    local streams, number_of = {}, {}
    for number, text in ipairs(texts) do
      streams[number] = env.capture(env.asm, (text:gsub(";", "\n")))
      for _, item in ipairs(streams[number]) do
        number_of[item] = item.mnemonic and number
      end
    end
    streams.disjoint = texts.disjoint
    local merged = env.require("tideasm.std").interleave(streams, options)
    env.emit(merged)
    for _, item in ipairs(merged) do
      found[#found + 1] = number_of[item]
    end
  end)
  return support.refusal(unit) or table.concat(found)
end

-- Whether the second instruction stays behind the first, though its turn comes earlier.
local function is_ordered(cpu, first, second, options)
  local merged = turns(cpu, { "s_nop 0;" .. first, second }, options)
  assert.matches("^[12]+$", merged)
  return merged:find "^1+2+$" ~= nil
end

describe("interleave by dependence", function()
  local LDS_LOAD, LDS_STORE = "ds_read_b32 v1, v0", "ds_write_b32 v0, v2"
  local LOAD, STORE = "global_load_dword v3, v0, s[0:1]", "global_store_dword v0, v2, s[0:1]"
  local TRANSFER, SCALAR_LOAD = "global_load_lds_dword v0, s[0:1]", "s_load_dword s4, s[0:1]"
  local FLAT_LOAD, ADD = "flat_load_dword v4, v[6:7]", "v_add_f32 v5, v5, v5"

  it("keeps the order of accesses that may touch the same memory, unless they are said not to", function()
    for _, pair in ipairs {
      { LDS_STORE, LDS_LOAD },
      { LDS_STORE, LDS_STORE },
      { "ds_add_u32 v0, v2", LDS_LOAD },
      { STORE, LOAD },
      { STORE, SCALAR_LOAD },
      { STORE, "buffer_load_dword v3, off, s[8:11], 0" },
      { STORE, "scratch_load_dword v3, off, s0" },
      { STORE, FLAT_LOAD },
      { LDS_STORE, FLAT_LOAD },
      { TRANSFER, LDS_LOAD },
      { TRANSFER, STORE },
    } do
      for _, both in ipairs { pair, { pair[2], pair[1] } } do
        assert.is_true(is_ordered("gfx942", both[1], both[2]), both[1])
        assert.is_false(is_ordered("gfx942", both[1], both[2], { disjoint = true }), both[1])
      end
    end
    assert.is_true(is_ordered("gfx900", "image_store v2, v[0:1], s[8:15] dmask:1 unorm", LOAD))
    assert.is_true(is_ordered("gfx900", LDS_STORE, "v_interp_p1_f32 v5, v6, attr0.x"))
    assert.is_true(is_ordered("gfx900", LDS_STORE, "v_mov_b32 v5, lds_direct"))
  end)

  it("lets loads pass each other, and accesses to different memories", function()
    for _, pair in ipairs {
      { LOAD, SCALAR_LOAD },
      { LDS_LOAD, FLAT_LOAD },
      { STORE, LDS_LOAD },
      { LDS_STORE, LOAD },
      { LDS_STORE, "ds_bpermute_b32 v1, v0, v2" },
      { LOAD .. ";s_waitcnt vmcnt(0)", LDS_LOAD },
      { LDS_LOAD .. ";s_waitcnt lgkmcnt(0);s_barrier", ADD },
      { LOAD, LDS_LOAD .. ";s_waitcnt lgkmcnt(0)" },
    } do
      assert.is_false(is_ordered("gfx942", pair[1], pair[2]), pair[1])
    end
  end)

  it("keeps volatile and coherent loads in their order", function()
    for _, case in ipairs {
      { "gfx900", "glc", "glc slc" },
      { "gfx942", "sc1", "nt" },
      { "gfx1100", "glc dlc", "slc dlc" },
      { "gfx1201", "scope:SCOPE_SYS", "th:TH_LOAD_NT" },
    } do
      local cpu, first, second = case[1], LOAD .. " ", "global_load_dword v4, v0, s[0:1] "
      assert.is_true(is_ordered(cpu, first .. case[2], second .. case[2]), cpu)
      assert.is_false(is_ordered(cpu, first .. case[2], second .. case[2], { disjoint = true }), cpu)
      assert.is_false(is_ordered(cpu, first .. case[2], second .. case[3]), cpu)
    end
  end)

  it("takes disjoint beside the counts, beside the streams and in text", function()
    local streams = { LDS_STORE .. ";" .. LDS_STORE, "ds_read_b32 v1, v0;ds_read_b32 v3, v0;ds_read_b32 v4, v0" }
    assert.equal("12212", turns("gfx900", streams, { 1, 2, disjoint = true }))
    assert.equal("11222", turns("gfx900", streams, { 1, 2, disjoint = false }))
    assert.matches("disjoint is true or false, not 1", turns("gfx900", streams, { disjoint = 1 }))
    streams.disjoint = true
    assert.equal("12212", turns("gfx900", streams))
    local source = '.macro two\nv_nop\nds_write_b32 v0, v2\n.endm\ninterleave two, "ds_read_b32 v1, v0"'
    assert.equal(LDS_STORE, lines("gfx900", source, true)[2])
    assert.equal(LDS_LOAD, lines("gfx900", source .. ", disjoint", true)[2])
    assert.equal(LDS_LOAD, lines("gfx900", source .. ", 1, 1, disjoint", true)[2])
  end)

  it("orders what barriers, cache control, MODE and indexing must, whatever is said of memory", function()
    for _, case in ipairs {
      { "gfx942", "s_barrier", LDS_LOAD },
      { "gfx942", "s_barrier", LOAD },
      { "gfx942", "s_barrier", "s_waitcnt vmcnt(0)" },
      { "gfx1201", "s_barrier_signal -1", LDS_STORE },
      { "gfx1201", "s_barrier_wait -1", LDS_LOAD },
      { "gfx942", "buffer_inv sc1", LOAD },
      { "gfx942", "s_dcache_inv", SCALAR_LOAD },
      { "gfx942", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 1", ADD },
      { "gfx1201", "s_denorm_mode 0", "s_add_f32 s0, s1, s2" },
      { "gfx942", "s_set_gpr_idx_on s0, 1;s_set_gpr_idx_off", ADD },
      { "gfx1030", "v_movreld_b32 v0, v1", ADD },
    } do
      assert.is_true(is_ordered(case[1], case[2], case[3], { disjoint = true }), case[2])
      assert.is_true(is_ordered(case[1], case[3], case[2], { disjoint = true }), case[2])
    end
    assert.is_false(is_ordered("gfx1201", "s_denorm_mode 0", LDS_LOAD))
    assert.is_false(is_ordered("gfx1201", "s_prefetch_data s[0:1], 0, s2, 0", SCALAR_LOAD))
  end)

  it("keeps the meaning of a wait", function()
    assert.is_true(is_ordered("gfx942", LOAD, "s_waitcnt vmcnt(0)"))
    assert.is_true(is_ordered("gfx942", LOAD, "global_load_dword v4, v0, s[0:1];s_waitcnt vmcnt(1)"))
    assert.is_true(is_ordered("gfx942", TRANSFER .. ";s_waitcnt vmcnt(0)", LDS_LOAD))
    assert.is_true(is_ordered("gfx942", STORE .. ";s_waitcnt vmcnt(0)", LDS_STORE))
    assert.is_true(is_ordered("gfx942", "s_waitcnt vmcnt(0)", ADD))
  end)

  it("refuses every jump out", function()
    for _, jump in ipairs {
      "s_setpc_b64 s[0:1]",
      "s_swappc_b64 s[2:3], s[0:1]",
      "s_call_b64 s[2:3], 0",
      "s_rfe_b64 s[0:1]",
      "s_trap 2",
      "s_endpgm",
      "s_branch 1",
      "s_cbranch_execz -3",
    } do
      assert.matches("stream 2 is left by '" .. jump:match "%S+", turns("gfx900", { ADD, jump }))
    end
  end)

  it("reloads a register after its last use, and then keeps an even pace", function()
    local work = "v_nop;v_nop;v_add_f32 v5, v5, v1;v_nop;v_nop;v_nop"
    assert.equal("111212121", turns("gfx900", { work, LDS_LOAD .. ";v_nop;v_nop" }, { 1, 1 }))
    assert.is_true(is_ordered("gfx900", "ds_read_b64 v[1:2], v0;v_mov_b32 v5, v1", "ds_read_b64 v[1:2], v0"))
    assert.is_true(is_ordered("gfx900", "s_cselect_b32 s5, 0, 1", "s_add_u32 s6, s6, 1"))
  end)

  it("leaves SCC, M0 and EXEC as the streams would one after another", function()
    assert.is_true(is_ordered("gfx900", "s_cmp_eq_u32 s0, 0", "s_cmp_eq_u32 s1, 0"))
    assert.is_true(is_ordered("gfx900", "s_mov_b32 m0, 0", "s_mov_b32 m0, 1"))
    assert.is_true(is_ordered("gfx900", "s_mov_b64 exec, 1;s_mov_b64 exec, -1", ADD))
    assert.is_false(is_ordered("gfx900", "s_mov_b64 s[0:1], exec;s_mov_b64 exec, 1;s_mov_b64 exec, s[0:1]", ADD))
    local restore = ";s_or_b64 exec, exec, s[0:1]"
    assert.is_false(is_ordered("gfx900", "s_and_saveexec_b64 s[0:1], s[2:3]" .. restore, ADD))
    assert.is_true(is_ordered("gfx900", "s_or_saveexec_b64 s[0:1], -1" .. restore, ADD))
    local skipped = "s_cbranch_execz 1;s_mov_b32 m0, 1;s_mov_b32 s0, m0"
    assert.is_true(is_ordered("gfx900", skipped, "s_mov_b32 m0, 2;s_mov_b32 m0, 3"))
  end)

  it("puts another instruction between a write of M0 and its load, but no other write of M0", function()
    local fetch = ("s_mov_b32 m0, s2;" .. TRANSFER .. ";"):rep(2)
    assert.equal("121121", turns("gfx942", { fetch, "v_nop;v_nop" }))
    assert.equal("121121", turns("gfx942", { fetch, "v_nop;v_nop" }, { 2, 1 }))
    assert.equal("212212", turns("gfx942", { "v_nop;v_nop", fetch }))
    assert.equal("11221122", turns("gfx942", { fetch, fetch }, { 1, 1, disjoint = true }))
  end)

  it("lets operations keep a flag outside a kernel", function()
    local found = lines(
      "gfx900",
      [[local x, y = std.sgpr "x", std.sgpr "y"
        s_cmp_eq_u32(x, y)
        emit(std.interleave { std.capture(std.add, x, x, 5), std.capture(std.add, y, y, 7) })]]
    )
    local names = table.concat(found, "\n"):gsub("s_(%l+)[^\n]*\n?", "%1 ")
    assert.equal("cmp cselect add cmp cselect add cmp ", names)
  end)
end)

describe("interleave with blocks of the LDS", function()
  -- Whether the read of the last result in a kernel comes before its write.
  local function passes(body)
    local source = [[
      local a, b, at, x, y = std.lds("a", 256), std.lds("b", 256), std.value "at", std.value "x", std.value "y"
      local function merged(offset, write_in, read_in)
        local write = std.capture(function()
          v_mov_b32(x, 1)
          lds_block(write_in or a, ds_write_b32, at, x)
        end)
        local read = std.capture(ds_read_b32, y, at, { offset = offset })
        return std.interleave { write, read_in and capture(lds_block, read_in, emit, read) or read }
      end
    ]]
    local code =
      support.code(support.source({ cpu = "gfx900" }, 'group_size = 64, args = { "n: u32" }', source .. body))
    return code:match ".*ds_(%l+)" == "write"
  end

  it("goes by their marks", function()
    assert.is_true(passes "std.mov(at, k.n) emit(merged(0, a, b))")
    assert.is_true(passes "std.mov(at, k.n) emit(merged(0, 'left', 'right'))")
    assert.is_false(passes "std.mov(at, k.n) emit(merged(0, a, 'a'))")
    assert.is_false(passes "std.mov(at, k.n) emit(merged(0, 'half', b))")
    assert.is_false(passes "std.mov(at, k.n) emit(merged(b))")
  end)

  it("follows an address from before the streams, to where they are emitted", function()
    assert.is_true(passes "std.shl(at, k.item_id_x, 2) emit(merged(b))")
    assert.is_true(passes "local both = merged(b) std.shl(at, k.item_id_x, 2) emit(both)")
    assert.is_false(passes "std.shl(at, k.item_id_x, 2) emit(merged(a))")
    assert.is_false(passes "std.shl(at, k.item_id_x, 2) local both = merged(b) emit(both) std.mov(at, k.n) emit(both)")
    local loop = "std.mov(at, 0) std.for_each(std.scalar 'i', 0, k.n, function() emit(merged(b)) %s end)"
    assert.is_true(passes(loop:format ""))
    assert.is_false(passes(loop:format "std.sub(at, at, 4)"))
  end)

  it("does not lend one merge's mark to another with the same instructions", function()
    assert.is_false(passes [[
      std.shl(at, k.item_id_x, 2) std.mov(y, k.n)
      local write = std.capture(function() v_mov_b32(x, 1) ds_write_b32(at, x) end)
      local read = std.capture(ds_read_b32, y, y)
      local plain = std.interleave { write, read }
      std.interleave { write, capture(lds_block, b, emit, read) }
      emit(plain)]])
  end)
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
