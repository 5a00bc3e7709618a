-- Integers, strings, LEB128, and .fill, .space and .org

local Operands = require "tideasm.directives.operands"
local data = require "tideasm.object.data"

-- stylua: ignore
local SIZES = {
  [".byte"] = 1, [".dc.b"] = 1,
  [".2byte"] = 2, [".short"] = 2, [".value"] = 2, [".dc"] = 2, [".dc.w"] = 2,
  [".4byte"] = 4, [".long"] = 4, [".int"] = 4, [".dc.l"] = 4,
  [".8byte"] = 8, [".quad"] = 8, [".dc.a"] = 8,
}

local KINDS = {
  [".ascii"] = "ascii",
  [".asciz"] = "asciz",
  [".string"] = "asciz",
  [".uleb128"] = "uleb128",
  [".sleb128"] = "sleb128",
}

---Reads a literal of up to 128 bits, which no expression can hold.
---@param reader tideasm.Operands
---@return string
local function read_octa(reader)
  local word = (reader:take "^(%d%w*)%s*()" or reader:fail() or "0"):lower()
  local base = word:find "^0x." and 16 or word:find "^0b." and 2 or word:find "^0" and 8 or 10
  local limbs = { 0, 0, 0, 0 }
  for digit in word:gmatch(".", (base == 16 or base == 2) and 3 or 1) do
    local carry = tonumber(digit, base) or reader:fail(("'%s' is no digit in base %d"):format(digit, base)) or 0
    for index, limb in ipairs(limbs) do
      carry = limb * base + carry
      limbs[index], carry = carry & 0xffffffff, carry >> 32
    end
    if carry ~= 0 then
      reader:fail "this number does not fit in 128 bits"
    end
  end
  return string.pack("<I4I4I4I4", table.unpack(limbs))
end

---@type table<string, tideasm.Handler>
local handlers = {}

for name, size in pairs(SIZES) do
  handlers[name] = function(driver)
    driver.unit.statement:read_data(size)
  end
end

for name, kind in pairs(KINDS) do
  handlers[name] = function(driver)
    driver.unit.statement:read_directive(kind)
  end
end

handlers[".octa"] = function(driver, operands)
  Operands.new(driver.unit, operands, "plain numbers, with commas between them"):each(read_octa, function(bytes)
    driver.unit.sections:emit_bytes(bytes)
  end)
end

handlers[".fill"] = function(driver, operands)
  local reader = Operands.new(driver.unit, operands, ".fill COUNT, SIZE, VALUE, where the last two may be left out")
  local count = reader:number()
  local size = reader:comma() and reader:number() or 1
  local value = reader:comma() and reader:number() or 0
  if reader:finish() then
    data.fill(driver.unit, count, size, value)
  end
end

for _, name in ipairs { ".zero", ".space", ".skip" } do
  handlers[name] = function(driver, operands)
    local reader = Operands.new(driver.unit, operands, "a count of bytes, and perhaps a comma and their value")
    local count = reader:number_in("the count of bytes", 0, math.maxinteger)
    local byte = reader:comma() and reader:number() or 0
    if reader:finish() then
      data.fill(driver.unit, count, 1, byte)
    end
  end
end

handlers[".org"] = function(driver, operands)
  local reader = Operands.new(driver.unit, operands, ".org OFFSET or .org OFFSET, BYTE")
  local address, byte = reader:value(), reader:comma() and reader:number() or 0
  if reader:finish() then
    data.advance_to(driver.unit, address, byte)
  end
end

return handlers
