-- One step of a butterfly: each lane meets the lane whose number differs from its own in one bit. All lanes are on.
-- It trusts its operands, and leaves VCC and SCC alone unless it is given a way to combine.

local lower = require "tideasm.std.ops.lower"
local machine = require "tideasm.std.machine"
local mov = require "tideasm.std.ops.move"
local sync = require "tideasm.std.ops.sync"
local values = require "tideasm.std.values"

local HAS_PERMLANES = target.has "v_permlanex16_b32"

-- Every lane has a source in these. bound_ctrl tells liveness that nothing of the old result stays.
local function dpp(name, value)
  return { [name] = value, bound_ctrl = 1 }
end

local CONTROLS = {
  [1] = dpp("quad_perm", { 1, 0, 3, 2 }),
  [2] = dpp("quad_perm", { 2, 3, 0, 1 }),
  [4] = HAS_PERMLANES and dpp("row_xmask", 4) or nil,
  [8] = dpp("row_ror", 8),
}

-- These flip the low three bits of a lane's number, and the low two.
local HALF_MIRROR, QUAD_MIRROR = dpp("row_half_mirror", true), dpp("quad_perm", { 3, 2, 1, 0 })

local SWAPS = {
  [16] = not HAS_PERMLANES and target.has "v_permlane16_swap_b32" and v_permlane16_swap_b32,
  [32] = target.has "v_permlane32_swap_b32" and v_permlane32_swap_b32,
}

---In a wave of 64 on gfx10, no permute reaches the other half.
---@param d tideasm.Range
---@param x tideasm.Range
local function swap_halves_by_lane(d, x)
  local low, high = values.temporary "s", values.temporary "s"
  mov(d, x)
  for lane = 0, 31 do
    v_readlane_b32(low, d, lane)
    v_readlane_b32(high, d, lane + 32)
    v_writelane_b32(d, high, lane)
    v_writelane_b32(d, low, lane + 32)
  end
end

---@param bit 16|32
---@return fun(d: tideasm.Range, x: tideasm.Range) move  of one register, from another row of 16 lanes
---@return boolean? is_by_lds
local function row_mover(bit)
  if bit == 16 and HAS_PERMLANES then
    local low = lower.copy(0x76543210, "s")
    return function(d, x)
      v_permlanex16_b32(d, x, low, 0xfedcba98, { op_sel = { 0, 1 } })
    end
  elseif bit == 16 then
    return function(d, x)
      ds_swizzle_b32(d, x, { offset = "swizzle(SWAP, 16)" })
    end, true
  elseif HAS_PERMLANES then
    return target.has "v_permlane64_b32" and v_permlane64_b32 or swap_halves_by_lane
  end
  -- The permute takes its lane modulo 64.
  local address = values.temporary "v"
  v_mbcnt_lo_u32_b32(address, -1, 32)
  v_mbcnt_hi_u32_b32(address, -1, address)
  v_lshlrev_b32(address, 2, address)
  return function(d, x)
    ds_bpermute_b32(d, address, x)
  end, true
end

---@param x tideasm.Range
---@return tideasm.Range[]  a temporary for each of its registers, from 0
local function temporaries(x)
  local list = {}
  for index = 0, #x - 1 do
    list[index] = values.temporary "v"
  end
  return list
end

---@param d tideasm.Range
---@param x tideasm.Range
---@param bit 16|32
---@param how string?
local function across_rows(d, x, bit, how)
  local others, last = how and temporaries(x) or d, #x - 1
  if how and SWAPS[bit] then
    -- A swap of two copies leaves the lower partner's value in one, and the upper one's in the other.
    mov(d, x)
    for index = 0, last do
      v_mov_b32(others[index], x[index])
    end
    for index = 0, last do
      SWAPS[bit](others[index], d[index])
    end
    x = d
  else
    local move, is_by_lds = row_mover(bit)
    for index = 0, last do
      move(others[index], x[index])
    end
    if is_by_lds then
      sync.await_own "lds"
    end
  end
  for index = 0, how and last or -1 do
    lower.emit(how --[[@as string]], d[index], others[index], x[index])
  end
end

---@param d tideasm.Range  VGPRs
---@param x tideasm.Range  as many
---@param bit integer  a power of two below the wave's size
---@param how string?  a row of lower.lua, which combines the partner's value with the lane's own
---@param is_even boolean?  lanes that differ only in lower bits hold the same value
return function(d, x, bit, how, is_even)
  if d ~= x and machine.overlap(d, x) then
    mov(d, x)
    x = d
  end
  if bit >= 16 then
    return across_rows(d, x, bit, how)
  end
  local control, from = CONTROLS[bit] or is_even and HALF_MIRROR, x ---@type any, any
  if not control then
    control, from = QUAD_MIRROR, temporaries(x)
    for index = 0, #x - 1 do
      v_mov_b32(from[index], x[index], HALF_MIRROR)
    end
  end
  for index = 0, #x - 1 do
    if how then
      lower.across(how, d[index], from[index], x[index], control)
    else
      v_mov_b32(d[index], from[index], control)
    end
  end
end
