-- What the library needs to know of the target, and of its operands.

local machine = {}

---@alias tideasm.std.Source tideasm.Range|number

---@param format string
function machine.fail(format, ...)
  error(format:format(...), 0)
end

---@param action function
---@return table  a value that calls it when it is closed
function machine.deferred(action)
  return setmetatable({}, { __close = action })
end

if not target.features.dpp then
  machine.fail("tideasm.std is for gfx8 and later, and the target is %s", target.name)
end

machine.wave_size = target.wave_size

-- The lane masks, as wide as the wave.
machine.mask_size = target.wave_size // 32
machine.vcc = target.wave_size == 32 and vcc_lo or vcc
machine.exec = target.wave_size == 32 and exec_lo or exec

machine.IS_EXEC = { [exec[0]] = true, [exec[1]] = true }

-- The scalar instructions on those.
-- stylua: ignore
machine.on_masks = target.wave_size == 32
  and { mov = s_mov_b32, band = s_and_b32, andn2 = s_andn2_b32,
        and_saveexec = s_and_saveexec_b32, or_saveexec = s_or_saveexec_b32 }
  or  { mov = s_mov_b64, band = s_and_b64, andn2 = s_andn2_b64,
        and_saveexec = s_and_saveexec_b64, or_saveexec = s_or_saveexec_b64 }

-- Reading a field of a range is a call of C, and operations ask for the file of each operand many times.
local files = {}

---@param x any
---@return "v"|"s"|"a"|nil  where a value lives: "s" for any scalar register, and nil for a constant
function machine.file(x)
  local file = files[x]
  if not file and type(x) == "userdata" then
    file = x.file
    file = (file == "v" or file == "a") and file or file and "s"
    files[x] = file
  end
  return file
end

machine.is_range = ir.is_range

---@param x tideasm.std.Source
---@return integer  its registers; 0 for a constant
function machine.size(x)
  return type(x) == "number" and 0 or #x
end

---@param value integer
---@return integer  its low 32 bits, signed, which is how the inline constants go
function machine.wrapped(value)
  return (value + 0x80000000 & 0xffffffff) - 0x80000000
end

---A literal has 32 bits. Instructions differ in how they extend it, so only one without a sign bit will do.
---@param x any
---@return boolean  whether it can stand as one integer operand of 64 bits
function machine.is_pair(x)
  if type(x) == "number" then
    return x >= 0 and x < 1 << 31 or x < 0 and target.is_inline(x)
  end
  return #x == 2 and machine.is_aligned(x)
end

---@param value number
---@param size integer  in registers
---@return integer  the bits of an f64 if there are two of those, and else of an f32
function machine.float_bits(value, size)
  return ((size == 2 and "<i8" or "<i4"):unpack((size == 2 and "<d" or "<f"):pack(value)))
end

---One register of a value, or those bits of an integer. A shorter value goes on with zeros.
---@param x tideasm.std.Source
---@param index integer
---@return tideasm.std.Source
function machine.word(x, index)
  if type(x) == "number" then
    return machine.wrapped(x >> 32 * index)
  end
  return index < #x and x[index] or 0
end

---@param x tideasm.std.Source
---@param y tideasm.std.Source
---@return boolean
function machine.overlap(x, y)
  if type(x) == "number" or type(y) == "number" or x.file ~= y.file then
    return false
  elseif not x.first then
    return x[0] == y[0] or x[#x - 1] == y[#y - 1]
  end
  return x.first < y.first + #y and y.first < x.first + #x
end

---@param file string
---@param count integer
---@return integer  the multiple at which an instruction wants such a range to start
function machine.alignment(file, count)
  if file == "s" then
    return count > 2 and 4 or count
  end
  return count > 1 and target.vgpr_alignment or 1
end

---@param range tideasm.Range
---@return boolean
function machine.is_aligned(range)
  return (range.first or 0) % machine.alignment(machine.file(range) or "s", #range) == 0
end

local LOGARITHMS = {}
for power = 0, 63 do
  LOGARITHMS[1 << power] = power
end

---@param value number
---@return integer?  its logarithm, if it is a power of two
function machine.log2(value)
  return math.type(value) == "integer" and LOGARITHMS[value] or nil
end

---@param list any[]
---@param other any[]
---@return boolean  whether they have the very same items
function machine.are_same(list, other)
  for index = 1, math.max(#list, #other) do
    if list[index] ~= other[index] then
      return false
    end
  end
  return true
end

---@param what string
---@param value any
---@param least integer
---@param most integer
---@return integer
function machine.whole(what, value, least, most)
  local number = type(value) == "number" and math.tointeger(value)
  if not number or number < least or number > most then
    machine.fail("%s must be a whole number from %d to %d, not %s", what, least, most, value)
  end
  return number --[[@as integer]]
end

---@param what string
---@param options any
---@param keys string  those that it may have beside 1, with spaces between them
function machine.options(what, options, keys)
  if type(options) ~= "table" or getmetatable(options) then
    machine.fail("%s takes a table with %s, not %s", what, keys:gsub(" ", ", "), options)
  end
  for key in pairs(options) do
    if key ~= 1 and not (" " .. keys .. " "):find(" " .. tostring(key) .. " ", 1, true) then
      machine.fail("%s has the options %s, not '%s'", what, keys:gsub(" ", ", "), key)
    end
  end
end

---@param name any
---@return string
function machine.quoted(name)
  if type(name) ~= "string" then
    machine.fail("the first argument is a name, not %s", name)
  end
  return "'" .. name .. "'"
end

return machine
