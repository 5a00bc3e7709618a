-- Branches and loops. One whose condition reads a VGPR is divergent: it turns lanes off, and on again at its end.

local barriers = require "tideasm.std.barriers"
local blocks = require "tideasm.std.blocks"
local compare = require "tideasm.std.ops.compare"
local integer = require "tideasm.std.ops.integer"
local machine = require "tideasm.std.machine"
local operation = require "tideasm.std.ops.operation"
local registers = require "tideasm.std.registers"
local types = require "tideasm.std.ops.types"
local values = require "tideasm.std.values"
local EXEC, VCC, fail, on_masks = machine.exec, machine.vcc, machine.fail, machine.on_masks

local flow = {}

---@class tideasm.std.Branching: tideasm.std.Block
---@field skip tideasm.Label  where to go on once no lane has work in the present part
---@field saved tideasm.Range?  if it is divergent, the lanes to turn on at its end
---@field after_leaving tideasm.std.Branching?  if all its lanes may leave a loop, the divergent block around it
---@field has_otherwise boolean?
---@field part tideasm.std.Part?  the present one

local BRANCHES = {
  scc = { [true] = s_cbranch_scc1, [false] = s_cbranch_scc0 },
  vcc = { [true] = s_cbranch_vccnz, [false] = s_cbranch_vccz },
}

-- The marks of what works out a condition and turns lanes off by it, and of what only moves masks.
local TESTING, MASKING = "scc vcc exec", "scc exec"

---@param test tideasm.std.Test
---@return tideasm.std.Test  which does not read VCC
local function steadied(test)
  local x, y = operation.steady(test.x), operation.steady(test.y)
  return { x = x, y = y, relation = test.relation, type = test.type, is_uniform = test.is_uniform }
end

---@param test tideasm.std.Test
---@param outcome boolean
---@param to tideasm.Label
local function branch(test, outcome, to)
  operation.now(TESTING, function()
    BRANCHES[compare.to_flag(steadied(test))][outcome](to)
  end)
end

---Leaves on those lanes for which a test holds, or that a mask has.
---@param block tideasm.std.Branching
---@param test tideasm.std.Test|false
---@param mask tideasm.Range
local function diverge(block, test, mask)
  operation.now(test and TESTING or MASKING, function()
    if test then
      compare.to_mask(mask, steadied(test))
    end
    on_masks.and_saveexec(block.saved, mask)
    operation.marked("diverge", s_cbranch_execz, block.skip)
  end)
end

---@param block tideasm.std.Branching
local function rejoin(block)
  place(block.skip)
  if block.saved then
    operation.marked("exec converge", on_masks.mov, EXEC, block.saved)
  end
  -- Scalar instructions take no notice of EXEC, so no body may run without a lane.
  if block.after_leaving then
    s_cbranch_execz(block.after_leaving.skip)
  end
end

---@param kind string
---@param is_divergent boolean
---@param is_loop boolean?
---@return tideasm.std.Branching
local function enter(kind, is_divergent, is_loop)
  local block = { kind = kind, skip = label(), is_loop = is_loop, finish = rejoin, is_always_finished = true }
  local name, give_back = "the lanes of a " .. kind, nil
  if is_divergent and registers.kernel_stream() then
    block.saved = values.new("s", name, machine.mask_size)
  elseif is_divergent then
    local first
    first, give_back = registers.borrow(name, "s", machine.mask_size, ir.open_stream() ~= nil)
    block.saved = s(first, first + machine.mask_size - 1)
  end
  blocks.enter(block)
  if give_back then
    registers.at_end(give_back)
  end
  return block
end

---Opens a block in the place of one that was refused, so that the lines which belong to it are not errors too.
---@param kind string
function flow.stand_in(kind)
  enter(kind, false, kind ~= "when").saved = VCC
end

---@param x any  with no condition, a lane mask or SCC
---@param condition string?
---@param y any
function flow.when(x, condition, y)
  local test = condition ~= nil and compare.test("when", x, condition, y)
  local is_scc = not test and x == scc
  local mask = not (test or is_scc) and operation.range("when", x) or VCC
  if machine.file(mask) ~= "s" or #mask ~= machine.mask_size then
    local message = "when takes a compare, scc, or a lane mask of %d SGPRs in wave%d, not %s"
    fail(message, machine.mask_size, machine.wave_size, x)
  end
  local block = enter("when", not (is_scc or test and test.is_uniform))
  if is_scc then
    s_cbranch_scc0(block.skip)
  elseif test and test.is_uniform then
    branch(test, false, block.skip)
  else
    diverge(block, test, mask)
  end
  local rounds = is_scc and { factor = "scc" } or test and barriers.truth(test) or nil
  block.part = barriers.part("when", nil, block.skip, rounds)
  -- What the first part allocates ends with it.
  registers.enter()
  block.restore = registers.leave
end

function flow.otherwise()
  local block, finish = blocks.innermost("when", "otherwise"), label() ---@cast block tideasm.std.Branching
  if block.has_otherwise then
    fail "this when has an otherwise already"
  end
  if not block.saved then
    s_branch(finish)
  end
  place(block.skip)
  if block.saved then
    operation.now(MASKING, function()
      on_masks.andn2(EXEC, block.saved, EXEC)
      operation.marked("otherwise", s_cbranch_execz, finish)
    end)
  end
  block.part = block.part and barriers.otherwise(block.part, finish)
  block.skip, block.has_otherwise = finish, true
  registers.leave()
  registers.enter()
end

---@param kind string
---@param test tideasm.std.Test
---@param holds_at_first boolean
---@param advance fun()?
---@param rounds tideasm.std.Rounds?
local function loop(kind, test, holds_at_first, advance, rounds)
  local block = enter(kind, not test.is_uniform, true)
  if block.saved and holds_at_first then
    operation.marked("diverge", on_masks.mov, block.saved, EXEC)
  elseif block.saved then
    diverge(block, test, VCC)
  elseif not holds_at_first then
    branch(test, false, block.skip)
  end
  local again = place(label())
  block.part = barriers.part(kind, again, block.skip, rounds)
  function block.finish()
    if advance then
      advance()
    end
    if block.saved then
      operation.now(TESTING, function()
        compare.to_mask(VCC, steadied(test))
        on_masks.band(EXEC, EXEC, VCC)
        s_cbranch_execnz(again)
      end)
    else
      branch(test, true, again)
    end
    rejoin(block)
  end
end

---@param x any
---@param condition string
---@param y any
function flow.loop_while(x, condition, y)
  local test = compare.test("loop_while", x, condition, y)
  loop("loop_while", test, false, nil, test.is_uniform and barriers.truth(test) or nil)
end

---A counter that passes its greatest value before it reaches the limit starts again from below.
---@param counter tideasm.Range
---@param first tideasm.std.Source
---@param limit tideasm.std.Source
---@param step tideasm.std.Source
---@param is_signed boolean
local function expect_no_wrap(counter, first, limit, step, is_signed)
  if type(limit) ~= "number" or type(step) ~= "number" then
    return
  end
  local all, last = -1 >> 64 - 32 * #counter, limit - 1
  local bias = is_signed and (all >> 1) + 1 or 0
  step = step & all
  if type(first) == "number" then
    if not math.ult(first + bias & all, limit + bias & all) then
      return
    end
    local span = last - first & all
    local rest = span < 0 and (span >> 1) % step * 2 + (span & 1) or span % step
    last = last - (math.ult(rest, step) and rest or rest - step)
  elseif limit + bias & all == 0 then
    return
  end
  if math.ult(all - (last + bias & all), step) then
    local message = "for_each would wrap round, as its step of %d takes %s past its greatest value; %s"
    fail(message, step, counter, "lower the limit, or count in a pair of registers")
  end
end

---@param counter any
---@param first any
---@param limit any
---@param step any
function flow.for_each(counter, first, limit, step)
  counter = types.integer("for_each", operation.range("for_each", counter))
  if type(step) == "number" and step <= 0 then
    fail("for_each counts up, so its step cannot be %s", step)
  end
  local bounds = { first or 0, limit }
  first, step = operation.source("for_each", counter, first), operation.source("for_each", counter, step or 1)
  limit = operation.source("for_each", counter, limit)
  types.integer("for_each", step)
  local is_signed = types.signs("for_each", types.integer("for_each", first), types.integer("for_each", limit), counter)
  for _, bound in ipairs(#counter == 1 and bounds or {}) do
    if type(bound) == "number" and bound < 0 and not is_signed then
      fail("for_each counts without a sign, so a bound cannot be %s; loop_while takes a signed condition", bound)
    end
    types.expect_in_range("for_each", bound, is_signed)
  end
  if machine.overlap(counter, limit) or machine.overlap(counter, step) then
    fail("for_each changes its counter %s, so that cannot be its limit or its step too", counter)
  end
  expect_no_wrap(counter, first, limit, step, is_signed)
  integer.mov(counter, first)
  local test = compare.test("for_each", counter, "<u", limit)
  test.type = is_signed and test.type:gsub("u", "i") or test.type
  local is_known = not is_signed and type(first) == "number" and type(limit) == "number" and math.ult(first, limit)
  loop("for_each", test, is_known, function()
    integer.add(counter, counter, step)
  end, barriers.rounds(counter, first, limit, step))
end

---@param x any
---@param condition string
---@param y any
function flow.leave_if(x, condition, y)
  local test, divergent, depth = compare.test("leave_if", x, condition, y), {}, #blocks.open
  local open = blocks.open --[=[@as tideasm.std.Branching[]]=]
  while open[depth] and not open[depth].is_loop do
    divergent[#divergent + 1], depth = open[depth].saved and open[depth] or nil, depth - 1
  end
  local left = open[depth] or fail "leave_if belongs in a loop"
  if test.is_uniform and not divergent[1] then
    return branch(test, true, left.skip)
  elseif not left.saved then
    fail(
      "only some lanes may leave here, but this %s is uniform; keep its counter or its condition in a VGPR",
      left.kind
    )
  end
  if left.part then
    left.part.rounds = nil
  end
  operation.now(TESTING, function()
    compare.to_mask(VCC, steadied(test))
    for index, block in ipairs(divergent) do
      block.after_leaving = divergent[index + 1] or left
      on_masks.andn2(block.saved, block.saved, VCC)
    end
    on_masks.andn2(EXEC, EXEC, VCC)
    s_cbranch_execz((divergent[1] or left).skip)
  end)
end

return flow
