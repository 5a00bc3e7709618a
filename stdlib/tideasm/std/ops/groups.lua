-- Reductions over a part of a wave, and over a workgroup.

local arithmetic = require "tideasm.std.ops.arithmetic"
local barriers = require "tideasm.std.barriers"
local blocks = require "tideasm.std.blocks"
local exchange = require "tideasm.std.ops.exchange"
local lower = require "tideasm.std.ops.lower"
local machine = require "tideasm.std.machine"
local memory = require "tideasm.std.ops.memory"
local operation = require "tideasm.std.ops.operation"
local registers = require "tideasm.std.registers"
local sync = require "tideasm.std.ops.sync"
local values = require "tideasm.std.values"
local wave = require "tideasm.std.ops.wave"
local fail, mov, LANES = machine.fail, arithmetic.mov, machine.wave_size

---@type table<string, tideasm.std.Prepare>
local groups = {}

---@param name string
---@param d any
---@param x any
---@param takes_sgprs boolean?
---@return tideasm.Range d
---@return tideasm.Range x
local function operands(name, d, x, takes_sgprs)
  d, x = operation.range(name, d, math.maxinteger), operation.range(name, x, math.maxinteger)
  for _, range in ipairs { d, x } do
    if not (range.file == "v" or takes_sgprs and range.file == "s") then
      fail("%s works on VGPRs%s, not on %s", name, takes_sgprs and " and SGPRs" or "", range)
    end
  end
  if #d ~= #x then
    fail("%s goes element by element, so %s and %s must be as long", name, d, x)
  end
  return d, x
end

---@param what string
---@param value any
---@param most integer
---@return integer
local function power_of_two(what, value, most)
  if not (machine.log2(value) and value >= 1 and value <= most) then
    fail("%s is a power of two from 1 to %d in a wave of %d, not %s", what, most, LANES, value)
  end
  return value
end

function groups.exchange(d, x, bit)
  d, x = operands("exchange", d, x)
  bit = power_of_two("the bit of exchange", bit, LANES // 2)
  return function()
    exchange(d, x, bit)
  end, "scc"
end

-- Without a permute of halves in the vector unit, the last steps over a whole wave of 64 are quicker by way of SGPRs.
local ENDS_IN_SGPRS = LANES == 64 and not (target.has "v_permlane64_b32" or target.has "v_permlane32_swap_b32")

---@param d tideasm.Range  each of whose rows of 16 lanes holds its own total
---@param how string
local function join_rows(d, how)
  if target.has "v_permlanex16_b32" then
    exchange(d, d, 16, how)
    for _, sum in pairs(d) do
      local low, high = values.temporary "s", values.temporary "s"
      v_readlane_b32(low, sum, 0)
      v_readlane_b32(high, sum, 32)
      lower.emit(how, sum, low, high)
    end
    return
  end
  for _, control in ipairs { { row_bcast = 15, row_mask = 0xa }, { row_bcast = 31, row_mask = 0xc } } do
    for _, sum in pairs(d) do
      lower.across(how, sum, sum, sum, control)
    end
  end
  for _, sum in pairs(d) do
    local total = values.temporary "s"
    v_readlane_b32(total, sum, 63)
    v_mov_b32(sum, total)
  end
end

function groups.reduce_lanes(d, x, how, count, stride, ...)
  if count == nil or select("#", ...) > 0 then
    fail "reduce_lanes takes a result, a source, a way to combine, a count of lanes and perhaps their stride"
  end
  d, x = operands("reduce_lanes", d, x)
  how = wave.combination("reduce_lanes", x, how)
  count = power_of_two("the count of reduce_lanes", count, LANES)
  stride = power_of_two(("the stride of %d lanes"):format(count), stride or 1, LANES // count)
  return function()
    local from, bit = x, stride
    while bit < count * stride do
      if bit == 16 and count == 64 and ENDS_IN_SGPRS then
        return join_rows(d, how)
      end
      exchange(d, from, bit, how, stride == 1)
      from, bit = d, 2 * bit
    end
    mov(d, from)
  end,
    "scc vcc"
end

-- Over a workgroup ---------------------------------------------------------------------------------------------------

local MARK = "scc vcc exec"

---The body may change the ids of its work-items, so the kernel's entry works this out.
---@param kernel tideasm.std.Kernel
---@return tideasm.Range  a scalar with 4 times the wave's number in its workgroup
local function wave_slot(kernel)
  if not kernel.wave_slot then
    local slot, sizes = values.new("s", "the wave's number", 1), kernel.group_size
    kernel.wave_slot = slot
    function kernel.after_entry()
      v_readfirstlane_b32(slot, v[#sizes - 1])
      for axis = #sizes - 1, 1, -1 do
        local id = values.temporary "s"
        v_readfirstlane_b32(id, v[axis - 1])
        arithmetic.mul(slot, slot, sizes[axis])
        arithmetic.add(slot, slot, id)
      end
      arithmetic.shr(slot, slot, machine.log2(LANES) - 2)
    end
  end
  return kernel.wave_slot
end

---@param kernel tideasm.std.Kernel
---@param bytes integer
---@return integer  the offset of that much LDS, which the kernel's reductions share
local function shared_block(kernel, bytes)
  if bytes > (kernel.totals and kernel.totals.bytes or 0) then
    kernel.totals = { bytes = bytes, offset = registers.lds("reduce_group", bytes) }
  end
  return kernel.totals.offset
end

---Combines the waves' totals in their order, so that each wave gets the same bits.
---@param d tideasm.Range  one register
---@param how string
---@param origin tideasm.Range  a VGPR that holds 0
---@param offset integer
---@param waves integer
local function gather(d, how, origin, offset, waves)
  local sum ---@type tideasm.Range?
  for first = 0, waves - 1, 8 do
    local totals = values.temporary("v", math.min(waves - first, 8))
    memory.lds_load(totals, origin, offset + 4 * first, 16)()
    sync.await_own "lds"
    for index, total in pairs(totals) do
      local into = first + index == waves - 1 and d.file == "v" and d or sum or total
      if sum then
        lower.emit(how, into, sum, total)
      end
      sum = into
    end
  end
  if d.file == "s" then
    v_readfirstlane_b32(d, sum)
  end
end

function groups.reduce_group(d, x, how)
  local kernel = blocks.open[1] --[[@as tideasm.std.Kernel?]]
  if not (kernel and kernel.kind == "kernel") then
    fail "reduce_group needs the size of a workgroup and its LDS, so it belongs in a kernel"
  end
  ---@cast kernel -nil
  d, x = operands("reduce_group", d, x, true)
  how = wave.combination("reduce_group", x, how)
  local waves = (kernel.items + LANES - 1) // LANES
  if waves == 1 then
    return function()
      local from = d ~= x and machine.overlap(d, x) and lower.copy(x, x.file --[[@as "v"|"s"]]) or x
      for index = 0, #x - 1 do
        wave.total(d[index], from[index], how)
      end
    end,
      MARK
  end
  local pitch = 4 * waves + -4 * waves % 16
  local offset, slot = shared_block(kernel, #x * pitch), wave_slot(kernel)
  return function()
    lds_block(offset, function()
      local address = lower.copy(slot, "v")
      for index = 0, #x - 1 do
        local total = values.temporary "v"
        wave.total(total, x[index], how)
        memory.lds_store(total, address, offset + index * pitch)()
      end
      barriers.barrier()
      local origin = lower.copy(0, "v")
      for index = 0, #d - 1 do
        gather(d[index], how, origin, offset + index * pitch, waves)
      end
      -- No wave may write the totals of the next reduction while another still reads these.
      barriers.barrier()
    end)
  end,
    MARK
end

return groups
