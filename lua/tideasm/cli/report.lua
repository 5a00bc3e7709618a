-- Diagnostics as text.

local lpeg = require "lpeg"

local report = {}

---@class tideasm.Diagnostic
---@field severity "error"|"warning"|"note"
---@field message string
---@field name string?  of a warning
---@field path string?  with line, column and width, unless it is about no source
---@field place string?  instead of those, in a file that is no source
---@field instruction string?  the one at that place
---@field line integer
---@field column integer
---@field width integer
---@field text string?  the line as written
---@field statement string?  what was assembled, where the line does not show it
---@field notes tideasm.Diagnostic[]?

local STYLES = { error = "1;31", warning = "1;35", note = "1;36", emphasis = "1", caret = "1;32" }

-- Of a longer line, only so many bytes on each side of the caret are shown.
local CONTEXT = 200

-- Most text is printable ASCII. Finding that out costs a small part of what gsub does, which counts with many warnings.
local ORDINARY = lpeg.R " ~" ^ 0 * -1

---@param style string
---@param text string
local function coloured(style, text)
  return ("\27[%sm%s\27[0m"):format(STYLES[style], text)
end

---@param text string
local function plain(_, text)
  return text
end

---Keeps a source's control characters from the terminal.
---@param text string
---@return string
local function printable(text)
  return ORDINARY:match(text) and text or (text:gsub("[\0-\8\11-\31\127]", "?"))
end

---@param remark tideasm.Diagnostic
---@param paint fun(style: string, text: string): string
---@return string
local function headline(remark, paint)
  local location = remark.path and ("%s:%d:%d:"):format(remark.path, remark.line, remark.column)
    or printable(remark.place or "tideasm") .. ":"
  local message = printable(remark.message) .. (remark.name and " [-W" .. remark.name .. "]" or "")
  local line = paint("emphasis", location)
    .. " "
    .. paint(remark.severity, remark.severity .. ":")
    .. " "
    .. message
    .. "\n"
  return remark.instruction and line .. remark.instruction .. "\n" or line
end

---The line, and a caret under the column. Tabs are kept and a UTF-8 character counts once, so that the two line up.
---@param remark tideasm.Diagnostic
---@param paint fun(style: string, text: string): string
---@return string
local function excerpt(remark, paint)
  local column = remark.column
  local before = remark.text:sub(math.max(column - CONTEXT, 1), column - 1)
  local after = remark.text:sub(column, column + CONTEXT)
  local indent = ORDINARY:match(before) and (" "):rep(#before) or before:gsub("[\128-\191]", ""):gsub("[^\t]", " ")
  local marked = after:sub(2, remark.width)
  local tail = ("~"):rep(#(ORDINARY:match(marked) and marked or marked:gsub("[\128-\191]", "")))
  return printable(before .. after) .. "\n" .. indent .. paint("caret", "^" .. tail) .. "\n"
end

---@param diagnostic tideasm.Diagnostic
---@param in_colour boolean?
---@return string
function report.format(diagnostic, in_colour)
  local paint = in_colour and coloured or plain
  local lines = { headline(diagnostic, paint), diagnostic.text and excerpt(diagnostic, paint) or "" }
  if diagnostic.statement then
    local note =
      { severity = "note", message = ("in the text '%s'"):format(diagnostic.statement:match "^%s*([^\r\n]*)") }
    lines[#lines + 1] = headline(setmetatable(note, { __index = diagnostic }), paint)
  end
  for _, note in ipairs(diagnostic.notes or {}) do
    lines[#lines + 1] = headline(note, paint)
  end
  return table.concat(lines)
end

return report
