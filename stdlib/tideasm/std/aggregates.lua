-- Structures and arrays as the types of arguments: their notation, C's layout of them, and how Lua reaches their parts.

local machine = require "tideasm.std.machine"
local fail = machine.fail

local aggregates = {}

---@class tideasm.std.Field
---@field name string
---@field offset integer
---@field type tideasm.std.Type

local MOST_BYTES, MOST_DEPTH = 1 << 20, 32

---@param name string  of the argument
---@param text string  such as "{ n: u32, weights: f32[3] }"
---@param scalar fun(name: string, text: string): tideasm.std.Type
---@return tideasm.std.Type
function aggregates.parse(name, text, scalar)
  local at = 1
  ---@param pattern string  with one capture
  ---@return string?
  local function accept(pattern)
    local found, after = text:match("^%s*" .. pattern .. "()", at)
    at = after or at
    return found
  end
  ---@return any  never
  local function expected(what)
    local rest = text:match("^%s*(.*)", at)
    return fail("the type of '%s' needs %s %s", name, what, rest == "" and "at its end" or ("before '%s'"):format(rest))
  end
  local function expect_room(size, depth)
    if size > MOST_BYTES or depth > MOST_DEPTH then
      fail("'%s' is too large: an argument has up to %d bytes, in up to %d levels", name, MOST_BYTES, MOST_DEPTH)
    end
  end

  local read_type ---@type fun(depth: integer): tideasm.std.Type
  local function read_structure(depth)
    local self = { c_name = "struct", size = 0, align = 1, fields = {} }
    repeat
      local field = accept "([%a_][%w_]*)%s*:" or expected 'a field, as "name: type",'
      if self.fields[field] then
        fail("'%s' has two fields named '%s'", name, field)
      end
      local inner = read_type(depth + 1)
      local offset = self.size + -self.size % inner.align
      self.fields[field] = { name = field, offset = offset, type = inner }
      table.insert(self.fields, self.fields[field])
      self.size, self.align = offset + inner.size, math.max(self.align, inner.align)
    until accept ",?%s*(})" or not (accept "(,)" or expected "',' or '}'")
    self.size = self.size + -self.size % self.align
    return self
  end
  function read_type(depth)
    expect_room(0, depth)
    local self = accept "({)" and read_structure(depth) or scalar(name, accept "(%*?[%w_]+)" or expected "a type")
    local c_name, counts = self.c_name, {}
    while accept "(%[)" do
      local word = accept "([%w_.$]+)%s*%]" or expected "a count and ']'"
      local count = tonumber(word) or sym[word] or word
      counts[#counts + 1] = machine.whole(("the length of an array in '%s'"):format(name), count, 1, MOST_BYTES)
      expect_room(0, depth + #counts)
    end
    expect_room(self.size, depth)
    for index = #counts, 1, -1 do
      local count, array_name = counts[index], ("%s[%s]"):format(c_name, table.concat(counts, "][", index))
      self = { c_name = array_name, element = self, count = count, size = count * self.size, align = self.align }
      expect_room(self.size, depth)
    end
    return self
  end
  local whole = read_type(1)
  return accept "(%S)" and fail("the type of '%s' ends before '%s'", name, text:sub(at - 1)) or whole
end

---@param whole tideasm.std.Type
---@param position integer  from 1
---@return string|integer|nil key  a field's name, or an element's index from 0
---@return tideasm.std.Type
---@return integer offset
function aggregates.part(whole, position)
  local field = whole.fields and whole.fields[position]
  if field then
    return field.name, field.type, field.offset
  end
  return position <= (whole.count or 0) and position - 1 or nil,
    whole.element,
    (position - 1) * (whole.element or whole).size
end

---What Lua has for an aggregate that is no range of registers. It indexes, counts and iterates as a range does.
---@param values table<string, any>  of the kernel, by path
---@param path string
---@param whole tideasm.std.Type
---@return table
function aggregates.view(values, path, whole)
  local view = {}
  local function index(_, key)
    local value = values[("%s.%s"):format(path, math.tointeger(key) or key)]
    if not value and whole.count then
      fail("'%s' has the elements 0 to %d, not %s", path, whole.count - 1, key)
    end
    local names = {}
    for position, field in ipairs(value and {} or whole.fields) do
      names[position] = field.name
    end
    return value or fail("'%s' has no '%s'; it has %s", path, key, table.concat(names, ", "))
  end
  return setmetatable(view, {
    __index = index,
    __len = function()
      return whole.count or #whole.fields
    end,
    __pairs = function()
      local position = 0
      return function()
        position = position + 1
        local key = aggregates.part(whole, position)
        return key, key and view[key]
      end
    end,
    __tostring = function()
      return ("the %s '%s'"):format(whole.count and "array" or "structure", path)
    end,
  })
end

return aggregates
