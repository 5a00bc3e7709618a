-- .amdhsa_kernel ... .end_amdhsa_kernel. Each field is a directive, so conditionals and macros work between them.

local descriptor = require "tideasm.hsa.descriptor"
local hsa = require "tideasm.hsa"
local kernel = require "tideasm.hsa.kernel"

---@class tideasm.OpenKernel: tideasm.Kernel
---@field offset integer
---@field section tideasm.Section
---@field faulty boolean?

---@param unit tideasm.Unit
---@param layout tideasm.DescriptorLayout
---@param open tideasm.OpenKernel
---@param name string
---@param operands string
---@return true?
local function read_field(unit, layout, open, name, operands)
  if not layout.named[name] then
    return unit:error(layout:absence(name))
  elseif open.values[name] then
    return unit:error((".amdhsa_%s is given twice for this kernel"):format(name))
  end
  local value, after = unit.statement:read_value(1)
  open.values[name], open.locations[name] = value or 0, unit.diagnostics:keep_location()
  local misfit = value ~= 0
    and type(value) == "number"
    and descriptor.misfit(layout.named[name], value --[[@as integer]])
  if value and after <= #operands then
    return unit:error("expected the end of the line after the value", after, #operands)
  elseif misfit then
    return unit:error(misfit, 1, #operands)
  end
  return value and true
end

---@param driver tideasm.Driver
return function(driver)
  local unit = driver.unit
  local layout = descriptor.layout(unit:target())
  local open ---@type tideasm.OpenKernel?

  local function report_unclosed()
    if open then
      driver:error_at(open.location, "this .amdhsa_kernel is never closed with .end_amdhsa_kernel")
    end
  end
  driver:at_end(report_unclosed)

  driver:directive(".amdhsa_kernel", function(_, operands)
    report_unclosed()
    local name = operands:match "^[%a_.$][%w_.$?@]*$" or operands:match '^"([^"]+)"$'
    if not name then
      unit:error "expected the name of the kernel: .amdhsa_kernel NAME"
    end
    local offset, section = unit.sections:position()
    open = {
      name = name,
      written = operands,
      values = {},
      locations = {},
      location = unit.diagnostics:keep_location(),
      offset = offset,
      section = section,
      faulty = not (name and hsa.expect_hsa(driver)),
    }
  end)

  for _, field in ipairs(descriptor.fields) do
    driver:directive(".amdhsa_" .. field.name, function(_, operands)
      if not open then
        unit:error((".amdhsa_%s has no .amdhsa_kernel before it"):format(field.name))
      elseif not read_field(unit, layout, open, field.name, operands) then
        open.faulty = true
      end
    end)
  end

  driver:directive(".end_amdhsa_kernel", function(_, operands)
    driver:expect_no_operands(".end_amdhsa_kernel", operands)
    local offset, section = unit.sections:position()
    local missing = open and layout:missing(open.values)
    if not open then
      unit:error ".end_amdhsa_kernel has no .amdhsa_kernel before it"
    elseif offset ~= open.offset or section ~= open.section then
      unit:error "code, data and changes of section cannot stand between .amdhsa_kernel and .end_amdhsa_kernel"
    elseif missing then
      unit:error(missing)
    elseif not open.faulty then
      kernel.add(driver, layout, open)
    end
    open = nil
  end)
end
