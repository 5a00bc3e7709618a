-- tideasm check: all warnings on a source, an object or a code object, and what each of its kernels takes.

local assemble = require "tideasm.cli.commands.assemble"
local assemble_flags = require "tideasm.cli.assemble_flags"
local check = require "tideasm.check"
local clang = require "tideasm.cli.clang"
local command = require "tideasm.cli.command"
local container = require "tideasm.container"
local contents = require "tideasm.container.contents"
local input = require "tideasm.disasm.input"
local picked = require "tideasm.check.picked"
local report = require "tideasm.cli.report"
local warning_bits = require "tideasm.warning_bits"

local USAGE = [[
usage: tideasm check [OPTIONS] [FILE]

Reports missing waits, hazards, wrong descriptors and all else that -Wall does, in a source, an object or a code object.
Says what it left unchecked. Prints each kernel's registers, LDS and occupancy, and a summary by rule.
Of a bundle, an archive or a fat binary it checks the code object that -mcpu, -kernel or -index picks.
The status is 1 if there is a warning.
No FILE, or -, is standard input.
]]

local FLAGS = assemble_flags.with_source_flags {
  { name = "json", help = "print one JSON document, with every site, in place of the text" },
  command.flags.list,
  command.flags.kernel,
  command.flags.index,
}

---What the flags have made of each warning that is on.
---@param unit tideasm.Unit
---@return table<string, string>
local function severities_of(unit)
  local severities = { unchecked = "note" }
  for _, name in ipairs(warning_bits.warnings) do
    local level = unit.diagnostics:is_warning_on(name) and unit.diagnostics:set_warning(name, "on")
    severities[name] = level == "fatal" and "error" or level == "on" and "warning" or nil
  end
  return severities
end

---@param result tideasm.CheckResult
---@param given table
---@param text string
local function check_source(result, given, text)
  local source = require "tideasm.check.source"
  given.leaves_check = true
  local driver, system = assemble.assemble(given, false, text)
  local unit = driver.unit
  result.unit = unit
  for diagnostic in command.diagnostics(unit) do
    table.insert(result.diagnostics, diagnostic)
  end
  result.target = unit:target()
  if not unit.diagnostics:failed() then
    local severities = severities_of(unit)
    result.findings, result.kernels = source.check(unit, system, driver.origins, not given["no-warn"])
    function result.diagnose(finding)
      return source.diagnose(unit, finding, severities[finding.name])
    end
    if given.kernel then
      local names = {}
      for i, kernel in ipairs(result.kernels) do
        names[i] = kernel.name
      end
      result.findings, result.kernels = picked.narrow(result.findings, result.kernels, given.kernel)
      picked.expect(result.path, names, given.kernel)
    end
  end
end

---@param result tideasm.CheckResult
---@param given table
---@param path string
---@param bytes string
local function check_elf(result, given, path, bytes)
  local file, unit = input.open_kernels(given, path, bytes, "check")
  result.unit = unit
  require("tideasm.cli.warnings").apply(unit, given, clang.is_meant(given))
  local severities = severities_of(unit)
  local findings, kernels, damage = check.file(file, unit, nil, check.filter(unit, not given["no-warn"]))
  if given.kernel then
    findings, kernels = picked.narrow(findings, kernels, given.kernel)
  end
  local diagnose = findings[1] and require "tideasm.check.locations"(path, file, unit, findings)
  function result.diagnose(finding)
    return diagnose(finding, severities[finding.name])
  end
  result.findings, result.kernels, result.target = findings, damage and {} or kernels, unit:target()
  if damage then
    command.fail(command.BAD_INPUT, "'%s' %s", path, damage)
  end
end

---@param given table
---@param read fun(given: table): string, tideasm.Bytes  gives the input's path and its bytes
---@return tideasm.CheckResult
local function examine(given, read)
  clang.translate(given)
  table.insert(given.W, 1, "all")
  local result = { path = given[1], diagnostics = {}, findings = {}, kernels = {} } ---@type tideasm.CheckResult
  local is_done, problem = pcall(function()
    if given.list then
      command.fail(command.BAD_USAGE, "-list gives no diagnostics; disassemble takes it")
    end
    local path, bytes = input.unpack(given, read(given))
    result.path = path
    if input.is_source(path, bytes) then
      check_source(result, given, bytes)
    else
      check_elf(result, given, path, bytes)
    end
  end)
  result.failure = not is_done and command.failure(problem) or nil
  return result
end

---@param given table
---@param read fun(given: table): string, tideasm.Bytes
---@return integer status
local function check_one(given, read)
  local result = examine(given, read)
  if given.json then
    report.json(result)
  else
    report.text(result, given["no-fold"])
  end
  if result.unit then
    result.unit:free()
  end
  return result.failure and result.failure.status or report.is_sound(result) and command.DONE or command.BAD_INPUT
end

---A library has a code object for each of its source files. If it has several for the processor, each gets a heading.
---@param given table
---@return integer status
local function check_all(given)
  local path, bytes = input.read(given)
  local status, held = command.DONE, { name = path, bytes = bytes }
  local function check_held(has_heading)
    if has_heading then
      command.print(held.name .. ":")
    end
    status = math.max(
      status,
      check_one(given, function()
        return held.name, held.bytes
      end)
    )
  end
  local count = container.is_container(bytes)
    and contents.each(given, path, bytes, function(name, code)
      if held.bytes ~= bytes then
        check_held(true)
      end
      held = { name = name, bytes = code }
    end)
  check_held(count and count > 1)
  return status
end

---@param given table
---@return integer status
local function run(given)
  if given.list then
    return input.show_contents(given)
  end
  return given.mcpu and not given.json and check_all(given) or check_one(given, input.read)
end

---@type tideasm.Command
return { usage = USAGE, flags = FLAGS, run = run, examine = examine }
