-- Fuzzes the readers of containers and line tables without libFuzzer: seeded changes to their samples, with no guide.

local samples = require "tests.fuzz.samples"

local change = require("tests.fuzz.mutate").container
local target = require("tests.fuzz.targets").container

---@param seed integer
---@param count integer  of inputs for each kind of sample
---@return integer tried
---@return string[] findings
return function(seed, count)
  local tried, findings = 0, {}
  for kind, list in pairs(samples) do
    math.randomseed(seed)
    for round = 1, count do
      local bytes = list[math.random(#list)]
      for _ = 1, math.random(4) do
        bytes = change(bytes)
      end
      local finished, told = pcall(target, bytes)
      local problem = not finished and tostring(told)
        or told:match "[^\n]*%.lua:%d+: [^\n]*"
        or told:match "%?:%-?%d*:[^\n]*"
      findings[#findings + 1] = problem and ("%s, seed %d, input %d: %s"):format(kind, seed, round, problem) or nil
      tried = tried + 1
    end
  end
  return tried, findings
end
