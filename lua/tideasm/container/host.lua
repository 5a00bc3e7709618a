-- Finds the sections of a host's object, program or library that hold code for GPUs.

local Slice = require "tideasm.container.slice"
local bundle = require "tideasm.container.bundle"
local elf = require "tideasm.object.elf"

local host = {}

local HEADER_SIZE, SECTION_SIZE, EM_AMDGPU, SHN_XINDEX = 64, 64, 224, 0xffff
local SECTION = "<I4I4xxxxxxxxxxxxxxxxi8i8I4" -- its name, type, offset, size and link
local MOST_NAME, MOST_SECTIONS = 256, 1000000

-- With -fgpu-rdc the old driver gives each entry of a bundle a section, named by the bundle's magic and its label.
local FAT = { [".hip_fatbin"] = true, [".llvm.offloading"] = true }

---Whether it is a 64-bit, little-endian ELF file for another machine.
---@param bytes tideasm.Bytes
---@return boolean
function host.is_host(bytes)
  local header = bytes:sub(1, HEADER_SIZE)
  return #header == HEADER_SIZE and header:sub(1, 6) == "\127ELF\2\1" and ("<I2"):unpack(header, 19) ~= EM_AMDGPU
end

---@param bytes tideasm.Bytes
---@return tideasm.container.Piece[]? sections  those without a label hold bundles or offload binaries
---@return string? problem  words that follow the file's name
function host.read(bytes)
  local function damaged(what)
    return nil, ("is a truncated or damaged ELF file: %s past its %d bytes"):format(what, #bytes)
  end
  local start, count, names_index = ("<i8xxxxxxxxxxxxI2I2"):unpack(bytes:sub(41, HEADER_SIZE))
  local first = Slice.of(bytes, start, SECTION_SIZE)
  if start == 0 then
    return {}
  elseif not first then
    return damaged "its section headers lie"
  end
  -- Numbers that the header has no room for are kept in the first section's.
  local _, _, _, many, far_index = SECTION:unpack(first:sub(1))
  count, names_index = count == 0 and many or count, names_index == SHN_XINDEX and far_index or names_index
  if count > MOST_SECTIONS then
    return nil, ("is a damaged ELF file, or has more than %d sections"):format(MOST_SECTIONS)
  end
  local headers = names_index < count and Slice.of(bytes, start, count * SECTION_SIZE)
  if not headers then
    return damaged "its section headers lie"
  end
  local rows = headers:sub(1)
  local _, _, names_at, names_size = SECTION:unpack(rows, names_index * SECTION_SIZE + 1)
  local names, sections, total = Slice.of(bytes, names_at, names_size), {}, 0
  if not names then
    return damaged "the names of its sections lie"
  end
  for at = 1, #rows, SECTION_SIZE do
    local name_at, type, offset, size = SECTION:unpack(rows, at)
    local name = names:sub(name_at + 1, name_at + MOST_NAME):match "^[^\0]*"
    local label = name:match("^" .. bundle.MAGIC .. "(.+)")
    if (FAT[name] or label) and type ~= elf.SHT_NOBITS then
      local contents = Slice.of(bytes, offset, size)
      total = total + size
      if not contents or total > #bytes then
        return damaged "its code for GPUs lies"
      end
      sections[#sections + 1] = { label = label, bytes = contents }
    end
  end
  return sections
end

return host
