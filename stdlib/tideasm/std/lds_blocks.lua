-- Names the block of std.lds that each access stays in, so that the checker orders only those of one block. An access
-- gets a name only if every address that it can have lies in that block.

local bounds = require "tideasm.std.bounds"
local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"

local lds_blocks = {}

---The name of the block that holds both bytes.
---@param first integer
---@param last integer
---@return string?
local function block_with(first, last)
  for _, block in ipairs(registers.lds_blocks()) do
    if first >= block.offset and last < block.offset + block.size then
      return block.name
    end
  end
end

---@param known tideasm.std.Bounds
---@param item tideasm.StreamItem  that accesses memory
---@return string?
local function block_of(known, item)
  local memory, modifiers, marked = item.memory, item.modifiers, item.lds_block ---@cast memory -nil
  local offset, other = modifiers.offset0 or modifiers.offset or 0, modifiers.offset1 or 0
  if marked then
    return type(marked) == "number" and block_with(marked, marked) or nil
  elseif math.type(offset) ~= "integer" or math.type(other) ~= "integer" then
    return nil
  elseif item.class == "ds" and memory.direction ~= "atomic" and not (memory.by_lane or memory.src2) then
    local address, low, high = known.of[item.operands[memory.direction == "load" and 2 or 1]], offset, offset
    if memory.two then
      local unit = memory.size * (memory.stride_64 and 64 or 1)
      low, high = math.min(offset, other) * unit, math.max(offset, other) * unit
    end
    return address and block_with(address[1] + low, address[2] + high + memory.size - 1)
  elseif memory.lds and not memory.async and known.of[m0] then
    local base, pitch = known.of[m0], memory.size > 4 and 16 or 4
    return block_with(base[1] + math.min(offset, 0), base[2] + math.max(offset, 0) + machine.wave_size * pitch - 1)
  end
end

---Whether any access might get a name. Most kernels that care have given them all one.
---@param stream tideasm.std.Stream
---@return boolean
local function has_unnamed(stream)
  for _, position in ipairs(ir.find(stream, "ds", "vmem", "smem")) do
    local item = stream[position]
    local marked = item.lds_block
    local memory = type(marked) ~= "string" and item.memory
    if memory and (marked or memory.lds or item.class == "ds") then
      return true
    end
  end
  return false
end

---@return table<string, true>  the names that std.lds has given
local function given_names()
  local names = {}
  for _, block in ipairs(registers.lds_blocks()) do
    names[block.name] = true
  end
  return names
end

---Sets the `block` of each access to the name that it was written with. Returns whether `find` may name the others:
---not beside a name that std.lds did not give, which may stand for any part of the LDS.
---@param accesses tideasm.std.Node[]
---@return boolean
function lds_blocks.set_written(accesses)
  local is_given, can_find = given_names(), registers.lds_blocks()[2] ~= nil
  for _, node in ipairs(accesses) do
    local name = node.item.lds_block
    node.block = type(name) == "string" and name or nil
    can_find = can_find and (not node.block or is_given[node.block] == true)
  end
  return can_find
end

---Whether blocks could spare the stream a wait, and it has no name of the user's own, which may stand for any part.
---@param stream tideasm.std.Stream
---@return boolean
local function is_worth_naming(stream)
  local names, is_worth = given_names(), false
  for position = 1, #stream do
    local block = stream[position].lds_block
    if block and not names[block] and type(block) == "string" then
      return false
    end
  end
  for _, position in ipairs(ir.find(stream, "vmem", "barrier")) do
    local item, last = stream[position], stream[position - 1]
    if item.class == "vmem" then
      is_worth = is_worth or item.memory and item.memory.lds or false
    else
      local waits = last and last.waits or {}
      is_worth = is_worth or (waits.lgkmcnt or waits.dscnt) ~= 0
    end
  end
  return is_worth
end

-- Each round carries what is known over one more backward branch.
local MOST_ROUNDS = 16

---@param stream tideasm.std.Stream
---@param at_entry table<tideasm.Range, tideasm.std.Interval>?  if the stream is a kernel's body
---@return table<integer, string>  by position, the block of each access that has no name, where it is known
function lds_blocks.find(stream, at_entry)
  if not has_unnamed(stream) then
    return {}
  end
  local at_label, names, labels = {}, {}, {}
  for _, position in ipairs(ir.find(stream, "label")) do
    labels[stream[position].name] = true
  end
  for round = 1, MOST_ROUNDS + 1 do
    local passed, is_settled = {}, true
    ---@type tideasm.std.Bounds?
    local known = bounds.join(nil, { of = at_entry or {}, is_masked = not at_entry, partial = {} })
    for index, item in ipairs(stream) do
      local flow, label = item.flow, item.name
      if flow == "leave" or not label and (item.is.indexed or item.is.vgpr_msb) then
        return {}
      elseif label then
        at_label[label], passed[label] = known and bounds.join(at_label[label], known) or at_label[label], true
        known = at_label[label] and bounds.join(nil, at_label[label])
      elseif known then
        names[index] = item.memory and block_of(known, item)
        bounds.step(known, item)
      end
      if known and (flow == "branch" or flow == "jump") then
        local to = item.operands[#item.operands]
        if not labels[tostring(to)] and at_entry or math.type(to) or round > MOST_ROUNDS then
          return {}
        end
        local joined, is_changed = bounds.join(at_label[tostring(to)], known, passed[tostring(to)])
        at_label[tostring(to)], is_settled = joined, is_settled and not (is_changed and passed[tostring(to)])
      end
      known = flow ~= "jump" and flow ~= "end" and known or nil
    end
    if is_settled then
      break
    end
  end
  return names
end

---@param stream tideasm.std.Stream
---@param names table<integer, string>  by position
---@return table<tideasm.StreamItem, string|false>  a repeated item has a name only if it always has the same
function lds_blocks.by_item(stream, names)
  local by_item = {}
  for position, item in ipairs(stream) do
    by_item[item] = (by_item[item] == nil or by_item[item] == names[position]) and names[position] or false
  end
  return by_item
end

---The stream with each access whose block is known replaced by a copy that has its name.
---@param stream tideasm.std.Stream
---@param at_entry table<tideasm.Range, tideasm.std.Interval>?  if the stream is a kernel's body
---@return tideasm.std.Stream
---@return table<tideasm.StreamItem, tideasm.StreamItem> originals  of the copies
function lds_blocks.named(stream, at_entry)
  if not (registers.lds_blocks()[2] and has_unnamed(stream) and is_worth_naming(stream)) then
    return stream, {}
  end
  local names, named, originals = lds_blocks.find(stream, at_entry), {}, {}
  for index, item in ipairs(stream) do
    named[index] = names[index] and capture(lds_block, names[index], emit, { item })[1] or item
    originals[named[index]] = item
  end
  return named, originals
end

return lds_blocks
