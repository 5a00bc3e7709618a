-- Which bits of a form the hardware does not look at. They are the bits that lie in no field, the fields of operands
-- that the form lacks, and the modifiers of sources that it lacks; in a form without operands, every field that it
-- does not set. A form names any more in its `unused`. All other bits may change what the instruction does, so a format
-- lists even the fields that no modifier sets.
local dsl = require "isa.tools.dsl"
local vocabulary = require "isa.tools.vocabulary"

vocabulary.numbers("unused", "words")

local OPERAND_FIELDS = {}
for name in ("vdst sdst src ssrc vsrc simm addr data vaddr vdata sdata number ssamp soffset attr"):gmatch "%S+" do
  OPERAND_FIELDS[name] = true
end

-- Bit N of these fields belongs to source N.
local BY_SOURCE = { neg = true, abs = true, op_sel = true, op_sel_hi = true, neg_lo = true, neg_hi = true }

---The source whose modifier a field's bit is, if any.
---@param name string
---@param bit integer
---@return integer?
local function source_of(name, bit)
  local named = name:match "^src(%d)_" or name:match "^s(%d)$"
  return BY_SOURCE[name] and bit < 3 and bit or named and math.tointeger(named)
end

---@class isa.BitSet
---@field [integer] boolean by position

---@param set isa.BitSet
---@param positions integer[]
---@param except integer? a bit for each of them that is left out
local function add(set, positions, except)
  for i, at in ipairs(positions) do
    set[at] = set[at] or (except or 0) >> i - 1 & 1 == 0
  end
end

---The bits that the opcode, the operands and the options set, and the sources that there are.
---@param form isa.Form
---@param fields isa.Layout
---@return isa.BitSet, table<integer, boolean>
local function variable_bits(form, fields)
  local variable, sources = {}, {}
  add(variable, fields.bits.op or {})
  for _, operand in ipairs(form.operands) do
    if operand.field and not (operand.accepts == "off" and operand.role == "read") then
      for _, reference in ipairs(operand.list or { operand.field }) do
        add(variable, fields:positions(reference))
      end
      for _, key in ipairs { "acc", "neg", "abs", "sext", "high" } do
        add(variable, { fields:bit(operand[key]) })
      end
      -- A destination that accumulates is the third source.
      local source = operand.role == "update" and operand.field == "vdst" and 2 or operand.field:match "src(%d)"
      sources[tonumber(source) or -1] = true
    end
  end
  for _, option in ipairs(form.options or {}) do
    add(variable, fields:positions(option[2] or option[1]), option.unusable)
  end
  return variable, sources
end

---@param form isa.Form
---@param fields isa.Layout
---@param set isa.Set
---@return isa.BitSet unused
---@return isa.BitSet constant  those that tell the form from others with its opcode
return function(form, fields, set)
  local variable, sources = variable_bits(form, fields)
  local fixed, named, meaningful = {}, {}, {}
  for reference in pairs(dsl.with(fields.constants, form.fixed or {})) do
    add(fixed, BY_SOURCE[reference] and {} or fields:positions(reference))
  end
  for reference in (dsl.resolve(form.unused, set) or ""):gmatch "%S+" do
    add(named, fields.bits[reference:match "[%w_]+"] and fields:positions(reference) or {})
  end
  local has_operands = form.operands[1] and not form.operands[1].implicit
  for _, name in ipairs(has_operands and fields.names or {}) do
    for i, at in ipairs(OPERAND_FIELDS[name:match "^(%a+)%d*$"] and {} or fields.bits[name]) do
      local source = source_of(name, i - 1)
      meaningful[at] = meaningful[at] or not source or sources[source]
    end
  end
  local unused, constant = {}, {}
  for at = 0, 8 * fields.size - 1 do
    unused[at] = not variable[at] and (named[at] or not (fixed[at] or meaningful[at]))
    constant[at] = not (variable[at] or unused[at] or not fixed[at])
  end
  return unused, constant
end
