-- The regions that text and scripts open alike: those of `nowarn` and those of `lds_block`. Opening one returns the
-- function that closes it, and they need not close in order.

local core = require "tideasm.core"
local warning_bits = require "tideasm.warning_bits"

local regions = {}

---Adds to a list the bit of a warning, or of a rule as in `hazard=RULE`. An unknown rule has none.
---@param bits integer[]
---@param name string
---@return string? problem
function regions.add_warning(bits, name)
  local rule = warning_bits.rule_in(name)
  if rule or warning_bits.warnings[name] then
    bits[#bits + 1] = warning_bits.warnings[name] or warning_bits.rules()[rule]
    return nil
  end
  local hint = core.suggest(name:gsub("^%-W", ""):gsub("^no%-", ""), warning_bits.warnings)
  return ("unknown warning '%s'%s"):format(name, hint ~= "" and hint or "; -Whelp lists them")
end

---Opens a region in which some warnings are off.
---@param driver tideasm.Driver
---@param bits integer[]
---@return fun() close
function regions.nowarn(driver, bits)
  local function change(step)
    for _, bit in ipairs(bits) do
      local count = (driver.muted[bit] or 0) + step
      driver.muted[bit] = count > 0 and count or nil
    end
    driver.unit.diagnostics:mute(driver.muted)
  end
  change(1)
  return function()
    change(-1)
  end
end

---The outermost region counts, as a caller knows more of its buffers than a library does.
---@param driver tideasm.Driver
local function mark_lds(driver)
  local lds = driver.lds_regions
  local block = lds.open[1] and lds.open[1].block
  if type(block) ~= "string" then
    return driver.unit.diagnostics:mark_lds(block and block + 1 or 0)
  elseif not lds.numbers[block] then
    lds.count = lds.count + 1
    lds.numbers[block] = lds.count
  end
  driver.unit.diagnostics:mark_lds(lds.numbers[block], block)
end

---Opens a region whose accesses stay in one block of the LDS.
---@param driver tideasm.Driver
---@param block string|integer  its name or its offset
---@return fun() close
function regions.lds_block(driver, block)
  local open, region = driver.lds_regions.open, { block = block }
  open[#open + 1] = region
  mark_lds(driver)
  return function()
    for index = #open, 1, -1 do
      if open[index] == region then
        table.remove(open, index)
        return mark_lds(driver)
      end
    end
  end
end

return regions
