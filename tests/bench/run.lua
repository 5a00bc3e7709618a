-- Usage: make bench [ARGS="WORKLOAD..."]
-- Times tideasm beside llvm-mc, after checking that both make the same code. docs/performance.md has the method.

local shell = require "tests.bench.shell"
local workloads = require "tests.bench.workloads"

local TIDEASM = os.getenv "TIDEASM" or "build/tideasm"
local LLVM_MC = os.getenv "LLVM_MC" or "llvm-mc-22"
local OBJCOPY = os.getenv "LLVM_OBJCOPY" or "llvm-objcopy-22"
local LLD = os.getenv "LD_LLD" or "ld.lld-22"
local RUNS = 5

local quote, output_of, write = shell.quote, shell.output_of, shell.write

-- Lua has no wall clock finer than a second, and bash has.
local function seconds(command)
  local from, to =
    output_of(("from=$EPOCHREALTIME; %s && echo $from $EPOCHREALTIME"):format(command)):match "(%S+) (%S+)"
  return tonumber(to) - tonumber(from)
end

local function median(list)
  table.sort(list)
  return list[(#list + 1) // 2]
end

local function peak_mib(command, folder)
  local peak = quote(folder .. "/peak")
  return tonumber(output_of(("/usr/bin/time -f %%M -o %s %s && cat %s"):format(peak, command, peak))) / 1024
end

---Runs a tool once, and returns the command, the code that it made and its peak memory in MiB.
local function first_run(tool, workload, source, folder)
  -- To replace a file that the other has just written, a tool would wait for the disk.
  local object = quote(folder .. (tool == TIDEASM and "/ours.o" or "/theirs.o"))
  local form = "%s -triple=amdgcn-amd-amdhsa -mcpu=%s -filetype=%s %s -o %s"
  local filetype = workload.linked and tool == TIDEASM and "hsaco" or "obj"
  local command = form:format(quote(tool), workload.cpu, filetype, quote(source), object)
  if workload.flags and tool == TIDEASM then
    command = command .. " " .. workload.flags
  end
  local peak = peak_mib(command, folder)
  local code = output_of(("%s -O binary --only-section=.text %s -"):format(quote(OBJCOPY), object))
  if workload.linked and tool == LLVM_MC then
    command = ("%s && %s -shared %s -o %s"):format(command, quote(LLD), object, quote(folder .. "/out.hsaco"))
  end
  return { command = command, code = code, peak = peak }
end

local function measure_library(workload, source)
  local program = TIDEASM:gsub("[^/]*$", "tests/bench/library", 1)
  local python = ("PYTHONPATH=%s python3 -B tests/bench/python.py"):format(quote((TIDEASM:gsub("[^/]*$", "python", 1))))
  local figures =
    output_of(("%s %s %s"):format(workload.in_python and python or quote(program), quote(source), workload.cpu))
  return (figures:gsub("\n$", ""):gsub("\n", "\n" .. (" "):rep(#"workload ")))
end

local function race(ours, theirs, workload)
  local our_times, their_times, ratios = {}, {}, {}
  for run = 1, RUNS do
    our_times[run], their_times[run] = seconds(ours.command), seconds(theirs.command)
    ratios[run] = their_times[run] / our_times[run]
  end
  local form = "%6.1fx %8.1f / %6.0f ms %5.1f / %5.1f MiB   %s"
  local our_ms, their_ms = 1000 * median(our_times), 1000 * median(their_times)
  return form:format(median(ratios), our_ms, their_ms, ours.peak, theirs.peak, workload.about)
end

local function measure_suite(workload, folder)
  local suite, listing = quote(folder .. "/suite.s"), quote(folder .. "/listing.s")
  local ours = { command = ("%s gen -mcpu=%s -o %s"):format(quote(TIDEASM), workload.cpu, suite) }
  local form = "%s -triple=amdgcn -mcpu=%s -show-encoding %s -o %s"
  local theirs = { command = form:format(quote(LLVM_MC), workload.cpu, suite, listing) }
  ours.peak = peak_mib(ours.command, folder)
  theirs.peak = peak_mib(theirs.command, folder)
  local encodings = [=[grep -o '\[0x[0-9a-fx,]*]$' ]=]
  if output_of(encodings .. suite) ~= output_of(encodings .. listing) then
    error("the checks differ from llvm-mc's encodings", 0)
  end
  return race(ours, theirs, workload)
end

local function measure_copies(workload, folder)
  math.randomseed(1)
  for number = 1, workload.copies do
    write(("%s/part%d.s"):format(folder, number), workload.text(number))
  end
  local parts, flags = quote(folder) .. "/part*.s", "-triple=amdgcn-amd-amdhsa -mcpu=" .. workload.cpu
  local form = "ls %s | xargs -P $(nproc) -I@ %s %s -filetype=obj @ -o @.o && %s -shared %s.o -o %s/theirs.co"
  local ours = { command = ("%s %s %s -o %s/ours.co"):format(quote(TIDEASM), flags, parts, quote(folder)) }
  local theirs = { command = form:format(parts, quote(LLVM_MC), flags, quote(LLD), parts, quote(folder)) }
  for name, tool in pairs { ours = ours, theirs = theirs } do
    tool.peak = peak_mib("sh -c " .. quote(tool.command), folder)
    tool.code = output_of(("%s -O binary --only-section=.text %s/%s.co -"):format(quote(OBJCOPY), quote(folder), name))
  end
  if ours.code ~= theirs.code then
    error("the code differs from ld.lld's", 0)
  end
  return race(ours, theirs, workload)
end

local function measure(workload, folder)
  if workload.suite then
    return measure_suite(workload, folder)
  elseif workload.copies then
    return measure_copies(workload, folder)
  elseif workload.grown then
    return require "tests.bench.growth"(TIDEASM, folder)
  elseif workload.simulated then
    return require "tests.bench.simulator"(workload.cpu)
  elseif workload.profiled then
    return require "tests.bench.profile"(workload.cpu)
  end
  math.randomseed(1)
  local listing = workload.example and ("%s -mcpu=%s %s"):format(quote(TIDEASM), workload.cpu, workload.example)
  local text = write(folder .. "/in.s", listing and output_of(listing) or workload.text())
  if workload.in_process then
    return measure_library(workload, text)
  end
  local source = workload.script and write(folder .. "/in.lua", workload.script()) or workload.example or text
  local ours = first_run(TIDEASM, workload, source, folder)
  local theirs = first_run(LLVM_MC, workload, text, folder)
  if ours.code ~= theirs.code or ours.code == "" then
    error("the code differs from llvm-mc's", 0)
  end
  return race(ours, theirs, workload)
end

local function chosen_workloads()
  local by_name, names, chosen = {}, {}, {}
  for index, workload in ipairs(workloads) do
    by_name[workload.name], names[index] = workload, workload.name
  end
  by_name.growth, names[#names + 1] = { name = "growth", grown = true }, "growth"
  for index, name in ipairs(#arg > 0 and arg or names) do
    if not by_name[name] then
      io.stderr:write(("there is no workload '%s'; choose from %s\n"):format(name, table.concat(names, ", ")))
      os.exit(2)
    end
    chosen[index] = by_name[name]
  end
  return chosen
end

local chosen = chosen_workloads()
local folder = output_of("mktemp -d"):match "[^\n]+"
local all_measured = true
print(("%-8s %7s %20s %17s   (tideasm / llvm-mc)"):format("workload", "ratio", "time", "peak memory"))
for _, workload in ipairs(chosen) do
  local measured, figures = pcall(measure, workload, folder)
  print(("%-8s %s"):format(workload.name, figures))
  all_measured = all_measured and measured
end
output_of("rm -r " .. quote(folder))
os.exit(all_measured)
