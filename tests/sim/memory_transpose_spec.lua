local memory = require "tests.support.memory"
local list, refuses = memory.list, memory.refuses

local PROLOGUE = "s_load_dwordx2 s[20:21], s[0:1], 0\n%s\nv_lshlrev_b32 v1, 4, v0\n"

---The dwords that hold these elements.
local function packed(elements, width)
  local words = {}
  for bit = 0, #elements * width - 1 do
    words[bit // 32 + 1] = (words[bit // 32 + 1] or 0) | (elements[bit // width + 1] >> bit % width & 1) << bit % 32
  end
  return words
end

---Each lane addresses 16 bytes of its own, which hold `element(lane, i)`. The result is in v8 and on.
local function run(cpu, lines, width, element, lanes)
  local words = {}
  for lane = 0, 63 do
    local own = packed(
      list(128 // width, function(i)
        return element(lane, i)
      end),
      width
    )
    table.move(own, 1, 4, 4 * lane + 1, words)
  end
  local wait = cpu == "gfx950" and "s_waitcnt 0" or "s_wait_idle"
  local copy = ("global_load_dwordx4 v[4:7], v1, s[20:21]; %s; ds_write_b128 v1, v[4:7];"):format(wait)
  local options = { lanes = lanes, wave64 = cpu == "gfx1201" and lanes == 64, prologue = PROLOGUE:format(wait) }
  return memory.run(cpu, copy .. lines, words, options)
end

local function span(first, last, step)
  return list((last - first) // (step or 1) + 1, function(i)
    return first + i * (step or 1)
  end)
end

local EIGHTS = { 0, 1, 2, 3, 8, 9, 10, 11 }
local FOURS = { 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23 }
local SIXES = { 0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27 }

-- The lanes whose elements lane 0 gets, and the first such lane of each further run of lanes.
-- stylua: ignore
local CASES = {
  { "gfx950",  "ds_read_b64_tr_b16 v[8:9], v1",               16, span(0, 12, 4), { 0, 1, 2, 3, 16, 17, 18, 19, 32 } },
  { "gfx950",  "ds_read_b64_tr_b8 v[8:9], v1",                8,  span(0, 14, 2), { 0, 1, 16, 17, 32, 33, 48, 49 } },
  { "gfx950",  "ds_read_b96_tr_b6 v[8:10], v1",               6,  span(0, 15),    { 0, 16, 32, 48 } },
  { "gfx950",  "ds_read_b64_tr_b4 v[8:9], v1",                4,  span(0, 15),    { 0, 16, 32, 48 } },
  { "gfx1201", "global_load_tr_b128 v[8:11], v1, s[20:21]",   16, span(0, 7),     { 0, 8, 16, 24 } },
  { "gfx1201", "global_load_tr_b64 v[8:9], v1, s[20:21]",     8,  EIGHTS,         { 0, 4, 16, 20 } },
  { "gfx1250", "global_load_tr16_b128 v[8:11], v1, s[20:21]", 16, span(0, 7),     { 0, 8, 16, 24 } },
  { "gfx1250", "global_load_tr8_b64 v[8:9], v1, s[20:21]",    8,  EIGHTS,         { 0, 4, 16, 20 } },
  { "gfx1250", "global_load_tr6_b96 v[8:10], v1, s[20:21]",   6,  SIXES,          { 0, 4 } },
  { "gfx1250", "global_load_tr4_b64 v[8:9], v1, s[20:21]",    4,  FOURS,          { 0, 8 } },
  { "gfx1250", "ds_load_tr16_b128 v[8:11], v1",               16, span(0, 7),     { 0, 8, 16, 24 } },
  { "gfx1250", "ds_load_tr8_b64 v[8:9], v1",                  8,  EIGHTS,         { 0, 4, 16, 20 } },
  { "gfx1250", "ds_load_tr6_b96 v[8:10], v1",                 6,  SIXES,          { 0, 4 } },
  { "gfx1250", "ds_load_tr4_b64 v[8:9], v1",                  4,  FOURS,          { 0, 8 } },
}

local function scrambled(lane, i)
  return (lane * 64 + i + 1) * 0x9e3779b97f4a7c15 >> 40
end

describe("a transposing load", function()
  for _, case in ipairs(CASES) do
    local cpu, line, width, rows, firsts = table.unpack(case)
    it("gives each lane a column with " .. line:match "%S+", function()
      local result = run(cpu, line, width, scrambled, cpu == "gfx950" and 64 or 32)
      for lane = 0, #firsts * #rows - 1 do
        local column = packed(
          list(#rows, function(i)
            return scrambled(firsts[lane // #rows + 1] + rows[i + 1], lane % #rows)
          end),
          width
        )
        assert.same(column, result.vs(8, #column, lane), "lane " .. lane)
      end
    end)
  end

  it("reads 32 addresses in a wave of 64, whose upper lanes get the second half of each column", function()
    for _, case in ipairs { { "b128 v[8:11]", "b128 v[8:9]", 16, 2 }, { "b64 v[8:9]", "b64 v8", 8, 1 } } do
      local line, width, half = "global_load_tr_%s, v1, s[20:21]", case[3], case[4]
      local narrow = run("gfx1201", line:format(case[1]), width, scrambled, 32)
      local wild = "v_cmp_gt_u32 vcc, 32, v0; v_cndmask_b32 v1, -1, v1, vcc;"
      local wide = run("gfx1201", wild .. line:format(case[2]), width, scrambled, 64)
      for lane = 0, 63 do
        assert.same(narrow.vs(8 + lane // 32 * half, half, lane % 32), wide.vs(8, half, lane))
      end
    end
  end)

  it("needs all lanes or none, but from the LDS of gfx1250 takes all", function()
    refuses("needs all lanes", run, "gfx950", "s_mov_b64 exec, 1; ds_read_b64_tr_b8 v[8:9], v1", 8, scrambled, 64)
    local line = "v8 = 7; s_mov_b32 exec_lo, %d; ds_load_tr8_b64 v[8:9], v1"
    local function last(exec)
      return run("gfx1250", line:format(exec), 8, scrambled, 32).v(8, 31)
    end
    assert.same({ 7, last(-1) }, { last(0), last(1) })
  end)

  it("must be aligned on gfx950", function()
    refuses("not a multiple of 8", run, "gfx950", "ds_read_b64_tr_b16 v[8:9], v1 offset:4", 16, scrambled, 64)
  end)
end)
