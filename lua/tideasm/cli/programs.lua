-- tideasm gen -kind=programs: the files of each program, and the user's command that -reduce runs on them.

local Catalog = require "tideasm.gen.catalog"
local command = require "tideasm.cli.command"
local core = require "tideasm.core"
local json = require "tideasm.json"
local programs = require "tideasm.gen.programs"
local subjects_among = require "tideasm.gen.programs.subjects"

-- It grows when a member goes or changes its meaning.
local JSON_VERSION = 1

local NOT_RUNNABLE, NOT_FOUND, SIGINT = 126, 127, 2

---@param word string
---@return string  as a shell reads it
local function quoted(word)
  return word:find "^[%w_/.,:=+-]+$" and word or "'" .. word:gsub("'", "'\\''") .. "'"
end

---@param given table
---@param count integer?
local function expect_usage(given, count)
  local problem = not count and "-kind=programs needs -random=COUNT"
    or (not given.o or given.o == "-") and "-kind=programs needs -o FOLDER"
    or given.cpus[2] and "-kind=programs takes one -mcpu"
    or (given.json or given.disputed) and "-kind=programs has no -" .. (given.json and "json" or "disputed")
  if problem then
    command.fail(command.BAD_USAGE, "%s", problem)
  end
end

---@param given table
---@return tideasm.programs.Workshop
local function open_workshop(given)
  local flags, choices = { "-mcpu=" .. given.mcpu }, {}
  for _, list in ipairs(given.mattr) do
    flags[#flags + 1] = "-mattr=" .. list
  end
  for _, list in ipairs(given.format) do
    choices[#choices + 1] = " -format=" .. list
  end
  for _, pattern in ipairs(given) do
    choices[#choices + 1] = " " .. quoted(pattern)
  end
  local function title(seed)
    local words = "tideasm gen %s -kind=programs -random=1 -seed=%d -o .%s"
    return words:format(table.concat(flags, " "), seed, table.concat(choices))
  end
  return { catalog = Catalog.new(given), flags = flags, title = title }
end

---@param path string
local function make_folder(path)
  for after in path:gmatch "[^/]+()" do
    local is_there, problem = core.make_folder(path:sub(1, after - 1))
    if not is_there then
      command.fail(command.BAD_INPUT, "cannot make the folder '%s': %s", path, problem)
    end
  end
end

---The JSON comes last, so the other two are whole where it is.
---@param program tideasm.programs.Program
---@param given table
---@param suffix string
---@return string  the path of the JSON
local function write(program, given, suffix)
  local kernel = program.kernel
  local size = kernel.features.wave32 and kernel.lanes == 64 and "-wave64" or ""
  local name = ("%s%s-%d%s"):format(kernel.catalog.target.name, size, program.plan.seed, suffix)
  local path = given.o:gsub("/*$", "/", 1) .. name
  command.write_text(path .. ".s", program.source)
  command.write_text(path .. ".hsaco", program.code)
  local document = {
    version = JSON_VERSION,
    cpu = given.mcpu,
    code = name .. ".hsaco",
    kernel = "program",
    group_size = kernel.lanes,
    input = kernel.input,
    output = kernel.output,
    expected = program.expected,
    results = kernel.results,
  }
  command.write_text(path .. ".json", json.encode(document) .. "\n")
  return path .. ".json"
end

---@param given table
---@param path string  of a JSON
---@param is_quiet boolean?
---@return string?  how it has failed
local function failure_of(given, path, is_quiet)
  local line = ("(%s %s)%s"):format(given.reduce, quoted(path), is_quiet and " >/dev/null 2>&1" or "")
  local has_passed, how, number = os.execute(line)
  if how == "signal" and number == SIGINT or how == "exit" and number == 128 + SIGINT then
    command.fail(command.BAD_INPUT, "the command of -reduce was interrupted")
  elseif how == "exit" and (number == NOT_RUNNABLE or number == NOT_FOUND) then
    command.fail(command.BAD_USAGE, "the command of -reduce cannot be run: %s", line)
  end
  return not has_passed and ("%s %d"):format(how, number) or nil
end

---@param workshop tideasm.programs.Workshop
---@param program tideasm.programs.Program
---@param given table
---@param failure string  which a smaller one must repeat
local function reduce(workshop, program, given, failure)
  local smallest = programs.reduce(workshop, program, function(smaller)
    return failure_of(given, write(smaller, given, "-reduced"), true) == failure
  end)
  local path = write(smallest, given, "-reduced")
  failure_of(given, path) -- to show how it fails
  local outcome = smallest.plan[1] and ("%d of %d steps are left"):format(#smallest.plan, #program.plan)
  command.print(("%s: %s"):format(path, outcome or "the command fails even on this program, which has no steps"))
end

---@param given table
---@param formats string[]
---@param count integer?
---@param seed integer
---@return integer status
return function(given, formats, count, seed)
  expect_usage(given, count)
  local workshop = open_workshop(given)
  local catalog = workshop.catalog
  local subjects = subjects_among(catalog, catalog:select(formats, { table.unpack(given) }))
  if not require("tideasm.sim.core").simulates(catalog.target.name) then
    command.fail(command.BAD_USAGE, "%s is not simulated, so its programs would have no answers", catalog.target.name)
  elseif not subjects[1] then
    command.fail(command.BAD_USAGE, "a program can hold none of these instructions; the manual lists what is left out")
  end
  make_folder(given.o)
  for index = 0, count - 1 do
    local program = programs.draw(workshop, subjects, seed + index)
    local path = write(program, given, "")
    local failure = given.reduce and failure_of(given, path)
    if failure then
      reduce(workshop, program, given, failure)
      return command.BAD_INPUT
    end
  end
  if given.reduce then
    command.print(("the command passes all %d programs"):format(count))
  end
  return command.DONE
end
