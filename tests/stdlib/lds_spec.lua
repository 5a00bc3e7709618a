local script = require "tests.support.script"

local PRELUDE = "local lds = require 'tideasm.lds' "

local function emits(instructions, source, flags)
  script.emits(instructions, PRELUDE .. source, flags)
end

describe("tideasm.lds", function()
  it("takes the widest access that the alignment allows", function()
    emits({ "ds_read_b128 v[4:7], v0" }, "lds.read(v(4, 7), v[0], { align = 16 })")
    emits({ "ds_read2_b64 v[4:7], v0 offset1:1" }, "lds.read(v(4, 7), v[0], { align = 8 })")
    emits({ "ds_write2_b32 v0, v4, v5 offset1:1", "ds_write_b32 v0, v6 offset:8" }, "lds.write(v[0], v(4, 6))")
  end)

  it("takes only what the target has, by the target's names", function()
    local source = "lds.write(v[0], v(4, 7), { align = 16 })"
    emits({ "ds_write2_b64 v0, v[4:5], v[6:7] offset1:1" }, source, "-mcpu=gfx600")
    emits({ "ds_store_b128 v0, v[4:7]" }, source, "-mcpu=gfx1100")
  end)

  it("starts narrow where that leads to a boundary", function()
    emits(
      { "ds_read_b32 v4, v0 offset:12", "ds_read_b128 v[5:8], v0 offset:16" },
      "lds.read(v(4, 8), v[0], { offset = 12, align = 16 })"
    )
  end)

  it("overwrites its address last", function()
    emits({ "ds_read_b32 v2, v0 offset:8", "ds_read2_b32 v[0:1], v0 offset1:1" }, "lds.read(v(0, 2), v[0])")
  end)

  it("reads each dword once, from its place, in an aligned access, whatever the target and the layout", function()
    for _, cpu in ipairs { "gfx600", "gfx900", "gfx90a" } do
      local cases, source = {}, { PRELUDE }
      for count = 1, 9 do
        for _, offset in ipairs { 0, 4, 8, 12, 1008, 2032, 65496 } do
          for _, align in ipairs { 4, 8, 16 } do
            local case = { first = 4 + #cases % 2, count = count, offset = offset, align = align }
            cases[#cases + 1] = case
            local call = "lds.read(v(%d, %d), v[0], { offset = %d, align = %d })"
            source[#source + 1] = call:format(case.first, case.first + count - 1, offset, align)
          end
        end
      end
      local run = script.generate(table.concat(source, "\n"), "-mcpu=" .. cpu)
      assert.equal("", run.stderr)
      local index = 0
      for _, case in ipairs(cases) do
        local done = 0
        while done < case.count do
          index = index + 1
          local line = run.instructions[index]
          local paired, bits, first = line:match "^ds_read(2?)_b(%d+) v%[?(%d+)"
          local size = bits // 8
          local offset = paired == "" and tonumber(line:match "offset:(%d+)" or 0)
            or (line:match "offset0:(%d+)" or 0) * size
          local needed = size == 12 and 16 or size
          assert.same({ case.first + done, case.offset + 4 * done }, { tonumber(first), offset }, line)
          assert.is_true(case.align >= needed and offset % needed == 0, line)
          if paired ~= "" then
            assert.equal(offset + size, line:match "offset1:(%d+)" * size, line)
          end
          done = done + (paired == "" and 1 or 2) * size // 4
        end
        assert.equal(case.count, done)
      end
      assert.equal(#run.instructions, index)
    end
  end)

  it("refuses a copy that it cannot make", function()
    script.refuses("pass the largest DS offset", PRELUDE .. "lds.read(v(0, 1), v[2], { offset = 65532 })")
    script.refuses("offset 2 is not a multiple of 4", PRELUDE .. "lds.read(v[0], v[2], { offset = 2 })")
    script.refuses("align 12 is not a power of two", PRELUDE .. "lds.read(v[0], v[2], { align = 12 })")
    script.refuses("not 'ofset'", PRELUDE .. "lds.read(v[0], v[2], { ofset = 4 })")
    script.refuses("the data must be vector registers, not s0", PRELUDE .. "lds.read(s[0], v[2])")
    script.refuses("the address must be one VGPR, not v[0:3]", PRELUDE .. "lds.write(v(0, 3), v[4])")
  end)

  it("serves text", function()
    local run = script.assemble '.include "tideasm/lds.inc"\nlds_read v[4:7], v0, 32, 16\nlds_write v0, v4'
    assert.same({ "ds_read_b128 v[4:7], v0 offset:32", "ds_write_b32 v0, v4" }, run.instructions)
  end)
end)
