-- Reads the file that a command is given, and opens the ELF file that it is or holds.

local Slice = require "tideasm.container.slice"
local command = require "tideasm.cli.command"
local container = require "tideasm.container"
local contents = require "tideasm.container.contents"
local core = require "tideasm.core"
local memory = require "tideasm.driver.memory"
local picked = require "tideasm.check.picked"

local input = {}

-- The limit also ends the reading of a device that has no end.
local MAX_SIZE, CHUNK_SIZE = contents.MAX_SIZE, 1 << 20

---A container is read piece by piece if its file allows that, and may then have any size.
---@param path string?
---@return tideasm.Bytes? bytes
---@return string? problem
local function read(path)
  ---@type file*?, string?
  local file, unopened = io.stdin, nil
  if path then
    file, unopened = io.open(path, "rb")
  end
  if not file then
    return nil, tostring(unopened):sub(#path + #": " + 1)
  end
  local size = path and file:seek "end"
  if path and size then
    local slice = Slice.of_file(file, path, size)
    if container.is_container(slice) then
      return slice
    end
    file:seek "set"
  end
  local _ <close> = path and file
  local chunks = {}
  while #chunks * CHUNK_SIZE <= MAX_SIZE do
    local chunk, problem = file:read(CHUNK_SIZE)
    if not chunk then
      return not problem and table.concat(chunks) or nil, problem
    end
    chunks[#chunks + 1] = chunk
  end
  return nil, ("it has more than %d MiB"):format(MAX_SIZE >> 20)
end

---@param path string
---@param bytes string
function input.refuse_foreign(path, bytes)
  if container.is_bitcode(bytes) then
    command.fail(command.BAD_INPUT, "'%s' is LLVM bitcode, which holds no machine code yet", path)
  end
end

---@param given table
---@return string path  as messages name it
---@return tideasm.Bytes bytes
function input.read(given)
  if given[2] then
    command.fail(command.BAD_USAGE, "there are two inputs, '%s' and '%s'; give one", given[1], given[2])
  end
  local path = command.paths(given)
  return path or "<stdin>", command.check_read(path, read(path))
end

---Passes a file on, or if it is a container, the code object of it that the flags pick.
---@param given table
---@param path string
---@param bytes tideasm.Bytes
---@return string path
---@return string bytes
function input.unpack(given, path, bytes)
  if container.is_container(bytes) then
    return contents.pick(given, path, bytes)
  elseif given.index and given.index ~= "1" then
    command.fail(command.BAD_INPUT, "'%s' is no bundle, archive or fat binary, so -index can only be 1", path)
  end
  return path, bytes --[[@as string]]
end

---Does what -list asks for.
---@param given table
---@return integer status
function input.show_contents(given)
  command.write_text(nil, contents.list(given, input.read(given)))
  return command.DONE
end

---@param bytes string
---@return boolean
function input.is_elf(bytes)
  return bytes:sub(1, 4) == "\127ELF"
end

-- Of an ELF header, whose last bytes are zero even if its first are damaged.
local IDENT_SIZE = 16

---False for an ELF file. It fails for what is neither.
---@param path string
---@param bytes string
---@return boolean
function input.is_source(path, bytes)
  input.refuse_foreign(path, bytes)
  if not input.is_elf(bytes) and bytes:sub(1, IDENT_SIZE):find("\0", 1, true) and not core.source_rejection(bytes) then
    command.fail(command.BAD_INPUT, "'%s' is neither a source nor an ELF file", path)
  end
  return not input.is_elf(bytes)
end

---@param given table
---@param path string
---@param bytes string
---@param verb string  what the command does to the file
---@return tideasm.ElfFile
---@return tideasm.Unit  for its target, with a listing
---@return string id  that target's
function input.open_elf(given, path, bytes, verb)
  local disasm = require "tideasm.disasm"
  local file, damage = require("tideasm.binary").read_elf(bytes)
  if not file then
    command.fail(command.BAD_INPUT, "'%s' %s", path, damage)
  end
  ---@cast file tideasm.ElfFile
  local id = disasm.target_id(file)
  if not id and not given.mcpu then
    local format = "'%s' is for an unknown processor (EF_AMDGPU_MACH is 0x%02x); name one with -mcpu"
    command.fail(command.BAD_INPUT, format, path, file.flags & 0xff)
  elseif id and given.mcpu and not contents.suits(id, given.mcpu) then
    command.fail(command.BAD_INPUT, "'%s' is for %s, not for %s; leave out -mcpu", path, id, given.mcpu)
  end
  picked.expect(path, given.kernel and picked.names(file) or {}, given.kernel)
  -- A mode that the processor lacks is the file's fault, and none of the command line.
  local made, unit = memory.try(command.new_unit, setmetatable({ mcpu = id }, { __index = given }), true)
  if not made then
    local status = id and command.BAD_INPUT or command.BAD_USAGE
    command.fail(status, "cannot %s '%s': %s", verb, path, (unit --[[@as table]]).message or unit)
  end
  return file, unit, id or given.mcpu
end

---The same for a command that reads the kernels' descriptors, which also give the unit its wave size.
---@param given table
---@param path string
---@param bytes string
---@param verb string
---@return tideasm.ElfFile
---@return tideasm.Unit
function input.open_kernels(given, path, bytes, verb)
  local file, unit = input.open_elf(given, path, bytes, verb)
  if require("tideasm.disasm").version_of(file) == 2 then
    command.fail(command.BAD_INPUT, "'%s' is a code object of version 2, which is not supported", path)
  end
  local found = require("tideasm.check.kernels").find(file)
  found = given.kernel and select(2, picked.narrow({}, found, given.kernel)) or found
  require("tideasm.disasm.kernels").adopt_wave_size(unit, found, given.mattr)
  return file, unit
end

return input
