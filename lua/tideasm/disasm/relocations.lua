-- Relocations as the expressions that make them.

local Program = require "tideasm.disasm.program"
local sorted_keys = require "tideasm.sorted_keys"
local types = require "tideasm.object.relocations"

local relocations = {}

-- By code, with what follows the name in an instruction, if one can make it, and in `data` if that differs.
---@type table<integer, { specifier: string?, size: integer, data: string? }>
relocations.KINDS = {}
for name, kind in pairs {
  ABS32_LO = { specifier = "@abs32@lo" },
  ABS32_HI = { specifier = "@abs32@hi" },
  ABS64 = { specifier = "@abs64", data = "" },
  REL32 = { specifier = "", data = "-." },
  REL64 = { specifier = "@rel64" },
  ABS32 = { data = "" },
  GOTPCREL = { specifier = "@gotpcrel" },
  GOTPCREL32_LO = { specifier = "@gotpcrel32@lo" },
  GOTPCREL32_HI = { specifier = "@gotpcrel32@hi" },
  REL32_LO = { specifier = "@rel32@lo" },
  REL32_HI = { specifier = "@rel32@hi" },
  RELATIVE64 = { specifier = "@abs64", data = "" },
} do
  relocations.KINDS[types[name].code] = { specifier = kind.specifier, data = kind.data, size = types[name].size }
end

-- An address may lie so far outside its section, as when an index starts above 0.
relocations.SLACK = 1 << 16

---The name and the addend that a relocation comes to, or nil if it refers to nothing that is listed.
---@param program tideasm.Program
---@param reference tideasm.Reference
---@param bias integer  the part of the addend that makes up for the distance from s_getpc_b64
---@return string?
---@return integer
function relocations.target(program, reference, bias)
  local symbol, addend = reference.symbol, reference.addend or 0
  if symbol and symbol.text then
    symbol.is_used = true
    return symbol.text, addend
  end
  local part, offset = reference.part, addend - bias
  if reference.type == types.RELATIVE64.code then
    part, offset = program:locate(addend, relocations.SLACK)
  end
  if not part then
    return nil, 0
  end
  local name, beyond = program:name(part, offset)
  return name, beyond + bias
end

---@param program tideasm.Program
---@param part tideasm.Part
---@param offset integer
---@param bias integer?  nil in data
---@return string?
function relocations.expression(program, part, offset, bias)
  local reference = part.relocated[offset]
  local kind = relocations.KINDS[reference.type]
  local suffix = kind and (not bias and kind.data or kind.specifier)
  if not suffix or not part.bytes or offset + kind.size > part.size then
    return nil
  end
  reference.addend = reference.addend or string.unpack("<i" .. kind.size, part.bytes, offset + 1)
  local name, addend = relocations.target(program, reference, bias or reference.bias or 0)
  -- Alone as an operand, a name such as vcc would read as a register.
  if name and bias and suffix == "" and name:find "^%l" then
    name = Program.quoted(name)
  end
  return name and Program.plus(name .. suffix, addend)
end

---Lists as data the relocations that no instruction or descriptor has taken.
---@param program tideasm.Program
---@param part tideasm.Part
---@return string? problem
function relocations.list(program, part)
  local free = 0
  for _, offset in ipairs(sorted_keys(part.relocated)) do
    local code, expression = part.relocated[offset].type, relocations.expression(program, part, offset)
    if not expression or offset < free then
      return ("has a relocation of type %d at %s+0x%x that no source can make"):format(code, part.name, offset)
    end
    local size = relocations.KINDS[code].size
    part.lines[offset], part.sizes[offset] = (size == 8 and "\t.quad\t" or "\t.long\t") .. expression, size
    free = offset + size
  end
end

return relocations
