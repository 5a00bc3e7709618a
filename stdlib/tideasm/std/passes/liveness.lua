-- Finds where each VGPR, SGPR and flag holds something that is still needed.
--
-- A write reaches only the lanes that are on. In the library's own divergent blocks it is known which those are, so a
-- VGPR is followed along the ways of one lane, and stays live while lanes that need it are off. That is not known of a
-- VGPR that is live where the user changes EXEC, or that another lane reads: only a write with all lanes on kills it.

local graph = require "tideasm.std.graph"
local machine = require "tideasm.std.machine"
local spans = require "tideasm.std.spans"
local values = require "tideasm.std.values"
local READS, WRITES, KILLS, EARLY = spans.READS, spans.WRITES, spans.KILLS, spans.EARLY

local liveness = {}

---One register, with all that is done to it.
---@class tideasm.std.Track
---@field register tideasm.Range
---@field file string  "v", "s", or the name of a flag
---@field number integer?  of a real register
---@field value tideasm.std.Value?  of a virtual one
---@field offset integer?  in that
---@field at integer[]  positions
---@field how integer[]
---@field is_read_across boolean?  by other lanes
---@field spans integer[]?

---@class tideasm.std.Value
---@field range tideasm.Range
---@field name string?  a temporary has none
---@field starts integer  a bit for each remainder by 8 that its first register may have
---@field positions integer[]  of the instructions that name it
---@field [integer] tideasm.std.Track  those of its registers that are used

---@class tideasm.std.Liveness
---@field stream tideasm.std.Stream  a copy of the one that it is of
---@field blocks tideasm.std.Graph
---@field tracks tideasm.std.Track[]
---@field track_of table<tideasm.Range, tideasm.std.Track|false>
---@field values tideasm.std.Value[]  in the order of their first uses
---@field value_of table<tideasm.Range, tideasm.std.Value>
---@field scratch table<string, integer[]>  for each flag, where the library overwrites it
---@field exec_writes integer[]  the user's
---@field is_opaque boolean?  registers may be used in ways that the stream does not show
local Liveness = {}
Liveness.__index = Liveness

local LOW, HIGH = 16, 32 -- further bits of an access, for a write of that half
local PARTS = { l = LOW, h = HIGH, some = 0 }

local FLAGS = { [scc] = "scc" }
for _, half in pairs(machine.vcc) do
  FLAGS[half] = "vcc"
end

---@param range tideasm.Range
---@return tideasm.std.Value
function Liveness:value(range)
  if not self.value_of[range] then
    self.value_of[range] = { range = range, name = values.names[range], starts = 0xff, positions = {} }
    table.insert(self.values, self.value_of[range])
  end
  return self.value_of[range]
end

---@param register tideasm.Range
---@return tideasm.std.Track|false
function Liveness:new_track(register)
  local file, track = FLAGS[register] or register.file, false ---@type string, any
  if file == "v" or file == "s" or FLAGS[register] then
    local whole = register.virtual
    track = { register = register, file = file, at = {}, how = {} }
    if whole then
      track.value, track.offset = self:value(whole), register.first - whole.first
      table.insert(track.value, track)
    else
      track.number = register.first
    end
    table.insert(self.tracks, track)
  end
  self.track_of[register] = track
  return track
end

---@param track tideasm.std.Track
---@param starts integer  for the register itself
---@param item tideasm.StreamItem
local function constrain(track, starts, item)
  local value, turn = track.value, track.offset % 8 ---@cast value -nil
  value.starts = value.starts & (starts >> turn | starts << 8 - turn)
  if value.starts == 0 then
    local message = "no place of '%s' aligns its register %d for this instruction, and its other parts for theirs"
    ir.from(item, machine.fail, message, value.name, track.offset)
  end
end

---@param position integer
---@param use tideasm.Use
function Liveness:add_use(position, use)
  local words = self.blocks.words[position]
  local how = use.reads and READS or 0
  if use.writes then
    -- The library reads the temporaries of which it wants to keep something.
    local is_whole = not use.part or words.scc
    how = how | WRITES | (is_whole and KILLS or PARTS[use.part]) | (use.is_early and EARLY or 0)
  end
  for index = 1, #use do
    local track = self.track_of[use[index]]
    if track == nil then
      track = self:new_track(use[index])
    end
    if track and words[track.file] then
      local list = self.scratch[track.file]
      list[#list + 1] = use.writes and position or nil
    elseif track then
      local last = #track.at
      if track.at[last] == position then
        track.how[last] = track.how[last] | how
      else
        track.at[last + 1], track.how[last + 1] = position, how
      end
      track.is_read_across = track.is_read_across or use.all_lanes and not words.exec
      local positions = index == 1 and track.value and track.value.positions
      if positions then
        positions[#positions + 1] = positions[#positions] ~= position and position or nil
        if use.starts then
          constrain(track, use.starts, self.stream[position])
        end
      end
    end
  end
end

local ALL_FLAGS, VCCZ = { scc, reads = true }, { reads = true }
for index, half in pairs(machine.vcc) do
  ALL_FLAGS[index + 2], VCCZ[index + 1] = half, half
end

---@param position integer
---@param item tideasm.StreamItem
function Liveness:add_item(position, item)
  local uses, flow = item.uses, self.blocks.flows[position]
  for index = 1, #uses do
    local use = uses[index]
    local first = use[1]
    if not machine.IS_EXEC[first] then
      self:add_use(position, rawequal(first, src_vccz) and VCCZ or use)
      self.is_opaque = self.is_opaque or rawequal(first, m0) and item.is.indexed
    elseif use.writes and not self.blocks.words[position].exec then
      table.insert(self.exec_writes, position)
    end
  end
  if flow == "call" or flow == "leave" then
    self:add_use(position, ALL_FLAGS)
  end
end

---A write of one half kills if the other is never written, or is written next.
---@param track tideasm.std.Track
---@param blocks tideasm.std.Graph
local function join_halves(track, blocks)
  local at, how, written = track.at, track.how, 0
  for index = 1, #how do
    local half = how[index] & (LOW | HIGH)
    written = written | (how[index] & WRITES == 0 and 0 or half == 0 and LOW | HIGH or half)
  end
  for index = 1, #how do
    local half, after = how[index] & (LOW | HIGH), how[index + 1] or READS
    local is_joined = after & READS == 0 and (half | after) & (LOW | HIGH) == LOW | HIGH
    if
      half ~= 0 and (track.value and half == written or is_joined and blocks.block_at[at[index]].last >= at[index + 1])
    then
      how[index] = how[index] | KILLS
    end
  end
end

---@param list integer[]  spans
---@return boolean
function Liveness:crosses_exec_write(list)
  local writes = self.exec_writes
  for index = 1, writes[1] and #list or 0, 2 do
    local position = writes[machine.first_above(writes, (list[index] - 1) // 2)]
    if position and 2 * position < list[index + 1] then
      return true
    end
  end
  return false
end

---Its accesses, of which only those kill that are known to have all lanes on.
---@param track tideasm.std.Track
---@return integer[]
function Liveness:with_full_kills(track)
  local how, masked_from = {}, self.exec_writes[1] and graph.earliest(self.blocks, self.exec_writes[1])
  for index, position in ipairs(track.at) do
    local is_full = self.blocks.block_at[position].depth == 0 and position < (masked_from or math.maxinteger)
    how[index] = is_full and track.how[index] or track.how[index] & ~KILLS
  end
  return how
end

---Whether it is a virtual register that lives within one block, and that no index can reach.
---@param track tideasm.std.Track
---@param blocks tideasm.std.Graph
---@return boolean
local function is_local(track, blocks)
  local value, at = track.value, track.at
  return value ~= nil
    and not (track.is_read_across or value.name and #value.range > 1)
    and track.how[1] & (READS | KILLS) == KILLS
    and blocks.block_at[at[1]].last >= at[#at]
end

---@param track tideasm.std.Track
---@return integer[]  as spans.lua has them
function Liveness:spans(track)
  local blocks, at, value = self.blocks, track.at, track.value
  if track.spans or not at[1] then
    return track.spans or {}
  end
  local is_vector, is_virtual = track.file == "v", value ~= nil
  if is_vector then
    join_halves(track, blocks)
  end
  local list, unwritten = spans.find(blocks, is_vector and "lane" or "wave", at, track.how, is_virtual)
  if is_vector and (track.is_read_across or self:crosses_exec_write(list)) then
    list, unwritten = spans.find(blocks, "wave", at, self:with_full_kills(track), is_virtual)
  end
  if self.is_opaque and not FLAGS[track.register] then
    list = is_local(track, blocks) and list or { 0, 2 * #self.stream + 1 }
  elseif value and unwritten then
    local what = value.name and machine.quoted(value.name) or "a temporary"
    what = #value.range > 1 and ("register %d of %s"):format(track.offset, what) or what
    ir.from(self.stream[unwritten], machine.fail, "%s is read here, and no path has written it", what)
  end
  track.spans = list
  return list
end

---Whether a register, real or virtual, is still needed after the item at a position.
---@param register tideasm.Range
---@param position integer
---@return boolean
function Liveness:is_live(register, position)
  local track = self.track_of[register]
  return track and spans.cover(self:spans(track), 2 * position + 1, 2 * position + 2) or false
end

---How many of some registers are live in each slot.
---@param tracks tideasm.std.Track[]
---@return integer[]
function Liveness:pressure(tracks)
  local counts, count = {}, 0
  for slot = 1, 2 * #self.stream + 2 do
    counts[slot] = 0
  end
  for _, track in ipairs(tracks) do
    local list = self:spans(track)
    for index = 1, #list, 2 do
      local from, past = math.max(list[index], 1), list[index + 1] + 1
      counts[from], counts[past] = counts[from] + 1, counts[past] - 1
    end
  end
  for slot = 1, #counts do
    count = count + counts[slot]
    counts[slot] = count
  end
  return counts
end

---@param stream tideasm.std.Stream
---@return tideasm.std.Liveness
local function analyse(stream)
  local self = setmetatable({ tracks = {}, track_of = {}, values = {}, value_of = {}, exec_writes = {} }, Liveness)
  self.stream, self.blocks = table.move(stream, 1, #stream, 1, {}), graph.new(stream)
  self.scratch, self.is_opaque = { scc = {}, vcc = {} }, self.blocks.is_opaque
  for position, item in ipairs(stream) do
    self:add_item(position, item)
  end
  return self
end

---Also called by the passes that need it, as one before them may have changed the stream.
---@param body tideasm.std.Body
---@return tideasm.std.Liveness
function liveness.run(body)
  local stream, known = body.stream, body.live and body.live.stream or {}
  local is_same = #stream == #known
  for position = 1, is_same and #stream or 0 do
    is_same = is_same and stream[position] == known[position]
  end
  body.live = is_same and body.live or analyse(stream)
  return body.live
end

return liveness
