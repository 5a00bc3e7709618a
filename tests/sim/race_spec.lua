-- Races in the LDS. Each case runs with its parts given to the waves in every order.

local sim = require "tests.support.sim"

local WORDS = {
  B = "s_barrier",
  S = "s_barrier_signal -1",
  A = "s_barrier_wait -1",
  w = "s_waitcnt lgkmcnt(0)",
  v = "s_waitcnt vmcnt(0)",
  read = "ds_read_b32 v2, v1",
  add = "ds_add_u32 v1, v1",
  add_next = "ds_add_src2_u32 v1 offset:1",
  add_4 = "ds_add_u32 v1, v1 offset:4",
  swap = "ds_cmpst_rtn_b32 v4, v1, v1, v3",
  -- Named barrier 1, of two waves.
  join = "s_barrier_join 1",
  N = "s_mov_b32 m0, 0x20001\ns_barrier_signal m0\ns_barrier_wait 1",
  ["{"] = "s_mov_b32 s5, 30000\n2:",
  ["}"] = "s_sub_u32 s5, s5, 1\ns_cmp_eq_u32 s5, 0\ns_cbranch_scc0 2b",
  count = "v_mov_b32 v3, s5\nds_write_b32 v1, v3",
  d = "s_wait_dscnt 0",
  swap64 = "ds_cmpst_rtn_b64 v[4:5], v1, v[2:3], v[2:3]",
  fetch = "s_mov_b32 m0, 0\ns_nop 0\nglobal_load_lds_dword v1, s[2:3]",
}

---A number stands for a write of it, "N@A" for a write of that byte at an address, and "@A" for a read of one.
local function instruction(word)
  local value, address = word:match "^(%d*)@(%d+)$"
  if address and value == "" then
    return "ds_read_u8 v2, v1 offset:" .. address
  elseif address then
    return ("v_mov_b32 v3, %s\nds_write_b8 v1, v3 offset:%s"):format(value, address)
  end
  return WORDS[word] or ("v_mov_b32 v3, %s\nds_write_b32 v1, v3"):format(word)
end

local function fault_of(cpu, parts, unchecked)
  local lanes = cpu:find "^gfx12" and 32 or 64
  local lines = { "s_load_dwordx2 s[2:3], s[0:1], 0\nv_mov_b32 v1, 0\nv_readfirstlane_b32 s4, v0" }
  lines[2] = cpu == "gfx1250" and "s_wait_kmcnt 0" or WORDS.w
  for index, part in ipairs(parts) do
    lines[#lines + 1] = ("s_cmp_eq_u32 s4, %d\ns_cbranch_scc0 1f"):format((index - 1) * lanes)
    for word in part:gmatch "%S+" do
      lines[#lines + 1] = instruction(word)
    end
    lines[#lines + 1] = "s_endpgm\n1:"
  end
  local fields = { group_segment_fixed_size = 256, named_barrier_count = cpu == "gfx1250" and 1 or nil }
  local code = sim.kernel(cpu, table.concat(lines, "\n"), { fields = fields })
  local options = { code = code, group_size = #parts * lanes, groups = 2, args = { sim.buffer("u32", { 7 }) } }
  options.unchecked = unchecked
  local finished, message = pcall(sim.run, options)
  assert(finished or message:find "a race at", message)
  return not finished and message or nil
end

local ORDERS = { [2] = { "12", "21" }, [3] = { "123", "132", "213", "231", "312", "321" } }

---Whether the parts race, which all orders must agree on.
local function races(cpu, ...)
  local parts, answers = { ... }, {}
  for index, order in ipairs(ORDERS[#parts]) do
    local ordered = {}
    for digit in order:gmatch "." do
      ordered[#ordered + 1] = parts[tonumber(digit)]
    end
    answers[index] = fault_of(cpu, ordered) ~= nil
    assert.equal(answers[1], answers[index], table.concat(ordered, " | "))
  end
  return answers[1]
end

describe("half of a split barrier", function()
  it("is an error, unless the workgroup has one wave", function()
    assert.matches("has not signalled the barrier", sim.failure(fault_of, "gfx1201", { "S A A", "S A A" }))
    assert.matches("signalled again with no wait", sim.failure(fault_of, "gfx1201", { "S S A", "S S A" }))
    assert.is_nil(fault_of("gfx1201", { "A S S" }))
    assert.is_nil(fault_of("gfx1201", { "S A S", "S A S" }))
  end)
end)

describe("a race in the LDS", function()
  it("is an error with both instructions, both waves and the address", function()
    local message = fault_of("gfx942", { "5@18 w", "@18" })
    assert.matches("wave 1, lane 0: a race at 0x12 in the LDS: this reads what wave 0 writes, with no barrier", message)
    assert.matches("ds_read_u8 v2, v1 offset:18\n  the other access is at k%+0x%x+\n    ds_write_b8 v1, v3", message)
    assert.is_nil(fault_of("gfx942", { "5@18 w", "@18" }, true))
  end)

  it("names the counter if the first access has not finished at the barrier", function()
    assert.matches("not wait for it with lgkmcnt before the barrier", fault_of("gfx942", { "1 B", "B read" }))
    assert.matches("not wait for it with vmcnt before the barrier", fault_of("gfx942", { "B read", "fetch w B" }))
  end)

  for _, case in ipairs {
    { true, "a write and a read", "1 w", "read" },
    { true, "two writes", "1 w", "2 w" },
    { false, "two reads", "read", "read" },
    { false, "a barrier after a write that has finished", "1 w B", "B read" },
    { true, "a barrier after one that has not", "1 B w", "B read" },
    { false, "the next barrier after that", "1 B w B", "B B read" },
    { false, "a barrier after a read that has finished", "read w B", "B 1" },
    { true, "a barrier after one that has not", "read B w", "B 1" },
    { true, "a barrier before both", "B 1 w", "B read" },
    { false, "a load into the LDS that has landed", "fetch v B", "B read" },
    { false, "neighbouring bytes", "1@4 @4", "2@5 @5" },
    { true, "a byte of a dword", "1@3", "read" },
    { false, "atomics", "add add", "add" },
    { true, "an atomic and a read", "add w", "read" },
    { false, "loads that each start a compare-and-swap", "read w swap", "read w swap", "add" },
    { false, "two loads that start one of 64 bits", "read read w swap64", "add" },
    { true, "a load before the one that starts one of 32", "read read w swap", "add" },
    { true, "such a load and a write", "read w swap", "1" },
    { true, "an atomic and a write", "add w", "1" },
    { false, "atomics between barriers", "0 w B add w B", "B add w B read" },
    { false, "writes of one value", "1", "1" },
    { false, "reads of what each has written alike", "1 read", "1 read" },
    { true, "a read of what only others have written alike", "1", "1", "read" },
    { false, "a read beside a write of what was there", "1 w B 1", "B read" },
    { true, "a write of what was there beside one of another value", "1 w B 1", "B 2" },
    { true, "a read beside a value that goes and comes back", "1 w B 2 1", "B read" },
    { true, "a write of the last of another wave's values", "2 1", "1" },
    { true, "reads before writes of one value", "read w 1", "1" },
    { false, "a write that has finished beside one of its value that has not", "1 B", "1 w B", "B read" },
  } do
    it(("is %sfound in %s"):format(case[1] and "" or "not ", case[2]), function()
      assert.equal(case[1], races("gfx942", table.unpack(case, 3)))
    end)
  end

  it("takes the second source of an atomic for a read", function()
    assert.is_false(races("gfx900", "add_next", "@4"))
    assert.is_true(races("gfx900", "add_next", "add_4"))
  end)

  it("is ended by a split barrier only from before its signal to after its wait", function()
    assert.is_false(races("gfx1201", "1 w S A", "S A read"))
    assert.is_true(races("gfx1201", "S 1 w A", "S A read"))
    assert.is_true(races("gfx1201", "1 w S A", "S read A"))
  end)

  it("is followed through a long loop whose barrier joins only some of the waves", function()
    local writer, reader = "join S A { count d N N }", "join S A { N read d N }"
    assert.is_nil(fault_of("gfx1250", { writer .. " S A", reader .. " S A", "S A S A read" }))
    -- The third wave comes last, and writes the value that the loop has left.
    assert.matches(
      "wave 2.* writes what wave",
      fault_of("gfx1250", { writer, reader, "S A" .. (" { }"):rep(6) .. " 1" })
    )
    assert.matches("a race at", fault_of("gfx1250", { writer .. " 0", reader .. " read", "S A" }))
  end)

  -- The model: a wave's step is known to others from the barrier after its wait. Every write has a value of its own.
  it("is found in random programs exactly where a model has one", function()
    math.randomseed(17)
    local racy = 0
    for _ = 1, 150 do
      local parts, accesses, value = {}, {}, 0
      for wave = 1, 3 do
        local words, unfinished, finished = {}, {}, {}
        for phase = 0, 3 do
          for _ = 1, math.random(0, 1) do
            local access = { wave = wave, phase = phase, address = math.random(14, 18), known = math.huge }
            value, access.writes = value + 1, math.random(2) == 1
            words[#words + 1] = (access.writes and value or "") .. "@" .. access.address
            accesses[#accesses + 1], unfinished[#unfinished + 1] = access, access
          end
          if math.random(4) > 1 then
            words[#words + 1], finished, unfinished = "w", unfinished, {}
          end
          for _, access in ipairs(finished) do
            access.known = math.min(access.known, phase + 1)
          end
          words[#words + 1] = "B"
        end
        parts[wave] = table.concat(words, " ")
      end
      local expected = false
      for _, a in ipairs(accesses) do
        for _, b in ipairs(accesses) do
          local meet = a.wave ~= b.wave and a.address == b.address and a.writes
          expected = expected or meet and a.known > b.phase and b.known > a.phase
        end
      end
      racy = racy + (expected and 1 or 0)
      assert.equal(expected, races("gfx942", table.unpack(parts)), table.concat(parts, " | "))
    end
    assert.is_true(racy > 30 and racy < 120, racy)
  end)
end)
