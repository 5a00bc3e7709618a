-- tideasm disasm: an object, a code object or raw machine code, as source that assembles back to it.

local command = require "tideasm.command"

local USAGE = [[
usage: tideasm disasm [OPTIONS] [FILE]

Lists an object, a code object or raw machine code as source that assembles back. No FILE, or -, is standard input.
Raw code needs -mcpu; an ELF file names its own target.
]]

-- What else holds code for AMD GPUs, by its first bytes.
local UNBUNDLE = "; take a code object out of it with clang-offload-bundler --unbundle"
local FOREIGN = {
  __CLANG_OFFLOAD_BUNDLE__ = "an offload bundle" .. UNBUNDLE,
  CCOB = "a compressed offload bundle" .. UNBUNDLE,
  ["!<arch>\n"] = "an archive; take an object out of it with ar x",
  ["BC\xc0\xde"] = "LLVM bitcode, which holds no machine code yet",
}

-- As much as a section can hold. It also ends the reading of a device that has no end.
local MAX_SIZE, CHUNK_SIZE = 1 << 29, 1 << 20

---@param path string?
---@return string? bytes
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

---@param given table
---@param path string
---@param bytes string
---@return string
local function list_elf(given, path, bytes)
  local disasm = require "tideasm.disasm"
  local file, damage = require("tideasm.binary").read_elf(bytes)
  if not file then
    command.fail(command.BAD_INPUT, "'%s' %s", path, damage)
  end
  ---@cast file tideasm.ElfFile
  local id = disasm.target_id(file)
  local named = given.mcpu and require("tideasm.description").target(given.mcpu:match "^[^:]*")
  if not id and not given.mcpu then
    local format = "'%s' is for an unknown processor (EF_AMDGPU_MACH is 0x%02x); name one with -mcpu"
    command.fail(command.BAD_INPUT, format, path, file.flags & 0xff)
  elseif id and given.mcpu and (named and named.name) ~= file.processor then
    command.fail(command.BAD_INPUT, "'%s' is for %s, not for %s; leave out -mcpu", path, id, given.mcpu)
  end
  -- A mode that the processor lacks is the file's fault, and none of the command line.
  local made, unit = pcall(command.new_unit, setmetatable({ mcpu = id }, { __index = given }), true)
  if not made then
    local status = id and command.BAD_INPUT or command.BAD_USAGE
    command.fail(status, "cannot list '%s': %s", path, (unit --[[@as table]]).message or unit)
  end
  local source, problem = disasm.list(file, unit, id or given.mcpu, given.mattr)
  if not source then
    command.fail(command.BAD_INPUT, "'%s' %s", path, problem)
  end
  return source --[[@as string]]
end

---@param given table
---@param path string
---@param bytes string
---@return string|tideasm.Unit listing  that of raw code is left in its unit, as it may be huge
local function list(given, path, bytes)
  for magic, what in pairs(FOREIGN) do
    if bytes:sub(1, #magic) == magic then
      command.fail(command.BAD_INPUT, "'%s' is %s", path, what)
    end
  end
  if bytes:sub(1, 4) == "\127ELF" then
    return list_elf(given, path, bytes)
  elseif not given.mcpu then
    command.fail(command.BAD_USAGE, "'%s' is no ELF file; if it is raw code, name its processor with -mcpu", path)
  end
  local unit = command.new_unit(given, true)
  unit:disassemble(bytes)
  return unit
end

---@param given table
---@return integer status
local function run(given)
  if given[2] then
    command.fail(command.BAD_USAGE, "there are two inputs, '%s' and '%s'; give one", given[1], given[2])
  end
  local input, output = command.paths(given)
  command.protect_input(output, input)
  local path = input or "<stdin>"
  local bytes, problem = read(input)
  if not bytes then
    command.fail(command.BAD_INPUT, "cannot read '%s': %s", path, problem)
  end
  ---@cast bytes string
  local listing = list(given, path, bytes)
  if type(listing) == "string" then
    command.write_text(output, listing)
  else
    command.write(listing, "asm", output)
  end
  return command.DONE
end

local flags = command.flags

return { usage = USAGE, flags = { flags.mcpu, flags.mattr, flags.o, flags.show_encoding }, run = run, list = list }
