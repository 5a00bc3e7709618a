-- The runs of the C library on a loaded code object. Each takes what those of tideasm.cli.library do.

local command = require "tideasm.cli.command"
local flags = require "tideasm.cli.flags"
local host = require "tideasm.sim.host"
local json = require "tideasm.json"
local programs = require "tideasm.sim.program"
local sim = require "tideasm.sim"

local launches = {}

---@type { code: string, program: tideasm.sim.Program }?  of the last `load`
local loaded

---@return string code
---@return tideasm.sim.Program
local function expect_loaded()
  if not loaded then
    command.fail(command.BAD_USAGE, "no code object is loaded; call tideasm_load first")
  end
  ---@cast loaded -nil
  return loaded.code, loaded.program
end

---@param code string
---@param run tideasm.Results
---@return string output
function launches.load(_, code, _, run)
  loaded = nil
  local program = programs.load(code)
  run.kernels, loaded = host.kernels(program), { code = code, program = program }
  return ""
end

---@type tideasm.Flag[]
local SIMULATOR_FLAGS = {
  { name = "profile", help = "time the run" },
  { name = "timeline", help = "also give its timeline" },
  { name = "unchecked", help = "look for no races and no missing waits" },
  { name = "max-steps", value = "N", help = "the most instructions for a workgroup" },
  { name = "dynamic-stack", value = "N", help = "more bytes of scratch for each lane" },
}

---Without the ones at their end, which a kernel would count as dimensions.
---@param axes integer[]?
---@return integer[]?
local function shortest(axes)
  return axes and table.move(axes, 1, axes[3] ~= 1 and 3 or axes[2] ~= 1 and 2 or 1, 1, {})
end

---@param words string[]
---@param launch tideasm.sim.Launch
---@param run tideasm.Results
---@return string output
function launches.simulate(words, launch, _, run)
  local given = flags.parse(SIMULATOR_FLAGS, words)
  if given[1] then
    command.fail(command.BAD_USAGE, "'%s' is no flag", given[1])
  end
  local code, program = expect_loaded()
  local kernel = programs.kernel(program, launch.kernel)
  -- Under pcall, a message gets no line of this file.
  local is_done, counts = pcall(sim.run, {
    code = code,
    kernel = launch.kernel,
    groups = shortest(launch.groups),
    group_size = shortest(launch.group_size),
    args = host.arguments(kernel, launch.values),
    dynamic_lds = launch.dynamic_lds,
    dynamic_stack = tonumber(given["dynamic-stack"]) or given["dynamic-stack"],
    max_steps = tonumber(given["max-steps"]) or given["max-steps"],
    unchecked = given.unchecked,
    profile = given.profile or given.timeline,
  })
  if not is_done then
    error(counts, 0)
  end
  local texts = { report = counts.profile and sim.report(counts), timeline = given.timeline and sim.timeline(counts) }
  run.counts = setmetatable(texts, { __index = counts })
  return json.encode(counts)
end

---@param launch tideasm.sim.Launch
---@return string output
function launches.pack(_, launch)
  return host.pack(select(2, expect_loaded()), launch)
end

return launches
