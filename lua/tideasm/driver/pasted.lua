-- Characters that come with text from a manual or a web page and look like those of a source. Nothing accepts them, so
-- they are sought only once there is an error, to name its cause.

local pasted = {}

local SPACE, DASH, NOTHING = "write a plain space", "write '-'", "remove it"

---@type { first: integer, last: integer?, name: string, fix: string }[]
local LOOKALIKES = {
  { first = 0xa0, name = "a no-break space", fix = SPACE },
  { first = 0x202f, name = "a narrow no-break space", fix = SPACE },
  { first = 0x2000, last = 0x200a, name = "a typographic space", fix = SPACE },
  { first = 0x3000, name = "a wide space", fix = SPACE },
  { first = 0x200b, last = 0x200f, name = "an invisible character", fix = NOTHING },
  { first = 0x2060, name = "an invisible character", fix = NOTHING },
  { first = 0xad, name = "a soft hyphen", fix = NOTHING },
  { first = 0xfeff, name = "a byte order mark", fix = NOTHING },
  { first = 0x2010, last = 0x2015, name = "a typographic dash", fix = DASH },
  { first = 0x2212, name = "a typographic dash for minus", fix = DASH },
  { first = 0x2018, last = 0x2019, name = "a typographic quote", fix = "write '" },
  { first = 0x201c, last = 0x201e, name = "a typographic quote", fix = 'write "' },
  { first = 0xd7, name = "a multiplication sign", fix = "write 'x' or '*'" },
  { first = 0xfb00, last = 0xfb04, name = "a ligature", fix = "write its letters" },
  { first = 0xff01, last = 0xff5e, name = "a full-width character", fix = "write it in ASCII" },
}

-- A byte that is no UTF-8 is read as Windows-1252, which is Latin-1 but for these.
local WINDOWS = { [0x91] = 0x2018, [0x92] = 0x2019, [0x93] = 0x201c, [0x94] = 0x201d, [0x96] = 0x2013, [0x97] = 0x2014 }

---Names the first lookalike in a text, with its fix.
---@param text string
---@return string?
local function describe(text)
  local at = text:find "[\128-\255]"
  while at do
    local is_utf8 = utf8.len(text, at, at)
    local point = is_utf8 and utf8.codepoint(text, at) or WINDOWS[text:byte(at)] or text:byte(at)
    for _, lookalike in ipairs(LOOKALIKES) do
      if point >= lookalike.first and point <= (lookalike.last or lookalike.first) then
        return ("%s (U+%04X), so %s"):format(lookalike.name, point, lookalike.fix)
      end
    end
    at = text:find("[\128-\255]", at + (is_utf8 and #utf8.char(point) or 1))
  end
end

---The same for a line, outside its strings and comments.
---@param line string?
---@param is_lua boolean?
---@return string?
local function in_line(line, is_lua)
  if line and line:find "[\128-\255]" then
    local code = line:gsub("\\.", ""):gsub("([\"']).-%1", "")
    for _, opener in ipairs(is_lua and { "%-%-" } or { ";", "//", "/%*", "^%s*#", "%s#%s", "%-%-%s" }) do
      code = code:sub(1, (code:find(opener) or 0) - 1)
    end
    return describe(code)
  end
end

---Adds the cause to an error if its line holds a lookalike, or the text that was assembled there, or a call on the way.
---@param diagnostic tideasm.Diagnostic
---@return tideasm.Diagnostic
function pasted.explain(diagnostic)
  if diagnostic.severity ~= "error" then
    return diagnostic
  end
  for index, remark in ipairs { diagnostic, table.unpack(diagnostic.notes or {}) } do
    -- Under the caret it counts even in a string, which may be the text of an `asm`.
    local found = remark.text and describe(remark.text:match("^[\128-\255]*", remark.column) or "")
      or in_line(remark.text, (remark.path or ""):lower():find "%.lua$" ~= nil)
      or in_line(remark.statement)
    if found then
      diagnostic.message = ("%s; %s holds %s"):format(diagnostic.message, index > 1 and "a call" or "the line", found)
      break
    end
  end
  return diagnostic
end

---The first line that holds a lookalike, counted from 0.
---@param text string
---@return integer?
function pasted.first_line(text)
  local count = 0
  for line in text:gmatch "([^\r\n]*)\r?\n?" do
    if in_line(line) then
      return count
    end
    count = count + 1
  end
end

---@class tideasm.Driver
---@field hidden_closers table<tideasm.Source, table<string, string>>?  for each file, a hint by directive

---For a block that is never closed: a hint if a lookalike keeps a closer in this file from being one, and else "".
---@param driver tideasm.Driver
---@param closer string
---@return string
function pasted.before_closer(driver, closer)
  local _, path, source = driver.unit.expansion:where()
  if not path then
    return ""
  end
  driver.hidden_closers = driver.hidden_closers or {}
  local hints = driver.hidden_closers[source]
  if not hints then
    hints = {}
    local count = 1
    for line in driver.unit.sources:text(source):gmatch "([^\r\n]*)\r?\n?" do
      local indent, word = line:match "^([%s\128-\255]+)(%.[%w_]+)"
      local found = indent and describe(indent)
      if found and not hints[word] then
        hints[word] = ("; the one in line %d follows %s"):format(count, found)
      end
      count = count + 1
    end
    driver.hidden_closers[source] = hints
  end
  return hints[closer] or ""
end

return pasted
