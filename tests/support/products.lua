-- Runs examples/hgemm.lua and examples/attention.lua on the simulator, beside plain references.

local support = require "tests.support.std"
local list, sim = support.list, support.sim

local products = {}

products.targets = {}
for index, cpu in ipairs { "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201" } do
  products.targets[index] = { name = cpu, cpu = cpu }
end

function products.wave_size(target)
  return (target.cpu:find "^gfx9" or target.attributes) and 64 or 32
end

---The simulator's name for a type of the stdlib.
function products.element(target, type)
  return type == "mxfp4" and "fp4" or type:find "^[fb][fp]8" and target.cpu == "gfx942" and type .. "_fnuz" or type
end

-- Numbers that every type holds, and whose sums are exact in any order.
local WHOLE = { 0, 1, -1, 2, -2, 3, -3, 4, -4, 6, 1 }

local function numbers(count, seed)
  return list(count, function(index)
    return WHOLE[(index + seed) * 2654435761 % 4099 % #WHOLE + 1]
  end)
end

---Returns C, what it should be, and the counts of the run.
function products.gemm(target, code, params, m, n, k, options)
  local type, side = params.type or "bf16", target.cpu:find "^gfx9" and 256 or 128
  local a, b, blocks = numbers(m * k, 1), numbers(n * k, 77), (k + 31) // 32
  local c = sim.buffer(
    params.out or type == "i8" and "i32" or "f32",
    list(m * n, function()
      return 7
    end)
  )
  local element = products.element(target, type)
  local args = { c, sim.buffer(element, a), sim.buffer(element, b), m, n, k }
  local function scales(count, seed)
    return list(count * blocks, function(index)
      return type == "mxfp4" and 2.0 ^ ((index + seed) * 7 % 5 - 2) or 1
    end)
  end
  local a_scales, b_scales = scales(m, 0), scales(n, 3)
  if type == "mxfp4" then
    args[7], args[8] = sim.buffer("e8m0", a_scales), sim.buffer("e8m0", b_scales)
  end
  local counts = sim.run {
    code = code,
    groups = { (n - 1) // (params.tile_n or side) + 1, (m - 1) // (params.tile_m or side) + 1 },
    group_size = (params.waves or 1024 // side) * products.wave_size(target),
    args = args,
    profile = options and options.profile,
  }
  local expected = list(m * n, function(index)
    local row, column, sum = index // n, index % n, 0
    for i = 0, k - 1 do
      local scale = a_scales[row * blocks + i // 32 + 1] * b_scales[column * blocks + i // 32 + 1]
      sum = sum + a[row * k + i + 1] * b[column * k + i + 1] * scale
    end
    return sum
  end)
  return c:list(), params.out and sim.buffer(params.out, expected):list() or expected, counts
end

---Returns the greatest error of O, and the counts of the run. Scores grow along the keys, so the base has to move.
function products.attention(target, code, params, heads, m, n, options)
  local type, head = params.type or "bf16", params.head or 128
  local magnitude = options and options.magnitude or 1
  local function array(rows, seed, growth, factor)
    local buffer = sim.buffer(
      type,
      list(heads * rows * head, function(index)
        return ((index + seed) * 2654435761 % 4099 / 2049.5 - 1) * (1 + growth * (index // head % rows)) * factor
      end)
    )
    return buffer, buffer:list()
  end
  local q_buffer, q = array(m, 1, 0, magnitude)
  local k_buffer, k = array(n, 500, 0.125, magnitude)
  local v_buffer, v = array(n, 90000, 0, 1)
  local o, rows = sim.buffer(type, heads * m * head), target.cpu:find "^gfx9" and 128 or 64
  local counts = sim.run {
    code = code,
    groups = { (m - 1) // rows + 1, heads },
    group_size = 4 * products.wave_size(target),
    args = { o, q_buffer, k_buffer, v_buffer, m, n },
    profile = options and options.profile,
  }
  local worst = 0
  for row = 0, heads * m - 1 do
    local first, weights, greatest, total = row // m * n, {}, -math.huge, 0
    for key = 1, params.causal and math.min(row % m + 1, n) or n do
      local score = 0
      for i = 1, head do
        score = score + q[row * head + i] * k[(first + key - 1) * head + i]
      end
      weights[key] = score / math.sqrt(head)
      greatest = math.max(greatest, weights[key])
    end
    for key, score in ipairs(weights) do
      weights[key] = math.exp(score - greatest)
      total = total + weights[key]
    end
    for i = 1, head do
      local sum = 0
      for key, weight in ipairs(weights) do
        sum = sum + weight * v[(first + key - 1) * head + i]
      end
      local error = math.abs(o[row * head + i - 1] - sum / total)
      worst = error <= worst and worst or error == error and error or math.huge
    end
  end
  return worst, counts
end

return products
