-- The words in which the ISA description is written. docs/architecture.md shows them at work.
local targets = require "isa.targets"

local dsl = {}

---@class isa.Bits the pieces of a field, from its least significant one, each a first bit and a width
---@field [integer] [integer, integer]
---@field value integer? what the field always holds
---@operator concat(isa.Bits): isa.Bits
local Bits = {}
Bits.__index = Bits

---Bits `low` to `high` of an instruction, counted through all its words.
---@param low integer
---@param high integer?
---@return isa.Bits
function dsl.bits(low, high)
  return setmetatable({ { low, (high or low) - low + 1 } }, Bits)
end

---`a .. b` is a field whose low part lies in `a` and whose high part in `b`.
---@param high isa.Bits
---@return isa.Bits
function Bits:__concat(high)
  return setmetatable(table.move(high, 1, #high, #self + 1, { table.unpack(self) }), Bits)
end

---The same field with a constant in it, as the bits that tell the formats apart have.
---@param value integer
---@return isa.Bits
function Bits:is(value)
  return setmetatable({ value = value, table.unpack(self) }, Bits)
end

local By = {}

---A value that depends on the instruction set: `by { gfx6 = 12, gfx9 = 16 }`.
---@param choices table
---@return any
function dsl.by(choices)
  return setmetatable(choices, By)
end

---The entry for the set itself or else for its nearest ancestor; nil if the set lacks what `needs` names.
---@param choices table
---@param set isa.Set
---@return any
function dsl.choose(choices, set)
  if choices.needs and not set.features[choices.needs] then
    return nil
  end
  for _, name in ipairs(set.lineage) do
    if choices[name] ~= nil then
      return choices[name]
    end
  end
end

---What a value, which may be a `by`, comes to on a set.
---@param value any
---@param set isa.Set
---@return any
function dsl.resolve(value, set)
  if getmetatable(value) == By then
    return dsl.resolve(dsl.choose(value, set), set)
  end
  return value
end

---Gives a feature to the sets for which `where` says true.
---@param name string
---@param where table<string, boolean>
function dsl.feature(name, where)
  for _, set in ipairs(targets.sets) do
    set.features[name] = dsl.choose(where, set) or nil
  end
end

---A copy of a shape or an operand, with some entries changed and the listed ones appended.
---@generic T: table
---@param base T
---@param changes table
---@return T
function dsl.with(base, changes)
  local copy = {}
  for key, value in pairs(base) do
    copy[key] = value
  end
  for key, value in pairs(changes) do
    copy[math.type(key) and #base + key or key] = value
  end
  return copy
end

---@param text string?
---@return string[]
function dsl.words(text)
  local words = {}
  for word in (text or ""):gmatch "%S+" do
    table.insert(words, word)
  end
  return words
end

---@class isa.Operand
---@field type string from operands.lua
---@field role "read"|"write"|"update"
---@field implicit string? the special register that the instruction uses without naming it
---@field field string? where it is encoded
---@field accepts string? see operands.lua
---@field [string] any the other members of Slot in src/isa/tables.h

---@param role "read"|"write"|"update"
---@return fun(type: string, details: table?): isa.Operand
local function explicit(role)
  return function(type, details)
    return dsl.with({ type = type, role = role }, details or {})
  end
end

---@param role "read"|"write"|"update"
---@return fun(register: string): isa.Operand
local function implicit(role)
  return function(register)
    return {
      type = "b32",
      role = role,
      implicit = register,
      sizing = (register == "vcc" or register == "exec") and "wave" or nil,
    }
  end
end

-- `acc` is a destination whose old value is read too.
dsl.src, dsl.dst, dsl.acc = explicit "read", explicit "write", explicit "update"
dsl.reads, dsl.writes, dsl.updates = implicit "read", implicit "write", implicit "update"

---In place of an opcode: from this set on the instruction has another name, and the old one is an alias.
---@param name string
---@param opcode integer? if that changes too
---@return table
function dsl.renamed(name, opcode)
  return { name = name, opcode = opcode }
end

---The same, where the old name is no longer accepted.
---@param name string
---@param opcode integer?
---@return table
function dsl.called(name, opcode)
  return { name = name, opcode = opcode, replaces = true }
end

---What an entry of a row with several names says of the one at that index.
---@param entry any
---@param index integer
---@param distance integer
---@return any
local function sibling_entry(entry, index, distance)
  if type(entry) == "string" then
    return dsl.words(entry)[index]
  elseif type(entry) ~= "table" then
    return math.type(entry) and entry + distance or entry
  end
  local own = setmetatable({}, getmetatable(entry))
  for key, part in pairs(entry) do
    own[key] = sibling_entry(part, index, distance)
  end
  return own
end

---Instructions whose opcodes move together share a row, with their names side by side, in `renamed` and `alias` too.
---This gives the opcodes of the one at that index.
---@param opcodes table
---@param index integer
---@param distance any how far its opcodes lie from those that the row gives: an integer, or a `by` of them
---@return table
function dsl.sibling(opcodes, index, distance)
  local own = {}
  for key, entry in pairs(opcodes) do
    own[key] = sibling_entry(entry, index, targets.set_named[key] and dsl.resolve(distance, targets.set_named[key]))
  end
  return own
end

---@class isa.Option how a form holds a modifier
---@field [1] string the option that its keywords set
---@field [2] string? its field, if that has another name
---@field initial integer? what the field holds without it, if not 0
---@field [string] any the other members of Option in src/isa/tables.h

---@class isa.Form one encoding of an instruction on one set
---@field format isa.Format?
---@field operands isa.Operand[]
---@field options isa.Option[]? in the order in which they are printed
---@field fixed table<string, integer>? constants in fields
---@field unused any? fields that the hardware does not look at, beside those that unused.lua finds
---@field suffix string? such as "e64"; without one, the form is also known as _e32
---@field bare boolean? whether it is printed without its suffix
---@field rules string? checks on the whole instruction: NAME is the C function rule_NAME
---@field opcode_offset integer? what is added to the row's opcode
---@field modes string? "wave32", "wave64", "true16" or "fake16", if it exists in that mode alone

---@class isa.Format
---@field name string
---@field fields table<string, isa.Bits|any>
---@field derive fun(shape: table, set: isa.Set): isa.Form[]
---@field forms (fun(profile: isa.Profile): isa.Form[])? of VOP3: the forms that it gives to rows of shorter formats
---@overload fun(name: string, shape: table, opcodes: table)

---@class isa.Row
---@field name string
---@field format isa.Format
---@field shape table
---@field opcodes table

---@type isa.Format[]
dsl.formats = {}
---@type isa.Row[]
dsl.rows = {}

local ROW_KEYS = {}
for key in ("needs alias operation flow is counts memory events waits"):gmatch "%S+" do
  ROW_KEYS[key] = true
end

local Format = {}

---Adds a row. `opcodes` has an entry for each set where something changes: an opcode, `renamed`, or false where the
---instruction ends. `needs` names a feature that it takes, and `alias` further names that it answers to.
---The rest says what it does, in the words of semantics.lua and counters.lua: `flow`, `waits`, and unless the
---shape has them `is`, `memory` and `events`. `counts = { mask = 0x1f, 2 }` says that the hardware reads only those
---bits of operand 2, counting from 0; without a mask, those of a lane's number.
---@param name string
---@param shape table
---@param opcodes table
function Format:__call(name, shape, opcodes)
  for key in pairs(opcodes) do
    assert(targets.set_named[key] or ROW_KEYS[key], ("%s: '%s' is no instruction set"):format(name, key))
  end
  table.insert(dsl.rows, { name = name, format = self, shape = shape, opcodes = opcodes })
end

---Declares a format: its fields, and how a shape (a row's list of operands) becomes the forms that encode it.
---@param name string
---@param fields table
---@param derive (fun(shape: table, set: isa.Set): isa.Form[])? nil for one that only the forms of another name
---@return isa.Format
function dsl.format(name, fields, derive)
  local format = setmetatable({ name = name, fields = fields, derive = derive }, Format)
  table.insert(dsl.formats, format)
  return format --[[@as isa.Format]]
end

---Declares a format that is another with more fields, and has no rows of its own.
---@param base isa.Format
---@param name string
---@param fields table
---@return isa.Format
function dsl.extension(base, name, fields)
  local merged = dsl.by {}
  for _, set in ipairs(targets.sets) do
    merged[set.name] = dsl.with(dsl.resolve(base.fields, set) or {}, fields)
  end
  return dsl.format(base.name .. "_" .. name, merged)
end

---Gives each operand of a shape the next place for its role, unless it has its own or is implicit. What the operand
---says itself wins over what the place says.
---@param shape isa.Operand[]
---@param destinations table[]
---@param sources table[]
---@return isa.Operand[]
function dsl.place(shape, destinations, sources)
  local placed, taken = {}, { [destinations] = 0, [sources] = 0 }
  for i, operand in ipairs(shape) do
    if operand.implicit or operand.field ~= nil then
      placed[i] = operand
    else
      local places = operand.role == "read" and sources or destinations
      taken[places] = taken[places] + 1
      placed[i] = dsl.with(places[taken[places]], operand)
    end
  end
  return placed
end

return dsl
