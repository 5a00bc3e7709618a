-- What `tideasm estimate` has found, as text or as JSON.

local binary = require "tideasm.binary"
local numerals = require "tideasm.numerals"

local counted = numerals.counted

local report = {}

-- It grows when a member goes or changes its meaning.
local JSON_VERSION = 1

---@class tideasm.estimate.Result
---@field path string
---@field file tideasm.ElfFile
---@field unit tideasm.Unit  for its target
---@field loops tideasm.estimate.Timed[]

---@param result tideasm.estimate.Result
---@param place tideasm.estimate.Place
---@return { symbol: string, offset: integer, file: string?, line: integer? }
local function describe(result, place)
  local owner = place.owner or { name = result.file.sections[place.section].name, offset = 0 }
  return { symbol = owner.name, offset = place.offset - owner.offset, file = place.path, line = place.line }
end

---@param result tideasm.estimate.Result
---@param loop tideasm.estimate.Timed
---@return table
local function entry_of(result, loop)
  local entry = describe(result, loop) --[[@as table]]
  for key, value in pairs(loop.estimate) do
    entry[key] = value
  end
  entry.instructions, entry.skipped, entry.staggered = loop.instructions, loop.skipped, loop.is_staggered
  entry.partner = loop.partner and describe(result, loop.partner)
  if loop.worst then
    local bytes = assert(result.file.sections[loop.section].bytes)
    local stall = describe(result, loop.worst) --[[@as table]]
    stall.instruction = binary.decode(result.unit, bytes, loop.worst.offset, #bytes):match "^%s*(.-)%s*$"
    stall.cycles, entry.longest_stall = loop.worst_cycles, stall
  end
  return entry
end

---@param result tideasm.estimate.Result
---@return string
function report.json(result)
  local document = { version = JSON_VERSION, file = result.path, target = result.unit:target().name, loops = {} }
  for i, loop in ipairs(result.loops) do
    document.loops[i] = entry_of(result, loop)
  end
  return require("tideasm.json").encode(document) .. "\n"
end

---@param place { offset: integer, file: string?, line: integer? }
---@return string
local function where(place)
  return place.file and ("%s:%d"):format(place.file, place.line) or ("+0x%x"):format(place.offset)
end

local ENGINES = { "matrix", "valu", "trans", "salu", "lds", "memory" }

---@param entry table
---@param add fun(format: string, ...)
local function add_loop(entry, add)
  local shares, stall = {}, entry.longest_stall
  for _, engine in ipairs(ENGINES) do
    local share = ("%s %.0f%%"):format(engine, 100 * entry.busy[engine])
    shares[#shares + 1] = (engine == "matrix" or entry.busy[engine] >= 0.005) and share or nil
  end
  add("  loop at %s: %s a round, bound by %s", where(entry), counted(entry.cycles, "cycle"), entry.bound)
  add(
    "    %s%s, %s on each SIMD%s",
    counted(entry.instructions, "instruction"),
    entry.skipped > 0 and (" (and %d skipped)"):format(entry.skipped) or "",
    counted(entry.waves, "wave"),
    entry.partner and ", half of them in the loop at " .. where(entry.partner)
      or entry.staggered and ", half of them a barrier ahead"
      or ""
  )
  add("    busy: %s", table.concat(shares, ", "))
  if stall then
    add("    longest stall: %s at %s, %s", counted(stall.cycles, "cycle"), where(stall), stall.instruction)
  end
end

---@param result tideasm.estimate.Result
---@return string
function report.text(result)
  local lines, symbol = {}, nil
  local function add(format, ...)
    lines[#lines + 1] = format:format(...):gsub("%c", "?") .. "\n"
  end
  for _, loop in ipairs(result.loops) do
    local entry = entry_of(result, loop)
    if entry.symbol ~= symbol then
      symbol, lines[#lines + 1] = entry.symbol, lines[1] and "\n"
      add("%s", symbol)
    end
    add_loop(entry, add)
  end
  if not lines[1] then
    add("%s has no loop", result.path)
  end
  return table.concat(lines)
end

return report
