-- .amdgpu_metadata ... .end_amdgpu_metadata

local core = require "tideasm.core"
local hsa = require "tideasm.hsa"
local lpeg = require "lpeg"
local metadata = require "tideasm.hsa.metadata"
local msgpack = require "tideasm.hsa.msgpack"
local unopened = require "tideasm.directives.unopened"
local yaml = require "tideasm.hsa.yaml"

local OPENER, CLOSER = ".amdgpu_metadata", ".end_amdgpu_metadata"

-- YAML up to the next comment of the assembler's or ${, neither of which counts in a string.
local PLAIN_YAML
do
  local P, starts_word = lpeg.P, -lpeg.B(1 - lpeg.S " \t\v\f[{,")
  local quoted = '"' * ("\\" * P(1) + (1 - P '"')) ^ 0 * P '"' ^ -1 + starts_word * "'" * (1 - P "'") ^ 0 * P "'" ^ -1
  local stop = P ";" + "//" + starts_word * "#" + "${"
  PLAIN_YAML = (quoted + (1 - stop)) ^ 0
end

---Makes a line of source one of YAML: it loses the assembler's comments, and each ${...} becomes its value. Tabs
---become spaces where they indent, as llvm-mc allows that and YAML does not. Nil after an error.
---@param driver tideasm.Driver
---@param line string
---@return string?
local function clean_line(driver, line)
  local at = line:find "[^ \t-]" or #line + 1
  line = line:sub(1, at - 1):gsub("\t", " ") .. line:sub(at)
  while true do
    at = PLAIN_YAML:match(line, at)
    if not line:find("^${", at) then
      return line:sub(1, at - 1)
    end
    local _, to = core.find_interpolation(line, at)
    if not to then
      return driver.unit:error "this ${ is never closed with }"
    end
    local value = require("tideasm.script").interpolate(driver, line:sub(at + 2, to - 1), nil, "")
    if not value then
      return nil
    end
    line, at = line:sub(1, at - 1) .. value .. line:sub(to + 1), at + #value
  end
end

---@param driver tideasm.Driver
---@param text string
---@param go_to fun(line: integer)
---@return string?
local function clean(driver, text, go_to)
  local function has(mark)
    return text:find(mark, 1, true)
  end
  if not (has ";" or has "//" or has "${" or has "\t") then
    return text
  end
  local lines, count = {}, 0
  for line in text:gmatch "([^\r\n]*)\r?\n?" do
    go_to(count)
    lines[#lines + 1], count = clean_line(driver, line), count + 1
  end
  return #lines == count and table.concat(lines, "\n") .. "\n" or nil
end

---In the order of their lines.
---@param faults tideasm.MetadataFault[]
---@param line_of tideasm.LineFinder
---@param report fun(line: integer?, message: string)
local function report_faults(faults, line_of, report)
  local found = {}
  for i, fault in ipairs(faults) do
    found[i] = { line = line_of(fault.holder, fault.key) or -1, message = fault.message }
  end
  table.sort(found, function(a, b)
    return a.line < b.line or a.line == b.line and a.message < b.message
  end)
  for _, fault in ipairs(found) do
    report(fault.line, fault.message)
  end
end

---@param driver tideasm.Driver
---@param operands string
local function read_block(driver, operands)
  local unit = driver.unit
  local is_hsa = hsa.expect_hsa(driver)
  local block = driver:skim_raw(OPENER, CLOSER, operands)
  if not block then
    return
  end

  local function go_to(line)
    unit.expansion:return_to((block.pinned or line < 0) and block.opened or block.line + line)
  end
  local function report(line, message)
    go_to(line)
    unit:error(message)
  end
  local text = is_hsa and clean(driver, unit.expansion:text(block.from, block.to), go_to)
  if not text then
    return
  end
  local document, problem, line, line_of = yaml.decode(text)
  ---@cast line_of -nil
  local faults = problem and {} or metadata.check(document)
  if problem or faults[1] then
    -- YAML takes a pasted character as part of a word, and the fault then shows on another line, if on any.
    local pasted_line = require("tideasm.driver.pasted").first_line(text)
    if pasted_line and pasted_line ~= line then
      report(pasted_line, "the metadata may not mean what it seems to")
    end
    if problem then
      report(line, problem)
    else
      report_faults(faults, line_of, report)
    end
  else
    hsa.add_note(driver, metadata.NOTE_OWNER, metadata.NOTE_TYPE, msgpack.encode(document))
    if unit.diagnostics:is_checked() then
      go_to(-1)
      table.insert(driver.origins.documents, {
        kernels = document["amdhsa.kernels"],
        site = unit.diagnostics:keep_location(),
        line_of = not block.pinned and line_of or nil,
        first_line = block.line,
      })
    end
    if unit.listing:is_on() then
      unit.listing:add("\t", OPENER, "\n", yaml.encode(document) or text, "\t", CLOSER, "\n")
    end
  end
end

---@type table<string, tideasm.Handler>
return { [OPENER] = read_block, [CLOSER] = unopened(CLOSER, OPENER) }
