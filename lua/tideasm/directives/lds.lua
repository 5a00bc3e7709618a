-- .amdgpu_lds NAME, SIZE, ALIGNMENT: a variable in the LDS, to which a linker gives room.

local elf = require "tideasm.object.elf"
local limits = require "tideasm.hsa.limits"

local USAGE = "expected .amdgpu_lds NAME, SIZE or .amdgpu_lds NAME, SIZE, ALIGNMENT"

---@param target tideasm.Target
---@return integer
local function lds_bytes(target)
  return limits.of(target).lds * (target.has.wgp_mode and not target.cumode and 2 or 1)
end

---Reads a comma and a number. Nil after an error.
---@param unit tideasm.Unit
---@param operands string
---@param at integer
---@return integer? number
---@return integer? next_index
local function read_next(unit, operands, at)
  if operands:sub(at, at) ~= "," then
    return unit:error(USAGE, at, at)
  end
  local value, after = unit.statement:read_value(at + 1)
  return value and unit.symbols:require(value), after
end

---@param driver tideasm.Driver
---@param operands string
local function declare(driver, operands)
  local unit = driver.unit
  local written, at = operands:match "^([%a_.$][%w_.$?@]*)%s*()"
  if not written then
    written, at = operands:match '^("[^"]+")%s*()'
  end
  if not written then
    return unit:error(USAGE)
  end
  local alignment, size ---@type integer?, integer?
  alignment, size, at = 4, read_next(unit, operands, at)
  if size and at <= #operands then
    alignment, at = read_next(unit, operands, at --[[@as integer]])
  end
  if not (size and alignment) then
    return
  end
  local target = unit:target()
  if at <= #operands then
    unit:error(USAGE, at, #operands)
  elseif size < 0 or size > lds_bytes(target) then
    unit:error(("the size is %d, and the LDS of %s holds 0 to %d bytes"):format(size, target.name, lds_bytes(target)))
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
