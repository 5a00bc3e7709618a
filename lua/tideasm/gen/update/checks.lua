-- The checks that a test has: which line each is about, and whether it still holds.

local checks = {}

---@class tideasm.gen.Check
---@field prefix string
---@field pattern string
---@field level string?  "error" or "warning", if it asks for such a message
---@field holds boolean?
---@field is_other boolean?  it is left as it is
---@field leader tideasm.gen.Check?  the check that it continues, and whose fate it shares

local SUFFIXES = { [""] = true, NEXT = true, SAME = true, LABEL = true, DAG = true, NOT = true, EMPTY = true }

---@param text string
---@return string
local function squeezed(text)
  return (text:gsub("[ \t]+", " "))
end

---As FileCheck matches. Of its regular expressions only those for any text and for the line's end are understood.
---@param pattern string
---@param text string?
---@return boolean
local function matches(pattern, text)
  local at, stem = 1, pattern:match "^(.*){{%$}}$"
  for piece in text and (squeezed(stem or pattern):gsub("{{%.%*}}", "\n")):gmatch "[^\n]+" or function() end do
    local _, last = squeezed(text or ""):find(piece, at, true)
    if not last then
      return false
    end
    at = last + 1
  end
  return text ~= nil and (not stem or at > #squeezed(text))
end

---Reads the check in a line's comment, if it has one of these prefixes.
---@param text string
---@param prefixes table<string, any>
---@return tideasm.gen.Check?
---@return string? suffix
---@return string? code  before the comment
function checks.read(text, prefixes)
  for start, word, after in text:gmatch "()[/#;]+%s*([%w_-]+):()" do
    local prefix, suffix = word, ""
    if not prefixes[word] then
      prefix, suffix = word:match "^(.*)%-(%u+)$"
    end
    if prefix and prefixes[prefix] and SUFFIXES[suffix] then
      local pattern = text:match("^%s*(.*%S)", after) or ""
      local level = pattern:find("error:", 1, true) and "error"
        or pattern:find("warning:", 1, true) and "warning"
        or nil
      return { prefix = prefix, pattern = pattern, level = level }, suffix, text:sub(1, start - 1):match "^.*%S" or ""
    end
  end
end

---@param test tideasm.gen.Test
---@param check tideasm.gen.Check
---@param line tideasm.gen.Line?
---@return boolean
local function holds_for(test, check, line)
  if not (line and line.checks) or check.level and check.pattern:find "^[^%s]-:%d+:%S-: " then
    return false -- or it has a line's number, which would not move with the line
  end
  for _, run in ipairs(test.runs_of[check.prefix]) do
    local output = run.output
    local pattern = output.disputed[line.number] and check.pattern:match "encoding: .*" or check.pattern
    local is_met = check.level and output.refused[line.number]
      or not check.level and matches(pattern, output.listed[line.number])
    -- A line may have two errors, but a check that names no line is likelier to be about the next.
    local is_free = not line.covered[run] or check.level and check.pattern:find "@LINE"
    if not (is_free and (is_met or output.unknown[line.number])) then
      return false
    end
  end
  return true
end

---Whether it is about something that gets no checks from us: a warning, a label, a directive, or a macro's lines.
---@param test tideasm.gen.Test
---@param check tideasm.gen.Check
---@param subject tideasm.gen.Line?
---@return boolean
local function is_other(test, check, subject)
  for _, run in ipairs(test.runs_of[check.prefix]) do
    local output = run.output
    if check.level and check.level ~= output.level then
      return true
    elseif check.level and not (output.fails and subject and subject.role == "fixed") then
      return false
    elseif not check.level and not matches(check.pattern, output.rest) then
      return false
    end
  end
  return true
end

---Gives each check its `subject`, and each case its `checks`. A check may stand after its line or before it.
---@param test tideasm.gen.Test
function checks.judge(test)
  local lines, following, upcoming, previous = test.lines, {}, nil, nil
  for number = #lines, 1, -1 do
    following[number] = upcoming
    upcoming = lines[number].checks and lines[number] or upcoming
  end
  local last = {} ---@type table<string, tideasm.gen.Line>  by prefix
  for number, line in ipairs(lines) do
    local check = line.check
    previous = line.checks and line or previous
    if check then
      local offset, before = check.pattern:match "%[%[#?@LINE([+-]?%d*)%]%]", last[check.prefix]
      local goes_on = line.suffix == "SAME"
        or check.pattern:find "fixup %u"
        or line.suffix == "NEXT" and before and not check.level and (before.check.leader or before.check).level
      local subject
      if goes_on and before then
        check.leader, subject = before.check.leader or before.check, before.subject
      else
        local next_case = not offset and following[number] or nil
        subject = not offset and previous or offset and lines[number + (tonumber(offset) or 0)] or nil
        line.target = offset and subject
        if not holds_for(test, check, subject) and holds_for(test, check, next_case) then
          subject = next_case
        end
        check.holds = holds_for(test, check, subject)
        for _, run in ipairs(check.holds and test.runs_of[check.prefix] or {}) do
          assert(subject).covered[run] = true
        end
        check.is_other = not check.holds and is_other(test, check, subject)
      end
      last[check.prefix], line.subject = line, subject
      local leader = check.leader or check
      line.is_dropped = not (leader.holds or leader.is_other)
      if subject and subject.checks and not leader.is_other then
        table.insert(subject.checks, line)
      end
    end
  end
end

return checks
