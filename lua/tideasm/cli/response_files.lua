-- @FILE on the command line stands for the words in that file, as in clang and llvm-mc.

local command = require "tideasm.cli.command"
local grammar = require "tideasm.directives.grammar"
local lpeg = require "lpeg"

local fail, BAD_USAGE = command.fail, command.BAD_USAGE

local MOST_FILES, MOST_MIB = 1000, 16
local ENOENT = 2

local blank, escaped = lpeg.S " \t\r\n", lpeg.P "\\" / "" * 1

---@param mark string
local function quoted(mark)
  local quote = lpeg.P(mark) / ""
  return quote * (escaped + (1 - lpeg.P(mark))) ^ 0 * quote ^ -1
end

local word = lpeg.Cs((escaped + quoted '"' + quoted "'" + (1 - blank)) ^ 1)
local WORDS = grammar.compiled(lpeg.P "\xef\xbb\xbf" ^ -1 * blank ^ 0 * lpeg.Ct((word * blank ^ 0) ^ 0))

---@param path string
---@param room integer  in bytes
---@return string?  nil if there is no such file
local function read(path, room)
  local file <close>, problem, number = io.open(path, "rb")
  if number == ENOENT then
    return nil
  elseif not file then
    return fail(BAD_USAGE, "cannot read the response file %s", problem)
  end
  local text, reason = file:read(room + 1)
  if reason then
    fail(BAD_USAGE, "cannot read the response file %s: %s", path, reason)
  elseif text and #text > room then
    fail(BAD_USAGE, "with '%s' the response files pass the limit of %d MiB", path, MOST_MIB)
  elseif text and text:find "\0" then
    fail(BAD_USAGE, "the response file '%s' holds a NUL byte, so it is not text in ASCII or UTF-8", path)
  end
  return text or ""
end

---A word that names no file stays as it is.
---@param arguments string[]
---@return string[] words
---@return string[] paths  of the files that were read
return function(arguments)
  local words, open, paths, room = {}, {}, {}, MOST_MIB << 20
  local function add(list)
    for _, argument in ipairs(list) do
      local path = argument:match "^@(.+)"
      local text = path and read(path, room)
      if not text then
        words[#words + 1] = argument
      elseif open[path] then
        fail(BAD_USAGE, "the response file '%s' includes itself", path)
      elseif #paths == MOST_FILES then
        fail(BAD_USAGE, "'%s' passes the limit of %d response files", path, MOST_FILES)
      else
        open[path], paths[#paths + 1], room = true, path, room - #text
        add(WORDS:match(text))
        open[path] = nil
      end
    end
  end
  add(arguments)
  return words, paths
end
