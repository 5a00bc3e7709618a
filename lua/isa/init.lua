-- The whole ISA description, loaded.
local dsl = require "isa.tools.dsl"

require "isa.features"
require "isa.control"

require "isa.formats.sop2"
require "isa.formats.sop1"
require "isa.formats.sopk"
require "isa.formats.sopc"
require "isa.formats.sopp"
require "isa.formats.smem"

require "isa.formats.vop1"
require "isa.formats.dpp"

require "isa.formats.vop3p"
require "isa.formats.mfma"
require "isa.formats.wmma"
require "isa.formats.sdwa"

require "isa.formats.ds"
require "isa.formats.memory"
require "isa.formats.image"
require "isa.formats.exp"

local description = { rows = dsl.rows, formats = dsl.formats }

---A row on one set: its opcode, and its names there with the printed one first. Nil if the set lacks it.
---@param row isa.Row
---@param set isa.Set
---@return integer?, string[]
function description.standing(row, set)
  local opcode, names = nil, { row.name }
  for i = #set.lineage, 1, -1 do
    local entry = row.opcodes[set.lineage[i]]
    if type(entry) == "table" then
      opcode = entry.opcode or opcode
      table.insert(names, 1, entry.name)
    elseif entry ~= nil then
      opcode = entry or nil
    end
  end
  for alias in (dsl.resolve(row.opcodes.alias, set) or ""):gmatch "%S+" do
    table.insert(names, alias)
  end
  return (not row.opcodes.needs or set.features[row.opcodes.needs]) and opcode or nil, names
end

return description
