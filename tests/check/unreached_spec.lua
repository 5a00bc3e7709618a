local command = require "tests.support.command"

local FAULTY = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\n"

---What `check` says of the object of a source.
local function checked(cpu, source)
  local object = command.run("in.s -filetype=obj -o - -mcpu=" .. cpu, { ["in.s"] = source .. "\n" })
  assert.equal(0, object.status, object.stderr)
  return command.run("check in.o", { ["in.o"] = object.stdout }).stderr
end

describe("what no symbol of an object leads to", function()
  for _, cpu in ipairs { "gfx900", "gfx1100" } do
    it("is checked on " .. cpu .. " where it ends as code does", function()
      for _, padding in ipairs { "", ".p2align 6", ".zero 12" } do
        for _, last in ipairs { "s_endpgm", "s_setpc_b64 s[30:31]", "s_branch f" } do
          local source = "f: s_endpgm\n" .. (padding .. "\n" .. FAULTY .. last .. "\n"):rep(2)
          assert.equal(2, select(2, checked(cpu, source):gsub("v1 is read before", "")))
        end
      end
    end)

    it("is quiet on " .. cpu .. " where it is padding or data", function()
      for _, rest in ipairs {
        ".p2align 8",
        ".zero 64",
        '.ascii "some text, and no code"',
        ".long 0xffffffff, 0xffffffff\n" .. FAULTY .. "s_endpgm",
        FAULTY .. ".float 0.5, -1.01, -1.02",
        FAULTY,
      } do
        assert.equal("", checked(cpu, "f: s_endpgm\n" .. rest .. "\n.p2align 2\ng: s_endpgm"))
      end
    end)
  end
end)
