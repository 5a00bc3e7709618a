-- The LDS whose size a launch gives. It follows the fixed blocks, and is one more block, up to the end of the LDS.

local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"
local values = require "tideasm.std.values"

local dynamic_lds = {}

---@param align any
---@return integer
function dynamic_lds.alignment(align)
  if not machine.log2(align) or align < 1 or align > target.limits.lds then
    machine.fail("the alignment of the dynamic LDS must be a power of two up to %d, not %s", target.limits.lds, align)
  end
  return align
end

---Ends the fixed blocks. The launch puts its bytes right after the descriptor's size, so that is padded.
---@param kernel tideasm.std.Kernel
---@param name string
---@param align integer
---@return integer offset
function dynamic_lds.begin(kernel, name, align)
  local pool = kernel.pool
  if pool.dynamic_lds then
    machine.fail("a kernel has one dynamic LDS, and that is '%s' already", pool.dynamic_lds)
  end
  local offset = registers.lds(name, math.max(1, target.limits.lds - pool.lds_size - -pool.lds_size % align), align)
  pool.lds_size, pool.dynamic_lds = offset, name
  return offset
end

---@param kernel tideasm.std.Kernel
---@param name string
---@return tideasm.Range  a scalar that the entry loads with the size in bytes, from a hidden argument
function dynamic_lds.size(kernel, name)
  if target.code_object_version < 5 then
    machine.fail "the size of the dynamic LDS needs version 5 of the code object; before that, pass it as an argument"
  end
  kernel.dynamic_lds_size = values.new("s", name, 1)
  return kernel.dynamic_lds_size
end

return dynamic_lds
