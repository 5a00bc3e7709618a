-- Finds kernel descriptors and metadata, and lists them as the directives that make them.

local descriptor = require "tideasm.hsa.descriptor"
local elf = require "tideasm.object.elf"
local hsa = require "tideasm.hsa"
local metadata = require "tideasm.hsa.metadata"
local msgpack = require "tideasm.hsa.msgpack"
local types = require "tideasm.object.relocations"
local yaml = require "tideasm.hsa.yaml"

local kernels = {}

local ENTRY_AT = descriptor.ENTRY_OFFSET

---@class tideasm.FoundKernel
---@field name string
---@field descriptor tideasm.PlacedSymbol
---@field bytes string
---@field code tideasm.Part?  where it leads
---@field offset integer
---@field entry tideasm.PlacedSymbol?  the symbol that it is named for, if it does lead there

---Where a descriptor leads. In a code object, that distance becomes a relocation again.
---@param program tideasm.Program
---@param part tideasm.Part
---@param offset integer
---@return tideasm.Part?
---@return integer
local function entry_of(program, part, offset)
  if program.file.is_linked then
    local code, at = program:locate(part.address + offset + string.unpack("<i8", part.bytes, offset + ENTRY_AT + 1), 0)
    if code and code.is_code then
      part.relocated[offset + ENTRY_AT] = { type = types.REL64.code, part = code, addend = at + ENTRY_AT }
    end
  end
  local reference = part.relocated[offset + ENTRY_AT]
  if not (reference and reference.type == types.REL64.code and reference.addend) then
    return nil, 0
  end
  reference.bias = ENTRY_AT
  return reference.part, (reference.symbol and reference.symbol.offset or 0) + reference.addend - ENTRY_AT
end

---@param program tideasm.Program
---@return tideasm.FoundKernel[]
function kernels.find(program)
  local found = {}
  for _, symbol in ipairs(program.symbols) do
    local part, offset, name = symbol.part, symbol.offset, symbol.name:match "^(.+)%.kd$"
    if name and part and part.bytes and offset >= 0 and offset <= part.size - descriptor.SIZE then
      local code, at = entry_of(program, part, offset)
      local entry = program.by_name[name]
      if code then
        code.entries[at] = true
      end
      found[#found + 1] = {
        name = name,
        code = code,
        offset = at,
        descriptor = symbol,
        bytes = part.bytes:sub(offset + 1, offset + descriptor.SIZE),
        entry = code and entry and entry.part == code and entry.offset == at and entry or nil,
      }
    end
  end
  return found
end

---Turns wave64 on if the target runs wave32 by default, these kernels do not, and -mattr names no wave size.
---@param unit tideasm.Unit
---@param found { bytes: string }[]
---@param attributes string[]  of -mattr, which gain the mode
function kernels.adopt_wave_size(unit, found, attributes)
  local layout = descriptor.layout(unit:target())
  for _, kernel in ipairs(found) do
    if not layout:field "wavefront_size32" or layout:wave_size(kernel.bytes) == 32 then
      return
    end
  end
  if found[1] and not table.concat(attributes):find "wavefrontsize" then
    unit:set_attribute("wavefrontsize64", true)
    table.insert(attributes, 1, "+wavefrontsize64")
  end
end

---.amdhsa_kernel gives the descriptor the binding and the visibility that the kernel has so far, and then makes a
---kernel of default visibility protected.
---@param kernel tideasm.FoundKernel
---@param layout tideasm.DescriptorLayout
local function list_descriptor(kernel, layout)
  local part, symbol, entry = assert(kernel.descriptor.part), kernel.descriptor, kernel.entry
  local values, is_exact = layout:decode(kernel.bytes)
  for offset = symbol.offset, symbol.offset + descriptor.SIZE - 1 do
    local is_named = offset > symbol.offset and part.named[offset]
    is_exact = is_exact and not is_named and (not part.relocated[offset] or offset == symbol.offset + ENTRY_AT)
  end
  if not (is_exact and entry) or symbol.offset % descriptor.SIZE ~= 0 or part.is_code then
    return
  elseif symbol.visibility == elf.STV_DEFAULT and entry.visibility == elf.STV_PROTECTED then
    entry.implied_visibility = elf.STV_PROTECTED
  elseif symbol.visibility ~= entry.visibility or symbol.visibility == elf.STV_DEFAULT then
    return
  end
  if symbol.binding == entry.binding then
    part.lines[symbol.offset], part.sizes[symbol.offset] = layout:text(entry.text, values):sub(1, -2), descriptor.SIZE
    part.relocated[symbol.offset + ENTRY_AT], symbol.is_implied = nil, true
  else
    entry.implied_visibility = nil
  end
end

---@param bytes string
---@return string?  the YAML that gives those bytes
local function metadata_text(bytes)
  local value = msgpack.decode(bytes)
  local text = value ~= nil and not metadata.check(value)[1] and yaml.encode(value)
  local again = text and yaml.decode(text)
  return again and msgpack.encode(again) == bytes and text or nil
end

---@param bytes string
---@param stays fun(name: string): boolean
---@return string?  the metadata without the other kernels; nil if it had only those
local function narrow_metadata(bytes, stays)
  local value = msgpack.decode(bytes)
  if value == nil or metadata.check(value)[1] then
    return bytes
  end
  local entries, count = value["amdhsa.kernels"], 0
  for i = 1, #entries do
    local entry = entries[i]
    entries[i] = nil
    if stays((entry[".symbol"]:gsub("%.kd$", ""))) then
      count = count + 1
      entries[count] = entry
    end
  end
  return count > 0 and msgpack.encode(value) or nil
end

---@param part tideasm.Part
---@param stays (fun(name: string): boolean)?
local function list_notes(part, stays)
  for _, note in ipairs(hsa.notes(part.bytes or "")) do
    local is_metadata = note.owner == metadata.NOTE_OWNER and note.type == metadata.NOTE_TYPE
    if is_metadata and note.offset + note.size <= #part.bytes then
      local bytes = not stays and note.contents or stays and narrow_metadata(note.contents, stays)
      local text = bytes and metadata_text(bytes)
      part.lines[note.offset] = text and "\t.amdgpu_metadata\n" .. text .. "\t.end_amdgpu_metadata"
        or not bytes and ""
        or nil
      part.sizes[note.offset] = note.size
    end
  end
end

---What no directive would give back exactly is left to be listed as data.
---@param program tideasm.Program
---@param unit tideasm.Unit
---@param found tideasm.FoundKernel[]
---@param stays (fun(name: string): boolean)?  if some kernels are left out
function kernels.list(program, unit, found, stays)
  local layout = descriptor.layout(unit:target())
  for _, kernel in ipairs(found) do
    list_descriptor(kernel, layout)
  end
  for _, part in ipairs(program.parts) do
    if part.name == ".note" and part.type == elf.SHT_NOTE and not next(part.relocated) then
      list_notes(part, stays)
    end
  end
end

return kernels
