-- Findings in a file without a source, as diagnostics that give a symbol, an offset and the instruction there, and
-- the source line if the file has a line table.

local binary = require "tideasm.binary"
local kernels = require "tideasm.check.kernels"
local landmarks = require "tideasm.check.landmarks"
local source_lines = require "tideasm.dwarf.source_lines"

---@param path string
---@param file tideasm.ElfFile
---@param unit tideasm.Unit  for the file's target, with a listing
---@param findings tideasm.check.Finding[]
---@return fun(finding: tideasm.check.Finding, severity: string): tideasm.Diagnostic
return function(path, file, unit, findings)
  local name_of = landmarks(file)
  local line_of = source_lines(file, function(want)
    for _, found in ipairs(findings) do
      want(assert(found.section), found.offset)
      if found.note and found.cause then
        want(assert(found.cause_section or found.section), found.cause)
      end
    end
  end)

  local function remark(severity, message, index, offset)
    local section, symbol, distance = file.sections[index], name_of(index, offset)
    local is_in_code = kernels.is_code(section) and offset >= 0 and offset < #section.bytes -- A symbol need not be.
    local text = is_in_code and binary.decode(unit, section.bytes, offset, #section.bytes)
    local address = ("%s:%s+0x%x"):format(path, symbol, distance)
    local diagnostic = { severity = severity, message = message, address = address, instruction = text or nil }
    diagnostic.symbol, diagnostic.offset = symbol, distance
    local place = is_in_code and line_of(index, offset)
    if place then
      diagnostic.path, diagnostic.line, diagnostic.column = place.path, place.line, math.max(place.column, 1)
    end
    return diagnostic
  end

  return function(found, severity)
    local diagnostic = remark(severity, found.message, found.section, found.offset)
    if found.note and found.cause then
      diagnostic.notes = { remark("note", found.note, found.cause_section or found.section, found.cause) }
    end
    return diagnostic
  end
end
