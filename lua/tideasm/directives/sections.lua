-- .section, its short forms such as .text, .subsection, .pushsection, .popsection and .previous

local Operands = require "tideasm.directives.operands"
local elf = require "tideasm.object.elf"
local grammar = require "tideasm.directives.grammar"
local lpeg = require "lpeg"
local sections = require "tideasm.object.sections"

local USAGE = '.section NAME, "FLAGS", @TYPE, then an entry size for flag M, a symbol for o, and a group for G'

local LETTERS, TYPES = sections.flags, sections.types
local WORDS = { alloc = LETTERS.a, write = LETTERS.w, execinstr = LETTERS.x, tls = LETTERS.T }

---@param reader tideasm.Operands
---@return integer
local function read_subsection(reader)
  return reader:number_in("the subsection", 0, 0x7fffffff)
end

---Enters the subsection that is the only operand, or without one the section itself.
---@param driver tideasm.Driver
---@param section tideasm.Section
---@param operands string
local function enter_subsection(driver, section, operands)
  local reader = Operands.new(driver.unit, operands, "the number of a subsection, or nothing")
  local number = reader:more() and read_subsection(reader) or 0
  sections.enter(driver, driver.unit.sections:subsection(section, reader:finish() and number or 0))
end

---Reads #alloc, #write and so on, with the commas between them.
---@param reader tideasm.Operands
---@return integer
local function read_flag_words(reader)
  local flags, word = 0, reader:take "^#%s*(%w*)%s*()"
  while word do
    flags = flags | (WORDS[word] or reader:fail "expected #alloc, #write, #execinstr or #tls" or 0)
    word = reader:take "^,%s*#%s*(%w*)%s*()"
  end
  return flags
end

---@param reader tideasm.Operands
---@return integer flags
---@return boolean? inherits_group
local function read_flags(reader)
  if reader:sees "#" then
    return read_flag_words(reader)
  end
  local letters, flags = reader:string(), 0
  local number = letters:find "^%d%w*$" and reader.unit.symbols:evaluate(letters)
  if number then
    return number
  end
  for letter in letters:gmatch "." do
    if not LETTERS[letter] then
      reader:fail(("unknown flag '%s'; a section has a, w, x, e, o, M, S, G, T, R and ?"):format(letter))
    end
    flags = flags | (LETTERS[letter] or 0)
  end
  return flags, letters:find("?", 1, true) ~= nil
end

---@param reader tideasm.Operands
---@return integer?
local function read_type(reader)
  local word = reader:take "^[@%%]%s*([%w_]+)%s*()" or reader:string()
  local type = TYPES[word] or word:find "^%d" and reader.unit.symbols:evaluate(word)
  if type and type >> 32 == 0 then
    return type
  end
  reader:fail "expected @progbits, @nobits, @note, @init_array, @fini_array, @preinit_array, or @ and a number"
end

---Reads what follows the name and its comma.
---@param reader tideasm.Operands
---@return tideasm.SectionTraits
local function read_traits(reader)
  local flags, inherits_group = read_flags(reader)
  local traits = { flags = flags, type = reader:comma() and read_type(reader) or nil }
  if flags & elf.SHF_MERGE ~= 0 then
    traits.entry_size = reader:next():number_in("the entry size", 1, 0xffffffff)
  end
  if flags & elf.SHF_LINK_ORDER ~= 0 and not reader:next():take "^(0)%s*()" then
    traits.linked = reader:name()
    if not (reader.unit.symbols:describe(traits.linked) or {}).section then
      reader:fail(("flag o needs a label that is already placed, and '%s' is none"):format(traits.linked))
    end
  end
  if flags & elf.SHF_GROUP ~= 0 then
    traits.group = reader:next():take "^(%d+)%s*()" or reader:name()
    traits.comdat = reader:take "^,%s*(comdat)%s*()" ~= nil
  elseif inherits_group then
    local current = reader.unit.sections:describe(select(2, reader.unit.sections:position()))
    traits.group, traits.comdat = current.group, current.comdat
    traits.flags = flags | (current.group and elf.SHF_GROUP or 0)
  end
  if reader:take "^,%s*(unique)%s*()" then
    traits.unique = reader:next():number_in("the unique number", 0, 0xfffffffe)
  end
  return traits
end

---@param unit tideasm.Unit
---@param operands string
---@param may_have_subsection boolean?
---@return tideasm.Section?
local function read_section(unit, operands, may_have_subsection)
  local reader = Operands.new(unit, operands, USAGE)
  local name = reader:take '^([^%s,"\128-\255]+)%s*()' or reader:name()
  local goes_on, number = reader:comma(), 0
  if goes_on and may_have_subsection and not (reader:sees '"' or reader:sees "#") then
    number = read_subsection(reader)
    goes_on = reader:comma()
  end
  local traits = goes_on and read_traits(reader) or {}
  local section = reader:finish() and sections.declare(unit, name, traits)
  return section and unit.sections:subsection(section, number) or nil
end

-- The form that a compiler writes: a name, flags, a type, and perhaps an entry size or a comdat group.
local WORD = lpeg.C((grammar.name_character + "-") ^ 1)
local COMPILED = grammar.compiled(
  (WORD + '"' * WORD * '"')
    * ',"'
    * lpeg.C(lpeg.S "awxMSG" ^ 0)
    * '",@'
    * lpeg.C(lpeg.R "az" ^ 1)
    * ("," * (lpeg.R "19" / tonumber) + lpeg.Cc(nil))
    * ("," * lpeg.C(grammar.name) * ",comdat") ^ -1
    * -1
)

---Matches that form whole, which is several times quicker than reading it by parts.
---@param operands string
---@return string? name
---@return tideasm.SectionTraits?
local function match_compiled(operands)
  local name, letters, type, entry_size, group = COMPILED:match(operands)
  local flags = 0
  for index = 1, name and #letters or 0 do
    flags = flags | LETTERS[letters:sub(index, index)]
  end
  if
    TYPES[type]
    and flags & (elf.SHF_MERGE | elf.SHF_GROUP)
      == (entry_size and elf.SHF_MERGE or 0) | (group and elf.SHF_GROUP or 0)
  then
    return name, { flags = flags, type = TYPES[type], entry_size = entry_size, group = group, comdat = group ~= nil }
  end
end

---@type table<string, tideasm.Handler>
local handlers = {}

---A compiler enters the same few sections again for each function.
---@return table<string, tideasm.Section>  by the operands of .section, or by a short form with a space before it
local function new_known()
  return {}
end

for _, name in ipairs { ".text", ".data", ".bss", ".rodata", ".tdata", ".tbss" } do
  local key = " " .. name
  handlers[name] = function(driver, operands)
    local known = driver:once(new_known)
    known[key] = known[key] or sections.standard(driver.unit, name)
    if operands == "" then
      sections.enter(driver, known[key])
    else
      enter_subsection(driver, known[key], operands)
    end
  end
end

handlers[".subsection"] = function(driver, operands)
  enter_subsection(driver, select(2, driver.unit.sections:position()), operands)
end

handlers[".section"] = function(driver, operands)
  local known = driver:once(new_known)
  local section = known[operands] ---@type tideasm.Section?
  if not section then
    local name, traits = match_compiled(operands)
    if name and traits then
      section = sections.declare(driver.unit, name, traits)
      known[operands] = section
    else
      section = read_section(driver.unit, operands)
    end
  end
  if section then
    sections.enter(driver, section)
  end
end
handlers[".pushsection"] = function(driver, operands)
  -- It pushes after an error too, so that its .popsection is not a second one.
  sections.push(driver, read_section(driver.unit, operands, true) or select(2, driver.unit.sections:position()))
end
for name, action in pairs { [".popsection"] = sections.pop, [".previous"] = sections.go_back } do
  handlers[name] = function(driver, operands)
    driver:expect_no_operands(name, operands)
    action(driver)
  end
end

return handlers
