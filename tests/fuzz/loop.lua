-- Fuzzes the readers of containers and line tables without libFuzzer: seeded changes to their samples, with no guide.

local samples = require "tests.fuzz.samples"

local mutate = require "tests.fuzz.mutate"
local targets = require "tests.fuzz.targets"

---@param names string[]  of targets
---@param seed integer
---@param count integer  of inputs for each
---@return integer tried
---@return string[] findings
return function(names, seed, count)
  local tried, findings = 0, {}
  for _, name in ipairs(names) do
    math.randomseed(seed)
    for round = 1, count do
      local bytes = samples[name][math.random(#samples[name])]
      for _ = 1, math.random(4) do
        bytes = mutate[name](bytes)
      end
      local finished, told = pcall(targets[name], bytes)
      local problem = not finished and tostring(told)
        or told:match "[^\n]*%.lua:%d+: [^\n]*"
        or told:match "%?:%-?%d*:[^\n]*"
      findings[#findings + 1] = problem and ("%s, seed %d, input %d: %s"):format(name, seed, round, problem) or nil
      tried = tried + 1
    end
  end
  return tried, findings
end
