-- From flags to a unit and its driver: the one way for the command, the Lua module and the C library.

local Driver = require "tideasm.driver"
local clang = require "tideasm.cli.clang"
local command = require "tideasm.cli.command"

local fail, BAD_USAGE = command.fail, command.BAD_USAGE

local setup = {}

local DEFAULT_TRIPLE = "amdgcn-amd-amdhsa"
local SYSTEMS = { amdhsa = true, amdpal = true, mesa3d = true }
local MOST_INDENT = 256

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
---@param definition string
local function define_symbol(unit, definition)
  local name, text = definition:match "^([%a_.$][%w_.$?]*)=(.*)$"
  local value = name and unit.symbols:evaluate(text)
  if not value then
    fail(BAD_USAGE, "-defsym takes NAME=INTEGER, and '%s' is not that", definition)
  end
  unit.symbols:assign(name, value --[[@as integer]])
end

---@param given table
---@param flag string
---@return number?
local function read_limit(given, flag)
  local limit = given[flag] and tonumber(given[flag])
  if given[flag] and not (limit and limit >= 0) then
    fail(BAD_USAGE, "-%s cannot be '%s'; it takes a number, or 0 for no limit", flag, given[flag])
  end
  return limit
end

---@param definitions string[]
---@param json string?
---@return table<string, { text: string|true|nil, value: any }>
local function read_params(definitions, json)
  local params, members = {}, json and json:find "^%s*{" and require("tideasm.json").decode(json)
  if json and not members then
    fail(BAD_USAGE, "-params takes a JSON object, such as {\"tile\": [64, 32]}, and '%s' is not that", json)
  end
  for name, value in next, members or {} do
    params[name] = { value = value }
  end
  for _, definition in ipairs(definitions) do
    local name, equals, value = definition:match "^([^=]+)(=?)(.*)$"
    if not name then
      fail(BAD_USAGE, "-D takes NAME or NAME=VALUE, and '%s' is not that", definition)
    end
    params[name] = { text = equals == "" or value }
  end
  return params
end

---@param given table
---@return tideasm.DwarfOptions
local function read_dwarf(given)
  local maps, folder = {}, given["fdebug-compilation-dir"]
  for index, map in ipairs(given["fdebug-prefix-map"] or {}) do
    local from, to = map:match "^([^=]*)=(.*)$"
    if not from then
      fail(BAD_USAGE, "a prefix map is OLD=NEW, and '%s' is not that", map)
    end
    maps[index] = { from = from, to = to }
  end
  return {
    version = tonumber(given["dwarf-version"] or ""),
    folder = folder ~= "" and folder or nil,
    main_name = given["main-file-name"] ~= "" and given["main-file-name"] or nil,
    prefix_maps = maps,
  }
end

---What a pattern captures after a directive, on each line that begins with it. The search is plain, as a pattern would
---take longer over a large source than assembling it does.
---@param text string
---@param directive string
---@param pattern string
---@return string[]
local function operands_of(text, directive, pattern)
  local found, at = {}, text:find(directive, 1, true)
  while at do
    local before = "\n" .. text:sub(math.max(at - MOST_INDENT, 1), at - 1)
    if before:find "[\r\n][ \t\xef\xbb\xbf]*$" then
      found[#found + 1] = text:match("^[ \t]*" .. pattern, at + #directive)
    end
    at = text:find(directive, at + 1, true)
  end
  return found
end

---Adds to the flags the target that a source states with .amdgcn_target.
---@param given table
---@param text string
function setup.adopt_target(given, text)
  local ids, advice = operands_of(text, ".amdgcn_target", '"([^"\r\n]*)"'), "give one with -mcpu, such as -mcpu=gfx900"
  for _, id in ipairs(ids) do
    if id ~= ids[1] then
      fail(BAD_USAGE, "the source names two processors, in %s and %s; %s", ids[1], id, advice)
    end
  end
  local triple, cpu = (ids[1] or ""):match "^([^-]*%-[^-]*%-[^-]*%-[^-]*)%-(.+)$"
  if not cpu then
    fail(BAD_USAGE, "no processor is named, by a flag or by .amdgcn_target; %s", advice)
  end
  given.mcpu, given.triple = cpu, given.triple or triple:match "^(.-)%-?$"
  -- A target id has no wave size, so only the descriptors can tell it.
  if table.concat(operands_of(text, ".amdhsa_wavefront_size32", "(%S+)")):find "^0+$" then
    table.insert(given.mattr, 1, "+wavefrontsize64")
  end
end

---Raises a bad flag as command.fail does.
---@param given table  the flags of tideasm.cli.commands.assemble, as flags.parse gives them
---@param is_listed boolean  whether the unit keeps a listing
---@param sinks { print: fun(message: string), log: fun(message: string) }  as in tideasm.DriverOptions
---@return tideasm.Driver
---@return string system  for the unit's `prepare`, `write` and `output`
function setup.new_driver(given, is_listed, sinks)
  local triple = given.triple or DEFAULT_TRIPLE
  local system = given.triple and system_of(triple) or "amdhsa"
  local unit = command.new_unit(given, is_listed)
  if given.W[1] or given["fatal-warnings"] then
    require("tideasm.cli.warnings").apply(unit, given, clang.is_meant(given))
  end
  for _, definition in ipairs(given.defsym) do
    define_symbol(unit, definition)
  end
  if given["amdhsa-code-object-version"] then
    unit:set_code_object_version(math.tointeger(given["amdhsa-code-object-version"]) --[[@as integer]])
  end
  local options = {
    include_dirs = given.I,
    params = read_params(given.D, given.params),
    host_params = given.host_params,
    triple = triple,
    system = system,
    debug = given.g,
    dwarf = read_dwarf(given),
    legacy_altmacro = given["legacy-altmacro"],
    allow_system = given["allow-system"],
    no_scripts = given.no_scripts,
    leaves_check = given.leaves_check,
    no_fold = given["no-fold"],
    script_memory = read_limit(given, "script-memory"),
    script_seconds = read_limit(given, "script-seconds"),
    print = sinks.print,
    log = sinks.log,
  }
  return Driver.new(unit, options), system
end

return setup
