-- MessagePack, to and from Lua values. A list is a plain sequence. A map is a table with the metatable `msgpack.Map`,
-- or any other that has keys but no [1].

local char, pack, unpack, concat, sort = string.char, string.pack, string.unpack, table.concat, table.sort

local msgpack = {}

local Map, Unsigned = {}, {}
msgpack.Map = Map

---The nil of MessagePack, which a Lua table could not hold.
msgpack.null = setmetatable({}, {})

local MOST_DEPTH = 64
local LEAST_SINGLE, MOST_SINGLE = 0x1p-126, 0x1.fffffep127

---The value of 64 bits without a sign. Past Lua's integers it is a table with the field `bits`.
---@param bits integer
---@return integer|{ bits: integer }
function msgpack.unsigned(bits)
  return bits >= 0 and bits or setmetatable({ bits = bits }, Unsigned)
end

---@param value any
---@return string  "map", "list", "string", "integer", "unsigned", "float", "boolean", "null" or another Lua type
local function kind_of(value)
  local kind = type(value)
  if kind ~= "table" then
    return kind == "number" and math.type(value) or kind
  end
  local class = getmetatable(value)
  if class == Map then
    return "map"
  elseif class == Unsigned then
    return "unsigned"
  elseif value == msgpack.null then
    return "null"
  end
  return value[1] == nil and next(value) ~= nil and "map" or "list"
end
msgpack.kind = kind_of

local RANKS = { integer = 1, unsigned = 2, null = 3, boolean = 4, float = 5, string = 6 }

local function precedes(a, b)
  local kind, other = kind_of(a), kind_of(b)
  if kind ~= other then
    return RANKS[kind] < RANKS[other]
  elseif kind == "unsigned" then
    return a.bits < b.bits
  elseif kind == "boolean" or kind == "null" then
    return b and not a
  end
  return a < b
end

---A map's keys in the order in which LLVM writes them: by kind, and then by value.
---@param map table
---@return any[]
local function keys_of(map)
  local keys, count, order = {}, 0, nil
  for key in next, map do
    count = count + 1
    keys[count] = key
    if type(key) ~= "string" then
      order = precedes
    end
  end
  sort(keys, order)
  return keys
end
msgpack.keys = keys_of

-- Writing ------------------------------------------------------------------------------------------------------------

---@param n integer
---@return string
local function integer_bytes(n)
  if n >= -32 and n < 128 then
    return char(n & 255)
  end
  for step = 0, 2 do
    local size = 1 << step
    if n >= 0 and n >> size * 8 == 0 then
      return pack(">BI" .. size, 0xcc + step, n)
    elseif n < 0 and ~n >> size * 8 - 1 == 0 then
      return pack(">Bi" .. size, 0xd0 + step, n)
    end
  end
  return pack(">Bi8", n < 0 and 0xd3 or 0xcf, n)
end

---@param count integer
---@param long integer  the code with a 16-bit count; the next has 32 bits
---@return string
local function long_head(count, long)
  return count < 0x10000 and pack(">BI2", long, count) or pack(">BI4", long + 1, count)
end

---@param value any
---@param kind string
---@return string
local function scalar_bytes(value, kind)
  if kind == "string" then
    local size = #value
    return (size < 32 and char(0xa0 | size) or size < 256 and char(0xd9, size) or long_head(size, 0xda)) .. value
  elseif kind == "integer" then
    return integer_bytes(value)
  elseif kind == "float" then
    -- LLVM writes all that lies in a single's range as a single, whatever digits that loses.
    local size = math.abs(value)
    return size >= LEAST_SINGLE and size <= MOST_SINGLE and pack(">Bf", 0xca, value) or pack(">Bd", 0xcb, value)
  elseif kind == "unsigned" then
    return pack(">Bi8", 0xcf, value.bits)
  elseif kind == "boolean" then
    return value and "\xc3" or "\xc2"
  end
  return kind == "null" and "\xc0" or error(("MessagePack cannot hold a %s"):format(kind), 0)
end

---@param root any
---@return string
function msgpack.encode(root)
  local pieces, count, strings = {}, 0, {}
  local function put(value)
    count = count + 1
    local kind = kind_of(value)
    if kind == "map" then
      local keys = keys_of(value)
      pieces[count] = #keys < 16 and char(0x80 | #keys) or long_head(#keys, 0xde)
      for i = 1, #keys do
        local key = keys[i]
        if strings[key] then
          count = count + 1
          pieces[count] = strings[key]
        else
          put(key)
        end
        put(value[key])
      end
    elseif kind == "list" then
      pieces[count] = #value < 16 and char(0x90 | #value) or long_head(#value, 0xdc)
      for i = 1, #value do
        put(value[i])
      end
    elseif kind == "string" then
      strings[value] = strings[value] or scalar_bytes(value, kind)
      pieces[count] = strings[value]
    else
      pieces[count] = scalar_bytes(value, kind)
    end
  end
  put(root)
  return concat(pieces)
end

-- Reading ------------------------------------------------------------------------------------------------------------

---The value that some bytes hold; or nil, and what is wrong with them.
---@param bytes string
---@return any value
---@return string? problem
function msgpack.decode(bytes)
  local at = 1

  local function fail(problem)
    error(("the MessagePack %s at byte %d"):format(problem, at - 1), 0)
  end

  local function take(format, size)
    if size > #bytes - at + 1 then
      fail "is cut short"
    end
    at = at + size
    return (unpack(format, bytes, at - size))
  end

  local function take_unsigned(size)
    return take(">I" .. size, size)
  end

  local function take_string(size)
    return take("c" .. size, size)
  end

  local read

  local function read_list(count, depth)
    local list = {}
    for i = 1, count do
      list[i] = read(depth + 1)
    end
    return list
  end

  local function read_map(count, depth)
    local map = setmetatable({}, Map)
    for _ = 1, count do
      local key = read(depth + 1)
      if not RANKS[kind_of(key)] or key ~= key then
        fail "has a key that is no name or number"
      elseif map[key] ~= nil then
        fail "repeats a key"
      end
      map[key] = read(depth + 1)
    end
    return map
  end

  function read(depth)
    if depth > MOST_DEPTH then
      fail(("is nested over %d deep"):format(MOST_DEPTH))
    end
    local code = take("B", 1)
    if code < 0x80 or code >= 0xe0 then
      return code < 0x80 and code or code - 256
    elseif code < 0xa0 then
      return (code < 0x90 and read_map or read_list)(code & 15, depth)
    elseif code < 0xc0 then
      return take_string(code & 31)
    elseif code == 0xc0 then
      return msgpack.null
    elseif code == 0xc2 or code == 0xc3 then
      return code == 0xc3
    elseif code == 0xca or code == 0xcb then
      return code == 0xca and take(">f", 4) or take(">d", 8)
    elseif code >= 0xcc and code <= 0xcf then
      return msgpack.unsigned(take_unsigned(1 << code - 0xcc))
    elseif code >= 0xd0 and code <= 0xd3 then
      return take(">i" .. (1 << code - 0xd0), 1 << code - 0xd0)
    elseif code >= 0xd9 and code <= 0xdb then
      return take_string(take_unsigned(1 << code - 0xd9))
    elseif code >= 0xdc then
      return (code < 0xde and read_list or read_map)(take_unsigned(2 << (code & 1)), depth)
    end
    at = at - 1
    fail(("has the type 0x%02x, which metadata does not use,"):format(code))
  end

  local done, value = pcall(read, 1)
  if not done then
    return nil, tostring(value)
  elseif at <= #bytes then
    return nil, ("the MessagePack ends at byte %d of %d"):format(at - 1, #bytes)
  end
  return value
end

return msgpack
