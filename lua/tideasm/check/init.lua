-- The checker: it reads an object or a code object, and says what would go wrong on the GPU. A source is checked by
-- way of its object, so there is one road for both.

local core = require "tideasm.check.core"
local description = require "tideasm.description"
local elf = require "tideasm.elf"
local flows = require "tideasm.check.flow"

local check = {}

---@class tideasm.check.Finding
---@field name string  of the warning
---@field message string
---@field step integer?  an analysis gives this, and `check` turns it into the next two
---@field section integer?  its index in the file
---@field offset integer?  from the section's start; in a stream, the position in its list
---@field mend string?  instructions to put before it, a line each
---@field note string?  about its cause
---@field cause integer?  the step that the note is about, which `check` turns into an offset in the same section

---What an analysis reads: one section, or a stream.
---@class tideasm.check.Subject
---@field unit tideasm.Unit  for its target
---@field target tideasm.TargetInfo
---@field code tideasm.check.Code
---@field kinds tideasm.check.Kind[]
---@field is_wary boolean?  assume the worst of what the code does not show, as is right for inserting waits

---@alias tideasm.check.Analysis fun(subject: tideasm.check.Subject): tideasm.check.Finding[]

-- The analyses of instructions, each a module of this folder, with the warning that it gives.
local ANALYSES = {
  { "waits", warning = "missing-wait" },
}

---@param unit tideasm.Unit
---@param code tideasm.check.Code
---@param is_wanted fun(warning: string): boolean
---@return tideasm.check.Finding[]
function check.code(unit, code, is_wanted)
  local subject, findings = { unit = unit, target = description.target(unit), code = code, kinds = code:kinds() }, {}
  for _, analysis in ipairs(ANALYSES) do
    for _, finding in ipairs(is_wanted(analysis.warning) and require("tideasm.check." .. analysis[1])(subject) or {}) do
      finding.offset, finding.cause = code:step(finding.step), finding.cause and code:step(finding.cause)
      findings[#findings + 1] = finding
    end
  end
  return findings
end

---Findings in the order of the code. Those at one place stay in the order in which they were made.
---@param findings tideasm.check.Finding[]
---@return tideasm.check.Finding[]
function check.sorted(findings)
  local rank = {}
  for i, finding in ipairs(findings) do
    rank[finding] = i
  end
  table.sort(findings, function(a, b)
    if a.section ~= b.section then
      return a.section < b.section
    end
    return a.offset < b.offset or a.offset == b.offset and rank[a] < rank[b]
  end)
  return findings
end

---Where code may start in each section: at its functions, and at its labels, which a far jump may lead to.
---@param file tideasm.ElfFile
---@return table<integer, integer[]>
local function starts_of(file)
  local starts = {}
  for _, table_ in ipairs(file.sections) do
    for _, symbol in ipairs(table_.symbols or {}) do
      local section = file.sections[symbol.index]
      if section and (symbol.type == elf.STT_FUNC or symbol.type == elf.STT_NOTYPE) then
        starts[symbol.index] = starts[symbol.index] or {}
        table.insert(starts[symbol.index], symbol.value - (file.is_linked and section.address or 0))
      end
    end
  end
  return starts
end

---@param file tideasm.ElfFile
---@param unit tideasm.Unit  for the file's target
---@param is_own boolean  the unit made the file, so it knows where the instructions are
---@param is_wanted fun(warning: string): boolean
---@return tideasm.check.Finding[]
function check.file(file, unit, is_own, is_wanted)
  local findings, starts = {}, is_own and {} or starts_of(file)
  for index, section in ipairs(file.sections) do
    if section.flags & elf.SHF_EXECINSTR ~= 0 and section.bytes then
      local entries = starts[index] or { not is_own and 0 or nil }
      table.sort(entries)
      local code <close> = core.read(unit, flows, section.bytes, entries, is_own and index or nil)
      for _, finding in ipairs(check.code(unit, code, is_wanted)) do
        finding.section, findings[#findings + 1] = index, finding
      end
    end
  end
  return check.sorted(findings)
end

---Checks a finished unit that has no errors, and gives it the findings as warnings.
---@param unit tideasm.Unit
---@param system string
function check.unit(unit, system)
  local file = assert(require("tideasm.binary").read_elf(unit:output("obj", system)))
  local function is_wanted(warning)
    return unit:was_warning_on(warning)
  end
  for _, found in ipairs(check.file(file, unit, true, is_wanted)) do
    core.warn(unit, found.name, found.message, found.section, found.offset, found.note, found.section, found.cause)
  end
end

return check
