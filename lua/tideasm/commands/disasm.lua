-- tideasm disasm: a file of machine code, as source that assembles back to it.

local command = require "tideasm.command"

local USAGE = [[
usage: tideasm disasm -mcpu=CPU [OPTIONS] [FILE]

Lists raw machine code as source that assembles back to the same bytes. No FILE, or -, is standard input.
]]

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
---@return integer status
local function run(given)
  if given[2] then
    command.fail(command.BAD_USAGE, "there are two inputs, '%s' and '%s'; give one", given[1], given[2])
  end
  local input, output = command.paths(given)
  local unit = command.new_unit(given, true)
  command.protect_input(output, input)
  local bytes, problem = read(input)
  if not bytes then
    command.fail(command.BAD_INPUT, "cannot read '%s': %s", input or "<stdin>", problem)
  end
  unit:disassemble(bytes --[[@as string]])
  command.write(unit, "asm", output)
  return command.DONE
end

local flags = command.flags

---@type tideasm.Command
return { usage = USAGE, flags = { flags.mcpu, flags.mattr, flags.o, flags.show_encoding }, run = run }
