-- tideasm disasm: an object, a code object or raw machine code, as source that assembles back to it.

local command = require "tideasm.cli.command"
local contents = require "tideasm.container.contents"
local input = require "tideasm.disasm.input"

local USAGE = [[
usage: tideasm disasm [OPTIONS] [FILE]

Lists an object, a code object or raw machine code as source that assembles back. No FILE, or -, is standard input.
Raw code needs -mcpu; an ELF file names its own target.
Of a bundle, an archive or a fat binary it lists the code object that -mcpu, -kernel or -index picks.
]]

---@param given table
---@param path string
---@param whole tideasm.Bytes
---@return string|tideasm.Unit listing  that of raw code is left in its unit, as it may be huge
local function list(given, path, whole)
  if given.list then
    return contents.list(given, path, whole)
  end
  local name, bytes = input.unpack(given, path, whole)
  input.refuse_foreign(path, bytes)
  if input.is_elf(bytes) then
    local file, unit, id = input.open_elf(given, name, bytes, "list")
    local source, problem = require("tideasm.disasm").list(file, unit, id, given)
    return source or command.fail(command.BAD_INPUT, "'%s' %s", name, problem) --[[@as string]]
  elseif not given.mcpu then
    command.fail(command.BAD_USAGE, "'%s' is no ELF file; if it is raw code, name its processor with -mcpu", path)
  elseif given.kernel then
    command.fail(command.BAD_USAGE, "'%s' is raw code, which names no kernel; leave out -kernel", path)
  end
  local unit = command.new_unit(given, true)
  unit:disassemble(bytes)
  return unit
end

---@param given table
---@return integer status
local function run(given)
  local source, output = command.paths(given)
  command.protect_input(output, source)
  local listing = list(given, input.read(given))
  if type(listing) == "string" then
    command.write_text(output, listing)
  else
    command.write(listing, "asm", output)
  end
  return command.DONE
end

local flags = command.flags
local FLAGS =
  { flags.mcpu, flags.mattr, flags.o, flags.show_encoding, flags.addresses, flags.list, flags.kernel, flags.index }

return { usage = USAGE, flags = FLAGS, run = run, list = list }
