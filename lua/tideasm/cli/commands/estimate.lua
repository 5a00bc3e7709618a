-- tideasm estimate: the cycles of each innermost loop of a source, an object or a code object.

local assemble = require "tideasm.cli.commands.assemble"
local assemble_flags = require "tideasm.cli.assemble_flags"
local binary = require "tideasm.binary"
local check_core = require "tideasm.check.core"
local clang = require "tideasm.cli.clang"
local command = require "tideasm.cli.command"
local estimate = require "tideasm.estimate"
local input = require "tideasm.disasm.input"
local limits = require "tideasm.hsa.limits"
local link = require "tideasm.estimate.link"
local picked = require "tideasm.check.picked"
local report = require "tideasm.estimate.report"

local USAGE = [[
usage: tideasm estimate [OPTIONS] [FILE]

Prints, for each innermost loop of a source, an object or a code object, the cycles of a round, what bounds it, and how
busy the matrix core is. Nothing is run, so the LDS is taken to have no conflicts, and global accesses to be coalesced.
Of a bundle, an archive or a fat binary it takes the code object that -mcpu, -kernel or -index picks.
No FILE, or -, is standard input.
]]

local FLAGS = assemble_flags.with_source_flags {
  { name = "json", help = "print one JSON document in place of the text" },
  { name = "waves", value = "N", help = "the waves on each SIMD, in place of each kernel's occupancy" },
  command.flags.list,
  command.flags.kernel,
  command.flags.index,
}

---Gives nothing if the source has errors.
---@param given table
---@param text string
---@return tideasm.ElfFile?
---@return tideasm.Unit
---@return tideasm.check.Origins?
local function open_source(given, text)
  given.g, given.leaves_check = true, true
  local driver, system = assemble.assemble(given, false, text)
  local unit = driver.unit
  unit:prepare("obj", system, true)
  command.show_all(unit)
  return not unit.diagnostics:failed() and binary.read_elf(unit:output("obj", system)) or nil, unit, driver.origins
end

---@param loops tideasm.estimate.Timed[]
---@return tideasm.estimate.Place[]
local function places_of(loops)
  local places = {}
  for _, loop in ipairs(loops) do
    places[#places + 1] = loop
    places[#places + 1] = loop.worst
    places[#places + 1] = loop.partner
  end
  return places
end

---@param places tideasm.estimate.Place[]
---@param unit tideasm.Unit  that made them
local function add_own_lines(places, unit)
  for _, place in ipairs(places) do
    local described = unit.diagnostics:describe(check_core.locate(unit, place.section, place.offset), "note", "")
    place.path, place.line = described.path, described.line
  end
end

---@param places tideasm.estimate.Place[]
---@param file tideasm.ElfFile
local function add_table_lines(places, file)
  local line_of = require "tideasm.dwarf.source_lines"(file, function(want)
    for _, place in ipairs(places) do
      want(place.section, place.offset)
    end
  end)
  for _, place in ipairs(places) do
    local found = line_of(place.section, place.offset) or {}
    place.path, place.line = found.path, found.line
  end
end

---@param text string?
---@param target tideasm.Target
---@return integer?
local function read_waves(text, target)
  local waves, most = math.tointeger(tonumber(text)), limits.of(target).waves
  if text and not (waves and waves >= 1 and waves <= most) then
    command.fail(command.BAD_USAGE, "-waves cannot be '%s'; a SIMD of %s holds 1 to %d", text, target.name, most)
  end
  return waves
end

---@param given table
---@return integer status
local function run(given)
  clang.translate(given)
  if given.list then
    return input.show_contents(given)
  end
  local path, bytes = input.unpack(given, input.read(given))
  local file, unit, origins
  if input.is_source(path, bytes) then
    file, unit, origins = open_source(given, bytes)
  else
    file, unit = input.open_kernels(given, path, bytes, "estimate")
  end
  if not file then
    return command.BAD_INPUT
  elseif origins then
    picked.expect(path, picked.names(file), given.kernel)
  end
  check_core.require_timing(unit)
  link.relocate(file)
  local loops, damage = estimate.file(file, unit, origins, read_waves(given.waves, unit:target()), given.kernel)
  if damage then
    command.fail(command.BAD_INPUT, "'%s' %s", path, damage)
  elseif origins then
    add_own_lines(places_of(loops), unit)
  else
    add_table_lines(places_of(loops), file)
  end
  local result = { path = path, file = file, unit = unit, loops = loops }
  command.write_text(nil, given.json and report.json(result) or report.text(result))
  return command.DONE
end

---@type tideasm.Command
return { usage = USAGE, flags = FLAGS, run = run }
