-- tideasm gen: writes tests for an assembler or a disassembler.

local command = require "tideasm.cli.command"

local USAGE = [[
usage: tideasm gen -mcpu=CPU [OPTIONS] [PATTERN...]

Writes a lit test that sweeps each operand of each instruction through its interesting values.
A PATTERN, such as 'v_add_*', picks mnemonics; * stands for any text and ? for one character.
]]

---@type tideasm.Flag[]
local FLAGS = {
  command.flags.mcpu,
  command.flags.mattr,
  {
    name = "format",
    value = "NAME,...",
    many = true,
    help = "only these formats, such as sop2; -format=help lists them",
  },
  {
    name = "kind",
    value = "KIND",
    choices = { "encodings", "refusals", "disassembly" },
    help = "encodings (the default), refusals or disassembly",
  },
  { name = "random", value = "COUNT", help = "draw this many random cases in place of the sweep" },
  { name = "seed", value = "N", help = "the seed for -random; 1 by default" },
  { name = "json", help = "write JSON lines in place of a lit test" },
  { name = "disputed", help = "keep the lines on which llvm-mc 22 differs" },
  command.flags.o,
}

local CASES_AT_ONCE = 1000

---@param given table
---@param flag string
---@return integer?
local function natural(given, flag)
  local text = given[flag]
  local number = text and text:find "^%d+$" and math.tointeger(tonumber(text))
  if text and not number then
    command.fail(command.BAD_USAGE, "-%s takes a whole number from 0 up, not '%s'", flag, text)
  end
  return number or nil
end

---The flags that give llvm-mc the same target. It takes the modes of a target id as attributes.
---@param given table
---@return string
local function oracle_flags(given)
  local attributes = { table.unpack(given.mattr) }
  for name, sign in given.mcpu:gmatch ":(%a+)([+-])" do
    table.insert(attributes, sign .. name)
  end
  local flags = "-triple=amdgcn -mcpu=" .. given.mcpu:match "^[^:]*"
  return attributes[1] and flags .. " -mattr=" .. table.concat(attributes, ",") or flags
end

---@param given table
---@return integer status
local function run(given)
  local catalog, formats = require("tideasm.gen.catalog").new(given), {}
  for format in (table.concat(given.format, ",") .. (given.format[1] and "," or "")):gmatch "([^,]*)," do
    table.insert(formats, format)
  end
  if formats[1] == "help" then
    command.print(table.concat(catalog:formats(), "\n"))
    return command.DONE
  elseif given.seed and not given.random then
    command.fail(command.BAD_USAGE, "-seed is for random cases; ask for some with -random=COUNT")
  end
  local request = {
    kind = given.kind or "encodings",
    forms = catalog:select(formats, { table.unpack(given) }),
    random = natural(given, "random"),
    seed = natural(given, "seed"),
    disputed = given.disputed,
  }
  local style = require("tideasm.gen.styles")[given.json and "json" or request.kind]
  local tool = require("tideasm.gen.disputes").tool(catalog.target, request.kind)
  collectgarbage "generational" -- The catalog lives throughout, and nearly all else dies at once.
  command.stream(select(2, command.paths(given)), function(write)
    local texts, spell = { style.head:format(tool, oracle_flags(given)) }, style.case
    for case in require("tideasm.gen.cases").iterate(catalog, request) do
      texts[#texts + 1] = spell(case)
      if #texts == CASES_AT_ONCE then
        if not write(table.concat(texts)) then
          return
        end
        texts = {}
      end
    end
    write(table.concat(texts))
  end)
  return command.DONE
end

return { usage = USAGE, flags = FLAGS, run = run }
