-- What to try in an operand or a modifier. The pools hold wrong values as well as right ones: the oracle judges.
local dsl = require "isa.tools.dsl"
local registers = require "isa.registers"

local values = {}

local count_of = require("isa.operands").count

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

-- A file in families/ has values for its `syntaxes`, and `lines` that a sweep of one operand cannot make.
local SYNTAXES = {}
values.families = {}
for name in assert(io.popen "ls tests/conformance/families"):lines() do
  local family = require("tests.conformance.families." .. name:gsub("%.lua$", ""))
  table.insert(values.families, family)
  for syntax, pool in pairs(family.syntaxes or {}) do
    SYNTAXES[syntax] = pool
  end
end

local function count_on(operand, set)
  return operand.sizing == "wave" and (set.wave_size or 64) // 32 or count_of(operand)
end

---A value that the operand takes. Each position has registers of its own, so that a mix-up of fields shows.
function values.ordinary(operand, position, set)
  local accepts, count = dsl.resolve(operand.accepts, set), count_on(operand, set)
  if operand.example then
    return operand.example
  elseif accepts:find "vgpr" then
    return range("v", (count > 8 and 32 or 8) * position, count) .. (operand.half and ".l" or "")
  elseif accepts:find "agpr" then
    return range("a", 32 * position, count)
  elseif accepts:find "sgpr" then
    return range("s", 8 * position, count)
  elseif operand.special == "vcc" then
    return count == 1 and "vcc_lo" or "vcc"
  elseif accepts:find "immediate" then
    return (SYNTAXES[operand.syntax] or { "1" })[1]
  end
  return accepts:find "literal" and "0x1234" or accepts:find "inline" and "1" or accepts:match "%S+"
end

function values.operand(operand, field_width, ordinary, set)
  local accepts = dsl.resolve(operand.accepts, set)
  if accepts:find "immediate" then
    local most = (1 << field_width) - 1
    local pool = { "0", "64", "65", "-1", tostring(most), tostring(-(most + 1) // 2), "s0" }
    return append(pool, SYNTAXES[operand.syntax] or {})
  end
  local count, pool = count_on(operand, set), {}
  for file, ends in pairs { v = { 128, 129, 256 }, a = { 256 }, s = { 100, 102, 104, 106 }, ttmp = { 12, 16 } } do
    append(pool, { range(file, 0, count), range(file, 1, count), range(file, 2, count), range(file, 4, count + 1) })
    for _, last in ipairs(ends) do
      pool[#pool + 1] = last >= count and range(file, last - count, count) or nil
    end
  end
  table.sort(pool)
  for _, special in ipairs(registers.specials) do
    -- llvm-mc cuts the code of a read-only value to fit a destination field; tideasm refuses it.
    local is_cut = (special.class:find "supplied" or special.class == "lds_direct") and (field_width or 0) < 8
    if not is_cut and (special.class ~= "off" or accepts:find "off") then
      pool[#pool + 1] = special.name
    end
  end
  -- These count thrice, so that a sample is not all numbers and special registers.
  for _ = 1, 3 do
    append(
      pool,
      { "-" .. ordinary, "|" .. ordinary .. "|", "sext(" .. ordinary .. ")", "v1.h", "v200.h", range("s", 4, count) }
    )
  end
  return append(append(pool, { "neg(1.0)", "-|1.5|", "|-1|", "sext(-1)" }), NUMBERS)
end

local keywords = require("isa.tools.vocabulary").keywords
local groups = require("isa.tools.vocabulary").groups

local function keyword_values(keyword, option, field_width)
  if SYNTAXES[keyword.syntax] then
    return SYNTAXES[keyword.syntax]
  end
  local pool = {}
  for _, term in ipairs(groups[keyword.group] or {}) do
    pool[#pool + 1] = term[1]
  end
  for _, run in ipairs(keyword.values or {}) do
    append(pool, { run[1], run[2], run[2] + 1 })
  end
  local most = (1 << field_width - ((option.signed or option.plus_one) and 1 or 0)) - 1
  append(pool, pool[1] and {} or { 1, 0, most, option.signed and -most - 1 or nil })
  return append(pool, SYNTAXES[option.syntax] or {})
end

---The ways to write an option. The first is an ordinary one.
function values.option(option, field_width)
  local pool = {}
  for _, keyword in ipairs(keywords) do
    if keyword.option == option[1] and keyword.syntax == "flag" then
      pool[#pool + 1] = keyword.name
    elseif keyword.option == option[1] then
      for _, value in ipairs(keyword_values(keyword, option, field_width)) do
        pool[#pool + 1] = keyword.name .. ":" .. value
      end
    end
  end
  return pool
end

return values
