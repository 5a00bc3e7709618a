-- .amdhsa_kernel ... .end_amdhsa_kernel. Each field is a directive, so conditionals and macros work between them.

local core = require "tideasm.hsa.core"
local descriptor = require "tideasm.hsa.descriptor"
local hsa = require "tideasm.hsa"
local kernel = require "tideasm.hsa.kernel"

---@class tideasm.OpenKernel: tideasm.Kernel
---@field offset integer
---@field section tideasm.Section
---@field layout tideasm.DescriptorLayout
---@field faulty boolean?

---@class tideasm.Driver
---@field open_kernel tideasm.OpenKernel?

local FIELD_TABLE = core.field_table(descriptor.fields)

---@param driver tideasm.Driver
local function report_unclosed(driver)
  if driver.open_kernel then
    driver:error_at(driver.open_kernel.location, "this .amdhsa_kernel is never closed with .end_amdhsa_kernel")
  end
end

---@param driver tideasm.Driver
local function check_at_end(driver)
  driver:at_end(function()
    report_unclosed(driver)
  end)
  return true
end

---@type tideasm.Handler
local function open_kernel(driver, operands)
  local unit = driver.unit
  driver:once(check_at_end)
  report_unclosed(driver)
  local name = operands:match "^[%a_.$][%w_.$?@]*$" or operands:match '^"([^"]+)"$'
  if not name then
    unit:error "expected the name of the kernel: .amdhsa_kernel NAME"
  end
  local offset, section = unit.sections:position()
  core.open_fields(unit, FIELD_TABLE)
  driver.open_kernel = {
    name = name,
    written = operands,
    layout = hsa.layout(driver),
    values = {},
    locations = {},
    location = unit.diagnostics:keep_location(),
    offset = offset,
    section = section,
    faulty = not (name and hsa.expect_hsa(driver)),
  }
end

---@type tideasm.Handler
local function close_kernel(driver, operands)
  local unit, open = driver.unit, driver.open_kernel
  driver:expect_no_operands(".end_amdhsa_kernel", operands)
  if not open then
    return unit:error ".end_amdhsa_kernel has no .amdhsa_kernel before it"
  end
  local has_errors
  open.values, open.locations, has_errors = core.close_fields(unit)
  local offset, section = unit.sections:position()
  local missing = open.layout:missing(open.values)
  if offset ~= open.offset or section ~= open.section then
    unit:error "code, data and changes of section cannot stand between .amdhsa_kernel and .end_amdhsa_kernel"
  elseif missing then
    unit:error(missing)
  elseif not (open.faulty or has_errors) then
    kernel.add(driver, open.layout, open)
  end
  driver.open_kernel = nil
end

---@type table<string, tideasm.Handler>
return { [".amdhsa_kernel"] = open_kernel, [".end_amdhsa_kernel"] = close_kernel }
