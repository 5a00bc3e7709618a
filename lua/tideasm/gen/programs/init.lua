-- Random programs with their answers, and smaller ones that fail as they do. docs/programs.md describes them.

local build = require "tideasm.gen.programs.build"
local command = require "tideasm.cli.command"
local new_random = require "tideasm.gen.random"

local programs = {}

local STEPS = 24
local DRAWS_FOR_AN_INSTRUCTION, MOST_DRAWS = 8, 200

---@param plan tideasm.programs.Plan
---@param keeps fun(index: integer): boolean
---@return tideasm.programs.Plan
local function part_of(plan, keeps)
  local part = { seed = plan.seed, is_part = true }
  for index, step in ipairs(plan) do
    part[#part + 1] = keeps(index) and step or nil
  end
  return part
end

---@param subjects tideasm.gen.Form[][]
---@param seed integer
---@param random tideasm.gen.Random
---@return tideasm.programs.Plan
local function draw_plan(subjects, seed, random)
  local plan = { seed = seed }
  while #plan < STEPS do
    local block = random:one_in(10) and random:bits() or nil
    for _ = 1, math.min(block and random:integer(1, 3) or 1, STEPS - #plan) do
      plan[#plan + 1] = { forms = random:pick(subjects), seed = random:bits(), block = block }
    end
  end
  return plan
end

---The first step with which a plan does not build.
---@param workshop tideasm.programs.Workshop
---@param plan tideasm.programs.Plan
---@return tideasm.programs.Step
local function find_unsound(workshop, plan)
  local sound, unsound = 0, #plan
  while unsound - sound > 1 do
    local middle = (sound + unsound) // 2
    local start = part_of(plan, function(index)
      return index <= middle
    end)
    if build(workshop, start) then
      sound = middle
    else
      unsound = middle
    end
  end
  return plan[unsound]
end

---A step that draws a warning, or whose modifiers the simulator calls undefined, is drawn again.
---@param workshop tideasm.programs.Workshop
---@param subjects tideasm.gen.Form[][]
---@param seed integer
---@return tideasm.programs.Program
function programs.draw(workshop, subjects, seed)
  local random, draws = new_random(~seed), {}
  local plan = draw_plan(subjects, seed, random)
  while true do
    local program, problem = build(workshop, plan)
    if program then
      return program
    end
    local step = find_unsound(workshop, plan)
    draws[step] = (draws[step] or 0) + 1
    if draws[step] == MOST_DRAWS then
      command.fail(command.BAD_INPUT, "cannot make a program with %s: %s", step.forms[1].name, problem)
    end
    step.seed = random:bits()
    step.forms = draws[step] % DRAWS_FOR_AN_INSTRUCTION == 0 and random:pick(subjects) or step.forms
  end
end

---Takes out runs of steps, ever shorter ones, and then the blocks around those that are left.
---@param workshop tideasm.programs.Workshop
---@param program tideasm.programs.Program
---@param fails fun(program: tideasm.programs.Program): boolean
---@return tideasm.programs.Program
function programs.reduce(workshop, program, fails)
  local function try(plan)
    local smaller = build(workshop, plan)
    if smaller and fails(smaller) then
      program = smaller
    end
    return program == smaller
  end
  local length = #program.plan
  while length > 0 do
    local first, before = 1, program
    while first <= #program.plan do
      local without = part_of(program.plan, function(index)
        return index < first or index >= first + length
      end)
      if not try(without) then
        first = first + length
      end
    end
    if length > 1 or program == before then
      length = length // 2
    end
  end
  for index, step in ipairs(program.plan) do
    if step.block then
      local plan = { seed = program.plan.seed, is_part = true, table.unpack(program.plan) }
      plan[index] = { forms = step.forms, seed = step.seed }
      try(plan)
    end
  end
  return program
end

return programs
