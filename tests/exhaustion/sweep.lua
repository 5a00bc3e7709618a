-- Runs a job once for each allocation or write in it, with that one failing. Each run must give the right files, or
-- else say what ran out and leave the earlier ones.

local command = require "tests.support.command"
local jobs = require "tests.exhaustion.jobs"

local sweep = {}

local BUILT = command.path:match "^.*/" .. "tests/exhaustion/"
local STAGE = require("tests.support.installed").prefix
local MODULE = io.popen "pwd":read "l" .. "/tests/exhaustion/module.lua"
local EARLIER = "the earlier file"
local CAUSES = { allocation = "memory", write = "No space left on device", module = "memory" }

-- Lua collects its garbage and asks again, so only two failures in a row are sure to reach it.
local FOR_GOOD = 1 << 30
local COUNTS = { allocation = { 1, 2, FOR_GOOD }, write = { 1 }, module = { 1, FOR_GOOD } }

-- Stock Lua allocates each of its objects apart, so there are too many to take all. Those of the module's C are all
-- taken, as a kind of their own.
local MOST_IN_STOCK_LUA = 1500

local function read(path)
  local file <close> = io.open(path, "rb")
  return file and file:read "a"
end

local function write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
end

local function shell(line)
  local pipe = assert(io.popen(line))
  return pipe:read "a", select(3, pipe:close())
end

local function line_of(job)
  if job.host == "library" then
    return ("'%shost' %s %s %s"):format(BUILT, job.input, job.output, job.flags)
  elseif job.host == "module" then
    local paths = ("LUA_PATH_5_4='%s/share/lua/5.4/?.lua' LUA_CPATH_5_4='%s/lib/lua/5.4/?.so'"):format(STAGE, STAGE)
    return ("%s %s '%s' %s %s"):format(paths, arg[-1], MODULE, job.input, job.output)
  end
  local output = (job.prints or job.names) and "" or "-o " .. job.output
  return ("'%s-dynamic' %s %s %s"):format(command.path, job.flags, job.input, output)
end

local function run(folder, job, kind, first, count)
  local settings = ("FAIL_KIND=%s FAIL_FIRST=%d FAIL_COUNT=%d"):format(kind, first, count)
  local preload = ("ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD='%sshim.so'"):format(BUILT)
  for _, name in ipairs { job.output, job.depfile } do
    write(folder .. name, EARLIER)
  end
  local format = "ulimit -t 10; cd '%s' && %s %s %s >stdout 2>stderr; status=$?; echo .tideasm*; exit $status"
  local hidden, status = shell(format:format(folder, settings, preload, line_of(job)))
  return {
    status = status,
    stdout = read(folder .. "stdout"),
    stderr = read(folder .. "stderr"),
    output = read(folder .. (job.prints and status == 0 and "stdout" or job.output)),
    depfile = job.depfile and read(folder .. job.depfile),
    has_litter = hidden ~= ".tideasm*\n",
  }
end

local function fault_of(result, right, job, kind, count)
  local message = result.stderr:match "^[^\n]*error: [^\n]*" or result.stdout:match '"message":"[^"]*' or ""
  if result.has_litter then
    return "a temporary file is left"
  elseif result.status == 0 then
    local is_right = result.output == right.output and result.depfile == right.depfile and result.stderr == ""
    return kind == "write" and "the failure goes unnoticed" or not is_right and "the result differs"
  elseif result.status ~= 1 then
    return "the status is " .. result.status
  elseif job.host == "module" then -- Stock Lua has its own words, and the script does its own writing.
    return not result.stderr:find(CAUSES[kind]) and "the message is unclear"
  elseif not message:find(CAUSES[kind]) or message:find "<tideasm>" then
    return "the message is unclear"
  elseif result.output ~= EARLIER or job.depfile and result.depfile ~= EARLIER and result.depfile ~= right.depfile then
    return "the earlier file is lost"
  elseif job.host and count == 1 and not result.stderr:find "^host" and result.stdout ~= right.output then
    return "the assembler does not recover"
  end
end

---Sweeps the jobs in order, as a later one may read what an earlier one wrote.
---@param chosen table[]  of jobs.lua
---@param kind "allocation"|"write"|"module"
---@param most integer?  calls to fail in each job, evenly spread; all by default
---@return string[] faults
---@return integer failed  the number of runs that ended in an error
---@return integer runs
function sweep.run(chosen, kind, most)
  local folder, faults, failed, runs = shell("mktemp -d"):gsub("\n", "/"), {}, 0, 0
  for name, text in pairs(jobs.files) do
    write(folder .. name, text)
  end
  for _, job in ipairs(chosen) do
    local right = run(folder, job, kind, 0, 0)
    local calls = assert(tonumber(right.status == 0 and right.stderr:match "^(%d+) calls\n$" or ""), right.stderr)
    -- The library and the module write no file.
    calls = job.host and kind == "write" and 0 or calls
    local taken = most or job.host == "module" and kind == "allocation" and MOST_IN_STOCK_LUA
    for first = 1, calls, taken and calls // taken + 1 or 1 do
      for _, count in ipairs(COUNTS[kind]) do
        local result = run(folder, job, kind, first, count)
        local fault = fault_of(result, right, job, kind, count)
        local format = "%s, when %d from %s %d fail: %s\n%s"
        faults[#faults + 1] = fault and format:format(job.output, count, kind, first, fault, result.stderr) or nil
        failed, runs = failed + (result.status == 0 and 0 or 1), runs + 1
      end
    end
    write(folder .. job.output, right.output)
  end
  shell(("rm -r '%s'"):format(folder))
  return faults, failed, runs
end

return sweep
