-- Gives a stream a faster order with the same meaning. `ir.reorder` is the list scheduler. This tells it what must stay
-- in order, what hazards cost and how many registers it may use, and holds the outcome against the order as written.

local blocks = require "tideasm.std.blocks"
local constraints = require "tideasm.std.schedule.constraints"
local delays = require "tideasm.std.schedule.delays"
local distances = require "tideasm.std.distances"
local fixits = require "tideasm.std.fixits"
local lds_blocks = require "tideasm.std.lds_blocks"
local machine = require "tideasm.std.machine"
local padding = require "tideasm.std.schedule.padding"
local provisional = require "tideasm.std.streams.provisional"
local registers = require "tideasm.std.registers"
local fail = machine.fail

---@class tideasm.std.ScheduleOptions
---@field vgprs integer?  the budget: the most that may be live at once
---@field sgprs integer?
---@field disjoint boolean?  no access writes memory that another touches

---@class tideasm.std.Kernel
---@field is_scheduled boolean?  it may hold waits, nops and delays that are marked as provisional
---@field has_counts boolean?  one of its own waits leaves some accesses in flight; it is set when the kernel ends

local BUDGETS = { v = "vgprs", s = "sgprs" }

---@param stream any
---@param options any
local function expect_arguments(stream, options)
  ir.expect_stream(stream, "schedule")
  if type(options) ~= "table" then
    fail("schedule may take a table of options, not %s", options)
  end
  for key, value in pairs(options) do
    if key == "vgprs" or key == "sgprs" then
      machine.whole("the budget " .. key, value, 0, target.limits[key])
    elseif key ~= "disjoint" then
      fail("schedule has the options vgprs, sgprs and disjoint, not '%s'", key)
    elseif type(value) ~= "boolean" then
      fail("disjoint is true or false, not %s", value)
    end
  end
end

-- The share of the free registers that is used without a budget. The rest is for alignment, and for values that are
-- live across the stream and do not show in it.
local SHARE = 0.75

-- Each order may show hazards that the last did not.
local MOST_ROUNDS = 3

---One stream's budget, by file. It is settled when the stream is first scheduled.
---@class tideasm.std.Budget
---@field options tideasm.std.ScheduleOptions
---@field by_hand table<string, integer>
---@field limits table<string, integer>  for the values

---@param stream tideasm.std.Stream
---@param rules tideasm.ReorderRules
---@param budget tideasm.std.Budget
---@param hazards tideasm.std.Hazards
---@return tideasm.std.Stream
---@return boolean  whether the order as written is within the budget too
---@return boolean  whether the order of the counters has cost time
local function reorder(stream, rules, budget, hazards)
  local options, by_hand, limits, was_within = budget.options, budget.by_hand, budget.limits, true
  function rules.limit(file, peak, named)
    if not limits[file] then
      by_hand[file] = math.max(named, registers.held(file))
      local written, given = by_hand[file] + peak, options[BUDGETS[file]]
      local free = peak > 0 and not given and registers.most_at_same_occupancy(file, written) - written or 0
      limits[file] = math.floor(given or written + SHARE * free) - by_hand[file]
    end
    was_within = was_within and peak <= limits[file]
    return limits[file]
  end
  rules.distances = hazards.distances
  local result, needed, is_held = ir.reorder(stream, rules)
  for file, key in pairs(BUDGETS) do
    if options[key] and needed[file] > limits[file] then
      local message = "no order was found that keeps to %s = %d; the best takes %d, with %d that are placed by hand"
      fail(message, key, options[key], by_hand[file] + needed[file], by_hand[file])
    end
  end
  for _ = 2, MOST_ROUNDS do
    if not padding.learn(hazards, result) then
      break
    end
    result = ir.reorder(stream, rules)
  end
  return result, was_within, is_held
end

---The stream with its waits, nops and delays.
---@param stream tideasm.std.Stream
---@param kernel tideasm.std.Kernel?
---@param is_clear boolean?  of hazards
---@return tideasm.std.Stream
local function finish(stream, kernel, is_clear)
  local mended = fixits.complete(stream, nil, is_clear)
  return delays.place(kernel and padding.mark_new(mended, stream) or mended)
end

---The faster of a new order and the one that was written.
---@param reordered tideasm.std.Stream
---@param written tideasm.std.Stream
---@param kernel tideasm.std.Kernel?
---@param bar integer  the cycles of what was written
---@param is_clear boolean?  the new order has no hazards
---@return tideasm.std.Stream
---@return tideasm.Estimate?  if it is finished, and has been timed
local function faster(reordered, written, kernel, bar, is_clear)
  local best = finish(reordered, kernel, is_clear)
  local time = estimate(best)
  if time.cycles >= bar and not machine.are_same(reordered, written) then
    local kept = finish(written, kernel)
    local kept_time = estimate(kept)
    if kept_time.cycles <= time.cycles then
      best, time, reordered = kept, kept_time, written
    end
  end
  if time.cycles <= bar then
    return best, time
  elseif kernel and kernel.auto_waits and check(written)[1] then
    -- What was written has left its waits and nops to the kernel, and so can this.
    local bare = delays.place(reordered)
    return estimate(bare).cycles <= bar and bare or written
  end
  local mended = fixits.complete(written)
  return estimate(mended).cycles < time.cycles and mended or best
end

---@param written tideasm.std.Stream  which is pinned
---@param setting tideasm.std.Setting
---@param budget tideasm.std.Budget
---@param kernel tideasm.std.Kernel?
---@param time tideasm.Estimate?  of what was written, if this function has finished that
---@return tideasm.std.Stream
---@return tideasm.Estimate?
local function arrange(written, setting, budget, kernel, time)
  local bare, hazards = padding.remove(written, setting.has_auto_waits)
  local kept, rules = constraints.find(bare, setting)
  local reordered, was_within, is_held = reorder(kept, rules, budget, hazards)
  setting.is_held_by_counts = setting.is_held_by_counts and is_held
  if time and machine.are_same(reordered, bare) then
    return written, time
  elseif not was_within then
    return finish(reordered, kernel, hazards.is_clear)
  end
  return faster(reordered, written, kernel, (time or estimate(written)).cycles, hazards.is_clear)
end

---@param stream tideasm.std.Stream
---@param options tideasm.std.ScheduleOptions?
---@return tideasm.std.Stream
return function(stream, options)
  options = options == nil and {} or options ---@cast options -nil
  expect_arguments(stream, options)
  local kernel = registers.kernel_stream() and blocks.open[1] --[[@as tideasm.std.Kernel?]]
  local has_auto_waits = kernel and kernel.auto_waits or false
  local setting = { has_auto_waits = has_auto_waits, is_disjoint = options.disjoint == true, may_be_counted = true }
  local budget = { options = { vgprs = options.vgprs, sgprs = options.sgprs }, by_hand = {}, limits = {} }
  local copy = table.move(stream, 1, #stream, 1, {})
  local written, settle = distances.pin(copy)
  local result, time = arrange(written, setting, budget, kernel)
  result = settle(result, "schedule")
  if kernel then
    kernel.is_scheduled = true
  end
  -- No order gains on one that keeps the matrix core busy throughout.
  local may_gain = (setting.lacks_blocks or setting.is_held_by_counts) and not (time and time.matrix_busy == 1)
  if kernel and may_gain and written == copy then
    provisional.note(result, function(items, names)
      setting.blocks, setting.has_auto_waits = lds_blocks.by_item(items, names), kernel.auto_waits
      setting.may_be_counted = kernel.has_counts == true
      local knows_more = setting.lacks_blocks and next(names) or setting.is_held_by_counts and not kernel.has_counts
      return knows_more and arrange(items, setting, budget, kernel, time) or nil
    end)
  end
  return result
end
