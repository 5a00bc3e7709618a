-- Reductions along the rows of accumulators. A row's result is one register of `d` in each lane that holds part of it.

local layout = require "tideasm.std.tiles.layout"
local machine = require "tideasm.std.machine"
local std = require "tideasm.std"
local fail = machine.fail

local rows = {}

local THREE_AT_ONCE = { fadd = false, fmax = v_max3_f32, fmin = v_min3_f32 }
local IDENTITIES = { fadd = -0.0, fmax = -math.huge, fmin = math.huge }

---@param tile tideasm.std.Fragments
---@param d any
---@param how any
local function expect(tile, d, how)
  if tile.type ~= "f32" or tile.pieces[1].file ~= "v" then
    fail("rows are reduced in accumulators of f32 that lie in VGPRs, which '%s' is not", tile.name)
  elseif not IDENTITIES[how] then
    fail("rows are reduced by fadd, fmin or fmax, not %s", how)
  elseif not machine.is_range(d) or d.file ~= "v" or #d ~= tile.lane_rows then
    fail("the result has a VGPR for each of a lane's rows of '%s', so %d, and not %s", tile.name, tile.lane_rows, d)
  end
end

---Combines the elements that a lane holds with what `d` has already.
---@param tile tideasm.std.Fragments
---@param d tideasm.Range
---@param how string
function rows.fold(tile, d, how)
  expect(tile, d, how)
  local three = THREE_AT_ONCE[how]
  for piece, row in tile:each() do
    for first = 0, #piece - 1, three and 2 or 1 do
      if three then
        three(d[row], d[row], piece[first], piece[first + 1])
      else
        v_add_f32(d[row], d[row], piece[first])
      end
    end
  end
end

---Combines `d` among the lanes that share a row.
---@param tile tideasm.std.Fragments
---@param d tideasm.Range
---@param how string
function rows.join(tile, d, how)
  expect(tile, d, how)
  local wave_bits = table.move(tile.threads, machine.log2(machine.wave_size) + 1, #tile.threads, 1, {})
  if layout.column(layout.mask(wave_bits)) ~= 0 then
    fail("several waves share each row of '%s'; give it across = 1 to reduce its rows", tile.name)
  end
  std.reduce_lanes(d, d, how, machine.wave_size // tile.mma.m, tile.mma.m)
end

---@param tile tideasm.std.Fragments
---@param d tideasm.Range
---@param how string
function rows.reduce(tile, d, how)
  expect(tile, d, how)
  for _, register in pairs(d) do
    std.mov(register, IDENTITIES[how])
  end
  rows.fold(tile, d, how)
  rows.join(tile, d, how)
end

return rows
