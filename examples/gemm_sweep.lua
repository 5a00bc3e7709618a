-- Builds gemm.lua with many tile sizes in one process, checks each on the simulator, and prints what it takes. The
-- counts are those of all waves, for one product whose sizes are no multiple of a tile.
--
--   lua5.4 examples/gemm_sweep.lua gfx942

local sim = require "tideasm.sim"
local tideasm = require "tideasm"

local cpu, folder = arg[1] or "gfx942", arg[0]:match "^(.*)/" or "."
local M, N, K = 100, 90, 37

local function matrix(count, seed)
  local elements = {}
  for index = 1, count do
    elements[index] = (index * seed) % 13 - 6.0
  end
  return sim.buffer("f32", elements)
end

local x, y, expected = matrix(M * K, 5), matrix(K * N, 7), {}
for at = 0, M * N - 1 do
  expected[at] = 0.0
  for k = 0, K - 1 do
    expected[at] = expected[at] + x[at // N * K + k] * y[k * N + at % N]
  end
end

---@return string code
---@return table resources  as std.kernel gives them
local function build(tile)
  local resources = {}
  local unit = tideasm.new { cpu = cpu, params = tile, include_dirs = { folder }, warnings = { "all", "error" } }
  unit:script(function(script)
    resources = script.require "gemm" --[[@as table]]
  end)
  return unit:output "hsaco", resources
end

---@return table counts
local function run(code, tile)
  local product = sim.buffer("f32", M * N)
  local groups = { (N - 1) // tile.tile_n + 1, (M - 1) // tile.tile_m + 1 }
  local counts = sim.run { code = code, groups = groups, group_size = 256, args = { product, x, y, M, N, K } }
  for at = 0, M * N - 1 do
    assert(product[at] == expected[at], ("element %d is %s, not %s"):format(at, product[at], expected[at]))
  end
  return counts
end

local ROW = "%-11s %5s %5s %5s %6s %5s %7s %7s %7s %6s %6s"
print(ROW:format("m x n x k", "VGPRs", "AGPRs", "SGPRs", "LDS", "waves", "all", "VALU", "matrix", "DS", "VMEM"))
for _, sizes in ipairs { { 32, 32 }, { 64, 32 }, { 64, 64 }, { 128, 64 }, { 128, 128 }, { 256, 256 } } do
  for _, depth in ipairs { 8, 16 } do
    local tile = { tile_m = sizes[1], tile_n = sizes[2], tile_k = depth }
    local name = ("%dx%dx%d"):format(sizes[1], sizes[2], depth)
    local fits, code, used = pcall(build, tile)
    if fits then
      local counts = run(code, tile)
      local of = counts.instructions
      -- stylua: ignore
      print(ROW:format(name, used.vgprs, used.agprs, used.sgprs, used.lds, used.occupancy,
        counts.steps, of.valu, of.matrix, of.lds, of.vmem))
    else
      print(("%-11s %s"):format(name, code:match "error: ([^;\n]*)" or code))
    end
  end
end
