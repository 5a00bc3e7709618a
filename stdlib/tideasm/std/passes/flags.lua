-- Keeps the user's VCC and SCC across the library's own use of them. A live flag is saved before it is overwritten, and
-- comes back before the user's next access to it, or before the block ends.

local liveness = require "tideasm.std.passes.liveness"
local machine = require "tideasm.std.machine"
local marks = require "tideasm.std.marks"
local values = require "tideasm.std.values"

local flags = {}

---@class tideasm.std.Flag
---@field name "vcc"|"scc"
---@field register tideasm.Range
---@field has table<tideasm.Range, true>  the single registers that stand for it
---@field save fun(copy: tideasm.Range)
---@field restore fun(copy: tideasm.Range)

---@type tideasm.std.Flag[]
local FLAGS = {
  {
    name = "vcc",
    register = machine.vcc,
    has = { [vcc_lo] = true, [machine.vcc[machine.mask_size - 1]] = true, [src_vccz] = true },
    save = function(copy)
      machine.on_masks.mov(copy, machine.vcc)
    end,
    restore = function(copy)
      machine.on_masks.mov(machine.vcc, copy)
    end,
  },
  {
    name = "scc",
    register = scc,
    has = { [scc] = true },
    save = function(copy)
      s_cselect_b32(copy, 1, 0)
    end,
    restore = function(copy)
      s_cmp_lg_u32(copy, 0)
    end,
  },
}

---@param list tideasm.Range[]
---@param flag tideasm.std.Flag
---@return boolean
local function holds(list, flag)
  for _, register in ipairs(list) do
    if flag.has[register] then
      return true
    end
  end
  return false
end

---Whether the flag is live after the item at a position; or without one, outside the stream.
---@alias tideasm.std.FlagTest fun(flag: tideasm.std.Flag, position: integer?): boolean

---@param stream tideasm.std.Stream
---@param is_live tideasm.std.FlagTest
local function rewrite(stream, is_live)
  local result, copies, overwriters, positions = ir.open_stream(), {}, {}, {}
  for position, item in ipairs(stream) do
    positions[item] = item.name and position
  end
  local function add(flag, action, ...)
    ir.from(ir.origin(overwriters[flag], "keep", ("keeps %s"):format(flag.name:upper())), action, ...)
  end
  local function restore(flag)
    add(flag, flag.restore, copies[flag])
    overwriters[flag] = nil
  end
  -- A branch on the library's value leaves the flag to be restored on both its ways.
  local function restore_across(flag, branch)
    local operands = branch.operands
    local to = operands[#operands]
    if not is_live(flag, positions[to]) then
      table.insert(result, branch)
      return restore(flag)
    end
    local taken, past = label(), label()
    table.insert(result, branch:with(#operands, taken))
    add(flag, flag.restore, copies[flag])
    add(flag, s_branch, past)
    place(taken)
    add(flag, flag.restore, copies[flag])
    add(flag, s_branch, to)
    place(past)
    overwriters[flag] = nil
  end

  for position, item in ipairs(stream) do
    local words, ends_block, tested = marks[item.mark or false], item.flow ~= "next", nil
    local all_reads, all_writes = item.reads, item.writes
    for _, flag in ipairs(FLAGS) do
      local reads, writes, is_scratch = holds(all_reads, flag), holds(all_writes, flag), words[flag.name]
      if overwriters[flag] and ends_block and is_scratch and reads then
        tested = flag
      elseif overwriters[flag] and (ends_block or not is_scratch and (reads or writes)) then
        restore(flag)
      end
      if is_scratch and writes and not overwriters[flag] and is_live(flag, position) then
        overwriters[flag] = item
        if not copies[flag] then
          copies[flag] = values.temporary("s", #flag.register)
          add(flag, flag.save, copies[flag])
        end
      elseif item.name or item.flow == "call" or item.flow == "leave" or writes and not is_scratch then
        copies[flag] = nil
      end
    end
    if tested then
      restore_across(tested, item)
    else
      table.insert(result, item)
    end
  end
  for _, flag in ipairs(FLAGS) do
    if overwriters[flag] then
      restore(flag)
    end
  end
end

---@type table<string, integer>  by flag, the serial of the last origin that was captured before the unit had written it
local unnamed_until = {}

---The instructions of an operation outside a kernel, where a flag counts as live once the unit has written it.
---@param stream tideasm.std.Stream
---@return tideasm.std.Stream
function flags.keep_named(stream)
  local named = {}
  for _, flag in ipairs(FLAGS) do
    named[flag.name] = ir.named(flag.register) or nil
    if not named[flag.name] and ir.open_stream() then
      unnamed_until[flag.name] = ir.serial()
    end
  end
  return next(named) and capture(rewrite, stream, function(flag)
    return named[flag.name]
  end) or stream
end

---The same for a stream that is emitted there, and was captured before the unit wrote a flag.
---@param stream tideasm.std.Stream
---@return tideasm.std.Stream?  nil if it loses none
function flags.keep_named_since(stream)
  local losers = {}
  for _, flag in ipairs(FLAGS) do
    local last = ir.named(flag.register) and unnamed_until[flag.name]
    for position, item in ipairs(last and stream or {}) do
      if marks[item.mark or false][flag.name] and item.origin.serial <= last then
        if not losers[flag.name] and holds(item.reads, flag) then
          machine.fail("this stream starts within an operation that uses %s; emit that whole", flag.name:upper())
        elseif holds(item.writes, flag) then
          losers[flag.name] = losers[flag.name] or {}
          losers[flag.name][position] = true
        end
      end
    end
  end
  return next(losers)
    and capture(rewrite, stream, function(flag, position)
      return losers[flag.name] and (not position or losers[flag.name][position] or stream[position].name ~= nil)
    end)
end

---@param body tideasm.std.Body
function flags.run(body)
  local live = liveness.run(body)
  local function is_live(flag, position)
    local last = #flag.register - 1
    return not position or live:is_live(flag.register[0], position) or live:is_live(flag.register[last], position)
  end
  if live:loses_flag() then
    body.stream = capture(rewrite, body.stream, is_live)
  end
end

return flags
