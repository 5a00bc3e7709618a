-- tideasm check: all warnings on a source, an object or a code object, and what each of its kernels takes.

local assemble = require "tideasm.cli.commands.assemble"
local check = require "tideasm.check"
local clang = require "tideasm.cli.clang"
local command = require "tideasm.cli.command"
local core = require "tideasm.core"
local input = require "tideasm.disasm.input"

local USAGE = [[
usage: tideasm check [OPTIONS] [FILE]

Reports missing waits, hazards, wrong descriptors and all else that -Wall does, in a source, an object or a code object.
Prints each kernel's registers, LDS and occupancy. The status is 1 if anything is found.
No FILE, or -, is standard input.
]]

-- Of an ELF header, whose last bytes are zero even if its first are damaged.
local IDENT_SIZE = 16

-- The assembler's flags that concern only what it writes.
local LEFT_OUT = {}
for name in ("o filetype show-encoding disassemble MD MMD MF MT MP"):gmatch "%S+" do
  LEFT_OUT[name] = true
end

local FLAGS = {}
for _, flag in ipairs(assemble.flags) do
  FLAGS[#FLAGS + 1] = not LEFT_OUT[flag.name] and flag or nil
end

---@param given table
---@param text string
---@return tideasm.Unit
---@return tideasm.check.Kernel[]
---@return boolean is_sound
local function check_source(given, text)
  local driver, system = assemble.assemble(given, false, text)
  local unit = driver.unit
  local kernels = driver.kernels or not unit.diagnostics:failed() and check.unit(unit, system, driver.origins) or {}
  command.show_all(unit)
  return unit, kernels, not unit.diagnostics:get(1)
end

---What the flags make of each warning.
---@param unit tideasm.Unit
---@param given table
---@return table<string, "warning"|"error">
local function severities_of(unit, given)
  require("tideasm.cli.warnings").apply(unit, given, clang.is_meant(given))
  local severities = {}
  for _, warning in ipairs(core.warnings()) do
    local level = unit.diagnostics:is_warning_on(warning.name) and unit.diagnostics:set_warning(warning.name, "on")
    severities[warning.name] = level == "fatal" and "error" or level == "on" and "warning" or nil
  end
  return severities
end

---@param given table
---@param path string
---@param bytes string
---@return tideasm.Unit
---@return tideasm.check.Kernel[]
---@return boolean is_sound
local function check_elf(given, path, bytes)
  local file, unit = input.open_elf(given, path, bytes, "check")
  if require("tideasm.disasm").version_of(file) == 2 then
    command.fail(command.BAD_INPUT, "'%s' is a code object of version 2, which is not supported", path)
  end
  if not table.concat(given.mattr):find "wavefrontsize" then
    if require("tideasm.disasm.kernels").need_wave64(unit, require("tideasm.check.kernels").find(file)) then
      unit:set_attribute("wavefrontsize64", true)
    end
  end
  local severities = severities_of(unit, given)
  local findings, kernels, damage = check.file(file, unit, nil, function(warning)
    return severities[warning] ~= nil
  end)
  local diagnose = findings[1] and require "tideasm.check.locations"(path, file, unit)
  for _, finding in ipairs(findings) do
    command.show { diagnose(finding, severities[finding.name]) }
  end
  if damage then
    command.fail(command.BAD_INPUT, "'%s' %s", path, damage)
  end
  return unit, kernels, not findings[1]
end

---@param given table
---@return integer status
local function run(given)
  clang.translate(given)
  table.insert(given.W, 1, "all")
  local path, bytes = input.read(given)
  input.refuse_foreign(path, bytes)
  local unit, kernels, is_sound
  if input.is_elf(bytes) then
    unit, kernels, is_sound = check_elf(given, path, bytes)
  elseif bytes:sub(1, IDENT_SIZE):find("\0", 1, true) and not core.misfit(bytes) then
    command.fail(command.BAD_INPUT, "'%s' is neither a source nor an ELF file", path)
  else
    unit, kernels, is_sound = check_source(given, bytes)
  end
  command.write_text(nil, require "tideasm.check.summary"(unit:target(), kernels))
  return is_sound and command.DONE or command.BAD_INPUT
end

---@type tideasm.Command
return { usage = USAGE, flags = FLAGS, run = run }
