-- Reductions and scans across the active lanes of a wave.

local arithmetic = require "tideasm.std.ops.arithmetic"
local lower = require "tideasm.std.ops.lower"
local machine = require "tideasm.std.machine"
local operation = require "tideasm.std.ops.operation"
local types = require "tideasm.std.ops.types"
local values = require "tideasm.std.values"

local wave = {}

-- For each way to combine two values, the bits of the one that changes nothing. A NaN is that for fmin and fmax.
-- stylua: ignore
local IDENTITIES = {
  add = 0, band = -1, bor = 0, bxor = 0, min = -1, max = 0, smin = 0x7fffffff, smax = -0x80000000,
  fadd = -0x80000000, fmin = 0x7fc00000, fmax = 0x7fc00000,
}

local STRAIGHT = { 0, 1, 2, 3 }

local MARK = "scc vcc exec"

---@param name string
---@param x tideasm.Range
---@param combine any
---@return string  the row that combines values of that type
function wave.combination(name, x, combine)
  if not IDENTITIES[combine] then
    machine.fail("%s combines by add, band, bor, bxor, min, max, smin, smax, fadd, fmin or fmax, not %s", name, combine)
  end
  return combine:find "^f" and combine or types.operation(combine, x)
end

---Turns all lanes on, and scans. A lane that DPP finds no source for keeps its value.
---@param x tideasm.Range
---@param combine string
---@return tideasm.Range sums
---@return tideasm.Range active  the lanes that were on
local function scan(x, combine)
  local sums, active = values.temporary "v", values.temporary("s", machine.mask_size)
  local sources = { IDENTITIES[combine], x }
  machine.on_masks.or_saveexec(active, -1)
  lower.fit({ long = true, reads_vcc = true }, sources)
  v_cndmask_b32(sums, sources[1], sources[2], active)
  for power = 0, 3 do
    lower.across(combine, sums, sums, sums, { row_shr = 1 << power })
  end
  if not target.has "v_permlanex16_b32" then
    lower.across(combine, sums, sums, sums, { row_bcast = 15, row_mask = 0xa })
    lower.across(combine, sums, sums, sums, { row_bcast = 31, row_mask = 0xc })
    return sums, active
  end
  local before = values.temporary "v"
  v_permlanex16_b32(before, sums, -1, -1)
  lower.across(combine, sums, before, sums, { quad_perm = STRAIGHT, row_mask = 0xa })
  if machine.wave_size == 64 then
    local half = values.temporary "s"
    v_readlane_b32(half, sums, 31)
    v_mov_b32(before, half)
    lower.across(combine, sums, before, sums, { quad_perm = STRAIGHT, row_mask = 0xc })
  end
  return sums, active
end

---@param d tideasm.Range  an SGPR, or a VGPR all of whose active lanes get the total
---@param x tideasm.Range
---@param combine string
function wave.total(d, x, combine)
  local sums, active = scan(x, combine)
  local total = d.file == "s" and d or values.temporary "s"
  v_readlane_b32(total, sums, machine.wave_size - 1)
  machine.on_masks.mov(machine.exec, active)
  arithmetic.mov(d, total)
end

---@type tideasm.std.Prepare
function wave.reduce(d, x, combine)
  d, x = operation.range("reduce", d, 1), operation.range("reduce", x, 1)
  combine = wave.combination("reduce", x, combine)
  return function()
    wave.total(d, x, combine)
  end, MARK
end

---@type tideasm.std.Prepare
function wave.scan(d, x, combine)
  d = operation.range("scan", d, 1)
  if d.file ~= "v" then
    machine.fail("scan gives each lane a value of its own, so it writes a VGPR, not %s", d)
  end
  x = operation.range("scan", x, 1)
  combine = wave.combination("scan", x, combine)
  return function()
    local sums, active = scan(x, combine)
    machine.on_masks.mov(machine.exec, active)
    v_mov_b32(d, sums)
  end,
    MARK
end

return wave
