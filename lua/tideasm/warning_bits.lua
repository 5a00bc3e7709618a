-- The bits by which unit.diagnostics knows the warnings and the hazard rules that are turned off.

local core = require "tideasm.core"
local sorted_keys = require "tideasm.sorted_keys"

-- WARNINGS_MAX of src/diag/warning.h.
local FIRST_RULE = 64

local warning_bits = {}

---@type { [integer]: string, [string]: integer }  the names in order, and the bit of each
warning_bits.warnings = {}
for i, warning in ipairs(core.warnings()) do
  warning_bits.warnings[i], warning_bits.warnings[warning.name] = warning.name, i - 1
end

---@param name string
---@return string?  the RULE of `hazard=RULE` or `possible-hazard=RULE`, which mean the same
function warning_bits.rule_in(name)
  return name:match "^hazard=(.*)" or name:match "^possible%-hazard=(.*)"
end

local rules

---It loads all the rules, so it is asked only once one is named.
---@return table<string, integer>
function warning_bits.rules()
  if not rules then
    local bits, free = {}, FIRST_RULE
    for _, file in ipairs(require "tideasm.check.hazards.files") do
      for _, name in ipairs(sorted_keys(require("tideasm.check.hazards." .. file.name).words)) do
        bits[name], free = bits[name] or free, free + 1
      end
    end
    rules = bits
  end
  return rules
end

return warning_bits
