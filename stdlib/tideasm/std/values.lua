-- Registers that the library places: the user's values, and the temporaries of pseudo-operations. In a kernel the pass
-- `allocate` does that. Outside one, a temporary is placed when its instructions are emitted.

local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"

local values = {}

---@type table<tideasm.Range, string>  a temporary has none
values.names = {}

local MOST = { v = math.min(target.limits.vgprs, 256), s = 32 }

---@param file "v"|"s"
---@param name any
---@param count any
---@return tideasm.Range
function values.new(file, name, count)
  local value =
    ir.virtual(file, machine.whole("the count of " .. machine.quoted(name), count or 1, 1, MOST[file]), name)
  values.names[value] = name
  return value
end

---@param file "v"|"s"
---@param count integer?
---@return tideasm.Range
function values.temporary(file, count)
  return ir.virtual(file, count or 1, "temporary")
end

-- Outside a kernel ---------------------------------------------------------------------------------------------------

---The temporaries of one pseudo-operation keep their registers until all its instructions have gone out.
---@class tideasm.std.Group
---@field size integer  the operands that name them
---@field left integer?  of those, while it is going out
---@field [integer] tideasm.Range  the temporaries that have registers

---@type table<tideasm.Range, tideasm.std.Group>, table<tideasm.Range, integer>, table<tideasm.Range, function>
local groups, firsts, returns = {}, {}, {}

---@param item tideasm.StreamItem
---@return tideasm.Range[]  once for each operand
local function virtuals_of(item)
  local list = {}
  for _, use in ipairs(item.uses) do
    list[#list + 1] = use[1].virtual
  end
  return list
end

---Makes one group of a stream's temporaries that are in none yet.
---@param stream tideasm.std.Stream
function values.group(stream)
  local group = { size = 0 }
  for _, item in ipairs(stream) do
    for _, value in ipairs(virtuals_of(item)) do
      groups[value] = groups[value] or not values.names[value] and group or nil
      group.size = group.size + (groups[value] == group and 1 or 0)
    end
  end
end

---@param item tideasm.StreamItem
---@param own table<tideasm.Range, true>?  the registers that its stream writes, if that is not emitted yet
---@return tideasm.StreamItem
local function place_in(item, own)
  local list = virtuals_of(item)
  for _, value in ipairs(list) do
    local group = groups[value] or machine.fail("'%s' has no registers outside a kernel", values.names[value])
    if not firsts[value] then
      local file = value.file --[[@as "v"|"s"]]
      firsts[value], returns[value] = registers.borrow("a temporary", file, #value, own ~= nil, own)
      group[#group + 1] = value
    end
  end
  local placed = item:placed(firsts)
  for _, value in ipairs(list) do
    local group = groups[value]
    group.left = (group.left or group.size) - 1
    while group.left == 0 and group[1] do
      local done = table.remove(group)
      firsts[done] = returns[done]()
    end
    group.left = group.left > 0 and group.left or nil
  end
  return placed
end

---The stream with its temporaries in registers that the unit has neither named nor allocated.
---@param stream tideasm.std.Stream
---@param is_kept boolean?  it is not emitted yet, so later allocations must avoid them
---@return tideasm.std.Stream
function values.place(stream, is_kept)
  values.group(stream)
  local placed, own = {}, is_kept and {} or nil
  for _, item in ipairs(own and stream or {}) do
    for _, register in ipairs(item.writes) do
      own[register] = true
    end
  end
  for index, item in ipairs(stream) do
    placed[index] = item.mnemonic and ir.from(item, place_in, item, own) or item
  end
  return placed
end

ir.named()

return values
