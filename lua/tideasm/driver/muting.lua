-- The regions in which named warnings are off: those of .nowarn, and those of a script's `nowarn`.

local core = require "tideasm.core"
local warning_bits = require "tideasm.warning_bits"

local muting = {}

---Adds to a list the bit of a warning, or of a rule as in `hazard=RULE`. An unknown rule has none.
---@param bits integer[]
---@param name string
---@return string? problem
function muting.add(bits, name)
  local rule = warning_bits.rule_in(name)
  if rule or warning_bits.warnings[name] then
    bits[#bits + 1] = warning_bits.warnings[name] or warning_bits.rules()[rule]
    return nil
  end
  local hint = core.suggest(name:gsub("^%-W", ""):gsub("^no%-", ""), warning_bits.warnings)
  return ("unknown warning '%s'%s"):format(name, hint ~= "" and hint or "; -Whelp lists them")
end

---Opens a region, or closes it. Each warning counts its open regions, so they need not close in order.
---@param driver tideasm.Driver
---@param bits integer[]
---@param step 1|-1
function muting.change(driver, bits, step)
  local counts = driver.muted or {}
  driver.muted = counts
  for _, bit in ipairs(bits) do
    local count = (counts[bit] or 0) + step
    counts[bit] = count > 0 and count or nil
  end
  driver.unit.diagnostics:mute(counts)
end

return muting
