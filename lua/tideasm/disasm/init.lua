-- An object or a code object, as source that assembles back to the same code, data, descriptors and metadata.

local Program = require "tideasm.disasm.program"
local code = require "tideasm.disasm.code"
local comments = require "tideasm.disasm.comments"
local elf = require "tideasm.object.elf"
local glob = require "tideasm.glob"
local hsa = require "tideasm.hsa"
local kernels = require "tideasm.disasm.kernels"
local narrow = require "tideasm.disasm.narrow"
local old_type = require("tideasm.check.kernels").OLD_TYPE
local relocations = require "tideasm.disasm.relocations"
local text = require "tideasm.disasm.text"

local disasm = {}

local SYSTEMS = { [elf.OSABI_HSA] = "amdhsa", [elf.OSABI_PAL] = "amdpal", [elf.OSABI_MESA] = "mesa3d" }
local MOST_ROUNDS = 8 -- of taking back kernels that are referred to, after which all stay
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

---Marks the kernels that .amd_kernel_code_t describes. In an object that is not for HSA, an indirect function has the
---same type and builds back.
---@param program tideasm.Program
---@return boolean  whether tideasm can write such a file
local function mark_old_kernels(program)
  local is_writable = disasm.version_of(program.file) ~= 2
  for _, symbol in ipairs(program.symbols) do
    symbol.is_old_kernel = symbol.type == old_type and (program.file.is_linked or not is_writable)
    is_writable = is_writable and not symbol.is_old_kernel
  end
  return is_writable
end

---@param program tideasm.Program
---@param id string
---@param given tideasm.ListingFlags
---@return string[]
local function heading(program, id, given)
  local file, version, attributes = program.file, disasm.version_of(program.file), given.mattr
  local flags = { "-mcpu=" .. id }
  flags[#flags + 1] = attributes[1] and "-mattr=" .. table.concat(attributes, ",")
  flags[#flags + 1] = not version and "-triple=amdgcn-amd-" .. (SYSTEMS[file.os_abi] or "unknown") or nil
  flags[#flags + 1] = file.is_linked and "-filetype=hsaco" or "-filetype=obj"
  local lines = { "; Build with: tideasm " .. table.concat(flags, " ") }
  if not mark_old_kernels(program) then
    local what = version == 2 and "code objects of version 2" or "the kernels of .amd_kernel_code_t"
    lines[1] = ("; This listing for %s cannot be built: tideasm does not write %s."):format(id, what)
  end
  if given.kernel then
    lines[#lines + 1] = ("; Narrowed to the kernels that match: %s"):format((given.kernel:gsub("%c", "?")))
  end
  if program.omitted[1] then
    lines[#lines + 1] = "; Left out: " .. table.concat(program.omitted, " "):gsub("%c", "?")
  end
  if version == 3 then
    lines[#lines + 1] = ("; This was a code object of version %d, which tideasm does not write."):format(version)
  elseif version and version >= hsa.OLDEST_VERSION then
    lines[#lines + 1] = ('\t.amdgcn_target "amdgcn-amd-amdhsa--%s"'):format(id)
    lines[#lines + 1] = "\t.amdhsa_code_object_version " .. version
  end
  return lines
end

---@class tideasm.ListingFlags
---@field mattr string[]  the wave size may be added
---@field kernel string?
---@field addresses boolean?

---Finds the statements of a file.
---@param file tideasm.ElfFile
---@param unit tideasm.Unit
---@param attributes string[]
---@param stays (fun(name: string): boolean)?  if some kernels are to be left out
---@return tideasm.Program?
---@return string|string[] missed  kernels that it needs and has left out; or the problem
local function read_program(file, unit, attributes, stays)
  local program, is_current = Program.new(file), (disasm.version_of(file) or 0) >= hsa.OLDEST_VERSION
  local all, found = (is_current or stays) and kernels.find(program) or {}, {}
  local cuts = stays and narrow.cut(program, all, stays) or {}
  for _, kernel in ipairs(is_current and all or {}) do
    found[#found + 1] = (not stays or stays(kernel.name)) and kernel or nil
  end
  kernels.adopt_wave_size(unit, found, attributes)
  for _, part in ipairs(program.parts) do
    if part.is_code then
      code.list(program, part, unit)
    end
  end
  comments.add_sources(program)
  if is_current then
    kernels.list(program, unit, found, stays)
  end
  for _, part in ipairs(program.parts) do
    local problem = relocations.list(program, part)
    if problem then
      return nil, problem
    end
  end
  return program, narrow.missed(cuts)
end

---@param file tideasm.ElfFile
---@param unit tideasm.Unit  for the file's target, with a listing
---@param id string  that target's
---@param given tideasm.ListingFlags
---@return string? source
---@return string? problem  words that follow the file's name
function disasm.list(file, unit, id, given)
  local needed, rounds, missed = {}, 0, {} ---@type table, integer, any
  local program ---@type tideasm.Program?
  local function stays(name)
    return needed[name] or glob(given.kernel --[[@as string]], name)
  end
  repeat
    for _, name in ipairs(missed) do
      needed[name] = true
    end
    rounds = rounds + 1
    program, missed = read_program(file, unit, given.mattr, given.kernel and rounds <= MOST_ROUNDS and stays or nil)
    if not program then
      return nil, missed --[[@as string]]
    end
  until not missed[1]
  if given.addresses then
    comments.add_addresses(program)
  end
  local lines = heading(program, id, given)
  text.write(program, lines)
  lines[#lines + 1] = lines[#lines] ~= "" and "" or nil
  return table.concat(lines, "\n")
end

return disasm
