-- The buffers of tideasm.std, and the loads and stores that they clip.

local script = require "tests.support.script"
local support = require "tests.support.std"
local list, sim = support.list, support.sim

local LANES, WORDS = 4, 1200

---What a dword of a buffer holds, if the word at byte 4i of memory is i + 1.
local function word_at(offset, size)
  return offset >= 0 and offset < size and offset // 4 + 1 or 0
end

local function counting()
  return sim.buffer(
    "u32",
    list(WORDS, function(index)
      return index + 1
    end)
  )
end

local ARGS = { args = { "results: *u32", "input: *u32", "size: u32", "step: u32", "back: i32" }, group_size = LANES }

for _, target in ipairs(support.targets) do
  describe("on " .. target.name, function()
    it("a load from a buffer gives 0 past its end, whichever term of the address leads there", function()
      local cases = {}
      for _, offset in ipairs { 0, 12, -8, 4080, 4096, 1 << 23 } do
        for _, terms in ipairs { "", "v", "s", "vs", "vb", "S", "Ss" } do
          cases[#cases + 1] = (offset >= 0 or terms:find "[vs]") and { offset = offset, terms = terms } or nil
        end
      end
      local code = support.kernel(target, ARGS, function(_, std, k)
        local input, lane, slot = std.buffer(k.input, k.size), std.value "lane", std.value "slot"
        std.shl_add(lane, k.item_id_x, 3, 16)
        std.mul(slot, k.item_id_x, 20)
        for index, case in ipairs(cases) do
          local x, terms = std.value("x", 5), { case.offset }
          for letter in case.terms:gmatch "%l" do
            terms[#terms + 1] = ({ v = lane, s = k.step, b = k.back })[letter]
          end
          local data = case.terms:find "S" and std.scalar("data", 5) or x
          std.load(data, input, table.unpack(terms))
          std.mov(x, data)
          std.store(x, k.results, slot, 20 * LANES * (index - 1))
        end
      end)
      for _, size in ipairs { 0, 44, 4112, 4 * WORDS } do
        local results, expected = sim.buffer("u32", 5 * LANES * #cases), {}
        sim.run { code = code, group_size = LANES, args = { results, counting(), size, 24, sim.i32(-4) } }
        for _, case in ipairs(cases) do
          for item = 0, 5 * LANES - 1 do
            local offset = case.offset + item % 5 * 4
            for letter in case.terms:gmatch "%l" do
              offset = offset + ({ v = item // 5 * 8 + 16, s = 24, b = -4 })[letter]
            end
            expected[#expected + 1] = word_at(offset, size)
          end
        end
        assert.same(expected, results:list())
      end
    end)

    it("advance moves a buffer on, down to nothing, and a store past the end is dropped", function()
      local code = support.kernel(target, ARGS, function(_, std, k)
        local input, results = std.buffer(k.input, k.size), std.buffer(k.results, 4 * LANES * 6 - 4)
        local at, x = std.value "at", std.value "x"
        std.shl(at, k.item_id_x, 2)
        std.for_each(std.scalar "round", 0, 8, function()
          std.load(x, input, at, { nt = true })
          std.store(x, results, at)
          std.advance(input, k.step)
          std.advance(results, 4 * LANES)
        end)
      end)
      for size, step in pairs { [0] = 4, [40] = 12, [400] = 132, [16] = 0x7ffffffc, [4 * WORDS] = 0 } do
        local results = sim.buffer("u32", 8 * LANES)
        sim.run { code = code, group_size = LANES, args = { results, counting(), size, step, 0 } }
        local expected = list(8 * LANES, function(index)
          return index < 6 * LANES - 1 and word_at(index // LANES * step + index % LANES * 4, size) or 0
        end)
        assert.same(expected, results:list())
      end
    end)

    it("a buffer may overlap its own base and size, and serves text and parts of a dword", function()
      local unit = support.unit(target):asm [[
        .include "tideasm/std.inc"
        kernel k, 4
          arg results, *u32
          arg input, *u8
          sgpr own, 4
          mov own[1:2], input
          mov own[0], 5
          buffer own, own[1:2], own[0]
          buffer out, results, 6
          value x
          value at
          shl at, item_id_x, 1
          load_i8 x, own, at, 1
          store_u16 x, out, at
        end_kernel]]
      local results, input = sim.buffer("i16", { 9, 9, 9, 9 }), sim.buffer("i8", { 1, -2, 3, 4, 5, 6, 7, 8 })
      sim.run { code = unit:output "hsaco", group_size = 4, args = { results, input } }
      assert.same({ -2, 4, 0, 9 }, results:list())
    end)
  end)
end

describe("a buffer", function()
  it("refuses bad operands at the user's line", function()
    -- stylua: ignore
    for call, message in pairs {
      ["buffer(v(0, 1), 16)"] = "its base is a pair of SGPRs",
      ["buffer(s(0, 1), v[0])"] = "in an SGPR or as an integer",
      ["buffer(s(0, 1), 1 << 31)"] = "from 0 to 2147483647",
      ["advance(s(0, 3), -4)"] = "from 0 to 2147483647",
      ["advance(s(0, 1), 4)"] = "which is 4 SGPRs",
      ["load(v[0], s(0, 3), v(2, 3))"] = "indices of 32 bits",
      ["load(v[0], s(0, 3), v[1], v[2])"] = "one index in a VGPR and one in an SGPR",
      ["load(v[0], s(0, 3), -4)"] = "an offset in a buffer must be",
      ["load(s[4], s(0, 3), v[1])"] = "cannot differ from lane to lane",
      ["load(s[4], s(0, 3), 2)"] = "a multiple of 4",
    } do
      script.refuses(message, "require('tideasm.std')." .. call)
    end
  end)
end)
