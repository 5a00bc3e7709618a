-- tideasm disasm: an object, a code object or raw machine code, as source that assembles back to it.

local command = require "tideasm.cli.command"
local input = require "tideasm.disasm.input"

local USAGE = [[
usage: tideasm disasm [OPTIONS] [FILE]

Lists an object, a code object or raw machine code as source that assembles back. No FILE, or -, is standard input.
Raw code needs -mcpu; an ELF file names its own target.
]]

---@param given table
---@param path string
---@param bytes string
---@return string|tideasm.Unit listing  that of raw code is left in its unit, as it may be huge
local function list(given, path, bytes)
  input.refuse_foreign(path, bytes)
  if input.is_elf(bytes) then
    local file, unit, id = input.open_elf(given, path, bytes, "list")
    local source, problem = require("tideasm.disasm").list(file, unit, id, given.mattr)
    return source or command.fail(command.BAD_INPUT, "'%s' %s", path, problem) --[[@as string]]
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

return { usage = USAGE, flags = { flags.mcpu, flags.mattr, flags.o, flags.show_encoding }, run = run, list = list }
