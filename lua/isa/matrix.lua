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

return matrix
