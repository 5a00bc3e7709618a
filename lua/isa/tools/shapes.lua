-- Turns one form's operands and options into C tables: Slot, Option and Shape of src/isa/tables.h.
local c = require "isa.tools.ctables"
local dsl = require "isa.tools.dsl"
local layout = require "isa.tools.layout"
local operands = require "isa.operands"
local registers = require "isa.registers"
local unused_bits = require "isa.unused"
local vgpr_msb = require "isa.vgpr_msb"

local slots, options, shapes = c.array("Slot", "slots"), c.array("Option", "options"), c.array("Shape", "shapes")
local rules = c.array("uint8_t", "rules")
local bit_masks = c.array("BitMask", "bit_masks")
local list_fields = c.array("uint16_t", "list_fields")

-- The members of an operand that are the SLOT_ flags in C, and members of tideasm.Slot again in Lua.
local SLOT_FLAGS = {
  "optional", -- is its special register, or else 0, if it is left out
  "unaligned", -- may start at an odd VGPR even where ranges may not
  "even", -- must start at an even VGPR there, though it is a single one
  "tied", -- repeats what an earlier operand put in its field
  "no_comma", -- is printed after a space
  "half", -- a VGPR here is a half of one: v1.l or v1.h
  "below_128", -- the top bit of a VGPR's number is not its own
  "inverted", -- bit 8 of the field is set for a scalar source, not for a VGPR
  "folds", -- has no bits for neg and abs, but applies them to a constant
  "always", -- is printed even where it could be left out
  "splat", -- a floating inline constant fills both halves
  "extended", -- reads a whole register, so sext of a constant changes nothing
}
c.enum("SlotFlag", "SLOT", SLOT_FLAGS, true)
c.names("slot_flag", SLOT_FLAGS)

-- The same for an option, and its OPTION_ flags.
local OPTION_FLAGS = {
  "required",
  "always", -- is printed even with its initial value
  "signed",
  "plus_one", -- the field holds 1 or 2 for the values 0 and 1
  "spare_one", -- a list may end in one more 1, for a bit that is set anyway
  "zero_sets", -- 0 is an old spelling of 1
}
c.enum("OptionFlag", "OPTION", OPTION_FLAGS, true)
c.names("option_flag", OPTION_FLAGS)

local specials = {}
for _, special in ipairs(registers.specials) do
  specials[special.alias or special.name] = c.constant("SPECIAL", special.name)
end

---@param prefix string
---@param names string[]
---@param holder table
---@return string?
local function flags_of(prefix, names, holder)
  local words = ""
  for _, name in ipairs(names) do
    words = holder[name] and words .. " " .. name or words
  end
  return c.flags(prefix, words)
end

---@param operand isa.Operand
---@param accepts string
---@param fields isa.Layout
---@param set isa.Set
---@return string?
local function plain_registers(operand, accepts, fields, set)
  local is_special = operand.sizing
    or operand.acc
    or operand.even
    or operand.shift
    or operand.list
    or operand.tied
    or operand.half
  if is_special or not operand.field then
    return nil
  end
  local count = operands.count(operand)
  local at = fields:positions(operand.field)
  local low = math.min(#at, operand.inverted and 8 or 9)
  if at[low] - at[1] ~= low - 1 or at[low] // 32 ~= at[1] // 32 or #at > 9 then
    return nil
  end
  local function plain(misaligned, past, code)
    return ("{%d, %d, %d, %d, %d, %d}"):format(count, misaligned, at[1] // 32, at[1] % 32, past, code)
  end
  local sgprs = plain(count > 2 and 3 or count - 1, math.min(dsl.resolve(registers.files.sgprs, set), 1 << low), 0)
  local vgprs =
    plain(count > 1 and set.features.aligned_vgprs and 1 or 0, operand.below_128 and 128 or 256, 256 % (1 << low))
  local takes_sgprs = accepts:find "sgpr" and not operand.inverted
  return ("{%s, %s}"):format(takes_sgprs and sgprs or "{0}", accepts:find "vgpr" and vgprs or "{0}")
end

---@param names string[]
---@param fields isa.Layout
---@return integer
local function field_list(names, fields)
  local list = {}
  for i, name in ipairs(names) do
    list[i] = fields:field(name)
  end
  table.insert(list, "0")
  return list_fields:share(list)
end

---@param operand isa.Operand
---@param fields isa.Layout
---@param set isa.Set
---@return string
local function slot(operand, fields, set)
  -- stylua: ignore
  return c.struct(
    "accepts", c.flags("CLASS", dsl.resolve(operand.accepts, set)),
    "field",   fields:field(operand.field),
    "flags",   flags_of("SLOT", SLOT_FLAGS, operand),
    "parts",   c.flags("PART", operand.parts),
    "list",    operand.list and field_list(operand.list, fields),
    "type",    c.constant("TYPE", operand.type),
    "count",   operands.count(operand),
    "role",    c.constant("ROLE", operand.role),
    "syntax",  c.hook("Syntax", operand.syntax),
    "sizing",  c.hook("Sizing", operand.sizing),
    "plain",   plain_registers(operand, dsl.resolve(operand.accepts, set) or "", fields, set),
    "shift",   operand.shift,
    "msb",     vgpr_msb(operand, fields.name),
    "special", specials[operand.implicit or operand.special],
    "acc",     fields:bit(operand.acc),
    "neg",     fields:bit(operand.neg),
    "abs",     fields:bit(operand.abs),
    "sext",    fields:bit(operand.sext),
    "high",    fields:bit(operand.high))
end

---@param spec isa.Option
---@param fields isa.Layout
---@return string
local function option(spec, fields)
  -- stylua: ignore
  return c.struct(
    "id",     c.constant("OPT", spec[1]),
    "field",  fields:field(spec[2] or spec[1]),
    "flags",  flags_of("OPTION", OPTION_FLAGS, spec),
    "unusable", spec.unusable,
    "syntax", c.hook("Syntax", spec.syntax))
end

---@param bits isa.BitSet
---@return integer index in `isa_bit_masks`
local function bit_mask(bits)
  local words = { 0, 0, 0, 0, 0 }
  for at = 0, #bits do
    if bits[at] then
      words[at // 32 + 1] = words[at // 32 + 1] | 1 << at % 32
    end
  end
  return bit_masks:share { ("{{%#x, %#x, %#x, %#x, %#x}}"):format(table.unpack(words)) }
end

---@class isa.Encoding
---@field shape integer its index in `isa_shapes`
---@field form isa.Form
---@field layout isa.Layout
---@field least integer how many operands must be written
---@field has_syntax boolean
---@field takes_off boolean
---@field literal_size integer? of one that it always has; lengths.lua finds that out

---@param form isa.Form
---@param format isa.Format
---@param set isa.Set
---@return isa.Encoding
return function(form, format, set)
  local fields = layout.of(form.format or format, set)
  local written, implicit, option_list = {}, {}, {}
  local least, has_syntax, takes_off, bus_reads = 0, false, false, 0
  for _, operand in ipairs(form.operands) do
    table.insert(operand.implicit and implicit or written, slot(operand, fields, set))
    least = least + ((operand.implicit or operand.optional) and 0 or 1)
    takes_off = takes_off or (dsl.resolve(operand.accepts, set) or ""):find "off" ~= nil
    bus_reads = bus_reads + ((operand.optional or operand.implicit == "vcc" or operand.implicit == "m0") and 1 or 0)
    has_syntax = has_syntax or operand.syntax ~= nil or operand.list ~= nil
  end
  local required, fixed, rule_list, ids = 0, dsl.with(form.fixed or {}, {}), {}, {}
  for i, spec in ipairs(form.options or {}) do
    option_list[i], required = option(spec, fields), required | (spec.required and 1 << i - 1 or 0)
    fixed[spec[2] or spec[1]], ids[i] = spec.initial, c.constant("OPT", spec[1]) .. " + 1"
  end
  for _, operand in ipairs(form.operands) do
    -- The encoder ORs a register into its field.
    assert(
      not (operand.field and fixed[operand.field])
        or fixed[operand.field] == 0
        or operand.list
        or not dsl.resolve(operand.accepts, set):find "gpr",
      "an operand's field is fixed too"
    )
  end
  for rule in (form.rules or ""):gmatch "%S+" do
    table.insert(rule_list, c.hook("Rule", rule))
  end
  table.insert(rule_list, "RULE_NONE")
  local most, unused, constant = #written, unused_bits(form, fields, set)
  -- stylua: ignore
  local shape = c.struct(
    "fixed",          fields:words(dsl.with(fields.constants, fixed)),
    "unused",         bit_mask(unused),
    "constant",       bit_mask(constant),
    "op",             fields.bits.op and fields:field "op",
    "format",         c.constant("FORMAT", fields.name),
    "size",           fields.size,
    "first_slot",     slots:share(table.move(implicit, 1, #implicit, most + 1, written)),
    "least_operands", least,
    "operand_count",  most,
    "implicit_count", #implicit,
    "first_option",   options:share(option_list),
    "option_count",   #option_list,
    "option_ids",     ids[1] and c.list(ids),
    "bus_reads",      bus_reads,
    "first_rule",     rules:share(rule_list),
    "required",       required)
  return {
    shape = shapes:share { shape },
    form = form,
    layout = fields,
    least = least,
    has_syntax = has_syntax,
    takes_off = takes_off,
  }
end
