-- Loads a code object as the runtime would: its sections at their addresses, relocated, and its kernels by name.

local binary = require "tideasm.binary"
local bisect = require "tideasm.check.bisect"
local command = require "tideasm.cli.command"
local container = require "tideasm.container"
local core = require "tideasm.sim.core"
local descriptor = require "tideasm.hsa.descriptor"
local disasm = require "tideasm.disasm"
local elf = require "tideasm.object.elf"
local hsa = require "tideasm.hsa"
local input = require "tideasm.disasm.input"
local kernels = require "tideasm.check.kernels"
local metadata = require "tideasm.check.metadata"
local refuse = require "tideasm.sim.refuse"
local sorted_keys = require "tideasm.sorted_keys"
local types = require "tideasm.object.relocations"

local program = {}

local MOST_BYTES = 1 << 30
local OLDEST_VERSION, NEWEST_VERSION = hsa.OLDEST_VERSION, hsa.NEWEST_VERSION

-- The dynamic relocations, by code: which bits of the address each stores.
local RELOCATIONS = {}
for name, shift in pairs { ABS32_LO = 0, ABS32_HI = 32, ABS64 = 0, ABS32 = 0, RELATIVE64 = 0 } do
  RELOCATIONS[types[name].code] = { size = types[name].size, shift = shift, is_whole = name == "ABS32" }
end

---@class tideasm.sim.Program
---@field file tideasm.ElfFile
---@field target tideasm.Target
---@field has_sramecc boolean  unless the code says that it is off
---@field layout tideasm.DescriptorLayout
---@field image tideasm.sim.Image
---@field kernels table<string, tideasm.check.Kernel>
---@field names string[]  of those, sorted
---@field source_lines tideasm.SourceLines  those that have been looked for
---@field functions tideasm.sim.Function[]?  once a location has been asked for

---@param bytes string
---@return tideasm.ElfFile
local function open(bytes)
  input.refuse_foreign("code", bytes)
  if container.is_container(bytes) and not input.is_elf(bytes) then
    refuse "the code is a bundle or an archive; give the bytes of one code object"
  end
  local file, problem = binary.read_elf(bytes)
  if not file then
    refuse("the code %s%s", problem, input.is_elf(bytes) and "" or "; give the bytes of a code object")
  end
  ---@cast file tideasm.ElfFile
  local version = disasm.version_of(file)
  if not file.is_linked then
    refuse 'the code is an object that is not linked; make a code object, as with unit:output "hsaco"'
  elseif not version then
    refuse "the code is not for amdhsa, and so has no kernel descriptors"
  elseif version < OLDEST_VERSION or version > NEWEST_VERSION then
    refuse("the code object has version %d; versions %d to %d are supported", version, OLDEST_VERSION, NEWEST_VERSION)
  elseif not file.processor then
    refuse("the code is for an unknown processor (EF_AMDGPU_MACH is 0x%02x)", file.flags & 0xff)
  end
  return file
end

---A linker puts the writable sections last.
---@param file tideasm.ElfFile
---@return tideasm.sim.Image
local function load_sections(file)
  local image = { size = 0, read_only = MOST_BYTES }
  for _, section in ipairs(file.sections) do
    if section.flags & elf.SHF_ALLOC ~= 0 and section.size > 0 then
      if section.address < 0 or section.size > MOST_BYTES - section.address then
        refuse("section '%s' of the code object ends past the %d MiB that are loaded", section.name, MOST_BYTES >> 20)
      end
      image.size = math.max(image.size, section.address + section.size)
      if section.flags & elf.SHF_WRITE ~= 0 then
        image.read_only = math.min(image.read_only, section.address)
      end
      image[#image + 1] = section.bytes and { offset = section.address, bytes = section.bytes }
    end
  end
  image.read_only = math.min(image.read_only, image.size)
  return image
end

---@param relocation tideasm.ElfRelocation
---@param symbols tideasm.ElfSymbol[]
---@return integer
local function base_of(relocation, symbols)
  local symbol = symbols[relocation.symbol]
  if relocation.type == types.RELATIVE64.code then
    return core.CODE_ADDRESS
  elseif not symbol or symbol.index == 0 and symbol.binding == elf.STB_WEAK then
    return 0
  elseif symbol.index == 0 then
    refuse("the code object needs the symbol '%s', which it does not define", symbol.name)
  end
  return symbol.value + (symbol.index == elf.SHN_ABS and 0 or core.CODE_ADDRESS)
end

---@param image tideasm.sim.Image
---@param relocation tideasm.ElfRelocation
---@param symbols tideasm.ElfSymbol[]
local function relocate(image, relocation, symbols)
  local kind = RELOCATIONS[relocation.type]
  if not kind then
    refuse("the code object has a dynamic relocation of type %d, which no loader applies", relocation.type)
  elseif not relocation.addend then
    refuse "the code object has a dynamic relocation without an addend, which no loader applies"
  elseif relocation.offset < 0 or relocation.offset > image.size - kind.size then
    refuse("the code object is damaged: a relocation at 0x%x lies outside it", relocation.offset)
  end
  local value = base_of(relocation, symbols) + relocation.addend
  if kind.is_whole and value >> 32 ~= 0 then
    refuse("the relocation at 0x%x of the code object has 32 bits for an address of 64", relocation.offset)
  end
  image[#image + 1] = { offset = relocation.offset, bytes = ("<i8"):pack(value >> kind.shift):sub(1, kind.size) }
end

---@param file tideasm.ElfFile
---@return tideasm.sim.Image
local function image_of(file)
  local image = load_sections(file)
  for _, section in ipairs(file.sections) do
    for _, relocation in ipairs(section.flags & elf.SHF_ALLOC ~= 0 and section.relocations or {}) do
      if relocation.type ~= types.NONE.code then
        relocate(image, relocation, (file.sections[section.link] or {}).symbols or {})
      end
    end
  end
  return image
end

---@param file tideasm.ElfFile
---@return table<string, tideasm.check.Kernel>
---@return string[]
local function kernels_of(file)
  local documents, problem = metadata.read(file)
  if problem then
    refuse("the code %s", problem)
  end
  local described, named, names = {}, {}, {}
  for _, document in ipairs(documents) do
    for _, entry in ipairs(document.kernels) do
      described[entry[".symbol"]] = entry
    end
  end
  for _, kernel in ipairs(kernels.find(file)) do
    names[#names + 1] = not named[kernel.name] and kernel.name or nil
    named[kernel.name], kernel.metadata = kernel, described[kernel.name .. ".kd"]
  end
  table.sort(names)
  return named, names
end

-- A spec runs the same code again and again. The collector may drop it between runs.
local loaded = setmetatable({}, { __mode = "v" })

---@param bytes string
---@return tideasm.sim.Program
function program.load(bytes)
  local found = loaded[bytes]
  if not found then
    local file = open(bytes)
    local unit = command.new_unit({ mcpu = file.processor }, false)
    found = { file = file, target = unit:target(), image = image_of(file), source_lines = {} }
    unit:free()
    found.has_sramecc = not assert(disasm.target_id(file)):find ":sramecc%-"
    found.layout, found.kernels, found.names = descriptor.layout(found.target), kernels_of(file)
    loaded[bytes] = found
  end
  return found
end

---The kernel of that name, or the only one.
---@param self tideasm.sim.Program
---@param name string?
---@return tideasm.check.Kernel
function program.kernel(self, name)
  local kernel, names = self.kernels[name or #self.names == 1 and self.names[1]], table.concat(self.names, ", ")
  if not self.names[1] then
    refuse "the code object has no kernel, since it has no kernel descriptor"
  elseif not kernel and name then
    refuse("there is no kernel '%s'; the code object has %s", name, names)
  elseif not kernel then
    refuse("say which kernel to run; the code object has %s", names)
  end
  local code = kernel.code
  if not code or code.flags & elf.SHF_ALLOC == 0 or kernel.entry >= code.size then
    refuse("the descriptor of kernel '%s' leads to no code", kernel.name)
  elseif code and (code.address + kernel.entry) % descriptor.ENTRY_ALIGNMENT ~= 0 then
    refuse("kernel '%s' does not start at a multiple of 256 bytes; put .p2align 8 before it", kernel.name)
  end
  return kernel
end

---The one that the metadata requires, or else the largest that it allows.
---@param kernel tideasm.check.Kernel
---@return integer[]?  in x, y and z
function program.group_size(kernel)
  local entry = kernel.metadata or {}
  local sizes = entry[".reqd_workgroup_size"]
  if not sizes or sizes[1] == 0 then
    sizes = { entry[".max_flat_workgroup_size"], 1, 1 }
  end
  return math.type(sizes[1]) and math.type(sizes[2]) and math.type(sizes[3]) and { table.unpack(sizes, 1, 3) } or nil
end

---@alias tideasm.sim.Function { name: string, start: integer, size: integer, outer: tideasm.sim.Function? }

---@param candidate tideasm.sim.Function?  the last that starts at or before the address
---@param address integer
---@return tideasm.sim.Function? innermost
local function holder_of(candidate, address)
  while candidate and address - candidate.start >= candidate.size do
    candidate = candidate.outer
  end
  return candidate
end

---Of several at one address, the first that has a size counts.
---@param file tideasm.ElfFile
---@return tideasm.sim.Function[] functions  in order, each with the one that holds its start
local function functions_of(file)
  local at, functions = {}, {}
  for _, symbol in ipairs(kernels.symbols(file)) do
    if symbol.type == elf.STT_FUNC and symbol.size > 0 and not at[symbol.value] then
      at[symbol.value] = { name = symbol.name, start = symbol.value, size = symbol.size }
    end
  end
  for i, start in ipairs(sorted_keys(at)) do
    functions[i], at[start].outer = at[start], holder_of(functions[i - 1], start)
  end
  return functions
end

---An offset from the kernel's entry, as one in the kernel or else in the function that holds it.
---@param self tideasm.sim.Program
---@param kernel tideasm.check.Kernel
---@param offset integer
---@return string
function program.location(self, kernel, offset)
  local name, start = kernel.name, kernel.code.address + kernel.entry
  offset = start + offset
  self.functions = self.functions or functions_of(self.file)
  local last = bisect(self.functions, function(candidate)
    return candidate.start <= offset
  end)
  local holder = holder_of(self.functions[last], offset)
  if holder and (start > offset or holder.start > start) then
    name, start = holder.name, holder.start
  end
  return ("%s%s0x%x"):format(name, offset < start and "-" or "+", math.abs(offset - start))
end

return program
