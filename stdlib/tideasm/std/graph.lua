-- The blocks of a stream, and the ways between them: those of the whole wave, and those of one lane.

local marks = require "tideasm.std.marks"

local graph = {}

---@class tideasm.std.BasicBlock
---@field index integer
---@field first integer  its positions in the stream
---@field last integer
---@field wave tideasm.std.Edges
---@field lane tideasm.std.Edges  a lane takes one side of a divergent `when`, where the wave takes both
---@field depth integer  of the divergent blocks around it
---@field resumes { first: integer, last: integer }[]  the blocks during which the lanes that go on here were off
---@field loop_start integer?  the position at which the outermost loop around it begins
---@field is_reached boolean?

---@alias tideasm.std.Edges { to: tideasm.std.BasicBlock[], from: tideasm.std.BasicBlock[] }

---@class tideasm.std.Graph
---@field [integer] tideasm.std.BasicBlock
---@field block_at tideasm.std.BasicBlock[]  by position
---@field flows (string|false)[]  of each item
---@field words table<string, true>[]  of each item's mark
---@field is_opaque boolean?  control may go where the stream does not show

local HAS_TARGET = { branch = true, jump = true }
local GOES_ON = { next = true, branch = true, call = true, trap = true }

---@param self tideasm.std.Graph
---@param stream tideasm.std.Stream
---@return table<tideasm.StreamItem, tideasm.std.BasicBlock>  by label
local function find_blocks(self, stream)
  local labelled, block, has_code = {}, nil, false
  for position, item in ipairs(stream) do
    local flow = item.flow or false
    if not block or not flow and has_code then
      block = { index = #self + 1, first = position, wave = { to = {}, from = {} }, lane = { to = {}, from = {} } }
      self[#self + 1], block.resumes, has_code = block, {}, false
    end
    self.block_at[position], self.flows[position], self.words[position] = block, flow, marks[item.mark or false]
    block.last, has_code = position, has_code or flow
    if not flow then
      labelled[item] = block
    elseif flow ~= "next" or self.words[position].diverge then
      block = nil
    end
  end
  return labelled
end

---@param side "wave"|"lane"
---@param from tideasm.std.BasicBlock
---@param to tideasm.std.BasicBlock?
local function link(side, from, to)
  if to then
    table.insert(from[side].to, to)
    table.insert(to[side].from, from)
  end
end

---Pairs the marks of divergent blocks.
---@param self tideasm.std.Graph
---@return table<tideasm.std.BasicBlock, tideasm.std.BasicBlock>  where the lanes go that skip a first side
local function find_regions(self)
  local open, second_sides = {}, {}
  local function resume(block, last)
    table.insert(block.resumes, { first = open[#open].index + 1, last = last })
  end
  for index, block in ipairs(self) do
    for position = block.first, open[1] and block.last or 0 do
      if self.words[position].converge and open[1] then
        resume(block, index - 1)
        open[#open] = nil
      end
    end
    local words = self.words[block.last]
    block.depth = #open
    if words.otherwise and open[1] and self[index + 1] then
      resume(self[index + 1], index)
      second_sides[open[#open]], open[#open] = self[index + 1], block
    elseif words.diverge then
      open[#open + 1] = block
    end
  end
  return second_sides
end

---Loops that overlap count as one.
---@param self tideasm.std.Graph
local function find_loops(self)
  local start, members = math.maxinteger, {}
  for index = #self, 1, -1 do
    local block = self[index]
    for _, to in ipairs(block.wave.to) do
      start = to.index <= index and math.min(start, to.index) or start
    end
    members[#members + 1] = start <= index and block or nil
    if start == index then
      for _, member in ipairs(members) do
        member.loop_start = block.first
      end
      start, members = math.maxinteger, {}
    end
  end
end

---@param stream tideasm.std.Stream
---@return tideasm.std.Graph
function graph.new(stream)
  local self = { block_at = {}, flows = {}, words = {} }
  local labelled = find_blocks(self, stream)
  local second_sides = find_regions(self)
  for index, block in ipairs(self) do
    local flow, target = self.flows[block.last] or "next", nil
    if HAS_TARGET[flow] then
      local operands = stream[block.last].operands
      target = labelled[operands[#operands]]
    end
    self.is_opaque = self.is_opaque or flow == "call" or flow == "leave" or HAS_TARGET[flow] and not target
    local after = GOES_ON[flow] and self[index + 1] or nil
    link("wave", block, after)
    link("wave", block, target)
    link("lane", block, not self.words[block.last].otherwise and after or nil)
    link("lane", block, second_sides[block] or target)
  end
  find_loops(self)
  local work = { self[1] }
  while work[1] do
    local block = table.remove(work)
    if not block.is_reached then
      block.is_reached = true
      table.move(block.wave.to, 1, #block.wave.to, #work + 1, work)
    end
  end
  return self
end

---The first position that can be reached from one.
---@param self tideasm.std.Graph
---@param position integer
---@return integer
function graph.earliest(self, position)
  return self.block_at[position].loop_start or position
end

return graph
