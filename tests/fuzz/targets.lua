-- What the fuzzers do with an input. Each target returns what a user would be told, and raises what is plainly wrong.

local command = require "tideasm.cli.command"
local input = require "tests.fuzz.input"
local library = require "tideasm.cli.library"
local metadata = require "tideasm.hsa.metadata"
local msgpack = require "tideasm.hsa.msgpack"
local sim = require "tideasm.sim"
local yaml = require "tideasm.hsa.yaml"

local FILETYPES = { "hsaco", "obj", "asm" }

local function assemble(path, cpu, text, ...)
  local filetype = FILETYPES[#text % #FILETYPES + 1]
  local flags = { "-mcpu=" .. cpu, "-filetype=" .. filetype, "-script-seconds=0.2", "-script-memory=16", ... }
  return library.run("assemble", flags, text, path).report
end

-- `tideasm check` has no entry that works in memory, so its reading and writing are replaced.
local function check(bytes)
  local shown = {}
  rawset(require "tideasm.disasm.input", "read", function()
    return "in.o", bytes
  end)
  rawset(command, "show", function(diagnostic)
    shown[#shown + 1] = require("tideasm.core").format_diagnostic(diagnostic)
  end)
  rawset(command, "write_text", function() end)
  local finished, problem = pcall(require("tideasm.cli.commands.check").run, library.parse("check", {}))
  return table.concat(shown) .. (finished and "" or command.failure(problem).message)
end

-- Arguments that fit what a kernel's metadata asks for, so that the kernel gets to start.
local function arguments_for(kernel)
  local arguments = {}
  for _, entry in ipairs(kernel.metadata and kernel.metadata[".args"] or {}) do
    if not entry[".value_kind"]:find "^hidden_" then
      arguments[#arguments + 1] = entry[".value_kind"] == "global_buffer" and sim.buffer("u32", 256) or 4
    end
  end
  return arguments
end

local targets = {}

function targets.source(bytes)
  return assemble("in.s", input.split(bytes))
end

function targets.checker(bytes)
  local cpu, text = input.split(bytes)
  return assemble("in.s", cpu, text, "-Wall")
end

function targets.metadata(text)
  return assemble("in.s", "gfx900", ".amdgpu_metadata\n" .. text .. "\n.end_amdgpu_metadata\n", "-Wall")
end

function targets.script(bytes)
  return assemble("in.lua", input.split(bytes))
end

function targets.decoder(bytes)
  local cpu, code = input.split(bytes)
  local listed = library.run("disassemble", { "-mcpu=" .. cpu }, code)
  if listed.output and code:sub(1, 4) ~= "\127ELF" then
    local again = library.run("assemble", { "-mcpu=" .. cpu, "-filetype=bin" }, listed.output)
    assert(again.output == code, "a listing does not assemble back to its bytes")
  end
  return listed.report
end

-- The input goes in twice, the second time as a member of an archive, which only an undefined symbol brings in.
local function link(bytes)
  local unit, told = command.new_unit({ mcpu = "gfx900" }, false), {}
  if unit:link({ { name = "in.o", bytes = bytes }, { name = "in.a", bytes = bytes, is_lazy = true } }, true) then
    assert(require("tideasm.binary").read_elf(unit:output("hsaco", "none")))
  end
  for diagnostic in command.diagnostics(unit) do
    told[#told + 1] = command.format { diagnostic }
  end
  unit:free()
  return table.concat(told)
end

function targets.elf(bytes)
  local listed = library.run("disassemble", {}, bytes).report
  return listed .. (bytes:sub(1, 4) == "\127ELF" and check(bytes) .. link(bytes) or "")
end

-- Bundles, archives, fat binaries and line tables: one reader leads to the next.
function targets.container(bytes)
  local told = library.run("disassemble", { "-list" }, bytes).report
  told = told .. library.run("disassemble", { "-index=1", "-kernel=k*", "-addresses" }, bytes).report
  return told .. (bytes:find("\0", 1, true) and library.run("check", { "-kernel=k*" }, bytes).report or "")
end

function targets.update(text)
  local given = { sort = #text % 5 == 0, unique = #text % 7 == 0, ["round-trip"] = #text % 3 == 0 }
  local finished, problem = pcall(require "tideasm.gen.update", "in.s", text, given, function() end)
  return not finished and command.failure(problem).message or nil
end

function targets.msgpack(bytes)
  local value, problem = msgpack.decode(bytes)
  if value == nil then
    return problem
  end
  metadata.check(value)
  local again, unreadable = msgpack.decode(msgpack.encode(value))
  assert(again ~= nil, unreadable)
  local text, unwritable = yaml.encode(value)
  return text and select(2, yaml.decode(text)) or unwritable
end

function targets.loader(code)
  local loaded, program = pcall(require("tideasm.sim.program").load, code)
  if not loaded then
    return command.failure(program).message
  end
  local name = program.names[1]
  local kernel = program.kernels[name] or {}
  local entry = kernel.metadata or {}
  local options = { code = code, kernel = name, args = arguments_for(kernel), max_steps = 2000 }
  options.group_size = entry[".reqd_workgroup_size"] or 2
  local finished, problem = pcall(sim.run, options)
  return not finished and problem or nil
end

return targets
