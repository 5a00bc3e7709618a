-- Runs one matrix instruction on the simulator, with its operands filled element by element.
local sim = require "tests.support.sim"

local matrix = {}

-- stylua: ignore
matrix.widths = {
  f64 = 64, f32 = 32, xf32 = 32, i32 = 32, f16 = 16, bf16 = 16,
  i8 = 8, fp8 = 8, bf8 = 8, fp6 = 6, bf6 = 6, i4 = 4, fp4 = 4, i2 = 2,
}
local FIRST = { a = 0, b = 16, c = 32, d = 32, index = 64, a_scale = 64, b_scale = 66 } -- their registers
local WORDS = 68 -- of a lane

-- The bits of 0 to 3 in OCP's formats.
-- stylua: ignore
local SMALL = {
  fp8 = { 0, 0x38, 0x40, 0x44 }, bf8 = { 0, 0x3c, 0x40, 0x42 },
  fp6 = { 0, 8, 16, 20 }, bf6 = { 0, 12, 16, 18 }, fp4 = { 0, 2, 4, 5 },
}

local function bits_of(type, value)
  local width = matrix.widths[type]
  if SMALL[type] then
    return SMALL[type][math.abs(value) + 1] | (value < 0 and 1 << width - 1 or 0)
  elseif type:find "^i" then
    return value & (1 << width) - 1
  end
  return ("<I" .. width // 8):unpack(sim.buffer(type:gsub("^x", ""), { value }):string())
end

function matrix.registers(name, count)
  return ("v[%d:%d]"):format(FIRST[name], FIRST[name] + math.max(count, 1) - 1)
end

---Runs a line on registers that are filled by `fill(put)`, and returns a function that reads an element of D.
function matrix.run(cpu, lanes, line, fill)
  local words = sim.buffer("u32", 64 * WORDS)
  fill(function(name, type, value, lane, item)
    local bits, at = bits_of(type, value), item * matrix.widths[type]
    local word = lane * WORDS + FIRST[name] + at // 32
    words[word] = words[word] | bits << at % 32 & 0xffffffff
    if at % 32 + matrix.widths[type] > 32 then
      words[word + 1] = words[word + 1] | bits >> 32 - at % 32
    end
  end)
  local is_new = cpu:find "^gfx12"
  local source = { "s_load_dwordx2 s[2:3], s[0:1], 0", ("v_mul_u32_u24 v70, %d, v0"):format(4 * WORDS) }
  table.insert(source, is_new and "s_wait_kmcnt 0" or "s_waitcnt lgkmcnt(0)")
  for n = 0, WORDS - 4, 4 do
    table.insert(source, ("global_load_dwordx4 v[%d:%d], v70, s[2:3] offset:%d"):format(n, n + 3, 4 * n))
  end
  table.insert(source, (is_new and "s_wait_loadcnt 0\n" or "s_waitcnt vmcnt(0)\n") .. line)
  local options = { args = { words }, fields = { kernarg_size = 8 }, wave64 = lanes == 64 and #cpu == 7 }
  local result = sim.lines(cpu, table.concat(source, "\n"), options)
  return function(type, lane, item)
    local at = item * matrix.widths[type]
    local bits = result.v(FIRST.d + at // 32, lane, "u64") >> at % 32
    return sim.buffer(type, ("<I8"):pack(bits))[0]
  end
end

local function noise(seed)
  return function(block, row, column)
    local x = (seed + block * 40099 + row * 167 + column) * 2654435761
    return ((x ~ x >> 17) * 40503 >> 13) % 7 - 3
  end
end
-- Whole numbers from -3 to 3, by block, row and column.
matrix.A, matrix.B, matrix.C = noise(1), noise(1000000), noise(2000000)

function matrix.each(blocks, rows, columns, action)
  for n = 0, blocks * rows * columns - 1 do
    action(n // (rows * columns), n // columns % rows, n % columns)
  end
end

---Runs `case.line` with C in its place and the rest put by `fill`, and expects the product of `case.a` and `case.b`.
---`case.result(block, row, column)` gives a lane and an item, and `case.off` how far off a result may be.
function matrix.check(case, fill)
  local blocks, m, n = case.blocks or 1, case.m or 16, case.n or case.m or 16
  local read = matrix.run(case.cpu, case.lanes or 64, case.line, function(put)
    fill(put)
    matrix.each(blocks, m, n, function(block, i, j)
      put("c", case.onto or case.to, matrix.C(block, i, j), case.result(block, i, j))
    end)
  end)
  matrix.each(blocks, m, n, function(block, i, j)
    local sum = (case.c or matrix.C)(block, i, j)
    for k = 0, case.k - 1 do
      sum = sum + (case.a or matrix.A)(block, i, k) * (case.b or matrix.B)(block, k, j)
    end
    local found = read(case.to, case.result(block, i, j))
    if found ~= found or math.abs(found - sum) > (case.off or 0) then
      error(("%s: D[%d,%d,%d] is %s, not %s"):format(case.line, block, i, j, found, sum))
    end
  end)
end

return matrix
