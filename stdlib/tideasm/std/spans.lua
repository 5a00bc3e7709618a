-- Where one register is live. Time counts in slots: an instruction at position p reads in slot 2p, and writes in
-- slot 2p + 1. Spans are a flat list of first and last slots, in order.

local graph = require "tideasm.std.graph"

local spans = {}

-- What an instruction does with a register, as bits. It kills if the lanes that are on keep nothing.
local READS, WRITES, KILLS, EARLY = 1, 2, 4, 8
spans.READS, spans.WRITES, spans.KILLS, spans.EARLY = READS, WRITES, KILLS, EARLY

---@alias tideasm.std.BlockSet table<tideasm.std.BasicBlock, true>

---@class tideasm.std.Solution
---@field at integer[]  the positions of the register's accesses
---@field how integer[]
---@field earliest integer  the first position at which it may hold something
---@field needed tideasm.std.BlockSet  at their start
---@field live_out tideasm.std.BlockSet
---@field defined tideasm.std.BlockSet?  some path has written it at their start; nil if that is always so
---@field parked tideasm.std.BlockSet  lanes that are off there need it
---@field low integer  the first and the last block in which it is live or accessed
---@field high integer
---@field unwritten integer?  the position of a read that no write reaches

local NONE = {}

---@param self tideasm.std.Solution
---@param blocks tideasm.std.Graph
---@param side "wave"|"lane"
local function find_needed(self, blocks, side)
  local needed, live_out, parked, kills, work = {}, {}, {}, {}, {}
  for index, position in ipairs(self.at) do
    local block, how = blocks.block_at[position], self.how[index]
    if how & READS ~= 0 and not (kills[block] or needed[block]) then
      needed[block], work[#work + 1] = true, block
    end
    kills[block] = kills[block] or how & KILLS ~= 0
  end
  local low, high, earliest = self.low, self.high, self.earliest
  while work[1] do
    local block = work[#work]
    local from, resumes = block[side].from, side == "lane" and block.resumes or NONE
    work[#work] = nil
    for index = 1, #from do
      local before = from[index]
      if before.last >= earliest then
        live_out[before] = true
        low, high = before.index < low and before.index or low, before.index > high and before.index or high
        if not (kills[before] or needed[before]) then
          needed[before], work[#work + 1] = true, before
        end
      end
    end
    for index = 1, #resumes do
      for inner = resumes[index].last, resumes[index].first, -1 do
        if blocks[inner].last < earliest then
          break
        end
        parked[blocks[inner]], low = true, inner < low and inner or low
      end
    end
  end
  self.needed, self.live_out, self.parked, self.low, self.high = needed, live_out, parked, low, high
end

---@param self tideasm.std.Solution
---@param blocks tideasm.std.Graph
---@param side "wave"|"lane"
local function find_defined(self, blocks, side)
  local needed, defined, work = self.needed, {}, {}
  for index, position in ipairs(self.at) do
    work[#work + 1] = self.how[index] & WRITES ~= 0 and blocks.block_at[position] or nil
  end
  while work[1] do
    local to = work[#work][side].to
    work[#work] = nil
    for index = 1, #to do
      local after = to[index]
      if needed[after] and not defined[after] then
        defined[after], work[#work + 1] = true, after
      end
    end
  end
  self.defined = defined
end

---Adds a span, which may start before those that are there.
---@param list integer[]
---@param from integer
---@param to integer
local function add(list, from, to)
  local count = #list
  while count > 0 and list[count] + 1 >= from do
    from, to = list[count - 1] < from and list[count - 1] or from, list[count] > to and list[count] or to
    list[count], list[count - 1], count = nil, nil, count - 2
  end
  list[count + 1], list[count + 2] = from, to
end

---Adds the spans of a block, whose accesses start at `index`. Returns the index after them.
---@param self tideasm.std.Solution
---@param list integer[]
---@param block tideasm.std.BasicBlock
---@param index integer
---@return integer
local function add_block(self, list, block, index)
  local at, last = self.at, block.last
  if self.parked[block] then
    add(list, 2 * math.max(block.first, self.earliest), 2 * last + 1)
  end
  -- The slot since which it holds what a read would find.
  local since = self.needed[block] and (not self.defined or self.defined[block]) and 2 * block.first
  while at[index] and at[index] <= last do
    local slot, how = 2 * at[index], self.how[index]
    if how & READS ~= 0 then
      self.unwritten = self.unwritten or not since and block.is_reached and at[index] or nil
      since = since or slot
      add(list, since, slot)
    end
    if how & WRITES ~= 0 then
      local written = how & EARLY ~= 0 and slot or slot + 1
      since = how & KILLS == 0 and since or written
      add(list, written, slot + 1)
    end
    index = index + 1
  end
  if since and self.live_out[block] then
    add(list, since, 2 * last + 1)
  end
  return index
end

---@param blocks tideasm.std.Graph
---@param side "wave"|"lane"
---@param at integer[]  the positions of the register's accesses, in order
---@param how integer[]
---@param is_virtual boolean  so it holds nothing before it is written
---@return integer[] spans
---@return integer? unwritten  the position of a read that no write reaches
function spans.find(blocks, side, at, how, is_virtual)
  local low, high, first_write = blocks.block_at[at[1]].index, blocks.block_at[at[#at]].index, 1
  while how[first_write] and how[first_write] & WRITES == 0 do
    first_write = first_write + 1
  end
  local earliest = not is_virtual and 1
    or at[first_write] and graph.earliest(blocks, at[first_write])
    or math.maxinteger
  ---@type tideasm.std.Solution
  local self =
    { at = at, how = how, earliest = earliest, low = low, high = high, needed = NONE, live_out = NONE, parked = NONE }
  if low < high or how[1] & (READS | KILLS) ~= KILLS then
    find_needed(self, blocks, side)
    if is_virtual then
      find_defined(self, blocks, side)
    end
  end
  local list, index = {}, 1
  for number = self.low, self.high do
    index = add_block(self, list, blocks[number], index)
  end
  return list, self.unwritten
end

---Whether a span has all the slots from one to another.
---@param list integer[]
---@param from integer
---@param to integer?
---@return boolean
function spans.cover(list, from, to)
  local low, high = 1, #list // 2
  while low <= high do
    local middle = (low + high) // 2
    if list[2 * middle] < from then
      low = middle + 1
    else
      high = middle - 1
    end
  end
  return 2 * low <= #list and list[2 * low - 1] <= from and list[2 * low] >= (to or from)
end

return spans
