-- What a RUN line prints for each line of its test.

local assemble = require "tideasm.cli.commands.assemble"
local binary = require "tideasm.binary"
local cases = require "tideasm.gen.cases"
local command = require "tideasm.cli.command"
local core = require "tideasm.core"
local description = require "tideasm.description"
local disputes = require "tideasm.gen.disputes"
local flags = require "tideasm.cli.flags"
local memory = require "tideasm.driver.memory"
local sorted_keys = require "tideasm.sorted_keys"

---@class tideasm.gen.Output
---@field listed table<integer, string>  the first instruction of a line
---@field disputed table<integer, string?>  its encoding alone, where llvm-mc may spell the text otherwise
---@field refused table<integer, string>  why
---@field unknown table<integer, true>  llvm-mc may take what is refused here, or decode it otherwise
---@field refuses_other boolean?  it shows errors of directives or in macros
---@field level "error"|"warning"  of a refusal
---@field above table<integer, integer?>  the line whose instruction is listed straight before
---@field rest string  all else that is listed, with its blanks squeezed
---@field last_match integer?  in that
---@field fails boolean?  the tool's status is not 0

local COMMENT_COLUMN = 40 -- after the tab

---@param tool tideasm.gen.Tool
---@return table
local function flags_of(tool)
  local given = flags.parse(assemble.flags, tool.flags)
  given.mcpu = given.mcpu or core.processors()[1] -- the oldest, as in llvm-mc
  return given
end

---@param tool tideasm.gen.Tool
---@return boolean
local function is_llvm(tool)
  return not tool.name:find "tideasm$"
end

---@param tool tideasm.gen.Tool  that prints it
---@param text string
---@param encoding string?
---@return string
local function spell(tool, text, encoding)
  local padding = (" "):rep(tool.is_unpadded and 1 or math.max(COMMENT_COLUMN - #text, 1))
  return tool.shows_encoding and encoding and ("%s%s; encoding: [%s]"):format(text, padding, encoding) or text
end

---@param target tideasm.TargetInfo
---@param mnemonic string
---@return { name: string, format: string }[]
local function forms_on(target, mnemonic)
  local forms = {}
  for _, form in ipairs(description.forms(mnemonic) or {}) do
    if form.sets[target.set] then
      table.insert(forms, { name = form.name, format = form.format:lower() })
    end
  end
  return forms
end

---A function that tells whether llvm-mc may differ on an instruction, and whether it surely does. With both sizes of
---a wave it takes the lines of either, where tideasm goes by the last.
---@param tool tideasm.gen.Tool
---@return fun(kind: string, text: string, reason: string?): boolean, boolean?
local function dispute_finder(tool)
  local unit, words = command.new_unit(flags_of(tool), false), table.concat(tool.flags, " ")
  local target, forms_of, finders = assert(description.target(unit)), {}, {}
  local has_both_sizes = words:find "+wavefrontsize32" and words:find "+wavefrontsize64"
  unit:free()
  return function(kind, text, reason)
    local mnemonic = text:match "[%w_]+" or ""
    finders[kind] = finders[kind] or disputes.finder(target, kind)
    forms_of[mnemonic] = forms_of[mnemonic] or forms_on(target, mnemonic)
    for _, form in ipairs(is_llvm(tool) and forms_of[mnemonic] or {}) do
      local dispute, is_sure = finders[kind]({ text = text, reason = reason }, form)
      if dispute or has_both_sizes and (reason or text:find "vcc") then
        return true, is_sure
      end
    end
    return false
  end
end

---@param code string
---@param number integer  of its line
---@return string
local function bytes_of(code, number)
  local bytes = {}
  for word in code:gmatch "[^%s,%[%]]+" do
    local value = word:find "^0%d+$" and tonumber(word, 8) or math.tointeger(tonumber(word)) or -1
    if value < 0 or value > 255 then
      command.fail(command.BAD_INPUT, "'%s' in line %d is no byte", word, number)
    end
    bytes[#bytes + 1] = string.char(value)
  end
  return table.concat(bytes)
end

---@param tool tideasm.gen.Tool
---@param codes table<integer, string>  bytes as numbers, by line
---@return tideasm.gen.Output
local function disassembled(tool, codes)
  local unit, numbers, rest, last = command.new_unit(flags_of(tool), false), sorted_keys(codes), {}, nil
  local output = { listed = {}, above = {}, refused = {}, level = "warning" }
  for index, number in ipairs(numbers) do
    local bytes, at, is_bracketed = bytes_of(codes[number], number), 0, codes[number]:find "%[" ~= nil
    while at < #bytes and not output.refused[number] do
      local line, size = binary.decode(unit, bytes, at, #bytes)
      if line then
        local encoding = cases.listed(bytes:sub(at + 1, at + size))
        local text = spell(tool, line:match "^\t(.*)", encoding)
        if at == 0 then
          output.listed[number], output.above[number], last = text, last, number
        else
          rest[#rest + 1], last = text, nil
        end
      else
        local next_line = not is_bracketed and numbers[index + 1]
        local longer = next_line and bytes .. bytes_of(codes[next_line], next_line)
        if longer and binary.decode(unit, longer, at, #longer) then
          command.fail(command.BAD_INPUT, "the instruction in line %d goes on in the next; join the two", number)
        end
        output.refused[number], output.fails = "no instruction", output.fails or is_bracketed
      end
      at = at + size
    end
  end
  unit:free()
  output.rest = table.concat(rest, "\n")
  return output
end

---@param tool tideasm.gen.Tool
---@param test tideasm.gen.Test
---@return tideasm.gen.Output
---@return table<integer, string> codes  of the lines that need no fixup
local function assembled(tool, test)
  local given, silent = flags_of(tool), function() end
  given.name, given.sinks, given.no_scripts = test.path, { print = silent, log = silent }, true
  given["show-encoding"], given.annotate, given["no-warn"] = true, true, true
  local driver, system = assemble.assemble(given, true, test.text)
  if driver.has_met_script then
    command.fail(command.BAD_INPUT, "the test has Lua, which is not run here")
  end
  local unit, listed, refused, codes, rest = driver.unit, {}, {}, {}, {}
  local function is_own(path, number)
    return path == test.path and test.lines[number] and test.lines[number].role == "statement"
  end
  unit:prepare("asm", system, true)
  local above, last = {}, nil
  for line in unit:output("asm", system):gmatch "[^\n]+" do
    local text, encoding, path, digits = line:match "^\t(.*%S) +; encoding: %[(%S*)%] ; (.*):(%d+)$"
    local number = math.tointeger(digits)
    if number and is_own(path, number) and not listed[number] then
      listed[number], codes[number] = spell(tool, text, encoding), not encoding:find "%u" and encoding or nil
      above[number], last = last, number
    else
      rest[#rest + 1], last = text and spell(tool, text, encoding) or line, nil
    end
  end
  local fails = false
  for found in command.diagnostics(unit) do
    memory.pass_on(found.message)
    if found.severity == "error" and is_own(found.path, found.line) then
      refused[found.line] = found.message
    elseif found.severity == "error" then
      fails = true
    end
  end
  -- A symbol that is never defined is an error here at the end. llvm-mc leaves a fixup, or else refuses it at once.
  for number in pairs(is_llvm(tool) and listed or {}) do
    if refused[number] and codes[number] then
      listed[number], codes[number] = nil, nil
    else
      refused[number] = nil
    end
  end
  unit:free()
  local output =
    { listed = listed, above = above, refused = refused, level = "error", fails = fails, refuses_other = fails }
  output.rest = table.concat(rest, "\n")
  return output, codes
end

---The lines with a distance between labels, which is a number here and may be a fixup to llvm-mc.
---@param test tideasm.gen.Test
---@param codes table<integer, string>  of the lines that have no fixup
---@return table<integer, true>
local function with_distances(test, codes)
  local is_label, found = {}, {}
  for _, line in ipairs(test.lines) do
    is_label[line.code:match "^%s*([%w_.$]+):" or false] = true
  end
  for number in pairs(codes) do
    for word in test.lines[number].code:gmatch "[%w_.$]+:?" do
      found[number] = found[number] or is_label[word]
    end
  end
  return found
end

---@param run tideasm.gen.Run
---@param test tideasm.gen.Test
---@return tideasm.gen.Output  with only what reaches FileCheck
return function(run, test)
  local tool, codes = assert(run.tool), {}
  local output
  if tool.disassembles then
    for number, line in ipairs(test.lines) do
      codes[number] = line.role == "statement" and line.text:match "^[^#]*" or nil
    end
    output = disassembled(tool, codes)
  else
    output, codes = assembled(tool, test)
  end
  local is_disputed, first = dispute_finder(tool), math.huge
  local unknown = is_llvm(tool) and not tool.disassembles and with_distances(test, codes) or {}
  for number, reason in pairs(tool.disassembles and {} or output.refused) do
    local may_be_taken, is_taken = is_disputed("refusals", test.lines[number].code, reason)
    if may_be_taken then
      unknown[number], output.refused[number] = true, not is_taken and reason or nil
    else
      first, output.fails = math.min(first, number), true
    end
  end
  if output.fails and not tool.fails then
    local what = first < math.huge and "line " .. first or "the test"
    command.fail(command.BAD_INPUT, "this run refuses %s, so it needs 'not'", what)
  elseif tool.fails and not (output.fails or next(unknown)) then
    command.fail(command.BAD_INPUT, "this run refuses nothing, so its 'not' must go")
  end
  if run.reader then
    tool = assert(run.reader)
    output = disassembled(tool, codes)
  end
  output.unknown, output.disputed, output.rest = unknown, {}, output.rest:gsub("[ \t]+", " ")
  for number, line in pairs(output.listed) do
    local text, encoding = line:match "^(.-) *; (encoding: .*)"
    if text and (is_disputed("disassembly", text) or not tool.disassembles and is_disputed("listing", text)) then
      output.disputed[number], unknown[number] = encoding, tool.disassembles or unknown[number]
    end
  end
  if not tool.shows_errors then
    output.refused, output.refuses_other = {}, false
  end
  if tool.hides_listing then
    output.listed, output.disputed, output.rest = {}, {}, ""
  end
  return output
end
