-- The checker: it reads an object or a code object, and says what would go wrong on the GPU. A source is checked by
-- way of its object, so both take the same path.

local bisect = require "tideasm.check.bisect"
local branches = require "tideasm.check.branches"
local core = require "tideasm.check.core"
local description = require "tideasm.description"
local descriptor = require "tideasm.hsa.descriptor"
local descriptors = require "tideasm.check.descriptors"
local elf = require "tideasm.object.elf"
local kernels = require "tideasm.check.kernels"
local metadata = require "tideasm.check.metadata"

local check = {}

---@class tideasm.check.Finding
---@field name string  of the warning, or "unchecked" for a place that the checker cannot follow
---@field rule string?  of a hazard; for what is "unchecked", the reason
---@field message string
---@field node integer?  an analysis gives this, and `check` turns it into the next two
---@field section integer?  its index in the file
---@field offset integer?  from the section's start; in a stream, the position in its list
---@field fixit string?  instructions to put before it, a line each
---@field is_overwrite boolean?  a wait is missing before a register is written, and not before it is read
---@field note string?  about its cause
---@field cause integer?  the node that the note is about, which `check` turns into an offset in the same section
---@field cause_section integer?  if it lies in another
---@field site tideasm.Location?  instead of an offset, for the metadata of a source
---@field line integer?
---@field is_from_reach boolean?  it rests on a kernel's `reach`, so a mere bound of that does not prove it
---@field descriptor { section: integer, offset: integer }?  of the kernel, if the finding is at an instruction
---@field kernel string?  whose descriptor or metadata it is about
---@field owner tideasm.check.Owner?  the kernel or function that it lies in
---@field count integer?  of the findings that it stands for, once repeats are folded
---@field location tideasm.Location?  in a source
---@field cause_location tideasm.Location?

---@alias tideasm.check.Filter fun(warning: string, rule: string?): boolean

---What an analysis reads: the code of a file, or a stream.
---@class tideasm.check.Subject
---@field unit tideasm.Unit  for its target
---@field target tideasm.TargetInfo
---@field code tideasm.check.Code
---@field classes tideasm.check.InstClass[]
---@field is_wanted tideasm.check.Filter
---@field rules table?  those of hazards that are wanted, once they have been picked
---@field masks table  what the selectors of those have found
---@field is_terse boolean?  its findings need no words
---@field is_conservative boolean?  assume the worst of what the code does not show, as is right for inserting waits

---@alias tideasm.check.Analysis fun(subject: tideasm.check.Subject): tideasm.check.Finding[]

-- The analyses of instructions, each a module of this folder, with the warnings that it gives and the feature that
-- a target needs for it.
local ANALYSES = {
  { "waits", "missing-wait", "possible-wait" },
  { "banks", "unchecked", on = "vgpr_banks" },
  { "scheduling", "missing-wait", "possible-wait", on = "expert_scheduling" },
  { "hazards", "hazard", "possible-hazard" },
}

---An offset such as `@rel32@lo+4` has the distance from s_getpc_b64 built in, so a fix-it in between changes it.
---@param subject tideasm.check.Subject
---@param finding tideasm.check.Finding
local function add_getpc_advice(subject, finding)
  if subject.code:is_after_getpc(finding.node) then
    local advice = ", and add %d to each offset from here on that counts from the s_getpc_b64, as @rel32@lo+4 does"
    finding.message = finding.message .. advice:format(4 * select(2, finding.fixit:gsub("[^\n]+", "")))
  end
end

---@param unit tideasm.Unit
---@param code tideasm.check.Code
---@param is_wanted tideasm.check.Filter
---@param is_conservative boolean?
---@param known table?  keeps the target, the classes and the rules of each filter, for the unit's next code
---@param is_terse boolean?
---@return tideasm.check.Finding[]
function check.code(unit, code, is_wanted, is_conservative, known, is_terse)
  known = known or {}
  local subject, findings = { unit = unit, code = code, is_wanted = is_wanted, is_conservative = is_conservative }, {}
  known.masks = known.masks or {}
  subject.rules, subject.masks, subject.is_terse = known[is_wanted], known.masks, is_terse
  for _, analysis in ipairs(ANALYSES) do
    local runs = is_wanted(analysis[2]) or analysis[3] and is_wanted(analysis[3])
    if runs and not known.target then
      known.target = description.target(unit)
      known.target.modes["xnack_" .. (unit:target().xnack or "off")] = true
    end
    if runs and not subject.target then
      subject.target, subject.classes = known.target, code:classes(known)
    end
    runs = runs and (not analysis.on or subject.target.features[analysis.on])
    for _, finding in ipairs(runs and require("tideasm.check." .. analysis[1])(subject) or {}) do
      if finding.fixit and not is_terse then
        add_getpc_advice(subject, finding)
      end
      if finding.rule and finding.name ~= "unchecked" and not is_terse then
        finding.message = ("rule %s: %s"):format(finding.rule, finding.message)
      end
      finding.offset, finding.cause = code:node(finding.node), finding.cause and code:node(finding.cause)
      findings[#findings + 1] = is_wanted(finding.name, finding.rule) and finding or nil
    end
  end
  known[is_wanted] = subject.rules
  return findings
end

---Findings in the order of the code. Those at one offset stay in the order in which they were made.
---@param findings tideasm.check.Finding[]
---@return tideasm.check.Finding[]
function check.sorted(findings)
  local function is_before(a, b)
    if a.section ~= b.section then
      return a.section < b.section
    end
    return a.offset < b.offset
  end
  local rank, is_sorted = {}, true
  for i, finding in ipairs(findings) do
    rank[finding], is_sorted = i, is_sorted and (i == 1 or not is_before(finding, findings[i - 1]))
  end
  if not is_sorted then
    table.sort(findings, function(a, b)
      return is_before(a, b) or not is_before(b, a) and rank[a] < rank[b]
    end)
  end
  return findings
end

---Where code may start in each section: at its functions, and at its labels, which a far jump may lead to.
---@param file tideasm.ElfFile
---@return table<integer, integer[]>
local function starts_of(file)
  local starts = {}
  for _, table_ in ipairs(file.sections) do
    for _, symbol in ipairs(table_.symbols or {}) do
      if file.sections[symbol.index] and (symbol.type == elf.STT_FUNC or symbol.type == elf.STT_NOTYPE) then
        starts[symbol.index] = starts[symbol.index] or {}
        table.insert(starts[symbol.index], kernels.offset_of(file, symbol))
      end
    end
  end
  return starts
end

---What a unit's flags ask for.
---@param unit tideasm.Unit
---@param wants_gaps boolean?  also what is "unchecked"
---@param location tideasm.Location?  whose regions turn rules off too
---@return tideasm.check.Filter
function check.filter(unit, wants_gaps, location)
  local diagnostics = unit.diagnostics
  local minds_rules = location or diagnostics:has_muted()
  return function(warning, rule)
    local is_on = wants_gaps == true
    if warning ~= "unchecked" then
      is_on = diagnostics:is_warning_on(warning)
    end
    local bit = minds_rules and rule and require("tideasm.warning_bits").rules()[rule]
    return is_on and not (bit and diagnostics:is_muted(bit, location))
  end
end

---What a source says of its kernels, beyond what the object keeps.
---@class tideasm.check.Origins
---@field counts table<string, { vgprs: tideasm.Value, sgprs: tideasm.Value }>  by kernel, before they are rounded up
---@field documents tideasm.check.Document[]
---@field layout tideasm.DescriptorLayout?  once the source has needed it
---@field is_quick boolean?  the unit kept no lines for its instructions, so code is decoded only where there is a doubt

---The sections of code, each with its `index` and the places from which it is read.
---@param file tideasm.ElfFile
---@param is_own boolean
---@param groups table<integer, tideasm.check.KernelGroup>
---@return (tideasm.check.SectionCode|{ index: integer })[]
function check.parts(file, is_own, groups)
  local starts, parts = is_own and {} or starts_of(file), {}
  for index, section in ipairs(file.sections) do
    if kernels.is_code(section) then
      local entries = starts[index] or { not (is_own or groups[index]) and 0 or nil }
      for _, entry in ipairs(groups[index] and groups[index].entries or {}) do
        entries[#entries + 1] = entry
      end
      table.sort(entries)
      section.bytes = section.bytes or kernels.bytes(section, 0, section.size)
      parts[#parts + 1] =
        { bytes = section.bytes, starts = entries, index = index, own_index = is_own and index or nil }
    end
  end
  return parts
end

---@param file tideasm.ElfFile
---@param unit tideasm.Unit
---@param is_own boolean
---@param is_wanted tideasm.check.Filter
---@param groups table<integer, tideasm.check.KernelGroup>  their kernels get a `reach`
---@return tideasm.check.Finding[]
---@return tideasm.check.Border[]
local function check_sections(file, unit, is_own, is_wanted, groups)
  -- All at once, so that the rules look at each class once, even if each function has a section of its own.
  local parts = check.parts(file, is_own, groups)
  local code <close>, ends = core.read(unit, parts)
  local findings = check.code(unit, code, is_wanted)
  local borders = is_wanted "unchecked" and code:borders() or {}
  for _, list in ipairs { findings, borders } do
    for _, item in ipairs(list) do
      local parts_before = bisect(ends, function(last)
        return last < item.node
      end)
      item.section, item.offset = parts[parts_before + 1].index, code:node(item.node)
    end
  end
  for _, part in ipairs(parts) do
    local group = groups[part.index]
    if group then
      local alone <close> = parts[2] and core.read(unit, { part })
      kernels.measure(group, alone or code)
    end
  end
  return findings, borders
end

---@param findings tideasm.check.Finding[]
---@return boolean
local function depends_on_code(findings)
  for _, finding in ipairs(findings) do
    if finding.is_from_reach then
      return true
    end
  end
  return false
end

---@param file tideasm.ElfFile  whose branches to global labels it fills in
---@param unit tideasm.Unit  for the file's target
---@param origins tideasm.check.Origins?  if the unit made the file, and so knows where the instructions are
---@param is_wanted tideasm.check.Filter
---@return tideasm.check.Finding[]
---@return tideasm.check.Kernel[]
---@return string? damage  to the metadata, in words that follow the file's name
function check.file(file, unit, origins, is_wanted)
  local found, layout = kernels.find(file), origins and origins.layout or descriptor.layout(unit:target())
  for _, kernel in ipairs(found) do
    local counts = origins and origins.counts[kernel.name]
    kernel.given = layout:registers(kernel.bytes)
    kernel.stated = counts
      and { vgprs = unit.symbols:resolve(counts.vgprs), sgprs = unit.symbols:resolve(counts.sgprs) }
  end
  local documents, damage = origins and origins.documents or {}, nil
  if not documents[1] then
    documents, damage = metadata.read(file)
  end
  local function add_declared(findings)
    local declared = {}
    descriptors.check(file, layout, found, declared)
    metadata.check(layout, documents, found, kernels.symbols(file), declared)
    if not origins then
      require "tideasm.check.loading"(file, declared)
    end
    for _, finding in ipairs(declared) do
      findings[#findings + 1] = is_wanted(finding.name) and finding or nil
    end
    return findings
  end
  local groups = kernels.by_section(found, file, unit, layout)
  -- The bound scans the unit's own bytes, in which these branches are not filled in.
  local has_resolved = branches.resolve(file)
  if origins and origins.is_quick and not has_resolved and kernels.bound(groups, unit) then
    local findings = add_declared {}
    if not depends_on_code(findings) then
      return check.sorted(findings), found
    end
  end
  local findings, borders = check_sections(file, unit, origins ~= nil, is_wanted, groups)
  if add_declared(findings)[1] or is_wanted "unchecked" then
    local repeats = require "tideasm.check.repeats"
    local owners = repeats.owners(file, found)
    if is_wanted "unchecked" then
      repeats.assign(borders, owners)
      require("tideasm.check.gaps").add(findings, file, unit, borders, owners)
    end
    repeats.assign(findings, owners)
  end
  return check.sorted(findings), found, damage
end

return check
