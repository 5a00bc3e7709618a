-- What a RUN line prints for each line of its test.

local Catalog = require "tideasm.gen.catalog"
local assemble = require "tideasm.cli.commands.assemble"
local binary = require "tideasm.binary"
local command = require "tideasm.cli.command"
local disputes = require "tideasm.gen.disputes"
local flags = require "tideasm.cli.flags"

---@class tideasm.gen.Output
---@field listed table<integer, string>  the first instruction of a line
---@field disputed table<integer, string?>  its encoding alone, where llvm-mc may spell the text otherwise
---@field refused table<integer, string>  why
---@field unknown table<integer, true>  llvm-mc may take what is refused here, or decode it otherwise
---@field level "error"|"warning"  of a refusal
---@field rest string  all else that is listed
---@field fails boolean?  the tool's status is not 0

local COMMENT_COLUMN = 40 -- after the tab

---@param tool tideasm.gen.Tool
---@return table
local function flags_of(tool)
  local given = flags.parse(assemble.flags, tool.flags)
  given.mcpu = given.mcpu or "gfx600" -- as llvm-mc has it
  return given
end

---@param tool tideasm.gen.Tool  that prints it
---@param text string
---@param encoding string?
---@return string
local function spell(tool, text, encoding)
  local padding = (" "):rep(tool.is_unpadded and 1 or math.max(COMMENT_COLUMN - #text, 1))
  return tool.shows_encoding and encoding and ("%s%s; encoding: [%s]"):format(text, padding, encoding) or text
end

---A function that tells whether llvm-mc may differ on an instruction.
---@param tool tideasm.gen.Tool
---@return fun(kind: string, text: string, reason: string?): boolean
local function dispute_finder(tool)
  local catalog, forms_of, finders = Catalog.new(flags_of(tool)), {}, {}
  for _, form in ipairs(tool.name:find "tideasm$" and {} or catalog.forms) do
    for _, name in ipairs(form.mnemonics) do
      forms_of[name] = forms_of[name] or {}
      table.insert(forms_of[name], form)
    end
  end
  catalog.unit:free()
  return function(kind, text, reason)
    finders[kind] = finders[kind] or disputes.finder(catalog.target, kind)
    for _, form in ipairs(forms_of[text:match "[%w_]+" or ""] or {}) do
      if finders[kind]({ text = text, reason = reason, format = form.format }, form) then
        return true
      end
    end
    return false
  end
end

---@param tool tideasm.gen.Tool
---@param codes table<integer, string>  bytes as numbers, by line
---@return tideasm.gen.Output
local function disassembled(tool, codes)
  local unit = command.new_unit(flags_of(tool), false)
  local output = { listed = {}, refused = {}, level = "warning", rest = "" }
  for number, code in pairs(codes) do
    local numbers = {}
    for word in code:gmatch "[^%s,%[%]]+" do
      local value = math.tointeger(tonumber(word:match "^0(%d+)$" or word, word:find "^0%d+$" and 8 or nil))
      if not (value and value >= 0 and value <= 255) then
        command.fail(command.BAD_INPUT, "'%s' in line %d is no byte", word, number)
      end
      numbers[#numbers + 1] = string.char(value)
    end
    local bytes, at = table.concat(numbers), 0
    while at < #bytes and not output.refused[number] do
      local line, size = binary.decode(unit, bytes, at, #bytes)
      if not line then
        output.refused[number], output.fails = "no instruction", output.fails or code:find "%[" ~= nil
      elseif at == 0 then
        local encoding = (",0x%02x"):rep(size):format(bytes:byte(1, size)):sub(2)
        output.listed[number] = spell(tool, line:match "^\t(.*)", encoding)
      end
      at = at + size
    end
  end
  unit:free()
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
  local unit, listed, refused, codes, rest = driver.unit, {}, {}, {}, {}
  local function is_own(path, number)
    return path == test.path and test.lines[number] and test.lines[number].role == "statement"
  end
  unit:prepare("asm", system)
  for line in unit:output("asm", system):gmatch "[^\n]+" do
    local text, encoding, path, digits = line:match "^\t(.*%S) +; encoding: %[(%S*)%] ; (.*):(%d+)$"
    local number = math.tointeger(digits)
    if number and is_own(path, number) and not listed[number] then
      listed[number], codes[number] = spell(tool, text, encoding), not encoding:find "%u" and encoding or nil
    else
      rest[#rest + 1] = text and spell(tool, text, encoding) or line
    end
  end
  local fails = false
  for found in command.diagnostics(unit) do
    if found.severity == "error" and is_own(found.path, found.line) then
      refused[found.line] = found.message
    elseif found.severity == "error" then
      fails = true
    end
  end
  unit:free()
  return { listed = listed, refused = refused, level = "error", rest = table.concat(rest, "\n"), fails = fails }, codes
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
  local is_disputed, unknown, first = dispute_finder(tool), {}, math.huge
  for number, reason in pairs(tool.disassembles and {} or output.refused) do
    if is_disputed("refusals", test.lines[number].code, reason) then
      unknown[number] = true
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
    tool, output = run.reader, disassembled(run.reader, codes)
  end
  output.unknown, output.disputed = unknown, {}
  for number, line in pairs(output.listed) do
    local text, encoding = line:match "^(.-) *; (encoding: .*)"
    if text and is_disputed("disassembly", text) then
      output.disputed[number], unknown[number] = encoding, tool.disassembles
    end
  end
  output.refused = tool.shows_errors and output.refused or {}
  if tool.hides_listing then
    output.listed, output.disputed, output.rest = {}, {}, ""
  end
  return output
end
