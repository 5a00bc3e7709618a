-- tideasm.sim: runs a kernel of a code object on buffers, with no GPU.

if not package.preload["tideasm.core"] then
  require "tideasm.native"
end

local arguments = require "tideasm.sim.arguments"
local core = require "tideasm.sim.core"
local dispatch = require "tideasm.sim.dispatch"
local fault = require "tideasm.sim.fault"
local profile = require "tideasm.sim.profile"
local program = require "tideasm.sim.program"
local refuse = require "tideasm.sim.refuse"

local sim = { buffer = core.buffer }

local show = arguments.show

---@class tideasm.sim.Options
---@field code string  the bytes of a code object
---@field kernel string?  may be left out if there is only one
---@field groups integer|integer[]|nil  workgroups, in up to three dimensions; 1 by default
---@field group_size integer|integer[]|nil  work-items in each; by default as the metadata has it
---@field args any[]|tideasm.sim.Packed|nil
---@field dynamic_lds integer?  bytes, after those that the descriptor asks for
---@field dynamic_stack integer?  bytes of scratch for each lane, likewise
---@field max_steps integer?  instructions, for all the waves of one workgroup
---@field trace fun(wave: tideasm.sim.Wave)?  called before each instruction
---@field unchecked boolean?  races in the LDS and missing waits are not looked for
---@field profile boolean?  the run is also timed, on the model of one compute unit

---Those options, checked and with their defaults.
---@class tideasm.sim.Request: tideasm.sim.Options
---@field groups integer[]
---@field group_size integer[]
---@field dimensions integer
---@field args any[]|tideasm.sim.Packed
---@field dynamic_lds integer
---@field max_steps integer

local MAX_STEPS = 50000000
local OPTIONS = {
  "code",
  "kernel",
  "groups",
  "group_size",
  "args",
  "dynamic_lds",
  "dynamic_stack",
  "max_steps",
  "trace",
  "unchecked",
  "profile",
}
for _, name in ipairs(OPTIONS) do
  OPTIONS[name] = true
end

---@param name string
---@param value any
---@param least integer
---@param most integer
---@return integer
local function integer(name, value, least, most)
  local number = type(value) == "number" and math.tointeger(value)
  if not number or number < least or number > most then
    refuse("%s must be an integer from %d to %d, not %s", name, least, most, show(value))
  end
  return number --[[@as integer]]
end

---@param name string
---@param value any
---@param most integer
---@return integer[] sizes  in x, y and z
---@return integer dimensions  that were given
local function axes(name, value, most)
  if type(value) ~= "table" then
    return { integer(name, value, 1, most), 1, 1 }, 1
  end
  local sizes, count = { 1, 1, 1 }, 0
  for _ in pairs(value) do
    count = count + 1
  end
  if count < 1 or count > 3 or count ~= #value then
    refuse("%s must be a number, or a list of one to three", name)
  end
  for axis = 1, count do
    sizes[axis] = integer(("%s[%d]"):format(name, axis), value[axis], 1, most)
  end
  return sizes, count
end

---@param options any
---@return tideasm.sim.Request
local function request_of(options)
  if type(options) ~= "table" then
    refuse("sim.run takes a table of options, not %s", show(options))
  end
  for name in pairs(options) do
    if type(name) ~= "string" or not OPTIONS[name] then
      refuse("unknown option '%s'%s", name, require("tideasm.core").suggest(tostring(name), OPTIONS))
    end
  end
  if type(options.code) ~= "string" then
    refuse("code must be the bytes of a code object, not %s", show(options.code))
  end
  local groups, group_axes = axes("groups", options.groups == nil and 1 or options.groups, 0xffffffff)
  local group_size, item_axes = nil, 1
  if options.group_size ~= nil then
    group_size, item_axes = axes("group_size", options.group_size, 1024)
  end
  for _, row in ipairs {
    { "kernel", "string" },
    { "args", "table" },
    { "trace", "function" },
    { "unchecked", "boolean" },
    { "profile", "boolean" },
  } do
    local name, wanted = table.unpack(row)
    if options[name] ~= nil and type(options[name]) ~= wanted then
      refuse("%s must be a %s, not %s", name, wanted, show(options[name]))
    end
  end
  local function count(name, least, most)
    return options[name] ~= nil and integer(name, options[name], least, most) or nil
  end
  return {
    code = options.code,
    kernel = options.kernel,
    groups = groups,
    group_size = group_size,
    dimensions = math.max(group_axes, item_axes),
    args = options.args or {},
    dynamic_lds = count("dynamic_lds", 0, 0xffffffff) or 0,
    dynamic_stack = count("dynamic_stack", 0, 0xffffffff),
    max_steps = count("max_steps", 1, math.maxinteger) or MAX_STEPS,
    unchecked = options.unchecked,
    profile = options.profile,
  }
end

---@param options any
---@return tideasm.sim.Plan
---@return tideasm.sim.Program
---@return tideasm.check.Kernel
local function prepare(options)
  local request = request_of(options)
  local loaded = program.load(request.code)
  if not core.simulates(loaded.file.processor) then
    refuse("the code is for %s, which is not simulated; gfx7 and later are", loaded.file.processor)
  end
  local kernel = program.kernel(loaded, request.kernel)
  request.group_size = request.group_size or dispatch.own_group_size(kernel)
  for axis = request.dimensions + 1, 3 do
    request.dimensions = request.group_size[axis] > 1 and axis or request.dimensions
  end
  return dispatch.plan(loaded, kernel, request), loaded, kernel
end

---Gives what a protected call has returned, or raises its error at the caller of the function that calls this.
---@param is_done boolean
---@param ... any
---@return any ...
local function passed_on(is_done, ...)
  if not is_done then
    error(require("tideasm.cli.command").failure((...)).message, 3)
  end
  return ...
end

---Runs a grid to its end. What is wrong with the options or goes wrong in the kernel is raised.
---@param options tideasm.sim.Options
---@return tideasm.sim.Counts
function sim.run(options)
  local plan, loaded, kernel = passed_on(pcall(prepare, options))
  local result = core.run(plan, fault.describer(loaded, kernel, plan.dimensions), options.trace)
  if type(result) == "string" then
    error(result, 2)
  elseif plan.profile then
    profile.finish(result, plan, loaded, kernel)
  end
  return result
end

---A profile as text: the bound, and each loop's instructions beside their source.
---@param counts tideasm.sim.Counts  of a run with `profile = true`
---@return string
function sim.report(counts)
  return require "tideasm.sim.report"(passed_on(pcall(profile.of, "sim.report", counts)))
end

---The start of a profile as Trace Event JSON, which Perfetto shows.
---@param counts tideasm.sim.Counts  of a run with `profile = true`
---@return string
function sim.timeline(counts)
  return require "tideasm.sim.timeline"(passed_on(pcall(profile.of, "sim.timeline", counts)))
end

---Bytes with values at given offsets: all of a kernel's arguments, or one that is a structure.
---@param contents string|integer  the bytes, or a number of zeros
---@param values table<integer, any>?  buffers, numbers, typed numbers and strings, by their offsets from 0
---@return tideasm.sim.Packed
function sim.packed(contents, values)
  return (passed_on(pcall(arguments.packed, contents, values)))
end

-- sim.f32(x), and the like for each type: a number with a type, as an argument.
for _, type in ipairs(core.types) do
  sim[type] = function(value)
    return arguments.scalar(type, value) or error(("%s is no %s"):format(show(value), type), 2)
  end
end

return sim
