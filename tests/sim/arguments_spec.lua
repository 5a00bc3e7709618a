local kernel = require "tests.support.kernel"
local sim = require "tests.support.sim"

local POISON = 0x7ffbffad
local LOAD = "s_load_dwordx16 s[16:31], s[0:1], 0"

---Runs a kernel whose metadata has these arguments, each "offset size kind more", and gives its segment by dword.
local function segment(entries, options)
  local args = {}
  for i, entry in ipairs(entries or {}) do
    args[i] = ("{ .offset: %s, .size: %s, .value_kind: %s%s }"):format(entry:match "(%S+) (%S+) ([%w_]+)(.*)")
  end
  options.after = entries
    and kernel.metadata { kernarg_segment_size = 64, args = "[" .. table.concat(args, ", ") .. "]" }
  local s = sim.lines("gfx900", LOAD, options).s
  return function(index, type)
    return s(16 + index, type)
  end
end

local function refusal(entries, ...)
  return sim.failure(segment, entries, { args = { ... } })
end

describe("a kernel's arguments", function()
  it("follow each other at their natural alignment, without metadata", function()
    local at = segment(nil, { args = { -2, sim.f64(0.5), sim.u8(1), sim.i16(2), "abcdefghijkl", sim.buffer("u8", 1) } })
    assert.same({ -2, POISON, 0.5 }, { at(0, "i32"), at(1), at(2, "f64") })
    assert.same({ 2 << 16 | POISON & 0xff00 | 1, 0x64636261, POISON }, { at(4), at(5), at(10) })
    assert.is_true(at(8, "u64") >= 1 << 32)
  end)

  it("go where the metadata says, with its sizes and types", function()
    local entries = { "8 8 by_value", "0 4 by_value, .type_name: float", "4 4 by_value, .type_name: int" }
    entries[4], entries[5] = "16 8 global_buffer", "24 2 by_value, .value_type: f16"
    local at = segment(entries, { args = { -3, 2, 6 / 2, 0, 1.5 } })
    assert.same({ 2, 3, -3, 0, 1.5 }, { at(0, "f32"), at(1), at(2, "i64"), at(4, "u64"), at(6, "f16") })
  end)

  it("give a buffer one address, however often it is passed", function()
    local a, b = sim.buffer("u8", 1), sim.buffer("u8", 1)
    local at = segment(nil, { args = { a, b, a } })
    assert.equal(at(0, "u64"), at(4, "u64"))
    assert.not_equal(at(0, "u64"), at(2, "u64"))
  end)

  it("set LDS aside for a pointer into it, and include the hidden ones", function()
    local at = segment({
      "0 4 dynamic_shared_pointer, .pointee_align: 8",
      "4 4 dynamic_shared_pointer, .pointee_align: 16",
      "8 4 hidden_dynamic_lds_size",
      "12 4 hidden_block_count_y",
      "16 2 hidden_group_size_x",
      "18 2 hidden_grid_dims",
      "24 8 hidden_global_offset_x",
    }, { args = { 10, 4 }, groups = { 1, 3 }, group_size = 5, fields = { group_segment_fixed_size = 4 } })
    assert.same({ 8, 32, 32, 3, 2 << 16 | 5, 0 }, { at(0), at(1), at(2), at(3), at(4), at(6, "u64") })
  end)

  it("are refused if they are not what the kernel takes", function()
    local pointer, number = "0 8 global_buffer, .name: y", "8 4 by_value, .name: n"
    assert.equal("kernel 'k' takes 2 arguments (y, n), and is given 1", refusal({ pointer, number }, 0))
    assert.equal("argument 1 (y) is a pointer, and takes a buffer or 0, not 5", refusal({ pointer }, 5))
    assert.equal("argument 1 (n) takes 4 bytes, and sim.f64(1) gives 8", refusal({ number }, sim.f64(1)))
    assert.equal("argument 1 (n) is 4294967296, which is no integer of 4 bytes", refusal({ number }, 1 << 32))
    assert.matches("^argument 1 is the float 2.0; .* as in sim.f32%(2.0%)$", refusal(nil, 2.0))
    assert.matches("^argument 1 is nil; an argument is a buffer", refusal(nil, nil, 1))
    assert.matches("^argument 1 is a table", refusal(nil, { 1, 2 }))
    assert.equal("argument 1 is of the kind 'image', which is not simulated", refusal({ "0 8 image" }, 0))
    local options = { args = { 1, 2 }, fields = { kernarg_size = 4 } }
    assert.equal("kernel 'k' has 4 bytes for its arguments, and these take 8", sim.failure(segment, nil, options))
  end)

  it("are refused if the metadata has no room for them", function()
    assert.matches("overlap at byte 2$", refusal({ "0 4 by_value", "2 4 by_value" }, 1, 2))
    assert.matches("has no possible place$", refusal({ "0 0xffffffffff hidden_none" }))
    assert.matches("has 64 bytes for its arguments, and these take 68$", refusal({ "64 4 by_value" }, 1))
  end)
end)

describe("a packed block", function()
  local function problem(...)
    return (select(2, pcall(sim.packed, ...)))
  end

  it("is all the arguments, whatever the metadata lists", function()
    local a = sim.buffer("u8", 1)
    local block = sim.packed(("x"):rep(34), { [4] = a, [12] = -2, [18] = sim.u16(7), [21] = "ab", [24] = a })
    for _, entries in ipairs { false, { "0 8 image", "8 4 by_value" } } do
      local at = segment(entries or nil, { args = block })
      assert.same({ 0x78787878, -2, 0x77878, 0x78626178 }, { at(0), at(3, "i32"), at(4), at(5) })
      assert.same({ POISON & 0xffff0000 | 0x7878, POISON }, { at(8), at(9) })
      assert.is_true(at(1, "u64") >= 1 << 32 and at(1, "u64") == at(6, "u64"))
    end
  end)

  it("leaves the hidden arguments to be filled in, inside it and after it", function()
    local entries = { "0 4 by_value", "4 4 hidden_block_count_x", "16 2 hidden_group_size_x" }
    local at = segment(entries, { args = sim.packed(12, { [0] = 9 }), groups = 3, group_size = 5 })
    assert.same({ 9, 3, 0, POISON, 5 }, { at(0), at(1), at(2), at(3), at(4, "u16") })
    assert.matches(
      "^the value at byte 0 overlaps the argument hidden_block_count_x at byte 4",
      sim.failure(segment, entries, { args = sim.packed(8, { [0] = sim.u64(1) }) })
    )
  end)

  it("is a structure among the arguments, with the addresses of buffers", function()
    local a = sim.buffer("u8", 1)
    local at = segment({ "0 8 global_buffer", "8 16 by_value" }, { args = { a, sim.packed(16, { [0] = 3, [8] = a }) } })
    assert.same({ 3, 0, at(0, "u64") }, { at(2), at(3), at(4, "u64") })
    assert.equal(
      "argument 1 takes 16 bytes, and a packed block of 12 bytes gives 12",
      refusal({ "0 16 by_value" }, sim.packed(12))
    )
  end)

  it("names its buffers in a fault", function()
    local lines = "s_load_dwordx2 s[2:3], s[0:1], 8\ns_waitcnt lgkmcnt(0)\ns_load_dword s4, s[2:3], 4"
    local block = sim.packed(16, { [8] = sim.buffer("u32", 1) })
    assert.matches(
      "of the buffer at byte 8 of the arguments,",
      sim.failure(sim.lines, "gfx900", lines, { args = block })
    )
    assert.matches("byte 8 of argument 1,", sim.failure(sim.lines, "gfx900", lines, { args = { block } }))
  end)

  it("refuses values that overlap, are misaligned or do not fit", function()
    local a = sim.buffer("u8", 1)
    assert.equal("the value at byte 4 overlaps the one of 8 bytes at byte 0", problem(16, { [0] = a, [4] = 1 }))
    assert.matches("^the value at byte 1 has 8 bytes, and must start at a multiple of 4", problem(16, { a }))
    assert.equal("the value at byte 12 has 8 bytes, and ends past the block's 16", problem(16, { [12] = a }))
    assert.matches("ends past", problem(16, { [math.maxinteger] = "ab" }))
    assert.matches("offsets from 0, and 'x' is none$", problem(16, { x = a }))
    assert.matches("^the value at byte 0 is the float 1.5", problem(16, { [0] = 1.5 }))
    assert.matches("^the value at byte 0 is a table", problem(16, { [0] = {} }))
    assert.matches("first, not a table$", problem { [0] = a })
    assert.matches("second, not 3$", problem(16, 3))
    local options = { args = sim.packed(68) }
    assert.matches("has 64 bytes for its arguments, and these take 68$", sim.failure(segment, {}, options))
  end)
end)
