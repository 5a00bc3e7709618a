-- The whole ISA description, loaded.
local dsl = require "isa.tools.dsl"

require "isa.features"
require "isa.hazards"
require "isa.control"
require "isa.counters"
require "isa.unused"

require "isa.formats.sop2"
require "isa.formats.sop1"
require "isa.formats.sopk"
require "isa.formats.sopc"
require "isa.formats.sopp"
require "isa.formats.smem"

require "isa.formats.vop1"
require "isa.formats.vop2"
require "isa.formats.vopc"
require "isa.formats.vop3_rows"
require "isa.formats.vop3_conversions"

require "isa.formats.vop3p"
require "isa.formats.mfma"
require "isa.formats.wmma"

require "isa.formats.vopd"
require "isa.formats.vintrp"
require "isa.formats.vinterp"

require "isa.formats.ds"
require "isa.formats.memory"
require "isa.formats.image"
require "isa.formats.exp"

local description = { rows = dsl.rows, formats = dsl.formats }

---A row on one set: its opcode, its names there with the printed one first, and its format. Nil if the set lacks it.
---@param row isa.Row
---@param set isa.Set
---@return integer?, string[], isa.Format
function description.standing(row, set)
  local opcode, names, format = nil, { row.name }, row.format
  for i = #set.lineage, 1, -1 do
    local entry = row.opcodes[set.lineage[i]]
    if type(entry) == "table" then
      names = entry.name and { entry.name, table.unpack(entry.replaces and {} or names) } or names
      if entry.opcode then
        opcode, format = entry.opcode, entry.format or row.format
      end
    elseif entry ~= nil then
      opcode, format = entry or nil, row.format
    end
  end
  for alias in (dsl.resolve(row.opcodes.alias, set) or ""):gmatch "%S+" do
    table.insert(names, alias)
  end
  return (not row.opcodes.needs or set.features[row.opcodes.needs]) and opcode or nil, names, format
end

return description
