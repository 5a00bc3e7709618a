-- What to try in an operand or a modifier. The pools hold wrong values as well as right ones: the oracle judges.
local registers = require "isa.registers"

local values = {}

local widths = {}
for _, type in ipairs(require("isa.operands").types) do
  widths[type.name] = (type.bits + 31) // 32
end

local function range(file, first, count)
  return count == 1 and file .. first or ("%s[%d:%d]"):format(file, first, first + count - 1)
end

local function words(text)
  local list = {}
  for word in text:gmatch "%S+" do
    list[#list + 1] = word
  end
  return list
end

local function append(list, more)
  return table.move(more, 1, #more, #list + 1, list)
end

local NUMBERS = words [[
  0 1 64 65 -1 -16 -17 0.5 -0.5 1.0 -1.0 2.0 -2.0 4.0 -4.0 0.15915494 0.15915494309189532 0.0 -0.0 1.5 0.1 65504.0 1e10
  1e-10 1e39 0x3c00 0x3f80 0x3118 0xffff 0xfff0 0x8000 -0x8000 0x10000 0x3f800000 0x3e22f983 0x3ff00000 0x7fffffff
  0x80000000 0xffffffff 0xfffffff0 -0x80000000 0x100000000 0x3ff0000000000000 0x123456789abcdef0 0xaf123456
  lit(1) lit(-1) lit(1.0) lit(0x1234) lit64(1) lit64(0x123456789)
]]

local SYNTAXES = {
  waitcnt = { "vmcnt(0)", "vmcnt(15) & lgkmcnt(1)", "vmcnt(16), expcnt(2)", "lgkmcnt(16) expcnt(7)", "vmcnt_sat(99)" },
}

local SWIZZLES = words [[
  swizzle(QUAD_PERM,0,1,2,3) swizzle(BITMASK_PERM,"01pip") swizzle(BROADCAST,8,7) swizzle(BROADCAST,8,8)
  swizzle(SWAP,16) swizzle(SWAP,3) swizzle(REVERSE,32) swizzle(FFT,31) swizzle(ROTATE,1,31) swizzle(ROTATE,2,0)
]]

---A value that the operand takes. Each position has registers of its own, so that a mix-up of fields shows.
function values.ordinary(operand, position)
  local accepts, count = operand.accepts, widths[operand.type]
  if accepts:find "vgpr" then
    return range("v", 8 * position, count)
  elseif accepts:find "sgpr" then
    return range("s", 8 * position, count)
  end
  return accepts:find "immediate" and "1" or "0x1234"
end

function values.operand(operand, field_width)
  if operand.accepts:find "immediate" then
    local most = (1 << field_width) - 1
    return append(
      { "0", "64", "65", "-1", tostring(most), tostring(-(most + 1) // 2), "s0" },
      SYNTAXES[operand.syntax] or {}
    )
  end
  local count, pool = widths[operand.type], {}
  for file, ends in pairs { v = { 256 }, a = { 256 }, s = { 100, 102, 104, 106 }, ttmp = { 12, 16 } } do
    append(pool, { range(file, 0, count), range(file, 1, count), range(file, 2, count), range(file, 4, count + 1) })
    for _, last in ipairs(ends) do
      pool[#pool + 1] = last >= count and range(file, last - count, count) or nil
    end
  end
  table.sort(pool)
  for _, special in ipairs(registers.specials) do
    -- llvm-mc cuts the code of a read-only value to fit a destination field; tideasm refuses it.
    if special.class ~= "supplied" or (field_width or 8) >= 8 then
      pool[#pool + 1] = special.name
    end
  end
  return append(pool, NUMBERS)
end

local keywords = require("isa.tools.vocabulary").keywords

---The ways to write an option, each within its field. The first is an ordinary one.
function values.option(option, field_width)
  local pool = {}
  for _, keyword in ipairs(keywords) do
    if keyword.option == option[1] and keyword.syntax == "flag" then
      pool[#pool + 1] = keyword.name
    elseif keyword.option == option[1] then
      for _, value in ipairs(append({ 1, 0, (1 << field_width) - 1 }, option.syntax == "swizzle" and SWIZZLES or {})) do
        pool[#pool + 1] = keyword.name .. ":" .. value
      end
    end
  end
  return pool
end

return values
