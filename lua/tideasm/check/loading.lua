-- What ROCm's loader refuses in a file that has no source. A source gets the same warning at the line that refers.

local elf = require "tideasm.object.elf"
local kernels = require "tideasm.check.kernels"

local THROUGH_GOT = { [elf.R_AMDGPU_GOTPCREL] = true, [elf.R_AMDGPU_GOTPCREL32_LO] = true }

---The loader takes a symbol without a type for one of another code object, even where it is defined here.
---@param file tideasm.ElfFile
---@param findings tideasm.check.Finding[]  is added to
return function(file, findings)
  local is_reported = {}
  for _, section in ipairs(file.sections) do
    local is_left = section.relocations and (not file.is_linked or section.flags & elf.SHF_ALLOC ~= 0)
    local symbols = (file.sections[section.link] or {}).symbols or {}
    for _, relocation in ipairs(is_left and section.relocations or {}) do
      local symbol = (file.is_linked or THROUGH_GOT[relocation.type]) and symbols[relocation.symbol]
      local is_untyped = symbol and symbol.type == elf.STT_NOTYPE and file.sections[symbol.index]
      local may_be_replaced = symbol and symbol.binding ~= elf.STB_LOCAL and symbol.visibility == elf.STV_DEFAULT
      if symbol and is_untyped and may_be_replaced and not is_reported[symbol] then
        is_reported[symbol] = true
        findings[#findings + 1] = {
          name = "untyped-global",
          message = ("'%s' has no type, so the loader takes it for undefined; give it a .type"):format(symbol.name),
          section = symbol.index,
          offset = kernels.offset_of(file, symbol),
        }
      end
    end
  end
end
