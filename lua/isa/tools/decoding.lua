-- The decoder's index: OpcodeTable and Candidate of src/isa/tables.h. The top bits of an instruction lead to a
-- few tables, and in each of those its opcode leads to the forms that it may be.
local c = require "isa.tools.ctables"

local PREFIX_BITS = 9

local decoding = {}

---@class isa.OpcodeTable
---@field mask integer the bits of the prefix that the format fixes
---@field value integer
---@field op integer the opcode's field
---@field sets integer
---@field opcodes table<integer, {form: integer, entry: isa.Entry}[]>
---@field count integer

---@type isa.OpcodeTable[]
local tables = {}
local by_key, by_layout = {}, {}

---Formats that fix the same prefix and have their opcode in the same place share a table.
---@param fields isa.Layout
---@return isa.OpcodeTable
local function table_of(fields)
  local mask, value, op = 0, 0, fields.bits.op and fields:field "op" or 0
  for name, constant in pairs(fields.constants) do
    for i, at in ipairs(fields.bits[name]) do
      local bit = at < 32 and 1 << at >> 32 - PREFIX_BITS or 0
      mask, value = mask | bit, value | bit * (constant >> i - 1 & 1)
    end
  end
  local key = ("%d %d %d"):format(mask, value, op)
  if not by_key[key] then
    by_key[key] = { mask = mask, value = value, op = op, sets = 0, opcodes = {}, count = 0 }
    -- A product with block scales starts with what could be an instruction by itself, so it is tried first.
    table.insert(tables, op > 0 and fields.bits.op[1] >= 64 and 1 or #tables + 1, by_key[key])
  end
  return by_key[key]
end

---@param form integer its index in `isa_forms`
---@param entry isa.Entry
function decoding.add(form, entry)
  if entry.is_alias then
    return
  end
  local fields, opcode = entry.encoding.layout, entry.opcode
  by_layout[fields] = by_layout[fields] or table_of(fields)
  local opcode_table = by_layout[fields]
  opcode_table.sets, opcode_table.count = opcode_table.sets | entry.sets, math.max(opcode_table.count, opcode + 1)
  opcode_table.opcodes[opcode] = opcode_table.opcodes[opcode] or {}
  -- Where a half of a register can be named, the listing names it. Of two rows with one opcode, it names the first.
  local list, is_true16 = opcode_table.opcodes[opcode], (entry.encoding.form.modes or ""):find "true16"
  local at = is_true16 and 1 or #list + 1
  while at > 1 and not list[at - 1].is_true16 and list[at - 1].entry.row > entry.row do
    at = at - 1
  end
  table.insert(list, at, { is_true16 = is_true16, form = form, entry = entry })
end

---@param mnemonics table<string, integer> the index of each in `isa_mnemonics`
function decoding.write(mnemonics)
  local array, candidates = c.array("OpcodeTable", "opcode_tables"), c.array("Candidate", "candidates")
  local starts = c.array("uint32_t", "candidate_starts")
  for _, opcode_table in ipairs(tables) do
    local selector = c.selector(opcode_table.sets)
    array:add(
      c.struct("selector", selector, "first", #starts.items, "count", opcode_table.count, "op", opcode_table.op)
    )
    for opcode = 0, opcode_table.count do
      starts:add(#candidates.items)
      for _, candidate in ipairs(opcode_table.opcodes[opcode] or {}) do
        candidates:add(("{%d, %d}"):format(candidate.form, mnemonics[candidate.entry.name]))
      end
    end
  end

  local prefixes, lists = c.array("uint16_t", "prefixes"), c.array("int16_t", "prefix_tables")
  for prefix = 0, (1 << PREFIX_BITS) - 1 do
    local list = {}
    for i, opcode_table in ipairs(tables) do
      list[#list + 1] = prefix & opcode_table.mask == opcode_table.value and i - 1 or nil
    end
    table.insert(list, "-1")
    prefixes:add(lists:share(list))
  end
end

return decoding
