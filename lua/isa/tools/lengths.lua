-- How long an instruction is, as far as that shows without knowing it: LengthRule of src/isa/tables.h.
local c = require "isa.tools.ctables"
local dsl = require "isa.tools.dsl"
local operands = require "isa.operands"

local MOST_SOURCES = 3

-- The fields beside its constants that tell a format from others with the same prefix.
local TOLD_BY = {
  SOPK_IMM32 = "op",
  SMRD_LITERAL = "soffset imm",
  VOP3P_LD_SCALE = "op",
  VOP3P_MAI_SCALE = "op",
  VOP3P_WMMA_SCALE = "scale_op",
}

local lengths = {}

---@class isa.LengthRule
---@field layout isa.Layout
---@field values table<string, integer>
---@field literal_size integer
---@field set isa.Set

---@type isa.LengthRule[]
local rules = {}
local known = {}

---For each layout, the fields in which some form takes a literal.
---@type table<isa.Layout, table<string, boolean>>
local sources = {}

---@param encoding isa.Encoding
---@param set isa.Set
---@return integer  the size of the literal that the form always has, or 0
local function note_sources(encoding, set)
  local fields, literal_size = encoding.layout, 0
  sources[fields] = sources[fields] or {}
  for _, operand in ipairs(encoding.form.operands) do
    local takes_literal = (dsl.resolve(operand.accepts, set) or ""):find "literal"
    if takes_literal and operand.field then
      sources[fields][operand.field] = true
    elseif takes_literal then
      literal_size = 4 * operands.count(operand)
    end
  end
  return literal_size
end

---@param encoding isa.Encoding
---@param opcode integer
---@param set isa.Set
function lengths.add(encoding, opcode, set)
  local fields = encoding.layout
  encoding.literal_size = encoding.literal_size or note_sources(encoding, set)
  local told_by = encoding.literal_size > 0 and "op" or TOLD_BY[fields.name]
  local key = told_by and ("%p %d"):format(fields, opcode) or fields
  if known[key] then
    return
  end
  known[key] = true
  local values = dsl.with(fields.constants, {})
  values.seg = nil -- A segment that does not exist is as long as the others.
  for name in (told_by or ""):gmatch "%S+" do
    values[name] = name == "op" and opcode or encoding.form.fixed[name] or 0
  end
  -- DPP8 has two codes, which differ in fi.
  for _, variant in ipairs(fields.bits.dpp8 and { { fi = 1 }, { fi = 2 } } or { {} }) do
    table.insert(
      rules,
      { layout = fields, values = dsl.with(values, variant), literal_size = encoding.literal_size, set = set }
    )
  end
end

function lengths.write()
  local texts, sets = {}, {}
  for _, rule in ipairs(rules) do
    local fields, ones, list = rule.layout, {}, {}
    for name in pairs(rule.values) do
      ones[name] = -1
    end
    for _, name in ipairs(fields.names) do
      list[#list + 1] = sources[fields][name] and fields:field(name) or nil
    end
    assert(#list <= MOST_SOURCES, fields.name .. " has too many sources")
    -- stylua: ignore
    local text = c.struct(
      "mask", fields:words(ones), "value", fields:words(rule.values), "sources", c.list(list),
      "size", fields.size, "literal_size", rule.literal_size)
    texts[#texts + 1] = not sets[text] and text or nil
    sets[text] = (sets[text] or 0) | 1 << rule.set.index
  end
  local array = c.array("LengthRule", "length_rules")
  for _, text in ipairs(texts) do
    array:add(("{.selector = %s, %s"):format(c.selector(sets[text]), text:sub(2)))
  end
end

return lengths
