-- An object or a code object, as source that assembles back to the same code, data, descriptors and metadata.

local Program = require "tideasm.disasm.program"
local code = require "tideasm.disasm.code"
local elf = require "tideasm.object.elf"
local hsa = require "tideasm.hsa"
local kernels = require "tideasm.disasm.kernels"
local relocations = require "tideasm.disasm.relocations"
local text = require "tideasm.disasm.text"

local disasm = {}

local SYSTEMS = { [elf.OSABI_HSA] = "amdhsa", [elf.OSABI_PAL] = "amdpal", [elf.OSABI_MESA] = "mesa3d" }
local MODE_SIGNS = { [2] = "-", [3] = "+" }

---@param file tideasm.ElfFile
---@return integer?  nil if it is not for HSA
function disasm.version_of(file)
  return file.os_abi == elf.OSABI_HSA and file.abi_version + 2 or nil
end

---The target id that the header gives, or nil if it names no processor. Before version 4 it has no modes to go by.
---@param file tideasm.ElfFile
---@return string?
function disasm.target_id(file)
  local id = file.processor
  if id and (disasm.version_of(file) or 0) >= hsa.OLDEST_VERSION then
    local sramecc, xnack = MODE_SIGNS[file.flags >> 10 & 3], MODE_SIGNS[file.flags >> 8 & 3]
    id = id .. (sramecc and ":sramecc" .. sramecc or "") .. (xnack and ":xnack" .. xnack or "")
  end
  return id
end

---@param program tideasm.Program
---@param id string
---@param attributes string[]
---@return string[]
local function heading(program, id, attributes)
  local file, version = program.file, disasm.version_of(program.file)
  local flags = { "-mcpu=" .. id }
  flags[#flags + 1] = attributes[1] and "-mattr=" .. table.concat(attributes, ",")
  flags[#flags + 1] = not version and "-triple=amdgcn-amd-" .. (SYSTEMS[file.os_abi] or "unknown") or nil
  flags[#flags + 1] = file.is_linked and "-filetype=hsaco" or "-filetype=obj"
  local lines = { "; Build with: tideasm " .. table.concat(flags, " ") }
  if program.omitted[1] then
    lines[#lines + 1] = "; Left out: " .. table.concat(program.omitted, " "):gsub("%c", "?")
  end
  if version and version < hsa.OLDEST_VERSION then
    lines[#lines + 1] = ("; This was a code object of version %d, which tideasm does not write."):format(version)
  elseif version then
    lines[#lines + 1] = ('\t.amdgcn_target "amdgcn-amd-amdhsa--%s"'):format(id)
    lines[#lines + 1] = "\t.amdhsa_code_object_version " .. version
  end
  return lines
end

---@param file tideasm.ElfFile
---@param unit tideasm.Unit  for the file's target, with a listing
---@param id string  that target's
---@param attributes string[]  as the user gave them to -mattr; the wave size may be added
---@return string? source
---@return string? problem  words that follow the file's name
function disasm.list(file, unit, id, attributes)
  local program, version = Program.new(file), disasm.version_of(file)
  local found = version and version >= hsa.OLDEST_VERSION and kernels.find(program) or {}
  kernels.adopt_wave_size(unit, found, attributes)
  for _, part in ipairs(program.parts) do
    if part.is_code then
      code.list(program, part, unit)
    end
  end
  if version and version >= hsa.OLDEST_VERSION then
    kernels.list(program, unit, found)
  end
  for _, part in ipairs(program.parts) do
    local problem = relocations.list(program, part)
    if problem then
      return nil, problem
    end
  end
  local lines = heading(program, id, attributes)
  text.write(program, lines)
  lines[#lines + 1] = lines[#lines] ~= "" and "" or nil
  return table.concat(lines, "\n")
end

return disasm
