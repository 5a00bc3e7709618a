-- Edits the debug information in Lua 5.4 bytecode.

local bytecode = {}

local HEADER_SIZE, INSTRUCTION_SIZE, UPVALUE_SIZE, NUMBER_SIZE = 32, 4, 3, 8
local NUMBER_TYPE, STRING_TYPE = 3, 4
local EMPTY_LIST = "\x80"

---Seven bits to a byte, highest first; the last byte has its top bit set.
---@param value integer
---@return string
local function encoded(value)
  local bytes = string.char(value & 0x7f | 0x80)
  while value > 0x7f do
    value = value >> 7
    bytes = string.char(value & 0x7f) .. bytes
  end
  return bytes
end

---@param dump string  from string.dump, not stripped
---@param shift integer  is added to each line
---@param keeps_names boolean
---@return string
local function rewrite(dump, shift, keeps_names)
  local kept, from, at = {}, 1, HEADER_SIZE + 1

  local function skip(size)
    at = at + size
  end

  local function number()
    local value = 0
    repeat
      local byte = dump:byte(at)
      value, at = value << 7 | byte & 0x7f, at + 1
    until byte >= 0x80
    return value
  end

  local function skip_string()
    skip(math.max(number() - 1, 0))
  end

  local function skip_constant()
    local kind = dump:byte(at) & 15
    skip(kind == NUMBER_TYPE and 1 + NUMBER_SIZE or 1)
    if kind == STRING_TYPE then
      skip_string()
    end
  end

  local function replace(start, bytes)
    kept[#kept + 1], from = dump:sub(from, start - 1) .. bytes, at
  end

  local function move_line()
    local start = at
    replace(start, encoded(number() + shift))
  end

  local function move_absolute_line()
    number() -- its instruction
    move_line()
  end

  local function skip_local()
    skip_string()
    number()
    number()
  end

  local function list(read_item)
    for _ = 1, number() do
      read_item()
    end
  end

  local function read_function()
    skip_string() -- its file
    move_line() -- its first, from which the relative lines count
    move_line() -- its last
    skip(3) -- parameters, varargs and registers
    skip(number() * INSTRUCTION_SIZE)
    list(skip_constant)
    skip(number() * UPVALUE_SIZE)
    list(read_function)
    skip(number()) -- relative lines
    list(move_absolute_line)
    local names = at
    list(skip_local)
    list(skip_string) -- upvalues
    replace(names, keeps_names and dump:sub(names, at - 1) or EMPTY_LIST .. EMPTY_LIST)
  end

  read_function()
  assert(at == #dump + 1, "this is not the bytecode of Lua 5.4")
  return table.concat(kept)
end

---string.dump keeps all debug information or none, but the names of locals and upvalues take much of the time of
---loading, and an error needs only its file and line.
---@param dump string
---@return string
function bytecode.without_names(dump)
  local trimmed = rewrite(dump, 0, false)
  assert(load(trimmed, nil, "b"))
  return trimmed
end

---The same function, as if its text stood that many lines further down.
---@param dump string
---@param lines integer
---@return string
function bytecode.moved_down(dump, lines)
  return rewrite(dump, lines, true)
end

return bytecode
