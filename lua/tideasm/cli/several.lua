-- Several inputs on one command line: sources are assembled side by side, and linked with the objects and archives.
-- What each source prints and draws is held back, so that it comes in the order of the inputs whatever -j says.

local archive = require "tideasm.object.archive"
local clang = require "tideasm.cli.clang"
local command = require "tideasm.cli.command"
local container = require "tideasm.container"
local contents = require "tideasm.container.contents"
local core = require "tideasm.core"
local disasm = require "tideasm.disasm"
local input = require "tideasm.disasm.input"

local fail, BAD_INPUT, BAD_USAGE = command.fail, command.BAD_INPUT, command.BAD_USAGE

local several = {}

---What the command does with one source.
---@class tideasm.cli.Steps
---@field assemble fun(given: table, is_listed: boolean): tideasm.Driver, string
---@field build fun(given: table, filetype: string, show: fun(unit: tideasm.Unit)): integer

---What a source has come to.
---@class tideasm.cli.Outcome
---@field bytes string  its object, if that is to be linked
---@field sites string
---@field inputs string  the paths that it has read, each ended by a NUL

local IS_SOURCE = { s = true, lua = true, asm = true }

---Whether a path names an object, an archive or other compiled code.
---A pipe is not looked into, as it can be read only once.
---@param path string
---@return boolean
function several.is_object(path)
  local is_plain = path ~= "-" and not IS_SOURCE[path:lower():match "%.(%a+)$"]
  if not (is_plain and select(2, core.real_path(path))) then
    return false
  end
  local opened, problem = io.open(path, "rb")
  local file <close> = command.check_read(path, opened, problem and problem:sub(#path + 3))
  local start = file:read(32) or ""
  return input.is_elf(start) or container.is_container(start) or container.is_bitcode(start)
end

---The flags for one of the sources.
---@param given table
---@param path string
---@return table
local function flags_for(given, path)
  local own = { path }
  for name, value in pairs(given) do
    if type(name) == "string" then
      own[name] = value
    end
  end
  own.mattr = table.move(given.mattr, 1, #given.mattr, 1, {})
  return own
end

---@param given table  for one source
---@param action fun(show: function): integer, string?, string?, string?  gives the status, and those of an outcome
---@return string[]  the status, what it has printed, its diagnostics, and the fields of its outcome
local function held_back(given, action)
  local printed, report, made = {}, {}, nil
  given.sinks = {
    print = function(line)
      printed[#printed + 1] = line .. "\n"
    end,
    log = function(line)
      report[#report + 1] = line .. "\n"
    end,
  }
  function given.on_unit(unit)
    made = unit
  end
  local is_done, status, bytes, sites, inputs = pcall(action, function(unit)
    for diagnostic in command.diagnostics(unit) do
      report[#report + 1] = command.format { diagnostic }
    end
  end)
  if not is_done then
    local failure = command.failure(status)
    failure.address = not failure.message:find(given[1], 1, true) and given[1] or nil
    status, report[#report + 1] = failure.status, command.format { failure }
  end
  if made then
    made:free()
  end
  return { tostring(status), table.concat(printed), table.concat(report), bytes or "", sites or "", inputs or "" }
end

---Runs a job for each source, and shows what they have held back.
---@param given table
---@param sources string[]
---@param job fun(given: table): string[]
---@return integer status  the worst
---@return tideasm.cli.Outcome[]
local function run_all(given, sources, job)
  -- The objects pile up and stay, so a full collection would free little.
  collectgarbage("generational", 0, 1000)
  local results = require("tideasm.workers").map(#sources, given.j, function(index)
    return job(flags_for(given, sources[index]))
  end)
  local worst, outcomes = command.DONE, {}
  for index, path in ipairs(sources) do
    local status, printed, report, bytes, sites, inputs = table.unpack(results[index] or {})
    if not inputs then
      fail(BAD_INPUT, "the process that assembled '%s' has died", path)
    end
    if printed ~= "" then
      command.write_text(nil, printed)
    end
    io.stderr:write(report)
    worst, outcomes[index] = math.max(worst, tonumber(status)), { bytes = bytes, sites = sites, inputs = inputs }
  end
  return worst, outcomes
end

---@param given table
---@param filetype "obj"|"null"
---@param steps tideasm.cli.Steps
---@return integer status
local function build_each(given, filetype, steps)
  local makers = {}
  for _, path in ipairs(given) do
    local object = clang.object_of(path)
    if several.is_object(path) then
      fail(BAD_USAGE, "'%s' needs no assembling; to link it, ask for a code object", path)
    elseif filetype == "obj" and makers[object] then
      fail(BAD_USAGE, "'%s' and '%s' would both give %s", makers[object], path, object)
    end
    makers[object] = path
  end
  if filetype == "obj" and given.o or given.MF or given.MT[1] then
    fail(BAD_USAGE, "each of several sources gets its own object, so -o, -MF and -MT cannot name it")
  end
  return (
    run_all(given, given, function(own)
      own.o = filetype == "obj" and clang.object_of(own[1]) or nil
      return held_back(own, function(show)
        return steps.build(own, filetype, show)
      end)
    end)
  )
end

---Adds an object, or the members of an archive.
---@param files tideasm.LinkFile[]
---@param path string
---@param is_whole boolean?
local function add_objects(files, path, is_whole)
  local _, bytes = input.read { path }
  local start = bytes:sub(1, 8)
  input.refuse_foreign(path, start)
  if not archive.is_archive(start) then
    if not input.is_elf(start) then
      fail(BAD_INPUT, "'%s' is a bundle; take an object out of it with clang-offload-bundler --unbundle", path)
    end
    files[#files + 1] = { name = path, bytes = bytes:sub(1) }
    return
  end
  local members, problem = archive.members(bytes)
  if not members then
    return fail(BAD_INPUT, "'%s' %s", path, problem)
  end
  for _, member in ipairs(members) do
    local name = ("%s(%s)"):format(path, member.name)
    input.refuse_foreign(name, member.bytes)
    if is_whole or input.is_elf(member.bytes) then
      files[#files + 1] = { name = name, bytes = member.bytes, is_lazy = not is_whole }
    end
  end
end

---@param given table
---@param steps tideasm.cli.Steps
---@return integer status
---@return tideasm.LinkFile[]
---@return string[] inputs  all the files that were read
local function gather(given, steps)
  local sources, index_of = {}, {}
  for position, path in ipairs(given) do
    if not several.is_object(path) then
      sources[#sources + 1], index_of[position] = path, #sources + 1
    end
  end
  local status, outcomes = run_all(given, sources, function(own)
    return held_back(own, function(show)
      local driver, system = steps.assemble(own, false)
      local unit, inputs = driver.unit, table.concat(driver.inputs, "\0") .. "\0"
      local is_ready = unit:prepare("obj", system, true)
      show(unit)
      if not is_ready then
        return BAD_INPUT
      end
      return command.DONE, unit:output("obj", system), unit:relocation_sites(), inputs
    end)
  end)
  local files, inputs, is_listed = {}, {}, {}
  for position, path in ipairs(given) do
    local outcome = outcomes[index_of[position]]
    if outcome then
      files[#files + 1] = { name = path == "-" and "<stdin>" or path, bytes = outcome.bytes, sites = outcome.sites }
    else
      add_objects(files, path, given.whole_archive[position])
    end
    for read in (outcome and outcome.inputs or path):gmatch "[^\0]+" do
      inputs[#inputs + 1], is_listed[read] = not is_listed[read] and read or nil, true
    end
  end
  return status, files, inputs
end

---@param given table
---@param steps tideasm.cli.Steps
---@return integer status
local function link(given, steps)
  local status, files, inputs = gather(given, steps)
  if status ~= command.DONE then
    return status
  end
  local _, output = command.paths(given)
  for _, read in ipairs(inputs) do
    command.protect_input(output, read)
  end
  local unit = command.new_unit(
    setmetatable({ mcpu = given.mcpu or core.processors()[1], mattr = {} }, { __index = given }),
    false
  )
  require("tideasm.cli.warnings").apply(unit, given, true)
  local header = unit:link(files, given.may_import, given.build_id)
  command.show_all(unit)
  local id = header and disasm.target_id(header)
  if not id then
    return BAD_INPUT
  elseif given.mcpu and not contents.suits(id, given.mcpu) then
    fail(BAD_INPUT, "the inputs are for %s, not for %s", id, given.mcpu)
  elseif given.MD or given.MMD or given.MF then
    require("tideasm.cli.depfile").write(given, inputs)
  end
  command.write(unit, "hsaco", output)
  return command.DONE
end

---@param given table
---@param filetype string
---@param steps tideasm.cli.Steps
---@return integer status
function several.run(given, filetype, steps)
  if filetype == "hsaco" then
    return link(given, steps)
  elseif filetype == "null" or filetype == "obj" and given.c then
    return build_each(given, filetype, steps)
  end
  local advice = "they can give a code object, as with -o k.hsaco; or with -c an object each"
  return fail(BAD_USAGE, "there are two inputs, '%s' and '%s'; %s", given[1], given[2], advice) --[[@as any]]
end

return several
