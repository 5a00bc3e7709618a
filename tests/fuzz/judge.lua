-- Gives tests/fuzz/fuzzer.c the functions that try and change an input. A Lua error of tideasm's own is a finding,
-- though the command would only print it.
-- The first input for each is saved under $FUZZ_FINDINGS, and the search goes on.

local Session = require "tideasm.script.session"

local name, findings = os.getenv "FUZZ_TARGET", os.getenv "FUZZ_FINDINGS"
local target = require("tests.fuzz.targets")[name] or error "FUZZ_TARGET must name a function of tests/fuzz/targets.lua"

-- The collector cannot see how much a unit holds.
local RUNS_BETWEEN_COLLECTIONS = 100

local seen, runs, current = {}, 0, ""

local function record(problem)
  local place = problem:match "[%w_/]+%.lua:%d+" or "?"
  if not seen[place] then
    seen[place] = true
    io.stderr:write("finding: ", problem, "\n")
    if findings then
      local file <close> = assert(io.open(findings .. "lua-" .. place:gsub("[/:]", "-"), "wb"))
      file:write(current)
    end
  end
end

-- An error that is meant for a script has no position in tideasm by the time that it is shown, and nor has a slip.
-- So slips are caught earlier, by the words that only the interpreter uses.
local report = Session.report
rawset(Session, "report", function(session, problem)
  if type(problem) == "string" and problem:find "^<%l+>[%w_/]+%.lua:%d+: attempt to " then
    record(problem)
  end
  return report(session, problem)
end)

local function judge(bytes)
  current, runs = bytes, runs + 1
  local finished, told = pcall(target, bytes)
  local problem = not finished and tostring(told) or told and told:match "<tideasm>[%w_/]+%.lua:%d+: [^\n]*"
  -- A diagnostic quotes the input, into which libFuzzer copies the strings that it sees compared.
  if problem and not bytes:find("<tideasm>", 1, true) then
    record(problem)
  end
  if runs % RUNS_BETWEEN_COLLECTIONS == 0 then
    collectgarbage()
  end
end

return judge, require("tests.fuzz.mutate")[name]
