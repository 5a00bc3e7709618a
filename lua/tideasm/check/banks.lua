-- The VGPRs that no analysis sees, as their bank is not known. src/check/mode.c follows the banks.

local gaps = require "tideasm.check.gaps"
local sorted_keys = require "tideasm.sorted_keys"

---@type tideasm.check.Analysis
return function(subject)
  local findings = {}
  for i, node in ipairs(sorted_keys(subject.code:nodes_with "lacks_bank")) do
    findings[i] = gaps.new("unknown-bank", node)
  end
  return findings
end
