-- What `tideasm check` has found, as text or as JSON.

local command = require "tideasm.cli.command"
local summary = require "tideasm.check.summary"

local report = {}

-- It grows when a member goes or changes its meaning.
local JSON_VERSION = 1

---@class tideasm.CheckResult
---@field path string?
---@field unit tideasm.Unit?
---@field target tideasm.Target?
---@field diagnostics tideasm.Diagnostic[]  of the assembler
---@field findings tideasm.check.Finding[]
---@field diagnose (fun(finding: tideasm.check.Finding): tideasm.Diagnostic)?
---@field kernels tideasm.check.Kernel[]
---@field failure (tideasm.Diagnostic|{ status: integer })?  that ended the command

---@param result tideasm.CheckResult
---@return boolean
function report.is_sound(result)
  for _, finding in ipairs(result.findings) do
    if finding.name ~= "unchecked" then
      return false
    end
  end
  return not result.diagnostics[1]
end

---The number of sites for each warning and rule, the commonest first, and then the same for what is unchecked.
---@param result tideasm.CheckResult
---@return { warning: string, rule: string?, count: integer }[]
local function tally(result)
  local rows, keys = {}, {}
  local function add(warning, rule, count)
    local key = warning .. " " .. (rule or "")
    if not keys[key] then
      rows[#rows + 1] = { warning = warning, rule = rule, count = 0 }
      keys[key], keys[rows[#rows]] = rows[#rows], key
    end
    keys[key].count = keys[key].count + count
  end
  for _, diagnostic in ipairs(result.diagnostics) do
    if diagnostic.name then
      add(diagnostic.name, nil, diagnostic.count)
    end
  end
  for _, finding in ipairs(result.findings) do
    add(finding.name, finding.rule, 1)
  end
  table.sort(rows, function(a, b)
    if (a.warning == "unchecked") ~= (b.warning == "unchecked") then
      return b.warning == "unchecked"
    end
    return a.count > b.count or a.count == b.count and keys[a] < keys[b]
  end)
  return rows
end

---@param result tideasm.CheckResult
---@return tideasm.check.Usage[]
local function usages_of(result)
  return result.kernels[1] and summary.usages(result.target, result.kernels) or {}
end

---A source line heads the text in place of the address, which then follows the instruction.
---@param diagnostic tideasm.Diagnostic
local function keep_address(diagnostic)
  if diagnostic.path and diagnostic.address then
    diagnostic.instruction = ("%s  ; %s"):format(diagnostic.instruction or "", (diagnostic.address:gsub("%c", "?")))
  end
  for _, note in ipairs(diagnostic.notes or {}) do
    keep_address(note)
  end
end

---@param result tideasm.CheckResult
---@param no_fold boolean?
---@return tideasm.Diagnostic[]
function report.diagnostics(result, no_fold)
  local diagnostics = table.move(result.diagnostics, 1, #result.diagnostics, 1, {})
  local function line_of(finding)
    local diagnostic = result.diagnose(finding)
    return diagnostic.path and diagnostic.path .. ":" .. diagnostic.line
  end
  for _, finding in
    ipairs(no_fold and result.findings or require("tideasm.check.repeats").fold(result.findings, line_of))
  do
    local diagnostic = result.diagnose(finding)
    diagnostic.name = finding.name ~= "unchecked" and finding.name or nil
    if (finding.count or 1) > 1 then
      diagnostic.message = ("%s (%d times)"):format(diagnostic.message, finding.count)
    end
    keep_address(diagnostic)
    diagnostics[#diagnostics + 1] = diagnostic
  end
  return diagnostics
end

---@param result tideasm.CheckResult
---@param no_fold boolean?
function report.text(result, no_fold)
  local diagnostics = report.diagnostics(result, no_fold)
  diagnostics[#diagnostics + 1] = result.failure
  command.show(diagnostics)

  local kernels, lines = summary.table(usages_of(result)), {}
  for i, row in ipairs(tally(result)) do
    local form = row.warning == "unchecked" and "%s: %s" or row.rule and "-W%s=%s" or "-W%s"
    lines[i] = ("%5d  %s\n"):format(row.count, form:format(row.warning, row.rule))
  end
  local heading = lines[1] and (kernels == "" and "" or "\n") .. "Sites  Summary\n" or ""
  command.write_text(nil, kernels .. heading .. table.concat(lines))
end

---@param diagnostic tideasm.Diagnostic
---@param path string?
---@return table
local function remark_of(diagnostic, path)
  local notes = diagnostic.notes and {}
  for i, note in ipairs(diagnostic.notes or {}) do
    notes[i] = remark_of(note, path)
  end
  return {
    file = diagnostic.path or path,
    line = diagnostic.line,
    column = diagnostic.column,
    width = diagnostic.width,
    symbol = diagnostic.symbol,
    offset = diagnostic.offset,
    instruction = diagnostic.instruction and diagnostic.instruction:match "^%s*(.*)",
    message = diagnostic.message,
    notes = notes,
  }
end

---@param result tideasm.CheckResult
function report.json(result)
  local document = { version = JSON_VERSION, file = result.path, diagnostics = {}, unchecked = {}, summary = {} }
  local function add(list, diagnostic)
    local entry = remark_of(diagnostic, result.path)
    entry.notes, list[#list + 1] = entry.notes or {}, entry
    return entry
  end
  local function add_diagnostic(diagnostic, warning)
    local entry = add(document.diagnostics, diagnostic)
    entry.level, entry.warning, entry.count = diagnostic.severity, warning, diagnostic.count or 1
    return entry
  end
  for _, diagnostic in ipairs(result.diagnostics) do
    add_diagnostic(diagnostic, diagnostic.name)
  end
  for _, finding in ipairs(result.findings) do
    local entry
    if finding.name == "unchecked" then
      entry = add(document.unchecked, result.diagnose(finding))
      entry.reason = finding.rule
    else
      entry = add_diagnostic(result.diagnose(finding), finding.name)
      entry.rule, entry.fixit = finding.rule, finding.fixit
    end
    entry["function"] = finding.owner and finding.owner.name
  end
  if result.failure then
    add_diagnostic(result.failure)
  end
  for _, row in ipairs(tally(result)) do
    document.summary[#document.summary + 1] = row.warning ~= "unchecked" and row or nil
  end
  document.target, document.kernels = result.target and result.target.name, usages_of(result)
  command.write_text(nil, require("tideasm.json").encode(document) .. "\n")
end

return report
