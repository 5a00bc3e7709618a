-- Registers that are dead, but that a load or a matrix product may still be using. To write one then costs a wait or
-- nops, so the allocator avoids them where it has others.

local spans = require "tideasm.std.spans"

local LOADS = { vmem = true, ds = true, smem = true }

-- In instructions: beyond an MFMA's passes, for a WMMA, and for the data of a wide store.
local AFTER_PASSES, AFTER_WMMA, AFTER_STORE = 4, 9, 2
local ADDEND = 4 -- among the uses of a matrix product

---By when each load has surely landed: the first read of what it, or a later one of its class, has loaded.
---@param live tideasm.std.Liveness
---@param classes (string|false)[]
---@return table<integer, integer>
local function landings(live, classes)
  local landed, soonest = {}, {}
  for _, track in ipairs(live.tracks) do
    local at, how = track.at, track.how
    for index = 1, #at - 1 do
      if how[index] & spans.WRITES ~= 0 and how[index + 1] & spans.READS ~= 0 and LOADS[classes[at[index]]] then
        landed[at[index]] = math.min(landed[at[index]] or math.maxinteger, at[index + 1])
      end
    end
  end
  for position = #classes, 1, -1 do
    local class = classes[position]
    if LOADS[class] then
      soonest[class] = math.min(soonest[class] or #classes, landed[position] or #classes)
      landed[position] = soonest[class]
    end
  end
  return landed
end

---@param live tideasm.std.Liveness
---@param item tideasm.StreamItem
---@param track tideasm.std.Track
---@return integer?  for how many further instructions it uses the register
local function lingering(live, item, track)
  local matrix = item.matrix
  for index, use in ipairs(item.uses) do
    for _, register in ipairs(use) do
      if live.track_of[register] == track and matrix then
        return not matrix.passes and AFTER_WMMA
          or (index == 1 or index == ADDEND) and matrix.passes + AFTER_PASSES
          or nil
      elseif live.track_of[register] == track then
        return target.features.store_data_hazard and #use > 2 and AFTER_STORE or nil
      end
    end
  end
end

---@param live tideasm.std.Liveness
---@param tracks tideasm.std.Track[]
---@return table<tideasm.std.Track, integer[]>?  further spans, which may overlap; nil if there are none
return function(live, tracks)
  local classes, found, landed = {}, nil, nil
  for position, item in ipairs(live.stream) do
    classes[position] = item.class or false
  end
  for _, track in ipairs(tracks) do
    local list = live:spans(track)
    for index = 2, #list, 2 do
      local position, last = list[index] // 2, nil
      local class, is_written = classes[position], list[index] % 2 == 1
      if LOADS[class] and is_written and not live:is_live(track.register, position) then
        landed = landed or landings(live, classes)
        last = landed[position]
      elseif track.file == "v" and (class == "mfma" or class == "wmma" or class == "vmem") then
        local more = lingering(live, live.stream[position], track)
        last = more and position + more
      end
      if last then
        found = found or {}
        found[track] = found[track] or {}
        table.move({ list[index], 2 * last + 1 }, 1, 2, #found[track] + 1, found[track])
      end
    end
  end
  return found
end
