-- The place at which the generator writes: the variables in sight there, and how much is known to be written in each.

local random = math.random

---@class tests.Variable
---@field name string
---@field file "v"|"s"|"scc"
---@field count integer
---@field is_constant boolean?  it may not be written here
---@field is_flag boolean?
---@field is_dull boolean?  its bits are far from random, so it is seldom read

---@class tests.Operand  some registers of a variable
---@field text string
---@field file string
---@field [integer] string  a key of `known` for each

---A scope inherits its fields from the one around it.
---@class tests.Scope
---@field kernel tests.RandomKernel
---@field variables tests.Variable[]
---@field known table<string, integer>  for each register that some path has written, one of the levels below
---@field indent string
---@field is_full boolean  all lanes are on
local Scope = {}

-- A register is written in some lanes or on some paths; in the lanes that are on; or in all that the wave has.
local SOME, ON, ALL = 1, 2, 3
Scope.SOME, Scope.ON, Scope.ALL = SOME, ON, ALL

local function copy(source)
  local result = {}
  for key, value in pairs(source) do
    result[key] = value
  end
  return result
end

---A scope within this one, with some fields changed. What is written there stays unknown here until it is joined.
function Scope:inner(changes)
  changes = copy(changes)
  changes.variables, changes.known = changes.variables or copy(self.variables), copy(self.known)
  changes.streams, changes.indent = changes.streams or copy(self.streams), changes.indent or self.indent .. "  "
  return setmetatable(changes, { __index = self })
end

---Takes in what is known at the ends of two ways, of which each lane has gone one.
function Scope:join(one, other)
  local joined = {}
  for _, side in ipairs { one, other } do
    for key in pairs(side.known) do
      joined[key] = math.max(math.min(one.known[key] or SOME, other.known[key] or SOME), self.known[key] or SOME)
    end
  end
  self.known = joined
end

---Adds a line. An operand among the values stands for its text.
function Scope:line(format, ...)
  local values = { ... }
  for index, value in ipairs(values) do
    values[index] = type(value) == "table" and value.text or value
  end
  table.insert(self.kernel.lines, self.indent .. format:format(table.unpack(values)))
end

---Adds a call, after which its first operand has been written.
function Scope:call(name, d, ...)
  self:line(name .. "(%s" .. (", %s"):rep(select("#", ...)) .. ")", d, ...)
  return self:wrote(d)
end

function Scope:wrote(d, level)
  level = level or (self.is_full or d.file ~= "v") and ALL or ON
  for _, key in ipairs(d) do
    self.known[key] = math.max(self.known[key] or SOME, level)
    self.kernel.crosses[key] = self.kernel.crosses[key] or d.file ~= "v" or self.is_widened
  end
  return d
end

function Scope:name(stem)
  self.kernel.names = self.kernel.names + 1
  return stem .. self.kernel.names
end

---@return tests.Operand
function Scope.part(variable, first, count)
  first, count = first or 0, count or variable.count
  local format = count == variable.count and "%s" or count == 1 and "%s[%d]" or "%s(%d, %d)"
  local operand = { text = format:format(variable.name, first, first + count - 1), file = variable.file }
  for index = 1, count do
    operand[index] = variable.name .. ":" .. first + index - 1
  end
  return operand
end

local MAKERS = { v = { "value", "vgpr" }, s = { "scalar", "sgpr" } }

---A new variable, which is in no one's sight yet.
---@return tests.Variable
function Scope:declare(file, count)
  local name, by_hand = self:name(file == "v" and "x" or "u"), random() < self.kernel.share_by_hand
  self:line('local %s = std.%s("%s", %d)', name, MAKERS[file][by_hand and 2 or 1], name, count)
  return { name = name, file = file, count = count }
end

---Puts a variable in sight, and returns all of it.
function Scope:show(variable)
  table.insert(self.variables, variable)
  return Scope.part(variable)
end

function Scope:level(operand)
  local level = ALL
  for _, key in ipairs(operand) do
    level = math.min(level, self.known[key] or 0)
  end
  return level
end

---Some registers in sight that suit a test, or nil. The latest variables are the likeliest, so most lives are short.
---@param is_aligned boolean?  as an instruction needs them, where a pseudo-operation takes any
---@return tests.Operand?
function Scope:find(file, count, is_aligned, suits)
  local found
  for index = #self.variables, 1, -1 do
    local variable = self.variables[index]
    if variable.file == file and variable.count >= count then
      local first = random(0, variable.count - count)
      first = is_aligned and count > 1 and (count > 2 and 0 or first & ~1) or first
      local operand = Scope.part(variable, first, count)
      found = suits(operand, variable) and operand or found
      if found == operand and random(3) == 1 then
        break
      end
    end
  end
  return found
end

---Registers that have been written, by default in the lanes that are on. If there are none, it loads some.
---@return tests.Operand
function Scope:source(file, count, is_aligned, level)
  return self:find(file, count, is_aligned, function(operand, variable)
    return self:level(operand) >= (level or ON) and (not variable.is_dull or random(4) == 1)
  end) or not level and self:load(self:show(self:declare(file, count)))
end

---Registers to write, which often are new.
---@return tests.Operand
function Scope:result(file, count, is_aligned, level)
  local old = (level or random(5) > 2)
    and self:find(file, count, is_aligned, function(operand, variable)
      return not variable.is_constant and self:level(operand) >= (level or 0)
    end)
  if old or level then
    return old or self:load(self:show(self:declare(file, count)))
  end
  self:show(self:declare(file, random(5) == 1 and random(count, 4) or count))
  return Scope.part(self.variables[#self.variables], 0, count)
end

---VCC or SCC, if it may be read here, or written.
---@return tests.Operand?
function Scope:flag(name, is_written)
  for _, variable in ipairs(self.variables) do
    if variable.name == name then
      local operand = Scope.part(variable)
      local suits = is_written and not variable.is_constant or not is_written and self:level(operand) >= ON
      return suits and operand or nil
    end
  end
end

-- Each work-item has 16 bytes in each row of the input and of the output. The variable `at` is their offset.
Scope.INPUT_ROWS = 4

function Scope:load(d)
  local offset = d.file == "v" and 16 * self.kernel.group_size * random(0, Scope.INPUT_ROWS - 1) or 4 * random(0, 12)
  return self:call("std.load", d, "k.input", d.file == "v" and "at" or 0, offset)
end

---Stores registers in a row of their own.
function Scope:store(x)
  if x.file == "s" then
    x = self:call("std.mov", Scope.part(self:declare("v", #x)), x)
  end
  self:line("std.store(%s, k.output, at, %d)", x, 16 * self.kernel.group_size * self.kernel.rows)
  self.kernel.rows = self.kernel.rows + 1
end

---Stores most of what has been written to the variables from that index on.
function Scope:store_from(first)
  for index = first, #self.variables do
    local variable = self.variables[index]
    local x = Scope.part(variable)
    x = self:level(x) >= SOME and x or Scope.part(variable, 0, 1)
    if x.file ~= "scc" and not variable.is_dull and self:level(x) >= SOME and random(3) > 1 then
      self:store(x)
    end
  end
end

---@param kernel tests.RandomKernel
---@return tests.Scope
function Scope.new(kernel)
  local self = { kernel = kernel, variables = {}, known = {}, streams = {}, indent = "", depth = 0, is_full = true }
  return setmetatable(self, { __index = Scope })
end

return Scope
