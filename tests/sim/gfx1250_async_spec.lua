local memory = require "tests.support.memory"
local list, refuses = memory.list, memory.refuses

local POISON = 0x7ffbffad
local PROLOGUE = "s_load_b64 s[20:21], s[0:1], 0\ns_wait_kmcnt 0\nv_lshlrev_b32 v22, 2, v0\n"
local WORDS = list(128, function(i)
  return 100 + i
end)

local function run(lines, lanes)
  local options = { lanes = lanes, prologue = PROLOGUE, fields = { named_barrier_count = 1 }, unchecked = false }
  return memory.run("gfx1250", lines, WORDS, options)
end

---Each wave runs its own lines, after the common ones. The result has the registers of the last to end.
local function waves(common, ...)
  local lines = { common, "s_bfe_u32 s30, ttmp8, 0x50019" }
  for i, own in ipairs { ... } do
    lines[#lines + 1] = ("s_cmp_eq_u32 s30, %d; s_cbranch_scc0 9f; %s; s_endpgm; 9:"):format(i - 1, own)
  end
  return run(table.concat(lines, ";"), 32 * select("#", ...))
end

describe("an asynchronous access", function()
  it("copies to each lane's place in the LDS, with the offset on both sides", function()
    local lines = [[v_lshlrev_b32 v1, 4, v0; global_load_async_to_lds_b64 v1, v0, s[20:21] offset:4 scale_offset
      s_mov_b32 m0, 0; cluster_load_async_to_lds_b8 v1, v22, s[20:21]; s_wait_asynccnt 0; ds_load_b128 v[4:7], v1]]
    assert.same({ POISON & ~255 | 101, 103, 104, POISON }, run(lines, 2).vs(4, 4, 1))
  end)

  it("stores from the LDS", function()
    local lines = [[v_xor_b32 v1, 4, v22; ds_store_b32 v1, v0 offset:8; s_wait_dscnt 0
      global_store_async_from_lds_b32 v22, v22, s[20:21] offset:8]]
    assert.same({ 101, 1, 0, 104 }, { table.unpack(run(lines, 2).words(), 2, 5) })
  end)

  it("must be waited for", function()
    refuses("asynccnt", run, "global_load_async_to_lds_b32 v22, v22, s[20:21]; ds_load_b32 v1, v22")
    refuses("asynccnt", run, "global_store_async_from_lds_b32 v22, v22, s[20:21]; ds_store_b32 v22, v0")
  end)
end)

-- The group, first bit and width of a tensor descriptor's fields.
-- stylua: ignore
local FIELDS = {
  count = { 0, 0, 2 }, wide_rows = { 0, 30, 1 }, gather = { 0, 31, 1 }, lds = { 0, 32, 32 }, type = { 0, 126, 2 },
  mask = { 1, 0, 16 }, size = { 1, 16, 2 }, arrive = { 1, 18, 1 }, iterate = { 1, 19, 1 }, pad = { 1, 20, 1 },
  interval = { 1, 22, 3 }, amount = { 1, 25, 7 }, barrier = { 1, 32, 16 }, dim0 = { 1, 48, 32 }, dim1 = { 1, 80, 32 },
  tile0 = { 1, 112, 16 }, tile1 = { 1, 128, 16 }, tile2 = { 1, 144, 16 }, stride0 = { 1, 160, 48 },
  stride1 = { 1, 208, 48 }, dim2 = { 2, 0, 32 }, dim3 = { 2, 32, 32 }, stride2 = { 2, 64, 48 }, tile3 = { 2, 112, 16 },
  stride3 = { 3, 0, 48 }, dim4 = { 3, 48, 32 }, tile4 = { 3, 80, 16 }, rows = { 2, 0, 64 },
}
local FIRST_WORDS, GROUPS = { [0] = 0, 4, 12, 16 }, "s[32:35], s[36:43], s[44:47], s[48:51]"

---The lines that put a descriptor for the buffer into GROUPS. It is one of dwords unless the fields say otherwise.
local function descriptor(fields)
  local words, lines = {}, {}
  for name, place in pairs(FIELDS) do
    local value = fields[name] or ({ count = 1, type = 2, size = 2 })[name] or 0
    for bit = 0, place[3] - 1 do
      local at = 32 * FIRST_WORDS[place[1]] + place[2] + bit
      words[at // 32] = (words[at // 32] or 0) | (value >> bit & 1) << at % 32
    end
  end
  for i = 0, 19 do
    lines[i + 1] = ("s%d = %d;"):format(32 + i, words[i] or 0)
  end
  return table.concat(lines) .. "s_or_b64 s[34:35], s[34:35], s[20:21];"
end

describe("a tensor instruction", function()
  local function loaded(fields, count, groups)
    local lines = "s_mov_b32 exec_lo, 0; tensor_load_to_lds %s; s_wait_tensorcnt 0; s_mov_b32 exec_lo, -1"
    lines = descriptor(fields) .. lines:format(groups or GROUPS) .. ";ds_load_b32 v1, v22"
    return { table.unpack(run(lines, 32).lanes(1), 1, count) }
  end

  it("loads a tile whatever EXEC is, with zeros outside the tensor", function()
    local fields = { lds = 4, tile0 = 3, tile1 = 3, dim0 = 2, dim1 = 2, stride0 = 10 }
    assert.same({ POISON, 100, 101, 0, 110, 111, 0, 0, 0, 0, POISON }, loaded(fields, 11, "s[32:35], s[36:43]"))
    assert.same({ 100 | 101 << 16 }, loaded({ size = 1, tile0 = 1, tile1 = 2, dim0 = 1, dim1 = 2, stride0 = 2 }, 1))
  end)

  it("has five dimensions", function()
    local fields = { tile0 = 1, tile1 = 1, tile2 = 2, tile3 = 2, tile4 = 2, stride1 = 3, stride2 = 10, stride3 = 50 }
    fields.dim0, fields.dim1, fields.dim2, fields.dim3, fields.dim4 = 1, 1, 2, 2, 2
    assert.same({ 100, 103, 110, 113, 150, 153, 160, 163 }, loaded(fields, 8))
  end)

  it("pads the LDS, gathers rows, and iterates", function()
    local padded = { tile0 = 5, dim0 = 5, pad = 1, interval = 0, amount = 0 }
    assert.same({ 100, 101, POISON, 102, 103, POISON, 104 }, loaded(padded, 7))
    local gather = { gather = 1, tile0 = 1, tile1 = 3, dim0 = 1, dim1 = 6, stride0 = 10, rows = 5 | 2 << 16 | 6 << 32 }
    assert.same({ 150, 120, 0, POISON }, loaded(gather, 4))
    gather.wide_rows, gather.rows = 1, 4 | 1 << 32
    assert.same({ 140, 110, 100 }, loaded(gather, 3))
    local iterated = { iterate = 1, tile0 = 1, tile1 = 2, dim0 = 1, dim1 = 4, stride0 = 10 }
    iterated.dim3, iterated.stride2, iterated.tile3 = 3, 20, 1 -- the steps in the LDS and in memory, and the count
    assert.same({ 100, 110, POISON, 120, 130 }, loaded(iterated, 5))
    iterated.dim1 = 3
    refuses("past tensor_dim1 is not simulated", loaded, iterated)
  end)

  it("stores only what is inside the tensor, with no padding", function()
    local lines = "ds_store_b32 v22, v0; s_wait_dscnt 0; tensor_store_from_lds " .. GROUPS
    local fields = { tile0 = 3, tile1 = 3, dim0 = 2, dim1 = 2, stride0 = 4, pad = 1 }
    assert.same(
      { 0, 1, 102, 103, 3, 4, 106, 107, 108 },
      { table.unpack(run(descriptor(fields) .. lines, 32).words(), 1, 9) }
    )
  end)

  it("must be waited for, but not by the next one", function()
    local lines = descriptor { tile0 = 1, dim0 = 1 } .. "tensor_load_to_lds " .. GROUPS
    refuses("tensorcnt", run, lines .. ";ds_load_b32 v1, v22")
    assert.equal(4, run(lines .. ";tensor_store_from_lds " .. GROUPS).written.global)
  end)

  it("does nothing with a count of 0, and refuses a descriptor that is wrong", function()
    assert.same({ POISON }, loaded({ count = 0, tile0 = 1, dim0 = 1 }, 1))
    refuses("type is not 2", loaded, { type = 0 })
    refuses("workgroup_mask", loaded, { mask = 1 })
    refuses("tile_dim1 is 0", loaded, { tile0 = 1, tile2 = 1 })
    refuses("outside the LDS", loaded, { tile0 = 257 })
    refuses("outside every buffer", loaded, { tile0 = 129, dim0 = 129 })
    refuses("moves more than", loaded, { tile0 = 65535, tile1 = 65535, tile2 = 65535, tile3 = 65535, tile4 = 65535 })
    refuses("has room for 8", loaded, { gather = 1, wide_rows = 1, tile1 = 9 })
    refuses("after row 7", loaded, { gather = 1, tile0 = 1, tile1 = 2, dim1 = 2, rows = 7 })
  end)
end)

local SYNC = "s_wait_dscnt 0; s_barrier_signal -1; s_barrier_wait -1"
local WRITE, READ = "ds_store_b32 v9, v9 offset:4;", "ds_load_b32 v1, v9 offset:4; s_wait_dscnt 0;"

describe("a barrier in the LDS", function()
  ---It lies at 512, and needs this many arrivals. One lane of each wave stays on, with 0 in v9.
  local function set_up(count)
    return ("s_mov_b32 exec_lo, 1; v9 = 0; v2 = %d; v3 = v2; ds_store_b64 v9, v[2:3] offset:512;"):format(count - 1)
      .. SYNC
  end
  local ARRIVE = "v2 = 1; v3 = 0; ds_atomic_barrier_arrive_rtn_b64 v[4:5], v9, v[2:3] offset:512;"
  local POLL = [[1: ds_load_b32 v6, v9 offset:512; s_wait_dscnt 0; v_cmp_gt_u32 vcc_lo, 1 << 29, v6
    s_cbranch_vccnz 1b;]]

  it("counts down, then starts the next phase", function()
    local lines = ("%s; %s s_wait_dscnt 0; v7 = v4; %s %s"):format(set_up(2), ARRIVE, ARRIVE, POLL)
    assert.same({ 0, 1, 7 << 29 | 1, 1 }, run(lines).vs(4, 4))
    refuses("has not been set up", run, "v9 = 0;" .. ARRIVE)
  end)

  local FETCH = "global_load_async_to_lds_b32 v9, v9, s[20:21] offset:4;"
  local TENSOR = descriptor { tile0 = 2, dim0 = 2, arrive = 1, barrier = 512 // 8 } .. "tensor_load_to_lds " .. GROUPS
  for name, producer in pairs {
    ["a store"] = WRITE .. ARRIVE,
    ["an asynchronous load"] = FETCH .. "ds_atomic_async_barrier_arrive_b64 v9 offset:512;",
    ["a tensor load"] = TENSOR .. ";",
  } do
    it("orders " .. name .. " before the waves that poll it", function()
      local wanted = name == "a store" and 0 or 101
      assert.equal(wanted, waves(set_up(1), producer, POLL .. READ).v(1))
      assert.equal(wanted, waves(set_up(1), POLL .. READ, producer).v(1))
      assert.equal(wanted, waves(set_up(1), producer .. POLL .. READ).v(1))
      refuses("a race at 0x4", waves, set_up(1), producer, READ)
      refuses("a race at 0x4", waves, set_up(1), READ, producer)
    end)
  end

  it("orders nothing that its arrival does not follow", function()
    refuses("a race at 0x4", waves, set_up(1), ARRIVE .. WRITE, POLL .. READ)
    refuses("asynccnt", waves, set_up(1), FETCH .. ARRIVE, POLL .. READ)
    refuses("tensorcnt", waves, set_up(1), TENSOR .. ";" .. READ)
    refuses("a race at 0x200", waves, "s_mov_b32 exec_lo, 1; v9 = 0", set_up(1):gsub(";s_wait.*", ""), ARRIVE)
  end)
end)

describe("a named barrier", function()
  local SET_UP = "v9 = 0; s_mov_b32 m0, 2 << 16 | 3; s_barrier_init m0; s_barrier_join 3;" .. SYNC
  local MEET = "s_wait_dscnt 0; s_barrier_signal 3; s_barrier_wait 1;"
  local SPIN = "s5 = 0; 1: s_add_co_u32 s5, s5, 1 << 19; s_cbranch_scc0 1b;" -- so that the wave ends last

  it("orders the accesses of its members, and of no others", function()
    assert.equal(0, waves(SET_UP, WRITE .. MEET, "s_nop 0", MEET .. READ .. SPIN).v(1))
    assert.equal(0, waves(SET_UP, MEET .. READ .. SPIN, WRITE .. MEET).v(1))
    refuses("a race at 0x4", waves, SET_UP, WRITE .. MEET, MEET, READ)
    refuses("a race at 0x4", waves, SET_UP, MEET .. WRITE, MEET .. READ)
  end)

  it("takes its members from a signal, and tells its state and who was first", function()
    local lines = "s_mov_b32 m0, 5 << 16 | 2; s_barrier_signal_isfirst m0; s_get_barrier_state s4, 2; s_wait_kmcnt 0"
    local second = waves("", lines, lines)
    assert.same({ 1 << 24 | 2 << 16 | 5 << 4 | 1, 0 }, { second.s(4), second.scc })
    assert.equal(1, waves("", "", lines).scc)
  end)

  it("completes when the last wave that it lacks leaves", function()
    assert.equal(1, waves(SET_UP, SPIN .. "s_barrier_leave", MEET .. SPIN .. "s_barrier_leave").scc)
    assert.equal(0, waves(SET_UP, "", SPIN .. "s_barrier_leave").scc)
  end)

  it("is an error if it never completes, has no members or is not there", function()
    refuses("named barrier 3 has 1 of its 2 signals", waves, SET_UP, MEET, SYNC)
    refuses("has no members", waves, "", "s_barrier_signal 1", "")
    refuses("gives the kernel 4", waves, "", "s_barrier_join 5", "")
    refuses("s_barrier_join is not simulated", memory.run, "gfx1201", "s_barrier_join 1")
  end)

  it("does nothing in a workgroup of one wave, nor does that of a cluster of one", function()
    assert.equal(7, waves("", "", "s_barrier_signal -3; s_barrier_wait -3; v1 = 7").v(1))
    assert.equal(7, waves(SET_UP, MEET .. "v1 = 7").v(1))
  end)
end)
