-- The loads and stores of tideasm.std, at offsets around the limits of each generation.

local support = require "tests.support.std"
local list, sim = support.list, support.sim

local LANES, SLOT = 2, 256
-- stylua: ignore
local OFFSETS = {
  0, 4, -4, 2044, 2048, -2048, -2052, 4080, 4092, 4096, -4096, -4100, (1 << 20) - 4, 1 << 20, (1 << 23) - 4, 1 << 23,
  -1 << 23, (-1 << 23) - 4, 1 << 31, 0xfffffffc, 1 << 32, -1 << 40,
}
local LDS_OFFSETS = { 0, 2, 8, -4, 1012, 1020, 2040, 65520, 65532, 65536, 1 << 20 }
local PARTS = { u8 = "I1", i8 = "i1", u16 = "I2", i16 = "i2" }
local SHAPES = { 1, 2, 3, 4, 5, 7, 8, 19, "u8", "i8", "u16", "i16" }

local function pick(choices)
  return choices[math.random(#choices)]
end

local function random_bytes(count)
  return string.char(table.unpack(list(count, function()
    return math.random(0, 255)
  end)))
end

---What a load of that shape puts into its registers.
local function loaded(shape, bytes, at)
  if PARTS[shape] then
    return ("<I4"):pack(("<" .. PARTS[shape]):unpack(bytes, at + 1) & 0xffffffff)
  end
  return bytes:sub(at + 1, at + 4 * shape)
end

local function suffix(shape, is_store)
  return PARTS[shape] and "_" .. (is_store and shape:gsub("i", "u") or shape) or ""
end

---Registers that start at any number.
local function anywhere(std, file, count)
  local skip = math.random(0, 1)
  return std[file .. "gpr"]("some", count + skip)(skip, skip + count - 1)
end

---Runs `body` for each case. It has a slot of the results for each lane, and `expect` says how each must start.
local function run(target, cases, body, expect)
  local input = random_bytes(LANES * SLOT)
  local options = { args = { "results: *u8", "input: *u8" }, group_size = LANES }
  local code = support.kernel(target, options, function(_, std, k)
    local lane = std.vgpr "lane"
    std.lds("slots", LANES * SLOT)
    std.mul(lane, k.item_id_x, SLOT)
    for index, case in ipairs(cases) do
      std.scope(function()
        body(std, k, case, lane, (index - 1) * LANES * SLOT)
      end)
    end
  end)
  local results = sim.buffer("u8", #cases * LANES * SLOT)
  sim.run { code = code, group_size = LANES, args = { results, sim.buffer("u8", input) } }
  local bytes = results:string()
  for index, case in ipairs(cases) do
    for lane = 0, LANES - 1 do
      local at, expected = ((index - 1) * LANES + lane) * SLOT, expect(case, input, lane * SLOT)
      local title = ("%s, offset %d, %s, lane %d"):format(case.shape, case.offset, case.form, lane)
      assert.equal(expected .. ("\0"):rep(SLOT - #expected), bytes:sub(at + 1, at + SLOT), title)
    end
  end
end

local function cases_of(offsets, forms, shapes)
  local cases = {}
  for _, offset in ipairs(offsets) do
    for _, form in ipairs(forms) do
      cases[#cases + 1] = { offset = offset, form = form, shape = pick(shapes) }
    end
  end
  return cases
end

local function size_of(case)
  return PARTS[case.shape] and 1 or case.shape
end

---The terms of the address `pointer + extra`, plus `lane` unless all are scalar. A form has the files of the base and
---the index.
local function terms(std, case, pointer, extra, lane, base)
  local base_file, index_file = case.form:match "(.)(.?)"
  base = base or anywhere(std, base_file, 2)
  std.add(base, pointer, extra - case.offset - (index_file ~= "" and 0x80000010 or 0))
  if base_file == "v" and index_file ~= "v" then
    std.add(base, base, lane)
  end
  if index_file == "" then
    return base, case.offset
  end
  local index = anywhere(std, index_file, 1)
  std.add(index, index_file == "v" and lane or 0, 0x80000010)
  return base, index, case.offset
end

local function expect_load(case, input, at)
  return loaded(case.shape, input, case.form:find "v" and at or 0)
end

local function expect_store(case, input, at)
  return input:sub(at + 1, at + (PARTS[case.shape] and PARTS[case.shape]:packsize() or 4 * case.shape))
end

for seed, target in ipairs(support.targets) do
  describe("on " .. target.name, function()
    before_each(function()
      math.randomseed(seed)
    end)

    it("load reads global memory, even over its own address", function()
      run(target, cases_of(OFFSETS, { "v", "vv", "vs", "s", "sv", "ss" }, SHAPES), function(std, k, case, lane, slot)
        local data = anywhere(std, target.cpu == "gfx942" and pick { "v", "a" } or "v", size_of(case))
        local own = data.file == "v" and #data > 2 and case.form:find "^v" and pick { data(1, 2), false }
        std["load" .. suffix(case.shape)](data, terms(std, case, k.input, 0, lane, own))
        std.store(data, k.results, lane, slot)
      end, expect_load)
    end)

    it("load reads into SGPRs, even over its own address", function()
      run(target, cases_of(OFFSETS, { "s", "ss" }, { 1, 2, 3, 4, 8, 16, 23 }), function(std, k, case, lane, slot)
        local data, copy = anywhere(std, "s", case.shape), std.vgpr("copy", case.shape)
        std.load(data, terms(std, case, k.input, 0, lane, #data > 1 and pick { data(0, 1), false }))
        std.mov(copy, data)
        std.store(copy, k.results, lane, slot)
      end, expect_load)
    end)

    it("store writes its bytes and no others", function()
      run(target, cases_of(OFFSETS, { "v", "vv", "vs", "sv" }, SHAPES), function(std, k, case, lane, slot)
        local data = anywhere(std, "v", size_of(case))
        std.load(data, k.input, lane)
        std["store" .. suffix(case.shape, true)](data, terms(std, case, k.results, slot, lane))
      end, expect_store)
    end)

    it("lds_load reads what lds_store wrote", function()
      local forms = { "v load", "v store", "v aligned load", "v aligned store", "s load", "constant load" }
      run(target, cases_of(LDS_OFFSETS, forms, SHAPES), function(std, k, case, lane, slot)
        local data, address = anywhere(std, "v", size_of(case)), anywhere(std, case.form:match "^s" or "v", 1)
        local is_store, align =
          case.form:find "store", case.form:find "aligned" and (case.offset | 16) & -(case.offset | 16)
        local moved = { address, case.offset, align and align >= 4 and align or nil }
        std.sub(address, case.form:find "^v" and lane or 0, case.offset)
        moved[1] = case.form:find "constant" and -case.offset or address
        std.load(data, k.input, lane)
        std["lds_store" .. suffix(case.shape, true)](data, table.unpack(is_store and moved or { lane }))
        std.barrier()
        std.mov(data, 0)
        std["lds_load" .. suffix(case.shape)](data, table.unpack(is_store and { lane } or moved))
        std.store(data, k.results, lane, slot)
      end, function(case, input, at)
        return loaded(case.shape, input, case.form:find "^v" and at or 0)
      end)
    end)
  end)
end
