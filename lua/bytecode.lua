-- Trims Lua 5.4 bytecode. string.dump keeps all debug information or none, but the names of locals and upvalues take
-- much of the time of loading, and an error needs only its file and line.

local bytecode = {}

local HEADER_SIZE, INSTRUCTION_SIZE, UPVALUE_SIZE, NUMBER_SIZE = 32, 4, 3, 8
local NUMBER_TYPE, STRING_TYPE = 3, 4
local EMPTY_LIST = "\x80"

---@param dump string  from string.dump, not stripped
---@return string
function bytecode.without_names(dump)
  local kept, from, at = {}, 1, HEADER_SIZE + 1

  local function skip(size)
    at = at + size
  end

  -- Seven bits to a byte, highest first; the last byte has its top bit set.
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

  local function skip_pair()
    number()
    number()
  end

  local function skip_local()
    skip_string()
    skip_pair()
  end

  local function list(read_item)
    for _ = 1, number() do
      read_item()
    end
  end

  local function read_function()
    skip_string() -- its file
    skip_pair() -- its first and last line
    skip(3) -- parameters, varargs and registers
    skip(number() * INSTRUCTION_SIZE)
    list(skip_constant)
    skip(number() * UPVALUE_SIZE)
    list(read_function)
    skip(number()) -- relative lines
    list(skip_pair) -- absolute lines
    kept[#kept + 1] = dump:sub(from, at - 1) .. EMPTY_LIST .. EMPTY_LIST
    list(skip_local)
    list(skip_string) -- upvalues
    from = at
  end

  read_function()
  local trimmed = table.concat(kept)
  assert(at == #dump + 1 and load(trimmed, nil, "b"), "this is not the bytecode of Lua 5.4")
  return trimmed
end

return bytecode
