-- The order in which the instructions of several streams are merged, so that they mean what they do one after another.

local blocks = require "tideasm.std.blocks"
local dependences = require "tideasm.std.dependences"
local lds_blocks = require "tideasm.std.lds_blocks"
local machine = require "tideasm.std.machine"
local merge = require "tideasm.std.streams.merge"
local registers = require "tideasm.std.registers"
local survey = require "tideasm.std.streams.survey"
local fail, IS_EXEC = machine.fail, machine.IS_EXEC

local CLASH = "stream %d writes %s and stream %d %s it, so they cannot be interleaved; %s"
local READ_HINT = "list the reader first if it needs the old value, and else emit them one after the other"
local WRITE_HINT = "nothing reads the first value, and std.capture keeps their temporaries apart"

---A stream may overwrite what an earlier one is done with. It may not read or destroy that one's result.
---@param usages tideasm.std.Usage[]  of one register, in the order of the streams
---@param surveys tideasm.std.Survey[]
local function expect_no_clash(usages, surveys)
  local result
  for _, usage in ipairs(usages) do
    if result and usage.last_input then
      fail(CLASH, result.chain, usage.register, usage.last_input.chain, "reads", READ_HINT)
    elseif result and usage.result and not (usage.is_carried or surveys[result.chain].is_read[result.position]) then
      fail(CLASH, result.chain, usage.register, usage.result.chain, "writes", WRITE_HINT)
    end
    result = usage.result or result
  end
end

---The values of a carried register never overlap, so they may come in any order. Only the one from before the streams
---must be read first, and the one that is left after them be written last.
---@param usages tideasm.std.Usage[]
local function order_ends(usages)
  local inputs, final = {}, nil
  for index, usage in ipairs(usages) do
    for _, input in ipairs(usage.first_write and inputs or {}) do
      dependences.order(input, usage.first_write)
    end
    inputs[#inputs + 1], final = usage.last_input, usage.result and index or final
  end
  for index = 1, (final or 1) - 1 do
    dependences.order(usages[index].last, usages[final].result)
  end
end

---@param surveys tideasm.std.Survey[]
---@return table<tideasm.Range, true>  the registers whose accesses must all keep their order
local function share_registers(surveys)
  local first_of, shared, list_of, ordered, changes_exec = {}, {}, {}, {}, false
  for _, one in ipairs(surveys) do
    for _, usage in ipairs(one.usages) do
      local register = usage.register
      if list_of[register] then
        table.insert(list_of[register], usage)
      elseif first_of[register] then
        shared[#shared + 1], list_of[register] = register, { first_of[register], usage }
      else
        first_of[register] = usage
      end
    end
    changes_exec = changes_exec or one.changes_exec
  end
  for _, register in ipairs(shared) do
    local usages, is_written, is_skippable = list_of[register], false, false
    for _, usage in ipairs(usages) do
      is_written, is_skippable = is_written or usage.first_write ~= nil, is_skippable or usage.is_skippable
    end
    if IS_EXEC[register] then
      ordered[register] = changes_exec or nil
    elseif is_written then
      expect_no_clash(usages, surveys)
      -- Where a branch passes over a write, the value from before it lasts, so no other may have come between.
      if usages[1].is_carried and not is_skippable then
        order_ends(usages)
      else
        ordered[register] = true
      end
    end
  end
  return ordered
end

---The accesses to the LDS, if those of different streams may need an order.
---@param nodes tideasm.std.Step[]
---@return tideasm.std.Step[]
local function rivals_in_lds(nodes)
  local accesses, has_stores = {}, false
  for index = 1, #nodes do
    local node = nodes[index]
    local in_lds = node.memory and dependences.in_lds(node.memory)
    if in_lds then
      accesses[#accesses + 1], has_stores = node, has_stores or in_lds == "store"
    end
  end
  return has_stores and accesses[1].chain ~= accesses[#accesses].chain and accesses or {}
end

---@param accesses tideasm.std.Step[]
---@param list tideasm.std.Stream[]
---@param found table<integer, string>[]  for each stream, what is known of its blocks already
---@return boolean  whether a kernel may find more
local function name_blocks(accesses, list, found)
  local can_find, is_open = lds_blocks.set_written(accesses), false
  for _, node in ipairs(can_find and accesses or {}) do
    found[node.chain] = found[node.chain] or lds_blocks.find(list[node.chain])
    node.block = node.block or found[node.chain][node.position]
    is_open = is_open or not node.block
  end
  return is_open
end

---@param list tideasm.std.Stream[]
---@param ratio integer[]?
---@param is_disjoint boolean?
---@param found table<integer, string>[]
---@return tideasm.std.Step[]
---@return boolean  whether it may gain from what a kernel knows of the blocks of the LDS
return function(list, ratio, is_disjoint, found)
  local kernel = registers.kernel_stream() and blocks.open[1] --[[@as tideasm.std.Kernel?]]
  local surveys, nodes = {}, {}
  for index, stream in ipairs(list) do
    surveys[index] = survey(stream, index, kernel ~= nil)
    table.move(surveys[index].nodes, 1, #stream, #nodes + 1, nodes)
  end
  local is_open = not is_disjoint and name_blocks(rivals_in_lds(nodes), list, found)
  dependences.link(nodes, {
    registers = share_registers(surveys),
    is_disjoint = is_disjoint,
    has_auto_waits = kernel and kernel.auto_waits,
  })
  return merge(surveys, ratio), is_open and kernel ~= nil
end
