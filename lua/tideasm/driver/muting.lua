-- The regions in which named warnings are off: those of .nowarn, and those of a script's `nowarn`.

local core = require "tideasm.core"

local muting = {}

local NAMES, BITS = {}, {}
for i, warning in ipairs(core.warnings()) do
  NAMES[i], BITS[warning.name] = warning.name, 1 << i - 1
end

---@param name string
---@return integer? bit
---@return string? problem
function muting.bit(name)
  if BITS[name] then
    return BITS[name]
  end
  local hint = core.suggest(name:gsub("^%-W", ""):gsub("^no%-", ""), NAMES)
  return nil, ("unknown warning '%s'%s"):format(name, hint ~= "" and hint or "; -Whelp lists them")
end

---Opens a region, or closes it. Each warning counts its open regions, so they need not close in order.
---@param driver tideasm.Driver
---@param bits integer
---@param step 1|-1
function muting.change(driver, bits, step)
  local counts, muted = driver.muted or {}, 0
  driver.muted = counts
  for i = 1, #NAMES do
    counts[i] = (counts[i] or 0) + step * (bits >> i - 1 & 1)
    muted = muted | math.min(counts[i], 1) << i - 1
  end
  driver.unit.diagnostics:mute(muted)
end

return muting
