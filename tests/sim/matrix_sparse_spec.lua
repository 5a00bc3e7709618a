-- SMFMAC and SWMMAC. The places go from an element to its lane and item, as the manuals' tables do.
local matrix = require "tests.support.matrix"
local sim = require "tests.support.sim"

local PAIRS = { { 0, 1 }, { 0, 2 }, { 0, 3 }, { 1, 2 }, { 1, 3 }, { 2, 3 } }

local function kept(row, k)
  return PAIRS[(row * 5 + k // 4 * (k // 4 + row)) % 6 + 1]
end

---`case.stored(row, k of the stored half)`, `case.index` likewise, and `case.input(column, k)` give a lane and an item.
---The indices are set number `case.set` of their register.
local function check(case, prefix, name)
  local to, m, k, from = name:match "^(%w+)_(%d+)x%d+x(%d+)_(%w+)"
  case.to, case.m, case.k, from = to, tonumber(m), tonumber(k), from:gsub("u", "")
  local lanes, width = case.lanes or 64, matrix.widths[from]
  local items = math.max(case.m * case.k // 2 // lanes, 32 // width)
  local operands = {
    matrix.registers("d", case.m * case.m * matrix.widths[to] // 32 // lanes),
    matrix.registers("a", items * width // 32),
    matrix.registers("b", case.m * case.k * width // 32 // lanes),
    matrix.registers("index", items // 16),
  }
  local signs = name:find "iu" and " neg_lo:[1,1,0]" or ""
  case.line = ("%s%s %s %s%s"):format(prefix, name, table.concat(operands, ", "), case.modifiers or "", signs)
  function case.a(_, i, column)
    local pair = kept(i, column)
    return (column % 4 == pair[1] or column % 4 == pair[2]) and matrix.A(0, i, column) or 0
  end
  matrix.check(case, function(put)
    matrix.each(1, case.m, case.k, function(_, i, column)
      put("b", from, matrix.B(0, column, i), case.input(i, column))
      if column % 2 == 0 then
        local place = kept(i, column)[column // 2 % 2 + 1]
        put("a", from, matrix.A(0, i, column // 4 * 4 + place), case.stored(i, column // 2))
        local lane, item = (case.index or case.stored)(i, column // 2)
        put("index", "i2", place, lane, item + (case.set or 0) * items)
      end
    end)
  end)
end

---The place of an element where `groups` groups of `m` lanes take turns along k, with `run` elements each.
local function in_turns(m, groups, run)
  return function(i, k)
    return i + k // run % groups * m, k % run + k // (run * groups) * run
  end
end

describe("SMFMAC", function()
  local function smfmac(cpu, name, more)
    local case, m, k = more or {}, name:match "_(%d+)x%d+x(%d+)"
    case.cpu, m, k = cpu, tonumber(m), tonumber(k)
    case.stored, case.input = in_turns(m, 64 // m, k * m // 128), in_turns(m, 64 // m, name:find "8$" and 16 or 8)
    function case.result(_, i, j)
      return j + i // 4 % (64 // m) * m, i % 4 + i // (256 // m) * 4
    end
    check(case, "v_smfmac_", name)
  end

  it("lays out each shape as the manuals do", function()
    for name in ("f32_16x16x32_f16 f32_32x32x16_bf16 i32_16x16x64_i8 i32_32x32x32_i8"):gmatch "%S+" do
      smfmac("gfx942", name)
    end
    local names = "f32_16x16x64_bf16 f32_32x32x32_f16 i32_16x16x128_i8 f32_32x32x64_fp8_fp8 f32_16x16x64_bf8_bf8"
    for name in names:gmatch "%S+" do
      smfmac("gfx950", name)
    end
  end)

  it("picks a set of indices by abid, unless cbsz is set or there is only one", function()
    smfmac("gfx942", "f32_16x16x32_f16", { modifiers = "abid:3", set = 3 })
    smfmac("gfx942", "i32_16x16x64_i8", { modifiers = "abid:3", set = 1 })
    smfmac("gfx942", "f32_16x16x32_f16", { modifiers = "cbsz:1 abid:3" })
    smfmac("gfx950", "f32_16x16x64_f16", { modifiers = "abid:1", set = 1 })
    smfmac("gfx950", "i32_16x16x128_i8", { modifiers = "abid:1" })
  end)

  it("refuses two indices that do not rise, unless both elements are zero", function()
    local lines = "v_mov_b32 v4, %d\nv_mov_b32 v5, 0\nv_mov_b32 v12, 0x41\n"
      .. "v_smfmac_f32_16x16x32_f16 v[0:3], v[4:5], v[8:11], v12"
    local message = sim.failure(sim.lines, "gfx942", lines:format(0x3c00))
    assert.matches("row 0 of A has the indices 1 and 0 for columns 0 to 3", message, 1, true)
    assert.equal(1, sim.lines("gfx942", lines:format(0)).instructions.matrix)
  end)
end)

describe("SWMMAC", function()
  local function swmmac(name, case)
    function case.result(_, i, j)
      return i // 8 * 16 + j + (case.lanes == 64 and i // 4 % 2 * 32 or 0), i % (256 // case.lanes)
    end
    check(case, "v_swmmac_", name)
  end

  local function rdna4(name, lanes, stored, input, set)
    local modifiers = set and "index_key:" .. set
    swmmac(name, { cpu = "gfx1201", lanes = lanes, stored = stored, input = input, set = set, modifiers = modifiers })
  end

  -- The two middle groups of lanes change places.
  local function crossed(run)
    return function(i, k)
      return i + k // run % 2 * 32 + k // (2 * run) * 16, k % run
    end
  end

  it("lays out each type as AMD's matrix calculator does, with each set of indices", function()
    rdna4("f32_16x16x32_f16", 32, in_turns(16, 2, 4), in_turns(16, 2, 8), 1)
    rdna4("f16_16x16x32_f16", 64, in_turns(16, 4, 4), in_turns(16, 4, 8), 3)
    rdna4("f32_16x16x32_fp8_fp8", 32, in_turns(16, 2, 8), in_turns(16, 2, 16))
    rdna4("i32_16x16x32_iu8", 64, crossed(4), crossed(8), 2)
    rdna4("i32_16x16x32_iu4", 32, in_turns(16, 2, 8), in_turns(16, 2, 16), 1)
    rdna4("i32_16x16x32_iu4", 64, in_turns(16, 2, 8), crossed(8), 1)
    rdna4("i32_16x16x64_iu4", 32, in_turns(16, 2, 16), in_turns(16, 2, 32))
    rdna4("i32_16x16x64_iu4", 64, crossed(8), crossed(16), 1)
  end)

  it("has the indices in the order of k on gfx1250", function()
    for name, run in pairs { f32_16x16x64_f16 = 8, f16_16x16x128_bf8_bf8 = 16, i32_16x16x128_iu8 = 16 } do
      local longer = in_turns(16, 2, 2 * run)
      swmmac(name, { cpu = "gfx1250", lanes = 32, stored = in_turns(16, 2, run), input = longer, index = longer })
    end
    local line = "v_swmmac_f32_16x16x64_f16 v[0:7], v[8:15], v[16:31], v32 index_key:1"
    assert.matches("index_key:1 is undefined", sim.failure(sim.lines, "gfx1250", line), 1, true)
  end)
end)
