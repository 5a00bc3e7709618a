-- The checks that a test has: which line each is about, and whether it still holds.

local checks = {}

---@class tideasm.gen.Check
---@field prefix string
---@field suffix string  such as NEXT, or empty
---@field pattern string
---@field level string?  "error" or "warning", if it asks for such a message
---@field holds boolean?
---@field is_other boolean?  it is about what gets no checks from us, and stays
---@field leader tideasm.gen.Check?  the check that it continues, and whose fate it shares

local SUFFIXES = { NEXT = true, SAME = true, LABEL = true, DAG = true, NOT = true, EMPTY = true, COUNT = true }

---As FileCheck matches, where each regular expression that fits `wildcard` stands for any text.
---@param pattern string
---@param text string  with its blanks squeezed
---@param at integer
---@param wildcard string
---@return integer?  where the match ends
local function match(pattern, text, at, wildcard)
  local stem = pattern:match "^(.*){{%$}}$"
  for piece in (stem or pattern):gsub("[ \t]+", " "):gsub(wildcard, "\n"):gmatch "[^\n]+" do
    local _, last = text:find(piece, at, true)
    if not last then
      return nil
    end
    at = last + 1
  end
  return (not stem or at > #text or text:sub(at, at) == "\n") and at or nil
end

---Reads the check that starts a line's comment, if it has one of these prefixes.
---@param text string
---@param prefixes table<string, any>
---@return tideasm.gen.Check?
---@return string? code  before the comment
function checks.read(text, prefixes)
  local start = math.min(text:find("//", 1, true) or #text + 1, text:find "[#;]" or #text + 1)
  local word, rest = text:match("^[/#;]+%s*([%w_-]+)[{%u}]*:%s*(.*)", start)
  local prefix, suffix = word, ""
  if word and not prefixes[word] then
    prefix, suffix = word:match "^(.*)%-(%u+)%-?%d*$"
  end
  if prefix and prefixes[prefix] and (suffix == "" or SUFFIXES[suffix]) then
    local pattern = rest:match "^.*%S" or ""
    local level = pattern:find("error:", 1, true) and "error" or pattern:find("warning:", 1, true) and "warning" or nil
    local check = { prefix = prefix, suffix = suffix, pattern = pattern, level = level }
    return check, text:sub(1, start - 1):match "^.*%S" or ""
  end
end

---Whether the check of a listing holds for a case. If so the case is covered, up to where the match ends.
---@param test tideasm.gen.Test
---@param check tideasm.gen.Check
---@param case tideasm.gen.Line?
---@param before tideasm.gen.Check?  the last with its prefix
---@return boolean
local function takes_listing(test, check, case, before)
  if not (case and case.covered) or check.suffix == "COUNT" or check.suffix == "NEXT" and test.is_rearranged then
    return false
  end
  local ends, number = {}, case.number
  for _, run in ipairs(test.runs_of[check.prefix]) do
    local output = run.output
    local text, above = output.listed[number], test.lines[output.above[number] or 0]
    local pattern = output.disputed[number] and check.pattern:match "encoding: .*" or check.pattern
    local is_next = above and above.covered[run] or not above and before and (before.is_other or before.leader)
    ends[run] = text and match(pattern, text:gsub(" +", " "), case.covered[run] or 1, "{{%.%*}}")
      or output.unknown[number] and not case.covered[run] and 1 << 30
    if not ends[run] or check.suffix == "NEXT" and not is_next then
      return false
    end
  end
  for run, at in pairs(ends) do
    case.covered[run] = at
  end
  return true
end

---The same for the check of a message. Only one that names its line may be a second for that.
---@param test tideasm.gen.Test
---@param check tideasm.gen.Check
---@param case tideasm.gen.Line?
---@param names_line boolean
---@return boolean
local function takes_refusal(test, check, case, names_line)
  if not (case and case.covered) then
    return false
  end
  for _, run in ipairs(test.runs_of[check.prefix]) do
    if not run.output.refused[case.number] or case.covered[run] and not names_line then
      return false
    end
  end
  for _, run in ipairs(test.runs_of[check.prefix]) do
    case.covered[run] = 1
  end
  return true
end

---The prefix under which a check of a label, a directive or a macro's lines holds: its own, or one for fewer runs.
---@param test tideasm.gen.Test
---@param check tideasm.gen.Check
---@return string?
local function prefix_for_rest(test, check)
  local matching = {}
  for _, run in ipairs(test.runs_of[check.prefix]) do
    local output = run.output
    local at = match(check.pattern, output.rest, output.last_match or 1, "{{.-}}+")
      or match(check.pattern, output.rest, 1, "{{.-}}+")
    matching[run], output.last_match = at, at or output.last_match
  end
  for _, prefix in ipairs(next(matching) and { check.prefix, table.unpack(test.prefixes) } or {}) do
    local fits = true
    for _, run in ipairs(test.runs_of[prefix]) do
      fits = fits and matching[run] ~= nil
    end
    if fits then
      return prefix
    end
  end
end

---@param test tideasm.gen.Test
---@param line tideasm.gen.Line
---@param check tideasm.gen.Check
---@param previous tideasm.gen.Line?  the case before it
---@param following tideasm.gen.Line?  and the one after it
local function judge_message(test, line, check, previous, following)
  local offset, absolute = check.pattern:match "%[%[#?@LINE([+-]?%d*)%]%]", check.pattern:match "^%S-:(%d+):%S*:"
  local output = test.runs_of[check.prefix][1].output
  if check.level ~= output.level then
    check.is_other = true
  elseif offset or absolute then
    line.target = test.lines[offset and line.number + (tonumber(offset) or 0) or tonumber(absolute)]
    line.subject, check.holds = line.target, takes_refusal(test, check, line.target, true)
    check.is_other = output.refuses_other and line.target and line.target.role == "fixed"
  else
    -- Several lines may be followed by all their checks.
    local case = previous
    while case and case.covered and not check.holds do
      line.subject, check.holds, case = previous, takes_refusal(test, check, case, false), test.lines[case.number - 1]
    end
    if not check.holds and takes_refusal(test, check, following, false) then
      line.subject, check.holds = following, true
    end
    check.is_other = not check.holds and output.refuses_other
  end
end

---Gives each check its `subject`, and each case its `checks`. A check may stand after its line or before it.
---@param test tideasm.gen.Test
function checks.judge(test)
  local lines, following, upcoming, previous = test.lines, {}, nil, nil
  for number = #lines, 1, -1 do
    following[number] = upcoming
    upcoming = lines[number].checks and lines[number] or upcoming
  end
  local last, subjects = {}, {} -- by prefix
  for number, line in ipairs(lines) do
    local check = line.check
    previous = line.checks and line or previous
    if check then
      local before = last[check.prefix]
      local goes_on = check.suffix == "SAME"
        or check.pattern:find "fixup %u"
        or check.suffix == "NEXT" and before and not check.level and (before.leader or before).level
      if goes_on and before then
        check.leader, line.subject = before.leader or before, subjects[check.prefix]
      elseif check.level then
        judge_message(test, line, check, previous, following[number])
      elseif takes_listing(test, check, previous, before) then
        line.subject, check.holds = previous, true
      elseif takes_listing(test, check, following[number], before) then
        line.subject, check.holds = following[number], true
      end
      local prefix = not (check.leader or check.level or check.holds) and prefix_for_rest(test, check)
      if prefix then
        line.text = line.text:gsub((check.prefix:gsub("%-", "%%-")), prefix, 1)
        check.prefix, check.is_other = prefix, true
      end
      local leader = check.leader or check
      last[check.prefix], subjects[check.prefix] = check, line.subject
      line.is_dropped = not (leader.holds or leader.is_other)
      if leader.holds then
        table.insert(line.subject.checks, line)
      end
    end
  end
end

return checks
