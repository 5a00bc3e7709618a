-- Matrix products, D = A * B + C: what a row says of one, and the operands that follow from it.
local dsl = require "isa.tools.dsl"

---@class isa.Matrix
---@field m integer the rows of A, C and D
---@field n integer the columns of B, C and D
---@field k integer the columns of A and the rows of B
---@field blocks integer how many such products one instruction computes
---@field a string the type of A's elements
---@field b string
---@field c string
---@field d string
---@field sparse boolean? A holds two of every four elements, an operand says which, and D is C

local matrix = {}

-- The instruction's modifiers say whether an iu is signed, and which format an f8f6f4 has; 8 bits is the widest.
-- stylua: ignore
matrix.element_bits = {
  f64 = 64, f32 = 32, xf32 = 32, i32 = 32, f16 = 16, bf16 = 16,
  fp8 = 8, bf8 = 8, f8f6f4 = 8, i8 = 8, iu8 = 8, f4 = 4, iu4 = 4,
}

---@param result string the type of C and D
---@param size string such as "16x16x4"
---@param inputs string the type of A and B, or both as in "fp8_bf8"
---@param more table? other members
---@return isa.Matrix
function matrix.product(result, size, inputs, more)
  local m, n, k = size:match "^(%d+)x(%d+)x(%d+)$"
  local a, b = inputs:match "^%w+", inputs:match "%w+$"
  m, n, k = tonumber(m), tonumber(n), tonumber(k)
  local product = { m = m, n = n, k = k, blocks = 1, a = a, b = b, c = result, d = result }
  return dsl.with(product, more or {})
end

---The four matrices as operands, each spread evenly over the lanes. A constant for C stands for all its elements.
---@param product isa.Matrix
---@param lanes integer
---@param spread { input_lanes: integer?, result_bits: integer? }? if A and B repeat after fewer lanes, or the elements
---of C and D are padded
---@return isa.Operand d, isa.Operand a, isa.Operand b, isa.Operand c
function matrix.operands(product, lanes, spread)
  spread = spread or {}
  local function registers(elements, bits, over)
    return math.max(1, elements * product.blocks * bits // (32 * over))
  end
  local function input(field, elements, type, sizing)
    local count = registers(elements, matrix.element_bits[type], spread.input_lanes or lanes)
    return dsl.src("b" .. 32 * count, { field = field, sizing = type == "f8f6f4" and sizing or nil })
  end
  local function result(role, field, type)
    local bits = spread.result_bits or matrix.element_bits[product.sparse and product.c or type]
    local count = registers(product.m * product.n, bits, lanes)
    return role(type, { field = field, count = count })
  end
  return result(product.sparse and dsl.acc or dsl.dst, "vdst", product.d),
    input("src0", product.m * product.k // (product.sparse and 2 or 1), product.a, "matrix_a"),
    input("src1", product.k * product.n, product.b, "matrix_b"),
    result(dsl.src, "src2", product.c)
end

matrix.pipes = { "none", "xdl", "sgemm", "dgemm" }

---The pipe of the matrix core that an MFMA runs on, and its passes of four cycles. Nothing for a WMMA.
---@param product isa.Matrix
---@param set isa.Set
---@return string?, integer?
function matrix.timing(product, set)
  if not set.features.agprs then
    return nil
  end
  local is_apart, results = set.features.mfma_xdl_apart, product.m * product.n * product.blocks
  local pipe = product.a == "f64" and "dgemm" or is_apart and product.a == "f32" and "sgemm" or "xdl"
  if product.m == 4 then
    return pipe, 2
  elseif is_apart and pipe == "xdl" then
    return pipe, results == 256 and 4 or results // 128
  end
  return pipe, product.m // 2
end

---Where a matrix lies. The elements that a lane holds are its items, `stride` bits apart from the low end of its
---registers. Each bit of a lane's or an item's number adds a step to the element's number, which counts by block, row
---and column.
---@alias isa.MatrixLayout { stride: integer, lane_steps: integer[], item_steps: integer[] }

---The steps of a number whose digits, from the lowest, have these ranges and steps.
---@param ... [integer, integer]
---@return integer[]
local function steps(...)
  local list = {}
  for _, digit in ipairs { ... } do
    local value = 1
    while value < digit[1] do
      list[#list + 1], value = value * digit[2], 2 * value
    end
  end
  return list
end

---Each group of n lanes holds `height` rows in as many items. The next rows, running on into the next block, go to the
---next group, and after the last group to further items.
---@param product isa.Matrix
---@param set isa.Set
---@param lanes integer
---@param type string
---@return isa.MatrixLayout
local function result_layout(product, set, lanes, type)
  local m, n, blocks, is_repeated = product.m, product.n, product.blocks, set.features.wmma_repeated
  local items = blocks * m * n // lanes
  local height = (is_repeated or type == "f64") and 1 or set.features.agprs and 4 or items
  local lane_steps = steps({ n, 1 }, { lanes // n, height * n })
  if type == "f64" and blocks > 1 then
    lane_steps = steps({ n, 1 }, { blocks, m * n }, { m, n })
  elseif lanes == 64 and not (is_repeated or set.features.agprs) then
    lane_steps = steps({ n, 1 }, { 2, 2 * height * n }, { 2, height * n }) -- the two middle groups change places
  end
  return {
    stride = is_repeated and 32 or matrix.element_bits[type],
    lane_steps = lane_steps,
    item_steps = steps({ height, n }, { items // height, height * lanes }),
  }
end

---Those of A, B, C and D. None is described for a sparse product, for inputs of a chosen format, or for gfx125.
---
---Lanes go through the rows of A or the columns of B, then the blocks, then k; a lane's items are a run along k. The
---manual of gfx12 numbers k in another order, but alike in A and B, so the sums have the same terms.
---@param product isa.Matrix
---@param set isa.Set
---@param lanes integer
---@return isa.MatrixLayout[]
function matrix.layouts(product, set, lanes)
  if product.sparse or product.a == "f8f6f4" or dsl.choose({ gfx125 = true }, set) then
    return {}
  end
  local m, n, k, blocks, bits = product.m, product.n, product.k, product.blocks, matrix.element_bits[product.a]
  -- A matrix that is too small to fill a register of every lane leaves the last lanes out.
  local used = math.min(blocks * m * k * bits // 32, set.features.wmma_repeated and 16 or lanes)
  local items = blocks * m * k // used
  local function input(line_step, k_step)
    local lane_steps = steps({ m, line_step }, { blocks, m * k }, { k // items, items * k_step })
    return { stride = bits, lane_steps = lane_steps, item_steps = steps { items, k_step } }
  end
  local c, d = result_layout(product, set, lanes, product.c), result_layout(product, set, lanes, product.d)
  return { input(k, 1), input(1, n), c, d }
end

return matrix
