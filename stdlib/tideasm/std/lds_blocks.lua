-- Names the block of std.lds that each access stays in, so that the checker orders only those of one block.
--
-- An access is of the block in which its offset lies, or the constant in M0. But a register may hold a block's offset
-- too. So this follows the greatest constant that has gone into each register, and gives no name where that would take
-- the access out of its block.

local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"

local lds_blocks = {}

---What is known at a point in the code.
---@class tideasm.std.Addresses
---@field reach table<tideasm.Range, integer>  the greatest constant below the size of the LDS that went into each
---@field base integer|false  the constant in M0, to which a register may have been added

---@param offset integer?
---@return string? name
---@return integer? start
local function block_at(offset)
  for _, block in ipairs(offset and registers.lds_blocks() or {}) do
    if offset >= block.offset and offset < block.offset + block.size then
      return block.name, block.offset
    end
  end
end

---Runs `action`, whose accesses were given that offset.
---@param offset integer?
---@param action function
function lds_blocks.at(offset, action, ...)
  local _, start = block_at(offset)
  if start then
    return lds_block(start, action, ...)
  end
  return action(...)
end

---@param known tideasm.std.Addresses
---@param item tideasm.StreamItem
---@param size integer  of the LDS
local function step(known, item, size)
  local writes, operands, carried, constant = item.writes, item.operands, 0, nil
  for _, register in ipairs(writes[1] and not item.memory and item.reads or {}) do
    carried = math.max(carried, register.first and known.reach[register] or 0)
  end
  for _, operand in ipairs(operands) do
    constant = math.type(operand) == "integer"
        and math.abs(operand) < size
        and math.max(constant or 0, math.abs(operand))
      or constant
  end
  for _, register in ipairs(writes) do
    known.reach[register] = math.max(carried, constant or 0) > 0 and math.max(carried, constant or 0) or nil
    if register == m0 then
      local x, y = operands[2], operands[3]
      if math.type(x) == "integer" then
        x, y = y, x
      end
      local is_sum, is_move = item.is.add, item.mnemonic == "s_mov_b32" or item.mnemonic == "s_movk_i32"
      if math.type(y) ~= "integer" or math.type(x) or not (is_sum or is_move) then
        known.base = false
      elseif x == m0 then
        known.base = known.base and known.base + y
      else
        known.base = (is_move or select(2, block_at(y)) == y and block_at(y + carried) == block_at(y)) and y
      end
    end
  end
  known.base = item.flow ~= "call" and known.base
end

---Adds what is known on one path to what is known where it leads.
---@param into tideasm.std.Addresses?
---@param known tideasm.std.Addresses
---@return tideasm.std.Addresses
---@return boolean is_changed
local function join(into, known)
  local is_changed = not into or into.base and into.base ~= known.base
  into = into or { reach = {}, base = known.base }
  into.base = into.base == known.base and known.base
  for register, reach in pairs(known.reach) do
    if reach > (into.reach[register] or 0) then
      into.reach[register], is_changed = reach, true
    end
  end
  return into, is_changed
end

---@param known tideasm.std.Addresses
---@param item tideasm.StreamItem  that accesses memory
---@return string?
local function block_of(known, item)
  local memory, modifiers, claimed = item.memory, item.modifiers, item.lds_block ---@cast memory -nil
  local offset = modifiers.offset or 0
  if type(claimed) == "string" or math.type(offset) ~= "integer" then
    return nil
  elseif claimed and item.class == "ds" and not memory.by_lane and type(item.operands[1]) == "userdata" then
    local returns = memory.direction == "load" or memory.returns
    local reach, unit =
      known.reach[item.operands[returns and 2 or 1]] or 0, memory.size * (memory.stride_64 and 64 or 1)
    local first = memory.two and (modifiers.offset0 or 0) * unit or offset
    local second = memory.two and (modifiers.offset1 or 0) * unit or offset
    local block = block_at(claimed)
    return block_at(reach + math.min(first, second)) == block
        and block_at(reach + math.max(first, second) + memory.size - 1) == block
        and block
      or nil
  elseif claimed then
    return (block_at(claimed))
  elseif memory.lds and not memory.async and known.base then
    local last = known.base + offset + machine.wave_size * math.max(memory.size, 4) - 1
    return block_at(last) == block_at(known.base + math.min(offset, 0)) and block_at(last) or nil
  end
end

---Whether blocks could spare the stream a wait, and it has no name of the user's own, which may stand for any part.
---@param stream tideasm.std.Stream
---@return boolean
local function is_worth_naming(stream)
  local names, is_worth, last = {}, false, nil
  for _, block in ipairs(registers.lds_blocks()) do
    names[block.name] = true
  end
  for _, item in ipairs(stream) do
    local class = item.class
    local block = class and item.lds_block
    if type(block) == "string" and not names[block] then
      return false
    elseif class == "vmem" and not is_worth then
      is_worth = item.memory and item.memory.lds or false
    elseif (class == "control" or class == "salu") and not is_worth then
      local waits = item.is.barrier and (last and last.waits or {})
      is_worth = waits and (waits.lgkmcnt or waits.dscnt) ~= 0 or false
    end
    last = item
  end
  return is_worth
end

-- Each round carries what is known over one more backward branch.
local MOST_ROUNDS = 16

---The stream with each access whose block is known replaced by a copy that has its name.
---@param stream tideasm.std.Stream
---@return tideasm.std.Stream
---@return table<tideasm.StreamItem, tideasm.StreamItem> originals  of the copies
function lds_blocks.named(stream)
  local blocks, size = registers.lds_blocks()
  if not (blocks[2] and is_worth_naming(stream)) then
    return stream, {}
  end
  local at_label, names = {}, {}
  for round = 1, MOST_ROUNDS + 1 do
    local passed, is_settled = {}, true
    local known = { reach = {}, base = false } ---@type tideasm.std.Addresses?
    for index, item in ipairs(stream) do
      local flow, label = item.flow, item.name
      if label then
        at_label[label], passed[label] = known and join(at_label[label], known) or at_label[label], true
        known = at_label[label] and join(nil, at_label[label])
      elseif known then
        names[index] = item.memory and block_of(known, item)
        step(known, item, size)
      end
      if known and (flow == "branch" or flow == "jump") then
        local to = item.operands[#item.operands]
        if math.type(to) or round > MOST_ROUNDS then
          return stream, {}
        end
        local joined, is_changed = join(at_label[tostring(to)], known)
        at_label[tostring(to)], is_settled = joined, is_settled and not (is_changed and passed[tostring(to)])
      end
      known = flow ~= "jump" and flow ~= "end" and known or nil
    end
    if is_settled then
      break
    end
  end
  local named, originals = {}, {}
  for index, item in ipairs(stream) do
    named[index] = names[index] and capture(lds_block, names[index], emit, { item })[1] or item
    originals[named[index]] = item
  end
  return named, originals
end

return lds_blocks
