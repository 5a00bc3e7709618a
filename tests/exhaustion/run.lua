-- Usage: lua5.4 tests/exhaustion/run.lua [MOST]
-- The whole sweep; or with MOST, no more than that many calls of each job.

local jobs = require "tests.exhaustion.jobs"
local sweep = require "tests.exhaustion.sweep"

local is_sound = true
for _, kind in ipairs { "write", "allocation" } do
  local faults, failed, runs = sweep.run(jobs, kind, tonumber(arg[1] or ""))
  io.write(table.concat(faults, "\n"))
  print(("%ss: %d runs, %d errors, %d faults"):format(kind, runs, failed, #faults))
  is_sound = is_sound and not faults[1]
end
os.exit(is_sound)
