-- From the plan of a program to its source with all waits and nops, its code object, and its answer.

local Kernel = require "tideasm.gen.programs.kernel"
local add_step = require "tideasm.gen.programs.step"
local blocks = require "tideasm.gen.programs.blocks"
local check = require "tideasm.cli.commands.check"
local library = require "tideasm.cli.library"
local memory = require "tideasm.driver.memory"
local new_random = require "tideasm.gen.random"
local sim = require "tideasm.sim"
local source_of = require "tideasm.gen.programs.source"

---A step is the same wherever it stands, so any of a plan's steps make a plan.
---@class tideasm.programs.Step
---@field forms tideasm.gen.Form[]  of its instruction
---@field seed integer
---@field block integer?  the seed of the block that it shares with its neighbours

---@class tideasm.programs.Plan
---@field [integer] tideasm.programs.Step
---@field seed integer  of the data and of MODE
---@field is_part boolean?  of the one that the seed gives

---@class tideasm.programs.Program
---@field plan tideasm.programs.Plan
---@field source string
---@field code string
---@field kernel tideasm.programs.Kernel
---@field expected integer[]

---@class tideasm.programs.Workshop  what all programs of a run share
---@field catalog tideasm.gen.Catalog
---@field flags string[]  that name the target
---@field title fun(seed: integer): string

local MOST_ROUNDS = 8
local IS_WAIT = { ["missing-wait"] = true, ["possible-wait"] = true }

---@param catalog tideasm.gen.Catalog
---@param plan tideasm.programs.Plan
---@return tideasm.programs.Kernel?
local function write_steps(catalog, plan)
  local kernel, close = Kernel.new(catalog, plan.seed), nil
  for index, step in ipairs(plan) do
    if step.block and not close then
      local random = new_random(step.block)
      close = blocks.draw(random)(kernel, random)
    end
    if not add_step(kernel, step.forms, new_random(step.seed)) then
      return nil
    elseif close and step.block ~= (plan[index + 1] or {}).block then
      close = close()
    end
  end
  -- A launch needs buffers that are not empty.
  kernel:append("input", { 0 })
  kernel:append("output", { 0 })
  return kernel
end

---What the checker asks for before each line. A wait is a wait state too, so nops are left until no wait is missing.
---@param flags string[]
---@param text string
---@return table<integer, string>? fixits
---@return string? problem  that no fix-it mends
local function find_fixits(flags, text)
  local result = check.examine(library.parse("check", { "-Wextra", table.unpack(flags) }), function()
    return "program.s", text
  end)
  local problem, waits, nops = result.failure or result.diagnostics[1], {}, {}
  for _, finding in ipairs(result.findings) do
    local fixits, line = IS_WAIT[finding.name] and waits or nops, result.diagnose(finding).line
    problem = problem or not finding.fixit and finding or nil
    fixits[line] = fixits[line] or finding.fixit
  end
  if result.unit then
    result.unit:free()
  end
  memory.pass_on(problem and problem.message)
  return not problem and (next(waits) and waits or nops) or nil, problem and problem.message
end

---@param flags string[]
---@param lines string[]
---@return string? source  that draws nothing from the checker
---@return string? problem
local function mend(flags, lines)
  for _ = 1, MOST_ROUNDS do
    local text = table.concat(lines, "\n") .. "\n"
    local fixits, problem = find_fixits(flags, text)
    if not fixits or not next(fixits) then
      return fixits and text, problem
    end
    local mended = {}
    for number, line in ipairs(lines) do
      for instruction in (fixits[number] or ""):gmatch "[^\n]+" do
        mended[#mended + 1] = "  " .. instruction
      end
      mended[#mended + 1] = line
    end
    lines = mended
  end
  return nil, "the fix-its of hazards keep making new hazards"
end

---@param workshop tideasm.programs.Workshop
---@param plan tideasm.programs.Plan
---@return tideasm.programs.Program?
---@return string? problem
return function(workshop, plan)
  local kernel = write_steps(workshop.catalog, plan)
  if not kernel then
    return nil, "no line was found that both tideasm and llvm-mc take"
  end
  local title = (plan.is_part and "reduced from: " or "") .. workshop.title(plan.seed)
  local source, problem = mend(workshop.flags, source_of(kernel, title, new_random(plan.seed)))
  if not source then
    return nil, problem
  end
  local assembled, output = library.run("assemble", workshop.flags, source), sim.buffer("u32", kernel.output)
  local code = assembled.output or error(assembled.diagnostics[1].message, 0)
  local has_run, fault = memory.try(sim.run, { code = code, args = { sim.buffer("u32", kernel.input), output } })
  if not has_run then
    return nil, tostring(fault)
  end
  return { plan = plan, source = source, code = code, kernel = kernel, expected = output:list() }
end
