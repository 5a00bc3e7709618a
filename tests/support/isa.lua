-- Specs for instructions, written as tables of lines.
local assert = require "luassert"
local command = require "tests.support.command"

local isa = {}

---Each case is a line and its words in hexadecimal, as the manuals show them: "d86c0010 00000001". The listing must
---show the line as it is, or as the case's third entry. `target` is a processor, and any more flags.
function isa.encodes(target, cases)
  local lines, expected, got = {}, {}, {}
  for i, case in ipairs(cases) do
    lines[i], expected[i] = case[1] .. "\n", ("%s = %s"):format(case[3] or case[1], case[2])
  end
  local result = command.assemble(table.concat(lines), "-show-encoding -no-warn -mcpu=" .. target)
  assert.equal("", result.stderr)
  for text, bytes in result.stdout:gmatch "\t([^\n]-) *; encoding: %[([^\n]*)%]" do
    got[#got + 1] = text .. " = " .. bytes:gsub("0x(..),0x(..),0x(..),0x(..)", "%4%3%2%1"):gsub(",", " ")
  end
  assert.same(expected, got)
end

---Each case is a line and the whole text of its error.
function isa.refuses(target, cases)
  local lines, expected, got = {}, {}, {}
  for i, case in ipairs(cases) do
    lines[i], expected[i] = case[1] .. "\n", case[2]
  end
  local errors = command.errors(table.concat(lines), "-mcpu=" .. target)
  for line, message in errors:gmatch "in%.s:(%d+):%d+: error: ([^\n]*)" do
    got[tonumber(line)] = message
  end
  assert.same(expected, got)
end

return isa
