-- tideasm gen: writes tests for an assembler, a disassembler or an emulator.

local command = require "tideasm.cli.command"

local USAGE = [[
usage: tideasm gen -mcpu=CPU [OPTIONS] [PATTERN...]
       tideasm gen -mcpu=CPU -kind=programs -random=COUNT [-reduce=COMMAND] -o FOLDER [PATTERN...]
       tideasm gen -update [-check] [-sort] [-unique] [-round-trip] FILE...

Writes a lit test that sweeps each operand of each instruction through its interesting values.
A PATTERN, such as 'v_add_*', picks mnemonics; * stands for any text and ? for one character.
With -kind=programs, it writes random kernels with their inputs and answers, to test an emulator.
With -update, it brings the CHECK lines of your own tests up to date, from their RUN lines.
]]

---@type tideasm.Flag[]
local FLAGS = {
  {
    name = "mcpu",
    value = "CPU",
    help = "the processor; several give one test with a prefix for each",
    keep = function(given, cpu)
      given.mcpu, given.cpus = cpu, given.cpus or {}
      table.insert(given.cpus, cpu)
    end,
  },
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
    choices = { "encodings", "refusals", "disassembly", "invalid", "programs" },
    help = "encodings (the default), refusals, disassembly, invalid or programs",
  },
  { name = "random", value = "COUNT", help = "draw this many random cases in place of the sweep" },
  { name = "seed", value = "N", help = "the seed for -random; 1 by default" },
  { name = "json", help = "write JSON lines in place of a lit test" },
  { name = "disputed", help = "keep the lines on which llvm-mc 22 differs" },
  { name = "reduce", value = "COMMAND", help = "shrink the first program on whose JSON this command fails" },
  command.flags.o,
  { name = "update", help = "rewrite the checks of these files" },
  { name = "check", help = "with -update, only report those that are out of date" },
  { name = "sort", help = "with -update, sort the cases" },
  { name = "unique", help = "with -update, take out the cases that come twice" },
  { name = "round-trip", help = "with -update, add RUN lines that disassemble the bytes again" },
}

local FOR_UPDATE = { update = true, check = true, sort = true, unique = true, ["round-trip"] = true }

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
---@param formats string[]
---@return tideasm.gen.Target[]
local function targets_of(given, formats)
  local targets, is_named = {}, {}
  for _, cpu in ipairs(given.cpus) do
    local own = { mcpu = cpu, mattr = given.mattr }
    local catalog = require("tideasm.gen.catalog").new(own)
    local request = {
      kind = given.kind,
      forms = catalog:select(formats, { table.unpack(given) }),
      random = natural(given, "random"),
      seed = natural(given, "seed"),
      disputed = given.disputed,
    }
    local prefix = cpu:upper():gsub(":(%a+)%-", "_NO%1"):gsub(":(%a+)%+", "_%1")
    local cases = require("tideasm.gen.cases").iterate(catalog, request)
    targets[#targets + 1] = not is_named[cpu]
        and { cpu = cpu, catalog = catalog, flags = oracle_flags(own), prefix = prefix, cases = cases }
      or nil
    is_named[cpu] = true
  end
  return targets
end

---@param given table
---@param targets tideasm.gen.Target[]
---@param write fun(text: string)
local function write_cases(given, targets, write)
  if given.json then
    local spell = require("tideasm.gen.styles").json
    for _, target in ipairs(targets) do
      for case in target.cases do
        case.cpu = targets[2] and target.cpu
        write(spell(case))
      end
    end
  elseif targets[2] then
    require("tideasm.gen.lit").for_several(given.kind, targets, write)
  else
    require("tideasm.gen.lit").for_one(given.kind, targets[1], write)
  end
end

---@param given table
---@return integer status
local function run(given)
  for _, flag in ipairs(FLAGS) do
    local value = given[flag.name]
    if (flag.many and value[1] or not flag.many and value) and FOR_UPDATE[flag.name] ~= given.update then
      local format = given.update and "-update takes all from the RUN lines, so it has no -%s" or "-%s is for -update"
      command.fail(command.BAD_USAGE, format, flag.name)
    end
  end
  collectgarbage "generational" -- The catalog lives throughout, and nearly all else dies at once.
  if given.update then
    return require "tideasm.cli.update"(given)
  end
  local formats = {}
  for format in (table.concat(given.format, ",") .. (given.format[1] and "," or "")):gmatch "([^,]*)," do
    table.insert(formats, format)
  end
  command.expect_processor(given)
  if formats[1] == "help" then
    command.print(table.concat(require("tideasm.gen.catalog").new(given):formats(), "\n"))
    return command.DONE
  elseif given.seed and not given.random then
    command.fail(command.BAD_USAGE, "-seed is for random cases; ask for some with -random=COUNT")
  end
  if given.kind == "programs" then
    return require "tideasm.cli.programs"(given, formats, natural(given, "random"), natural(given, "seed") or 1)
  elseif given.reduce then
    command.fail(command.BAD_USAGE, "-reduce is for -kind=programs")
  end
  given.kind = given.kind or "encodings"
  local targets = targets_of(given, formats)
  command.stream(select(2, command.paths(given)), function(write)
    local batches = coroutine.wrap(function()
      local texts = {}
      write_cases(given, targets, function(text)
        texts[#texts + 1] = text
        if #texts == CASES_AT_ONCE then
          coroutine.yield(table.concat(texts))
          texts = {}
        end
      end)
      coroutine.yield(table.concat(texts))
    end)
    for batch in batches do
      if not write(batch) then
        return
      end
    end
  end)
  return command.DONE
end

return { usage = USAGE, flags = FLAGS, run = run }
