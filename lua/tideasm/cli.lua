-- The command line.

local Driver = require "tideasm.driver"
local core = require "tideasm.core"
local flags = require "tideasm.flags"

local cli = {}

local VERSION = "0.1.0"
local DONE, BAD_INPUT, BAD_USAGE = 0, 1, 2

local USAGE = [[
usage: tideasm [OPTIONS] [FILE]

Assembles a .s source, or runs a .lua generator, for an AMD GPU. No FILE, or -, is standard input.
An option takes one dash or two, and its value after = or a space.

]]

---@type tideasm.Flag[]
local FLAGS = {
  { name = "mcpu", value = "CPU", help = "the processor, such as gfx900; -mcpu=help lists them" },
  { name = "mattr", value = "+A,-B", many = true, help = "turn modes on or off; -mattr=help lists them" },
  { name = "triple", value = "TRIPLE", help = "the system; amdgcn-amd-amdhsa by default" },
  { name = "arch", value = "amdgcn", choices = { "amdgcn" }, help = "the architecture, of which there is one" },
  { name = "o", value = "FILE", joined = true, help = "the output; standard output by default" },
  {
    name = "filetype",
    value = "TYPE",
    choices = { "asm", "obj", "bin", "null" },
    help = "asm, obj, bin or null; by default obj for -o *.o, bin for -o *.bin, and else asm",
  },
  { name = "show-encoding", help = "show each instruction's bytes in an asm listing" },
  { name = "I", value = "FOLDER", many = true, joined = true, help = "search here for .include and require" },
  { name = "defsym", value = "NAME=VALUE", many = true, help = "define a symbol" },
  { name = "D", value = "NAME[=VALUE]", many = true, joined = true, help = "give scripts a value in params" },
  { name = "no-warn", help = "print no warnings" },
  { name = "help", help = "print this text" },
  { name = "version", help = "print the version" },
}

local FILETYPE_OF_EXTENSION = { o = "obj", bin = "bin" }
local SYSTEMS = { amdhsa = true, amdpal = true, mesa3d = true }

---Ends the command with a message about no line of a source.
---@param status integer
---@param format string
local function fail(status, format, ...)
  error { status = status, severity = "error", message = format:format(...) }
end

---@param diagnostic tideasm.Diagnostic
local function show(diagnostic)
  local in_colour = core.errors_go_to_terminal() and (os.getenv "NO_COLOR" or "") == "" and os.getenv "TERM" ~= "dumb"
  io.stderr:write(require("tideasm.report").format(diagnostic, in_colour))
end

---@param triple string
---@return string
local function system_of(triple)
  if triple:match "^[^-]*" ~= "amdgcn" then
    fail(BAD_USAGE, "the triple '%s' is not for amdgcn; try amdgcn-amd-amdhsa", triple)
  end
  for part in triple:gmatch "[^-]+" do
    if SYSTEMS[part] then
      return part
    end
  end
  return "none"
end

---@param unit tideasm.Unit
---@param attributes string
local function set_attributes(unit, attributes)
  for sign, name in attributes:gmatch "([+-]?)([^,]+)" do
    if not unit:set_attribute(name, sign ~= "-") then
      local hint = require "tideasm.suggest"(name, core.attributes())
      fail(BAD_USAGE, "unknown attribute '%s'%s", name, hint ~= "" and hint or "; -mattr=help lists them")
    end
  end
end

---@param unit tideasm.Unit
---@param definition string
local function define_symbol(unit, definition)
  local name, text = definition:match "^([%a_.$][%w_.$?]*)=(.*)$"
  local value = name and unit:evaluate(text)
  if not value then
    fail(BAD_USAGE, "-defsym takes NAME=INTEGER, and '%s' is not that", definition)
  end
  unit:assign(name, value --[[@as integer]])
end

---@param given table
---@param filetype string
---@return tideasm.Driver
local function new_driver(given, filetype)
  if not given.mcpu then
    fail(BAD_USAGE, "no processor is named; give one with -mcpu, such as -mcpu=gfx900")
  end
  local listing = filetype ~= "asm" and "none" or given["show-encoding"] and "encodings" or "text"
  local unit = core.new(given.mcpu, listing, given["no-warn"])
  if not unit then
    local hint = require "tideasm.suggest"(given.mcpu, core.processors())
    fail(BAD_USAGE, "unknown processor '%s'%s", given.mcpu, hint ~= "" and hint or "; -mcpu=help lists them")
  end
  ---@cast unit tideasm.Unit
  set_attributes(unit, table.concat(given.mattr, ","))
  for _, definition in ipairs(given.defsym) do
    define_symbol(unit, definition)
  end
  local params = {}
  for _, definition in ipairs(given.D) do
    local name, equals, value = definition:match "^([^=]+)(=?)(.*)$"
    if not name then
      fail(BAD_USAGE, "-D takes NAME or NAME=VALUE, and '%s' is not that", definition)
    end
    params[name] = equals == "" or value
  end
  return Driver.new(unit, { include_dirs = given.I, params = params })
end

---@param given table
---@return integer status
local function assemble(given)
  if given[2] then
    fail(BAD_USAGE, "there are two inputs, '%s' and '%s'; give one, and .include the other", given[1], given[2])
  end
  local input, output = given[1] ~= "-" and given[1] or nil, given.o ~= "-" and given.o or nil
  local filetype = given.filetype or FILETYPE_OF_EXTENSION[output and output:match "%.(%w+)$"] or "asm"
  local system = system_of(given.triple or "amdgcn-amd-amdhsa")
  local driver = new_driver(given, filetype)
  local unit, path = driver.unit, input or "<stdin>"

  local source, unreadable = unit:read_source(input)
  if not source then
    fail(BAD_INPUT, "cannot read '%s': %s", path, unreadable)
  end
  driver.sources[path] = source
  driver:main(path, source --[[@as tideasm.Source]])
  for index = 1, math.maxinteger do
    local diagnostic = unit:diagnostic(index)
    if not diagnostic then
      break
    end
    show(diagnostic)
  end

  for read in pairs(driver.sources) do
    if output and core.is_same_file(output, read) then
      fail(BAD_USAGE, "the output '%s' is also an input", output)
    end
  end
  if filetype ~= "null" and (not unit:failed() or filetype == "asm" and not output) then
    local written, problem = unit:write(filetype, output, system)
    if not written then
      fail(BAD_INPUT, "cannot write '%s': %s", output or "<stdout>", problem)
    end
  end
  return unit:failed() and BAD_INPUT or DONE
end

---@param arguments string[]
---@return integer status
local function run(arguments)
  local given, problem = flags.parse(FLAGS, arguments)
  if not given then
    fail(BAD_USAGE, "%s", problem)
  elseif given.help then
    io.write(USAGE, flags.describe(FLAGS))
  elseif given.version then
    print("tideasm " .. VERSION)
  elseif given.mcpu == "help" or given.mattr[1] == "help" then
    print(table.concat(given.mcpu == "help" and core.processors() or core.attributes(), "\n"))
  else
    return assemble(given)
  end
  return DONE
end

---@param arguments string[]
---@return integer status
function cli.main(arguments)
  local finished, result = pcall(run, arguments)
  if finished then
    return result
  end
  local failure = type(result) == "table" and result or { severity = "error", message = tostring(result) }
  show(failure)
  return failure.status or BAD_INPUT
end

return cli
