-- The depfile of -MD: a rule for make or ninja that lists every file that an assembly read.

local command = require "tideasm.cli.command"
local core = require "tideasm.core"

local depfile = {}

---@param path string
---@return string
local function escaped(path)
  if path:find "[\r\n]" then
    command.fail(command.BAD_INPUT, "a depfile cannot name '%s', which holds a line break", path)
  end
  return (path:gsub("(\\*)([ \t#:])", "%1%1\\%2"):gsub("%$", "$$"))
end

---@param path string
---@param extension string
---@return string
local function with_extension(path, extension)
  return path:gsub("%.[^./]*$", "") .. extension
end

---@param given table
---@param inputs string[]
function depfile.write(given, inputs)
  local input, output = command.paths(given)
  local target = output or input and with_extension(input:match "[^/]*$", ".o")
  if not target and not (given.MF and given.MT[1]) then
    command.fail(command.BAD_USAGE, "a depfile needs the name of the output; give it with -o")
  end
  ---@cast target string
  local path = given.MF or with_extension(target, ".d")
  if output and (path == output or core.is_same_file(path, output)) then
    command.fail(command.BAD_USAGE, "'%s' is both the output and the depfile", path)
  end
  command.protect_input(path, input)
  local rule, phony = { (given.MT[1] and table.concat(given.MT, " ") or escaped(target)) .. ":" }, {}
  for _, read in ipairs(inputs) do
    command.protect_input(path, read)
    rule[#rule + 1] = escaped(read)
    phony[#phony + 1] = given.MP and read ~= input and escaped(read) .. ":\n" or nil
  end
  local text = table.concat(rule, " \\\n  "):gsub(" \\\n ", "", 1) .. "\n" .. table.concat(phony)
  command.write_text(path ~= "-" and path or nil, text)
end

return depfile
