-- Brings the checks of a lit test up to date. Those that hold stay as they are written.

local checks = require "tideasm.gen.update.checks"
local command = require "tideasm.cli.command"
local output_of = require "tideasm.gen.update.output"
local runs = require "tideasm.gen.update.runs"

---A statement for which some run lists an instruction or a refusal is a case, and has the last three fields.
---@class tideasm.gen.Line
---@field text string
---@field number integer?  as it was read
---@field role "blank"|"comment"|"check"|"statement"|"fixed"|nil  the last is of RUN lines, directives and macros
---@field code string?  before its comment
---@field check tideasm.gen.Check?
---@field subject tideasm.gen.Line?  which that is about
---@field target tideasm.gen.Line?  whose number that has
---@field is_dropped boolean?
---@field checks tideasm.gen.Line[]?
---@field covered table<tideasm.gen.Run, integer>?  up to where checks match
---@field key string?  to sort an instruction by

---@class tideasm.gen.Test
---@field path string
---@field text string
---@field lines tideasm.gen.Line[]
---@field marker string  that starts a comment
---@field runs tideasm.gen.Run[]  those that are understood
---@field prefixes string[]  that only those have, the most shared first
---@field runs_of table<string, tideasm.gen.Run[]>  by those prefixes
---@field is_rearranged boolean?
---@field say fun(number: integer, severity: string, message: string)

local MOST_RUNS = 100
local UNUSED = "NOTE: FileCheck wants a check for each prefix."
local OPENS = { macro = true, rept = true, rep = true, irp = true, irpc = true, amdgpu_metadata = true }
local CLOSES = { endm = true, endmacro = true, endr = true, end_amdgpu_metadata = true }

---@param texts string[]
---@return tideasm.gen.Line[]
local function lines_of(texts)
  local lines = {}
  for number, text in ipairs(texts) do
    lines[number] = { text = text, number = number }
  end
  return lines
end

---@param test tideasm.gen.Test
---@param found tideasm.gen.Run[]
local function index_prefixes(test, found)
  local runs_of, order = {}, {}
  for _, run in ipairs(found) do
    test.runs[#test.runs + 1] = run.tool and run or nil
    for _, prefix in ipairs(run.prefixes) do
      local sharing = runs_of[prefix] or { place = #order }
      runs_of[prefix], order[#order + 1] = sharing, not runs_of[prefix] and prefix or nil
      sharing[#sharing + 1], sharing.is_foreign =
        sharing[#sharing] ~= run and run or nil, sharing.is_foreign or not run.tool
    end
  end
  for _, prefix in ipairs(order) do
    if not runs_of[prefix].is_foreign then
      test.runs_of[prefix], test.prefixes[#test.prefixes + 1] = runs_of[prefix], prefix
    end
  end
  table.sort(test.prefixes, function(a, b)
    local one, other = runs_of[a], runs_of[b]
    return #one > #other or #one == #other and one.place < other.place
  end)
end

---@param test tideasm.gen.Test
local function give_roles(test)
  local depth, in_comment = 0, false
  for _, line in ipairs(test.lines) do
    local text = line.text
    local check, code = checks.read(line.role and "" or text, test.runs_of)
    line.code = code or text:gsub("//.*", ""):gsub("^%s*#.*", ""):gsub("[#;].*", "")
    local directive = line.code:lower():match "^%s*%.([%w_]+)" or false
    depth = depth + (OPENS[directive] and 1 or 0)
    if check and check.suffix ~= "NOT" and check.suffix ~= "EMPTY" and check.pattern ~= "{{.*}}" and depth == 0 then
      line.check = check
    end
    in_comment = in_comment or line.code:find "^%s*/%*" ~= nil
    line.role = line.role
      or (depth > 0 or in_comment or directive and not line.code:find "^%s*[%w_.]+:") and "fixed"
      or line.code:find "%S" and "statement"
      or line.check and "check"
      or check and "fixed"
      or text:find "%S" and "comment"
      or "blank"
    in_comment = in_comment and not text:find("*/", 1, true)
    depth = math.max(depth - (CLOSES[directive] and 1 or 0), 0)
  end
end

---A run that has messages is checked for those alone, as the order of two streams is not fixed.
---@param run tideasm.gen.Run
---@param case tideasm.gen.Line
---@return string?
local function wanted(run, case)
  local output, number = run.output, case.number
  if output.unknown[number] and (next(case.covered) or output.listed[number]) then
    return nil -- where llvm-mc may differ, only a line with no checks yet gets one, for its refusal
  end
  return output.refused[number] and (":[[@LINE]]:{{[0-9]+}}: %s:"):format(output.level)
    or not (next(output.refused) or output.refuses_other) and (output.disputed[number] or output.listed[number])
    or nil
end

---Checks for the runs that are not covered, with as few prefixes as will do. Where texts differ, bytes may agree.
---@param test tideasm.gen.Test
---@param case tideasm.gen.Line
---@param covered table<tideasm.gen.Run, any>  grows
---@return tideasm.gen.Line[]
local function cover(test, case, covered)
  local made = {}
  for _, part in ipairs { ".+", "encoding: .*" } do
    for _, prefix in ipairs(test.prefixes) do
      local sharing = test.runs_of[prefix]
      local pattern = not covered[sharing[1]] and (wanted(sharing[1], case) or ""):match(part)
      for i = 2, pattern and #sharing or 0 do
        local own = not covered[sharing[i]] and (wanted(sharing[i], case) or ""):match(part)
        pattern = own == pattern and pattern
      end
      for i = 1, pattern and #sharing or 0 do
        covered[sharing[i]] = true
      end
      made[#made + 1] = pattern
          and {
            text = ("%s %s: %s"):format(test.marker, prefix, pattern),
            role = "check",
            check = { prefix = prefix, suffix = "", pattern = pattern },
            subject = case,
            target = case,
          }
        or nil
    end
  end
  return made
end

---Drops a case's checks of the listing unless they are whole, and gives the checks that are to follow it.
---@param test tideasm.gen.Test
---@param case tideasm.gen.Line
---@return tideasm.gen.Line[]
local function renew(test, case)
  local function lacking(covered)
    local list = {}
    for _, run in ipairs(test.runs) do
      list[#list + 1] = not covered[run] and wanted(run, case) and run.line or nil
    end
    return list
  end
  local function is_settled(run)
    return not run.output.listed[case.number] or run.output.unknown[case.number]
  end
  local old, covered, made = lacking(case.covered), {}, {}
  if old[1] then
    for _, run in ipairs(test.runs) do
      covered[run] = is_settled(run) and case.covered[run] or nil
    end
    made = cover(test, case, covered)
  end
  local is_better = #lacking(covered) < #old
  for _, line in ipairs(is_better and case.checks or {}) do
    line.is_dropped = not is_settled(test.runs_of[line.check.prefix][1])
  end
  local left = (is_better and lacking(covered) or old)[1]
  if left then
    test.say(case.number, "warning", ("no prefix can check this for the run in line %d; give it its own"):format(left))
  end
  return is_better and made or {}
end

---@param test tideasm.gen.Test
---@return tideasm.gen.Line[]
local function renewed_lines(test)
  local after, lines = {}, {}
  for _, case in ipairs(test.lines) do
    local made = case.checks and renew(test, case) or {}
    -- They follow the checks that stay, which may be tied to each other.
    local last = case
    for _, line in ipairs(made[1] and case.checks or {}) do
      last = not line.is_dropped and line.number > last.number and line or last
    end
    after[last] = made[1] and made or after[last]
  end
  for _, line in ipairs(test.lines) do
    if line.is_dropped and line.role ~= "check" then
      line.text, line.check, line.subject, line.target, line.is_dropped = line.code, nil, nil, nil, nil
    end
    lines[#lines + 1] = not line.is_dropped and line or nil
    table.move(after[line] or {}, 1, #(after[line] or {}), #lines + 1, lines)
  end
  return lines
end

---FileCheck refuses a prefix that no check has, so each gets one at the end that always matches.
---@param test tideasm.gen.Test
---@param lines tideasm.gen.Line[]
---@return string[]
local function texts_of(test, lines)
  local texts, number_of, is_used, unused = {}, {}, {}, {}
  for number, line in ipairs(lines) do
    number_of[line] = number
  end
  for number, line in ipairs(lines) do
    local check = line.check or line.role == "fixed" and checks.read(line.text, test.runs_of)
    local target, text = line.target and number_of[line.target], line.text
    if target and not text:find "@LINE" then
      text = text:gsub(":%d+:", ":" .. target .. ":", 1)
    elseif target and not (line.number and target - number == line.target.number - line.number) then
      text = text:gsub("@LINE[+-]?%d*", ("@LINE%+d"):format(target - number), 1)
    end
    texts[number] = text
    is_used[check and check.prefix or false] = true
  end
  for _, prefix in ipairs(test.prefixes) do
    for _, run in ipairs(not is_used[prefix] and test.runs_of[prefix] or {}) do
      if not (is_used[prefix] or run.checker:find "allow%-unused%-prefixes") then
        unused[#unused + 1], is_used[prefix] = ("%s %s: {{.*}}"):format(test.marker, prefix), true
      end
    end
  end
  if unused[1] and not (texts[#texts]:find ": {{%.%*}}$") then
    texts[#texts + 1] = test.marker .. " " .. UNUSED
  end
  return table.move(unused, 1, #unused, #texts + 1, texts)
end

---Raises as command.fail does, with the line of the run in `number`.
---@param path string
---@param text string
---@param given table  with the flags sort, unique and round-trip
---@param say fun(number: integer, severity: string, message: string)
---@return string
return function(path, text, given, say)
  local ending, texts = text:match "\r?\n" or "\n", {}
  for line in (text:find "\n$" and text or text .. "\n"):gmatch "([^\n]*)\n" do
    texts[#texts + 1] = line:gsub("\r$", "")
  end
  local before = table.concat(texts, "\n")
  texts = given["round-trip"] and runs.add_round_trips(lines_of(texts)) or texts
  local lines = lines_of(texts)
  local found, marker = runs.read(lines)
  ---@type tideasm.gen.Test
  local test = {
    path = path,
    text = table.concat(texts, "\n") .. "\n",
    lines = lines,
    marker = marker or "//",
    runs = {},
    prefixes = {},
    runs_of = {},
    is_rearranged = given.sort or given.unique,
    say = say,
  }
  index_prefixes(test, found)
  if not test.runs[1] then
    command.fail(command.BAD_INPUT, "no RUN line pipes a listing of llvm-mc or tideasm into FileCheck")
  elseif #test.runs > MOST_RUNS then
    command.fail(command.BAD_INPUT, "the test passes the limit of %d RUN lines", MOST_RUNS)
  end
  give_roles(test)
  for _, run in ipairs(found) do
    if run.tool then
      local is_done, output = pcall(output_of, run, test)
      if not is_done then
        local failure = command.failure(output)
        failure.line = run.line
        error(failure)
      end
      run.output = output
    else
      say(run.line, "warning", "this run is not understood, so the checks with its prefixes stay as they are")
    end
  end
  for number, line in ipairs(lines) do
    for _, run in ipairs(line.role == "statement" and test.runs or {}) do
      local listed = run.output.listed[number]
      if listed or run.output.refused[number] or run.output.unknown[number] then
        line.checks, line.covered = line.checks or {}, line.covered or {}
        line.key = line.key or run.tool.disassembles and listed or line.code:gsub("%s+", " "):match "^ ?([%w%[].*)"
      end
    end
  end
  checks.judge(test)
  lines = renewed_lines(test)
  texts = texts_of(test, test.is_rearranged and require "tideasm.gen.update.arrange"(lines, given) or lines)
  return table.concat(texts, "\n") == before and text or table.concat(texts, ending) .. ending
end
