-- Sections by name: the traits that a name implies, and the stack of .pushsection and .previous.

local elf = require "tideasm.object.elf"

local sections = {}

---By their letters in .section.
---@type table<string, integer>
sections.flags = {
  a = elf.SHF_ALLOC,
  w = elf.SHF_WRITE,
  x = elf.SHF_EXECINSTR,
  e = elf.SHF_EXCLUDE,
  o = elf.SHF_LINK_ORDER,
  M = elf.SHF_MERGE,
  S = elf.SHF_STRINGS,
  G = elf.SHF_GROUP,
  T = elf.SHF_TLS,
  R = elf.SHF_GNU_RETAIN,
  ["?"] = 0,
}

---@type table<string, integer>
sections.types = {
  progbits = elf.SHT_PROGBITS,
  nobits = elf.SHT_NOBITS,
  note = elf.SHT_NOTE,
  init_array = elf.SHT_INIT_ARRAY,
  fini_array = elf.SHT_FINI_ARRAY,
  preinit_array = elf.SHT_PREINIT_ARRAY,
}

local A, W, X = elf.SHF_ALLOC, elf.SHF_WRITE, elf.SHF_EXECINSTR
local STRINGS = { flags = elf.SHF_MERGE | elf.SHF_STRINGS, entry_size = 1 }

---These hold for the name itself, and for it with a suffix such as .text.main.
---@type table<string, tideasm.SectionTraits>
local FAMILIES = {
  [".text"] = { flags = A | X },
  [".rodata"] = { flags = A },
  [".data"] = { flags = A | W },
  [".bss"] = { flags = A | W, type = elf.SHT_NOBITS },
  [".tdata"] = { flags = A | W | elf.SHF_TLS },
  [".tbss"] = { flags = A | W | elf.SHF_TLS, type = elf.SHT_NOBITS },
  [".init_array"] = { flags = A | W, type = elf.SHT_INIT_ARRAY },
  [".fini_array"] = { flags = A | W, type = elf.SHT_FINI_ARRAY },
  [".preinit_array"] = { flags = A | W, type = elf.SHT_PREINIT_ARRAY },
}

---@type table<string, tideasm.SectionTraits>
local SINGLES = {
  [".init"] = { flags = A | X },
  [".fini"] = { flags = A | X },
  [".rodata1"] = { flags = A },
  [".data1"] = { flags = A | W },
}

---What these are when a source gives no more than the name.
---@type table<string, tideasm.SectionTraits>
local CUSTOMARY = {
  [".eh_frame"] = { flags = A },
  [".debug_str"] = STRINGS,
  [".debug_line_str"] = STRINGS,
}
for size = 2, 5 do
  CUSTOMARY[".rodata.cst" .. (1 << size)] = { flags = A | elf.SHF_MERGE, entry_size = 1 << size }
end

local NOTE, PLAIN = { flags = 0, type = elf.SHT_NOTE }, { flags = 0 }

---Finds or makes a section. Its name adds to the traits; those that are given must agree with an earlier mention.
---@param unit tideasm.Unit
---@param name string
---@param given tideasm.SectionTraits
---@return tideasm.Section?
function sections.declare(unit, name, given)
  local is_described = given.type or (given.flags or 0) ~= 0
  local implied = not is_described and CUSTOMARY[name]
    or FAMILIES[name:match "^%.[^.]*"]
    or SINGLES[name]
    or name:find "^%.note" and NOTE
    or PLAIN
  local traits = {
    type = given.type or implied.type,
    flags = (given.flags or 0) | implied.flags,
    entry_size = given.entry_size or implied.entry_size or 0,
    group = given.group,
    comdat = given.comdat,
    linked = given.linked,
    unique = given.unique,
    alignment = given.alignment,
  }
  local section, is_new = unit.sections:get(name, traits)
  if is_described and not is_new then
    local actual = unit.sections:describe(section)
    local field = given.type and actual.type ~= given.type and "type"
      or actual.flags ~= traits.flags and "flags"
      or actual.entry_size ~= traits.entry_size and "entry_size"
    if field then
      local problem = "section %s has the %s %#x, which cannot change to %#x; give only its name"
      return unit:error(problem:format(name, field:gsub("_", " "), actual[field], traits[field]))
    end
  end
  return section
end

---Finds or makes one of the sections that have a directive of their own, such as .text.
---@param unit tideasm.Unit
---@param name string
---@return tideasm.Section
function sections.standard(unit, name)
  return (unit.sections:get(name, FAMILIES[name]))
end

---Emits what `body` emits at the end of a section, and lists none of it: the listing has the directive instead.
---@param unit tideasm.Unit
---@param section tideasm.Section
---@param body fun()
function sections.append(unit, section, body)
  unit.listing:without(function()
    local previous = unit.sections:switch(section)
    body()
    unit.sections:switch(previous)
  end)
end

---@class tideasm.Driver
---@field previous_section tideasm.Section?
---@field pushed_sections { current: tideasm.Section, previous: tideasm.Section? }[]?

---@param driver tideasm.Driver
---@param section tideasm.Section
function sections.enter(driver, section)
  driver.previous_section = driver.unit.sections:switch(section)
end

---Enters a section until `pop`.
---@param driver tideasm.Driver
---@param section tideasm.Section
function sections.push(driver, section)
  local _, current = driver.unit.sections:position()
  driver.pushed_sections = driver.pushed_sections or {}
  table.insert(driver.pushed_sections, { current = current, previous = driver.previous_section })
  sections.enter(driver, section)
end

---@param driver tideasm.Driver
function sections.pop(driver)
  local pushed = table.remove(driver.pushed_sections or {})
  if not pushed then
    return driver.unit:error ".popsection has no .pushsection before it"
  end
  driver.unit.sections:switch(pushed.current)
  driver.previous_section = pushed.previous
end

---Exchanges the current section and the one before it.
---@param driver tideasm.Driver
function sections.go_back(driver)
  if not driver.previous_section then
    return driver.unit:error ".previous has no change of section before it"
  end
  sections.enter(driver, driver.previous_section)
end

return sections
