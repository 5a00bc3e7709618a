-- Usage: lua5.4 tests/exhaustion/run.lua [MOST] [OUTPUT...]
-- The whole sweep; or with MOST, no more than that many calls of each job. The names of outputs pick jobs.

local jobs = require "tests.exhaustion.jobs"
local sweep = require "tests.exhaustion.sweep"

local words, chosen = " " .. table.concat(arg, " ") .. " ", {}
for _, job in ipairs(jobs) do
  chosen[#chosen + 1] = (not words:find "%a" or words:find(" " .. job.output .. " ", 1, true)) and job or nil
end

local is_sound = true
for _, kind in ipairs { "write", "module", "allocation" } do
  local faults, failed, runs = sweep.run(chosen, kind, tonumber(arg[1] or ""))
  io.write(table.concat(faults, "\n"))
  print(("%s: %d runs, %d errors, %d faults"):format(kind, runs, failed, #faults))
  is_sound = is_sound and not faults[1]
end
os.exit(is_sound)
