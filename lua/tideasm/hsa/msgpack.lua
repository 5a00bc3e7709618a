-- MessagePack, to and from Lua values. A list is a plain sequence. A map is a table with the metatable `msgpack.Map`,
-- or any other that has keys but no [1].

local memory = require "tideasm.driver.memory"

local char, pack, unpack, number_type = string.char, string.pack, string.unpack, math.type

local msgpack = {}

local Map, Unsigned = {}, {}
msgpack.Map = Map

---The nil of MessagePack, which a Lua table could not hold.
msgpack.null = setmetatable({}, {})

local MOST_DEPTH = 64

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
    return kind == "number" and number_type(value) or kind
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
  table.sort(keys, order)
  return keys
end
msgpack.keys = keys_of

-- Writing ------------------------------------------------------------------------------------------------------------

---The head of a string, a list or a map. `long` has a count of 16 bits, and the next code one of 32.
---@param count integer
---@param short integer  the code that holds a count below `limit` in its low bits
---@param limit integer
---@param long integer
---@return string
local function head(count, short, limit, long)
  return count < limit and char(short | count)
    or count < 1 << 16 and pack(">BI2", long, count)
    or pack(">BI4", long + 1, count)
end

---@param value any
---@return string
local function scalar(value)
  local kind = kind_of(value)
  if kind == "string" then
    return (#value >= 32 and #value < 256 and char(0xd9, #value) or head(#value, 0xa0, 32, 0xda)) .. value
  elseif kind == "integer" and value >= -32 and value < 128 then
    return char(value & 0xff)
  elseif kind == "integer" then
    local bits = value < 0 and ~value << 1 or value
    local step = bits >> 8 == 0 and 0 or bits >> 16 == 0 and 1 or bits >> 32 == 0 and 2 or 3
    return pack((value < 0 and ">Bi" or ">BI") .. (1 << step), (value < 0 and 0xd0 or 0xcc) + step, value)
  elseif kind == "float" then
    -- LLVM writes all that lies in a single's range as a single, whatever digits that loses.
    local is_single = math.abs(value) >= 0x1p-126 and math.abs(value) <= 0x1.fffffep127
    return is_single and pack(">Bf", 0xca, value) or pack(">Bd", 0xcb, value)
  end
  return kind == "unsigned" and pack(">Bi8", 0xcf, value.bits)
    or kind == "null" and "\xc0"
    or value and "\xc3"
    or "\xc2"
end

---The head of a map, and for each key in order its bytes and room for those of the entries that it has had. Integers
---are kept apart from strings and booleans, since as an index 1.0 would find 1.
---@param map table
---@return table
local function layout_of(map)
  local layout = {}
  for index, key in ipairs(keys_of(map)) do
    layout[index] = { key = key, head = scalar(key), strings = {}, integers = {} }
  end
  layout.head = head(#layout, 0x80, 16, 0xde)
  return layout
end

---@param root any
---@return string
function msgpack.encode(root)
  -- Metadata repeats a few sets of keys and a few entries, so each is worked out once. The keys of a map, as `next`
  -- gives them, are a path through `shapes`. At its end, under `Map`, which no key can be, is the map's layout.
  local out, size, shapes = {}, 0, {}

  local function put(value)
    local kind = getmetatable(value) == Map and "map" or kind_of(value)
    size = size + 1
    if kind ~= "map" then
      out[size] = kind == "list" and head(#value, 0x90, 16, 0xdc) or scalar(value)
      for index = 1, kind == "list" and #value or 0 do
        put(value[index])
      end
      return
    end
    local shape = shapes
    for key in next, value do
      shape = shape[key] or rawset(shape, key, {})[key]
    end
    local layout = shape[Map] or rawset(shape, Map, layout_of(value))[Map]
    out[size] = layout.head
    for index = 1, #layout do
      local entry = layout[index]
      local item = value[entry.key]
      local bytes = entry.strings[item] or number_type(item) == "integer" and entry.integers[item]
      size = size + 1
      if bytes then
        out[size] = bytes
      elseif type(item) == "table" or number_type(item) == "float" then
        out[size] = entry.head
        put(item)
      else
        out[size] = entry.head .. scalar(item)
        entry[number_type(item) and "integers" or "strings"][item] = out[size]
      end
    end
  end

  put(root)
  return table.concat(out)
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
    memory.pass_on(value)
    return nil, tostring(value)
  elseif at <= #bytes then
    return nil, ("the MessagePack ends at byte %d of %d"):format(at - 1, #bytes)
  end
  return value
end

return msgpack
