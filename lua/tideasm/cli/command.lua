-- What the commands share: their statuses, their common flags, and making a unit and taking its output.

local core = require "tideasm.core"

---A command is a module in tideasm/cli/commands/ that returns this. It has -help and the lists of processors and
---attributes without asking.
---@class tideasm.Command
---@field usage string
---@field flags tideasm.Flag[]
---@field run fun(given: table): integer  takes what flags.parse gives, and returns the status

local command = { DONE = 0, BAD_INPUT = 1, BAD_USAGE = 2 }

---@type table<string, tideasm.Flag>
command.flags = {
  mcpu = {
    name = "mcpu",
    value = "CPU",
    help = "the processor, such as gfx900 or gfx90a:xnack-; -mcpu=help lists them",
  },
  mattr = { name = "mattr", value = "+A,-B", many = true, help = "turn modes on or off; -mattr=help lists them" },
  o = { name = "o", value = "FILE", joined = true, help = "the output; standard output by default" },
  show_encoding = { name = "show-encoding", help = "show each instruction's bytes in the listing" },
  addresses = { name = "addresses", help = "show each instruction's address in the listing, also as label+0x6c" },
  list = { name = "list", help = "only print the code objects and the kernels that the file holds" },
  kernel = { name = "kernel", value = "PATTERN", help = "leave out the kernels that do not match; * and ? are wild" },
  index = {
    name = "index",
    value = "N",
    help = "of the file's code objects, take the one that -list gives this number",
  },
}

-- The driver reports an error that it catches by its `tostring`, at the current line.
local Failure = {
  __tostring = function(failure)
    return failure.message
  end,
}

---Ends the command with a message about no line of a source.
---@param status integer
---@param format string
function command.fail(status, format, ...)
  error(setmetatable({ status = status, severity = "error", message = format:format(...) }, Failure))
end

---What was raised, by `fail` or otherwise, as a diagnostic with a status.
---@param problem any
---@return tideasm.Diagnostic|{ status: integer }
function command.failure(problem)
  return type(problem) == "table" and problem
    or { status = command.BAD_INPUT, severity = "error", message = tostring(problem) }
end

---@param diagnostics tideasm.Diagnostic[]
---@return string  as standard error is to get them
function command.format(diagnostics)
  local in_colour = core.errors_go_to_terminal() and (os.getenv "NO_COLOR" or "") == "" and os.getenv "TERM" ~= "dumb"
  local texts = {}
  for i, diagnostic in ipairs(diagnostics) do
    texts[i] = core.format_diagnostic(diagnostic, in_colour)
  end
  return table.concat(texts)
end

---@param diagnostics tideasm.Diagnostic[]
function command.show(diagnostics)
  io.stderr:write(command.format(diagnostics))
end

---@param unit tideasm.Unit
---@return fun(): tideasm.Diagnostic?
function command.diagnostics(unit)
  local index = 0
  return function()
    index = index + 1
    local diagnostic = unit.diagnostics:get(index)
    return diagnostic and require("tideasm.driver.pasted").explain(diagnostic)
  end
end

---Standard error has no buffer, so they are written in batches.
---@param unit tideasm.Unit
function command.show_all(unit)
  local batch = {}
  for diagnostic in command.diagnostics(unit) do
    batch[#batch + 1] = diagnostic
    if #batch == 64 then
      command.show(batch)
      batch = {}
    end
  end
  if batch[1] then
    command.show(batch)
  end
end

---@param what string
---@param name string
---@param known string[]
---@param flag string
function command.fail_unknown(what, name, known, flag)
  local hint = core.suggest(name, known)
  command.fail(command.BAD_USAGE, "unknown %s '%s'%s", what, name, hint ~= "" and hint or "; " .. flag .. " lists them")
end

---Sets the modes that follow the processor in a target id, as in gfx90a:xnack-.
---@param unit tideasm.Unit
---@param id string
local function set_id_modes(unit, id)
  local seen = {}
  for mode in id:gmatch ":([^:]*)" do
    local name, sign = mode:match "^(%a+)([+-])$"
    if name ~= "xnack" and name ~= "sramecc" or seen[name] then
      command.fail(command.BAD_USAGE, "'%s' is no target id: it takes :sramecc and :xnack, each once, with + or -", id)
    elseif not select(2, unit:set_attribute(name, sign == "+")) then
      command.fail(command.BAD_USAGE, "'%s' is no target id: %s has no %s mode", id, id:match "^[^:]*", name)
    end
    seen[name] = true
  end
end

---@param given table
function command.expect_processor(given)
  if not given.mcpu then
    command.fail(command.BAD_USAGE, "no processor is named; give one with -mcpu, such as -mcpu=gfx900")
  end
end

---A unit for the target that -mcpu and -mattr name.
---@param given table
---@param is_listed boolean  whether it keeps a listing
---@return tideasm.Unit
function command.new_unit(given, is_listed)
  command.expect_processor(given)
  local listing = not is_listed and "none" or given["show-encoding"] and "encodings" or "text"
  local processor = given.mcpu:match "^[^:]*"
  local unit = core.new(processor, listing, given["no-warn"], given.annotate)
  if not unit then
    command.fail_unknown("processor", processor, core.processors(), "-mcpu=help")
  end
  ---@cast unit tideasm.Unit
  if given.addresses then
    unit.listing:show_addresses()
  end
  if processor ~= given.mcpu then
    set_id_modes(unit, given.mcpu)
  end
  for _, list in ipairs(given.mattr or {}) do
    for sign, name in list:gmatch "([+-]?)([^,]+)" do
      if not unit:set_attribute(name, sign ~= "-") then
        command.fail_unknown("attribute", name, core.attributes(), "-mattr=help")
      end
    end
  end
  return unit
end

---The paths of the input and the output, each nil for the standard one.
---@param given table
---@return string? input
---@return string? output
function command.paths(given)
  return given[1] ~= "-" and given[1] or nil, given.o ~= "-" and given.o or nil
end

---@param output string?
---@param input string?  nil for standard input
function command.protect_input(output, input)
  if output and core.is_same_file(output, input) then
    command.fail(command.BAD_USAGE, "the output '%s' is also an input", output)
  end
end

---Passes on what was read, or fails with the reason why nothing was.
---@generic T
---@param path string?  nil for standard input
---@param contents T?
---@param problem string?
---@return T
function command.check_read(path, contents, problem)
  return contents or command.fail(command.BAD_INPUT, "cannot read '%s': %s", path or "<stdin>", problem)
end

local EPIPE = 32

---Writes a file whole or not at all, as `produce` hands over its pieces. A pipe that closes ends that quietly.
---@param path string?  nil for standard output
---@param produce fun(write: fun(text: string): boolean)  `write` tells whether to go on
function command.stream(path, produce)
  local function check(done, problem, number)
    if not done and number ~= EPIPE then
      command.fail(command.BAD_INPUT, "cannot write '%s': %s", path or "<stdout>", problem)
    end
    return done
  end
  local output <close> = check(core.open_output(path))
  produce(function(text)
    return check(output:write(text)) or false
  end)
  check(output:commit())
end

---@param path string?  nil for standard output
---@param text string
function command.write_text(path, text)
  command.stream(path, function(write)
    write(text)
  end)
end

---As Lua's `print`, which would not notice a full disk.
---@param line string
function command.print(line)
  io.stdout:flush()
  command.write_text(nil, line .. "\n")
end

---Prints to standard error, which leaves standard output to a listing or a JSON document.
---@param line string
function command.print_aside(line)
  io.stderr:write(line, "\n")
end

---@param unit tideasm.Unit
---@param filetype string
---@param output string?
---@param system string?
function command.write(unit, filetype, output, system)
  local written, problem = unit:write(filetype, output, system or "none")
  if not written then
    command.fail(command.BAD_INPUT, "cannot write '%s': %s", output or "<stdout>", problem)
  end
end

return command
