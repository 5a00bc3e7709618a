-- Changes to an input that keep its shape, and so get further than libFuzzer's changes of bytes.

local random = math.random

local function words(text)
  local list = {}
  for word in text:gmatch "%S+" do
    list[#list + 1] = word
  end
  return list
end

local NUMBERS = words [[0 1 -1 2 3 63 64 255 256 65535 65536 0x7fffffff 0x80000000 0xffffffff 0x100000000
  0x7fffffffffffffff 0x8000000000000000 0.5 1e308 -0.0]]
local OPERANDS = words [[. x .Lx 1f 1b "" "a\0" x-. x@rel32@lo v0 v[0:1] v255 s0 s[0:3] a0 vcc exec off \x \@ \() ${1}
  (x) [] {} ~ @ %x <x>]]
local VALUES = words [[nil true false "" "x" "s0" "\0" "%" {} {1} {{}} {v[0]} {name=1} {[true]=1} 0/0 1/0 print v s v[0]
  v(0,1) v(0,3) -v[1] v[1].h s[0] s(0,1) s(0,3) a[0] vcc exec off label() place(label()) lit(1) sym target
  capture(s_endpgm) function()end]]
local FIELDS = { 0, 1, 2, 4, 8, 24, 64, 255, 0xfff1, 0xffff, 0x7fffffff, 0xffffffff, -1, -8, math.maxinteger, 1 << 63 }

local NAMES = {}
for line in io.lines(os.getenv "FUZZ_DICTIONARY" or "/dev/null") do
  NAMES[#NAMES + 1] = line:match '^"(.*)"$'
end

local function pick(list)
  return list[random(math.max(#list, 1))] or ""
end

local function pick_name(pattern)
  for _ = 1, 100 do
    local name = pick(NAMES)
    if name:find(pattern) then
      return name
    end
  end
  return "x"
end

local function pick_value(values)
  return pick(random(3) == 1 and NUMBERS or values)
end

local function several(values)
  local list = {}
  for index = 1, random(0, 4) do
    list[index] = pick_value(values)
  end
  return table.concat(list, ", ")
end

-- Replaces one match of a pattern, after the byte that chooses the processor.
local function replace(text, pattern, change)
  local spans = {}
  for from, past in text:gmatch("()" .. pattern .. "()", 2) do
    spans[#spans + 1] = { from, past }
  end
  local from, past = table.unpack(spans[1] and pick(spans) or { #text + 1, #text + 1 })
  return text:sub(1, from - 1) .. change(text:sub(from, past - 1)) .. text:sub(past)
end

local function change_text(text, values, new_line)
  local choice = random(6)
  if choice <= 2 then
    return replace(text, "\n", function()
      return "\n" .. new_line() .. "\n"
    end)
  elseif choice == 3 then
    return replace(text, "[^\n]*\n", function(line)
      return line:rep(random(0, 1) * 2)
    end)
  end
  return replace(text, pick { "%f[%w_]%d%w*", "[%w_.]+", "%f[^,=(:][^,\n(){}]+", "%b{}", '%b""' }, function()
    return " " .. (choice == 4 and pick(NAMES) or pick_value(values))
  end)
end

local mutate = {}

function mutate.source(text)
  return change_text(text, OPERANDS, function()
    return pick_name "^%." .. " " .. several(OPERANDS)
  end)
end

function mutate.script(text)
  return change_text(text, VALUES, function()
    return pick_name(text:find "std%." and "^std%..*%($" or "^[%w_]+%($") .. several(VALUES) .. ")"
  end)
end

-- An ELF file is of no use once its parts have moved, so one field is changed in place.
function mutate.elf(bytes)
  local size = 1 << random(0, 3)
  if #bytes < size then
    return bytes
  end
  local at = random(0, #bytes // size - 1) * size
  local value = random(2) == 1 and pick(FIELDS) or ("<i" .. size):unpack(bytes, at + 1) + random(-16, 16)
  return bytes:sub(1, at) .. ("<i8"):pack(value):sub(1, size) .. bytes:sub(at + size + 1)
end

-- A container's fields are at its start, and not aligned. Half of the changes go there, and some cut it.
function mutate.container(bytes)
  local choice, from = random(8), random(0, math.min(#bytes, 400))
  if choice == 1 then
    return bytes:sub(1, random(0, #bytes))
  end
  local to = choice <= 5 and from + 8 or #bytes
  return bytes:sub(1, from) .. mutate.elf(bytes:sub(from + 1, to)) .. bytes:sub(to + 1)
end

mutate.checker, mutate.metadata, mutate.update, mutate.loader = mutate.source, mutate.source, mutate.source, mutate.elf

return mutate
