-- What copies need to know about each work-item. It is worked out once, where a loop does not repeat it: what depends
-- on the id alone when the kernel starts, and the offsets into a matrix where that is declared.

local blocks = require "tideasm.std.blocks"
local layout = require "tideasm.std.tiles.layout"
local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"
local values = require "tideasm.std.values"
local fail = machine.fail

local setup = {}

---A place in a kernel's body that code can still be added to.
---@class tideasm.std.Anchor
---@field known table<string, tideasm.Range>
---@field [integer] fun()
local Anchor = {}
Anchor.__index = Anchor

---@param position integer  in the kernel's stream
---@return tideasm.std.Anchor
local function new_anchor(position)
  local anchor = setmetatable({ known = {} }, Anchor)
  local function lower()
    for _, make in ipairs(anchor) do
      make()
    end
  end
  local item = { operation = "setup", operands = {}, origin = ir.origin(nil, "scc vcc"), lower = lower }
  table.insert(registers.kernel_stream() --[[@as table]], position, item)
  return anchor
end

---Has a function called once the kernel's body is whole. Its instructions go to the anchor.
---@param action fun()
function Anchor:at_end(action)
  self[#self + 1] = action
end

---The register that is known by a key. If it is new, `make` fills it at the anchor.
---@param key string
---@param name string
---@param make fun(value: tideasm.Range)
---@param file "v"|"s"|nil
---@return tideasm.Range
function Anchor:value(key, name, make, file)
  if not self.known[key] then
    local value = values.new(file or "v", name, 1)
    self.known[key], self[#self + 1] = value, function()
      make(value)
    end
  end
  return self.known[key]
end

---@class tideasm.std.Kernel
---@field start tideasm.std.Anchor?  once it has a tile

---The open kernel, which must suit tiles.
---@param name string  of what asks
---@return tideasm.std.Kernel
function setup.kernel(name)
  local open = blocks.open[1] --[[@as tideasm.std.Kernel]]
  if not registers.kernel_stream() then
    fail("%s stands in no kernel", name)
  end
  if not open.start then
    local nearest = math.max(machine.wave_size, layout.nearest_power(open.items))
    if open.group_size[1] ~= nearest or open.items ~= nearest then
      fail("%s needs a workgroup that is one row of 1, 2, 4 or more whole waves, such as { %d, 1 }", name, nearest)
    end
    open.start = new_anchor(1)
  end
  return open
end

---@return tideasm.std.Anchor  at the kernel's start
function setup.start()
  return setup.kernel("a copy").start --[[@as tideasm.std.Anchor]]
end

---An anchor at the present place.
---@param name string
---@return tideasm.std.Anchor
function setup.here(name)
  setup.kernel(name)
  if ir.open_stream() ~= registers.kernel_stream() then
    fail("%s is declared in a kernel's body, and not in a captured stream", name)
  end
  return new_anchor(#registers.kernel_stream() + 1)
end

---Makes `d` the exclusive or of the steps for the bits of `x`. Bits that move by the same distance go together.
---@param d tideasm.Range
---@param x tideasm.Range
---@param steps integer[]
function setup.combine(d, x, steps)
  local masks, distances = {}, {}
  for bit, step in ipairs(steps) do
    while step ~= 0 do
      local lowest = step & -step
      local distance = machine.log2(lowest) - bit + 1
      distances[#distances + 1] = not masks[distance] and distance or nil
      masks[distance], step = (masks[distance] or 0) | lowest, step ~ lowest
    end
  end
  if not distances[1] then
    v_mov_b32(d, 0)
  end
  for index, distance in ipairs(distances) do
    local term = index == 1 and d or values.temporary "v"
    if distance ~= 0 then
      (distance > 0 and v_lshlrev_b32 or v_lshrrev_b32)(term, math.abs(distance), x)
    end
    v_and_b32(term, masks[distance], distance == 0 and x or term)
    if index > 1 then
      v_xor_b32(d, d, term)
    end
  end
end

---The work-item's id, whatever the body does to `item_id_x`.
---@return tideasm.Range
function setup.id()
  return setup.start():value("id", "the work-item's id", function(id)
    v_mov_b32(id, v[0])
  end)
end

---Calls a function whose instructions all have the user's present line, which is then looked for only once.
---@param action function
function setup.together(action, ...)
  ir.from(ir.origin(), action, ...)
end

---Makes the objects of a class say what they are, and its public methods refuse a dot in place of their colon.
---@param class table
---@param format string  of an object, with its name
---@param names string
function setup.publish(class, format, names)
  function class:__tostring()
    return format:format(self.name)
  end
  for name in names:gmatch "%S+" do
    local method = class[name]
    class[name] = function(self, ...)
      if getmetatable(self) ~= class then
        fail("%s is a method, so call it with a colon, as in x:%s(...)", name, name)
      end
      return method(self, ...)
    end
  end
end

return setup
