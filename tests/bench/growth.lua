-- The part `growth` of `make bench`: how much more time and memory an input takes when it is ten times as large.

local shapes = require "tests.bench.shapes"
local shell = require "tests.bench.shell"
local workloads = require "tests.bench.workloads"

local quote = shell.quote

local FACTOR = 10
-- Caches and tables that double can make a linear run this much worse. A quadratic one is FACTOR times worse.
local TOLERANCE = 2.5

---The processor time of a run in seconds, and its peak memory in MiB.
local function cost(tideasm, flags, source, folder)
  local peak = quote(folder .. "/peak")
  local form =
    "TIMEFORMAT='%%3U %%3S'; { time /usr/bin/time -f %%M -o %s %s -filetype=obj %s %s -o %s 2>&3; } 3>&2 2>&1"
  local command = form:format(peak, quote(tideasm), flags, quote(source), quote(folder .. "/out"))
  local user, system, kibibytes = shell.output_of(command .. " && cat " .. peak):match "(%S+) (%S+)%s+(%d+)"
  return tonumber(user) + tonumber(system), tonumber(kibibytes) / 1024
end

---@return { name: string, flags: string, file: string, text: fun(scale: integer): string }[]
local function inputs()
  local list = {}
  for _, workload in ipairs(workloads) do
    list[#list + 1] = workload.grows
        and {
          name = ("%d times %s"):format(FACTOR, workload.name),
          flags = ("-mcpu=%s %s %s"):format(
            workload.cpu,
            workload.flags or "",
            workload.linked and "-filetype=hsaco" or ""
          ),
          file = workload.script and "in.lua" or "in.s",
          text = workload.script or workload.text,
        }
      or nil
  end
  for _, shape in ipairs(shapes) do
    list[#list + 1] = {
      name = ("%d %s"):format(shape.count, shape.name),
      flags = "-mcpu=gfx900 " .. (shape.flags or ""),
      file = "in.s",
      text = function(scale)
        return shape.text(shape.count // FACTOR * scale)
      end,
    }
  end
  return list
end

---Prints a row for each input, and raises an error if one grows faster than it should.
return function(tideasm, folder)
  local worst, worst_name = 0, nil
  print(
    ("\n%-36s %8s %7s %9s %7s   (ratios to a tenth of the input)"):format("input", "time", "ratio", "memory", "ratio")
  )
  for _, input in ipairs(inputs()) do
    local function measure(scale)
      math.randomseed(1)
      return cost(tideasm, input.flags, shell.write(folder .. "/" .. input.file, input.text(scale)), folder)
    end
    local small_time, small_peak = measure(1)
    local time, peak = measure(FACTOR)
    local slower, larger = time / small_time, peak / small_peak
    print(("%-36s %6.2f s %6.1fx %5.0f MiB %6.1fx"):format(input.name, time, slower, peak, larger))
    io.stdout:flush()
    if math.max(slower, larger) > worst then
      worst, worst_name = math.max(slower, larger), input.name
    end
  end
  local verdict = ("the worst ratio is %.1f, for %s"):format(worst, worst_name)
  return worst <= TOLERANCE * FACTOR and verdict or error(verdict .. ", which is out of proportion", 0)
end
