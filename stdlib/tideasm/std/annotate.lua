-- What a listing says of a kernel's instructions under -annotate: the live VGPRs, and the names of the registers.

local values = require "tideasm.std.values"

local annotate = {}

---@param body tideasm.std.Body
---@param register tideasm.Range  a real one
---@param item tideasm.StreamItem
---@return tideasm.std.Allocation?  the one that held it when the item was made
local function holder_of(body, register, item)
  local history = body.kernel.pool.history[register.file] or {}
  local serial, list = item.origin.serial, history[register.first] or {}
  for index = #list, 1, -1 do
    local allocation = list[index]
    -- The entry's code has the origin of the kernel, which is older than its arguments.
    if allocation.made < serial or index == 1 and serial == body.kernel.origin.serial then
      return (allocation.ended or serial) >= serial and allocation or nil
    end
  end
end

---The name of the value or the allocation that a register is a part of at an instruction.
---@param body tideasm.std.Body
---@param register tideasm.Range
---@param item tideasm.StreamItem
---@return string?
function annotate.name_of(body, register, item)
  local holder = holder_of(body, register, item)
  return holder and holder.given or values.names[register.virtual]
end

local FILES = { v = v, s = s, a = a }

---@param body tideasm.std.Body
---@param item tideasm.StreamItem  before its values were placed
---@param use tideasm.Use
---@return string?  such as "v[4:5] = tile[2:3]"
local function describe(body, item, use)
  local register, name, offset, size = use[1], nil, nil, nil
  local whole, first = register.virtual, register.first
  if whole then
    name, offset, size = values.names[whole], first - whole.first, #whole
    first = body.firsts[whole] + offset
  elseif FILES[register.file] then
    local holder = holder_of(body, register, item)
    if holder and first + #use <= holder.first + holder.count then
      name, offset, size = holder.given, first - holder.first, holder.count
    end
  end
  if name then
    local part = #use == size and "" or (#use == 1 and "[%d]" or "[%d:%d]"):format(offset, offset + #use - 1)
    return ("%s = %s%s"):format(FILES[register.file](first, first + #use - 1), name, part)
  end
end

---Fills in the comments of a body whose values have just been placed.
---@param body tideasm.std.Body
function annotate.add(body)
  local counts = body.live:pressure "v"
  for position, item in ipairs(body.analysed) do
    local names = {}
    for _, use in ipairs(item.uses) do
      local text = describe(body, item, use)
      if text and not names[text] then
        names[#names + 1], names[text] = text, true
      end
    end
    body.comments[body.stream[position]] = {
      live_before = counts[2 * position - 1],
      live = counts[2 * position],
      names = names[1] and table.concat(names, ", "),
    }
  end
end

---The comment for each item of the finished body. What has been put in since has the count of the next one's sources.
---@param body tideasm.std.Body
---@return string[]
function annotate.comments(body)
  local comments, count = {}, 0
  for position = #body.stream, 1, -1 do
    local known = body.comments[body.stream[position]] or { live = count, live_before = count }
    comments[position] = ("%d live%s"):format(known.live, known.names and "; " .. known.names or "")
    count = known.live_before
  end
  return comments
end

return annotate
