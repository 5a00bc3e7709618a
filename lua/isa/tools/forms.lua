-- Expands each row into its forms on every instruction set, and lists them by mnemonic: Form and Mnemonic of
-- src/isa/tables.h. A form that is the same on several sets is stored once, with a bit for each.
local c = require "isa.tools.ctables"
local decoding = require "isa.tools.decoding"
local description = require "isa"
local dsl = require "isa.tools.dsl"
local encoding_of = require "isa.tools.shapes"
local lengths = require "isa.tools.lengths"
local meanings = require "isa.tools.meanings"
local sorted_keys = require "tideasm.sorted_keys"
local targets = require "isa.targets"

-- The order in which the forms of a mnemonic are tried: the shortest first.
local SUFFIXES = { "e32", "e64", "sdwa", "dpp", "e64_dpp" }

local derived = {}

---@param format isa.Format
---@param shape table
---@param set isa.Set
---@return isa.Encoding[]
local function encodings(format, shape, set)
  local key = ("%p %p %s"):format(format, shape, set.name)
  if not derived[key] then
    derived[key] = {}
    for i, form in ipairs(format.derive(shape, set)) do
      derived[key][i] = encoding_of(form, format, set)
    end
  end
  return derived[key]
end

---@class isa.Entry
---@field encoding isa.Encoding
---@field row integer
---@field opcode integer
---@field matrix integer
---@field name string as it is printed
---@field is_alias boolean
---@field sets integer

---For each name without a suffix, its entries by suffix.
---@type table<string, table<string, isa.Entry[]>>
local families = {}
local entries = {}

---@param name string
---@param printed string
---@param row integer
---@param opcode integer
---@param encoding isa.Encoding
---@param set isa.Set
---@param matrix integer
local function enter(name, printed, row, opcode, encoding, set, matrix)
  local form = encoding.form
  local suffix = form.suffix or "e32"
  local full = form.suffix and not form.bare and printed .. "_" .. suffix or printed
  local key = ("%s %s %s %d %d %d %d %s"):format(name, full, suffix, row, opcode, encoding.shape, matrix, form.modes)
  if not entries[key] then
    entries[key] = {
      encoding = encoding,
      row = row,
      opcode = opcode,
      matrix = matrix,
      name = full,
      is_alias = name ~= printed,
      sets = 0,
    }
    families[name] = families[name] or {}
    families[name][suffix] = families[name][suffix] or {}
    table.insert(families[name][suffix], entries[key])
  end
  entries[key].sets = entries[key].sets | 1 << set.index
end

-- Shapes and slots are numbered as they are made. Made set by set, those of one target lie on few pages.
for _, set in ipairs(targets.sets) do
  for _, row in ipairs(description.rows) do
    local opcode, _, format = description.standing(row, set)
    if opcode then
      encodings(format, dsl.resolve(row.shape, set), set)
    end
  end
end

local pitfalls = {}

for _, row in ipairs(description.rows) do
  local index = meanings.row(row)
  pitfalls[index] = meanings.has_pitfall(row)
  for _, set in ipairs(targets.sets) do
    local opcode, names, format = description.standing(row, set)
    for _, encoding in ipairs(opcode and encodings(format, dsl.resolve(row.shape, set), set) or {}) do
      local matrix = row.shape.matrix and meanings.matrix(row.shape.matrix, set, encoding.form) or 0
      local own_opcode = opcode + (encoding.form.opcode_offset or 0)
      for _, name in ipairs(names) do
        enter(name, names[1], index, own_opcode, encoding, set, matrix)
      end
      lengths.add(encoding, own_opcode, set)
    end
  end
end

local forms, mnemonics = c.array("Form", "forms"), {}

---@param name string
---@param first integer
---@param list isa.Entry[]
---@param is_listed boolean
local function mnemonic(name, first, list, is_listed)
  local least, has_syntax, takes_off = math.maxinteger, false, false
  for _, entry in ipairs(list) do
    least, has_syntax = math.min(least, entry.encoding.least), has_syntax or entry.encoding.has_syntax
    takes_off = takes_off or entry.encoding.takes_off
  end
  assert(not mnemonics[name], name .. " is defined twice")
  -- stylua: ignore
  mnemonics[name] = c.struct(
    "name", c.string(name), "first_form", first, "form_count", #list,
    "least_operands", least, "has_syntax", has_syntax, "takes_off", takes_off, "is_listed", is_listed)
end

-- The forms of a suffixed mnemonic are a run within those of the plain one.
for _, name in ipairs(sorted_keys(families)) do
  local first, all = #forms.items, {}
  for _, suffix in ipairs(SUFFIXES) do
    local list, is_printed = families[name][suffix] or {}, false
    for _, entry in ipairs(list) do
      decoding.add(#forms.items, entry)
      -- stylua: ignore
      forms:add(c.struct(
        "selector", c.selector(entry.sets, entry.encoding.form.modes), "name", c.string(entry.name), "row", entry.row,
        "shape", entry.encoding.shape, "opcode", entry.opcode, "matrix", entry.matrix, "is_alias", entry.is_alias,
        "index", #forms.items, "has_pitfall", pitfalls[entry.row]))
      is_printed = is_printed or entry.encoding.form.suffix ~= nil
      table.insert(all, entry)
    end
    if list[1] then
      mnemonic(name .. "_" .. suffix, #forms.items - #list, list, is_printed)
    end
  end
  mnemonic(name, first, all, true)
end

assert(#forms.items <= 1 << 16, "a form's index needs more bits")

local array, indexes = c.array("Mnemonic", "mnemonics"), {}
for _, name in ipairs(sorted_keys(mnemonics)) do
  indexes[name] = array:add(mnemonics[name])
end

-- The hash table that isa_mnemonic searches, with linear probing.
local SLOTS, taken = 1 << 14, {}
assert(#array.items < SLOTS // 2, "the table of mnemonics needs more slots")
for _, name in ipairs(sorted_keys(mnemonics)) do
  local hash = 0
  for i = 1, #name do
    hash = (hash + (name:byte(i) | 0x20)) * 0x9e3779b1 & 0xffffffff
  end
  local at = hash >> 16
  while taken[at % SLOTS] do
    at = at + 1
  end
  taken[at % SLOTS] = indexes[name] + 1
end
local slots = c.array("uint16_t", "mnemonic_slots")
for at = 0, SLOTS - 1 do
  slots:add(taken[at] or 0)
end

decoding.write(indexes)
lengths.write()
