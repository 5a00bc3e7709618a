-- .amdgpu_lds NAME, SIZE, ALIGNMENT: a variable in the LDS, to which a linker gives room.

local Operands = require "tideasm.directives.operands"
local elf = require "tideasm.object.elf"
local limits = require "tideasm.hsa.limits"

local USAGE = ".amdgpu_lds NAME, SIZE or .amdgpu_lds NAME, SIZE, ALIGNMENT"

---@param driver tideasm.Driver
---@param operands string
local function declare(driver, operands)
  local unit = driver.unit
  local reader, target = Operands.new(unit, operands, USAGE), unit:target()
  local written = reader:take "^([%a_.$][%w_.$?@]*)%s*()" or reader:take '^("[^"]+")%s*()' or reader:fail() or ""
  local size, alignment = reader:next():number(), reader:comma() and reader:number() or 4
  local most = limits.of(target).lds * (target.has.wgp_mode and not target.cumode and 2 or 1)
  if not reader:finish() then
    return
  elseif size < 0 or size > most then
    unit:error(("the size is %d, and the LDS of %s holds 0 to %d bytes"):format(size, target.name, most))
  elseif alignment < 1 or alignment >= 1 << 31 or alignment & alignment - 1 ~= 0 then
    unit:error(("the alignment is %d, and must be a power of two below 2^31"):format(alignment))
  elseif unit.symbols:set_common(written:match '^"(.*)"$' or written, size, alignment, elf.SHN_AMDGPU_LDS) then
    unit.listing:add("\t.amdgpu_lds ", written, ", ", size, ", ", alignment, "\n")
  end
end

---@param driver tideasm.Driver
return function(driver)
  driver:directive(".amdgpu_lds", declare)
end
