-- The regions whose accesses stay in one block of the LDS: those of .lds_block, and those of a script's `lds_block`.

local lds_marks = {}

---@class tideasm.LdsRegions
---@field open { block: string|integer }[]  the outermost first
---@field numbers table<string, integer>  by name
---@field count integer  of the names

---@param driver tideasm.Driver
local function apply(driver)
  local regions = driver.lds_regions ---@cast regions -nil
  local block = regions.open[1] and regions.open[1].block
  if type(block) ~= "string" then
    return driver.unit.diagnostics:mark_lds(block and block + 1 or 0)
  elseif not regions.numbers[block] then
    regions.count = regions.count + 1
    regions.numbers[block] = regions.count
  end
  driver.unit.diagnostics:mark_lds(regions.numbers[block], block)
end

---The outermost region counts, as a caller knows more of its buffers than a library does.
---@param driver tideasm.Driver
---@param region { block: string|integer }
function lds_marks.open(driver, region)
  driver.lds_regions = driver.lds_regions or { open = {}, numbers = {}, count = 0 }
  table.insert(driver.lds_regions.open, region)
  apply(driver)
end

---Regions need not close in order.
---@param driver tideasm.Driver
---@param region { block: string|integer }
function lds_marks.close(driver, region)
  local open = driver.lds_regions.open
  for index = #open, 1, -1 do
    if open[index] == region then
      table.remove(open, index)
      return apply(driver)
    end
  end
end

return lds_marks
