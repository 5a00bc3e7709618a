-- Does a linker's work on an object, as far as its loops need it.

local branches = require "tideasm.check.branches"
local patched = require "tideasm.object.patched"
local types = require "tideasm.object.relocations"

local link = {}

---Fills in the branches. A weak symbol is taken as the object defines it.
---@param file tideasm.ElfFile  which is changed, unless it is linked
function link.relocate(file)
  branches.resolve(file, true)
  local patches = {}
  for _, list in ipairs(file.is_linked and {} or file.sections) do
    local section = file.sections[list.info]
    for _, relocation in ipairs(section and section.bytes and list.relocations or {}) do
      -- Left as it is, a branch to an unknown place leads to itself. It is taken for a call.
      if relocation.type == types.REL16.code then
        patches[section] = patches[section] or {}
        patches[section][relocation.offset] = "\0\0"
      end
    end
  end
  for section, own in pairs(patches) do
    section.bytes = patched(section.bytes, own)
  end
end

return link
