-- The waits, nops and delays that belong to one order of a stream, and must be found anew for another.

local fixits = require "tideasm.std.fixits"
local marks = require "tideasm.std.marks"

local padding = {}

---What the checker has asked for so far.
---@class tideasm.std.Hazards
---@field distances (tideasm.StreamItem|integer)[]  as `ir.reorder` takes them
---@field states table<string, integer>  by the mnemonics of a pair
---@field is_clear boolean?  the last stream that it saw has none

---@type table<string, integer>  the wait states of each fix-it that only adds distance
local STATES = setmetatable({}, {
  __index = function(known, text)
    local states = 0
    for _, item in ipairs(capture(asm, text)) do
      states = states + (item.is.nop and item.operands[1] + 1 or item.is.valu and 1 or 0)
    end
    known[text] = states
    return states
  end,
})

---Notes the distances that the hazards of a stream need.
---@param hazards tideasm.std.Hazards
---@param stream tideasm.std.Stream
---@return boolean  whether any is new
---@return table<integer, true>  the positions that need a nop
function padding.learn(hazards, stream)
  local is_new, positions, inserted = false, {}, {}
  local findings = check(stream, fixits.NOPS, true)
  hazards.is_clear = not findings[1]
  for _, found in ipairs(findings) do
    local lacking = found.mend and STATES[found.mend] or 0
    if lacking > 0 and found.cause and found.cause < found.index then
      local first, second, states = stream[found.cause], stream[found.index], lacking
      for between = found.cause + 1, found.index - 1 do
        states = states + 1 + (inserted[between] or 0)
      end
      local pair = first.mnemonic .. " " .. second.mnemonic
      if states > (hazards.states[pair] or 0) then
        hazards.states[pair], is_new = states, true
        table.move({ first, second, states }, 1, 3, #hazards.distances + 1, hazards.distances)
      end
    end
    positions[found.index], inserted[found.index] = lacking > 0 or positions[found.index], lacking
  end
  return is_new, positions
end

---@param stream tideasm.std.Stream
---@param is_dropped table<integer, true>  by position
---@return tideasm.std.Stream
function padding.without(stream, is_dropped)
  if not next(is_dropped) then
    return stream
  end
  local kept, count = {}, 0
  for position = 1, #stream do
    if not is_dropped[position] then
      count = count + 1
      kept[count] = stream[position]
    end
  end
  return kept
end

---The positions of what `schedule` has put in, and the passes of a kernel would put in again.
---@param stream tideasm.std.Stream
---@param has_auto_waits boolean
---@return table<integer, true>
function padding.provisional(stream, has_auto_waits)
  local positions = {}
  for _, position in ipairs(ir.find(stream, "control")) do
    local item = stream[position]
    positions[position] = marks[item.mark or false].provisional and (has_auto_waits or not next(item.waits)) or nil
  end
  return positions
end

---The hazards of a WMMA are padded with v_nop, and all others with s_nop.
---@param stream tideasm.std.Stream
---@return integer[]
local function find_nops(stream)
  local positions = {}
  for _, position in ipairs(ir.find(stream, "nop", ir.find(stream, "wmma")[1] and "valu" or "nop")) do
    local item = stream[position]
    positions[#positions + 1] = (item.is.nop or item.mnemonic == "v_nop") and position or nil
  end
  return positions
end

---A nop that no hazard of the stream explains may be for the code around it, so it stays.
---@param stream tideasm.std.Stream
---@param has_auto_waits boolean
---@return tideasm.std.Stream
---@return tideasm.std.Hazards
function padding.remove(stream, has_auto_waits)
  local hazards, is_dropped = { distances = {}, states = {} }, padding.provisional(stream, has_auto_waits)
  for _, position in ipairs(ir.find(stream, "delay")) do
    is_dropped[position] = true
  end
  stream = padding.without(stream, is_dropped)
  local nops, is_nop, is_explained = find_nops(stream), {}, {}
  for _, position in ipairs(nops) do
    is_nop[position] = true
  end
  if nops[1] then
    local _, is_needed = padding.learn(hazards, padding.without(stream, is_nop))
    for count, position in ipairs(nops) do
      is_explained[position] = is_needed[position - count + 1] or nil
    end
  end
  return padding.without(stream, is_explained), hazards
end

---@type table<tideasm.StreamItem, tideasm.StreamItem>  fix-its with one text are mostly one item
local marked = setmetatable({}, { __mode = "k" })

---Marks the fix-its that a stream has got. A kernel finds better ones, as it knows the registers and the code around.
---@param mended tideasm.std.Stream  which is changed
---@param original tideasm.std.Stream
---@return tideasm.std.Stream
function padding.mark_new(mended, original)
  local is_old = {}
  for _, position in ipairs(ir.find(original, "control")) do
    is_old[original[position]] = true
  end
  for _, position in ipairs(ir.find(mended, "control")) do
    local item = mended[position]
    if not is_old[item] then
      marked[item] = marked[item] or capture(ir.from, ir.origin(item, "provisional"), asm, tostring(item))[1]
      mended[position] = marked[item]
    end
  end
  return mended
end

return padding
