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
---@field scaled integer? how many elements along k share a scale, if A and B have scales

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

-- How the terms of a sum, which are the products along k, are added to C. docs/simulator-model.md has the rules and
-- their sources.
-- stylua: ignore
matrix.sums = {
  "exact",        -- integers, and floats of which no measurements are public
  "fused",        -- a chain of fused multiply-adds
  "pairwise",     -- a tree of additions of f32, without denormals
  "truncated",    -- aligned to the greatest term, toward zero
  "floored",      -- aligned to the greatest term, downward
  "complemented", -- aligned toward zero, and then subtracted as a one's complement
}

---How a product sums, and how many terms it takes between one rounding or saturation and the next.
---@param product isa.Matrix
---@param set isa.Set
---@return string, integer
function matrix.sum(product, set)
  local has, bits, terms = set.features, matrix.element_bits[product.a], product.k // (product.sparse and 2 or 1)
  if product.a == "f32" or product.a == "f64" then
    return "fused", terms
  elseif product.d == "i32" then
    return "exact", has.wmma_repeated and 16 // bits or (has.agprs or has.wmma_deep) and terms or terms // 2
  elseif has.wmma_repeated then
    return "complemented", 2
  elseif not (has.agprs or has.wmma_deep) then
    return "floored", 64 // bits
  elseif has.mfma_flushes then
    return "pairwise", product.blocks * product.m * terms // 64
  elseif has.mfma_truncates and not product.sparse then
    return "truncated", math.min(terms, 128 // bits)
  end
  return "exact", terms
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
  local height = (is_repeated or type == "f64") and 1 or set.features.agprs and 4 or math.min(items, 8)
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

---A matrix with `lines` rows or columns in each block, and `depth` elements along k. Lanes go through the lines, then
---the blocks, and then take turns along k, each with `run` elements at a time. Lines that are left go to further items.
---@param of { lines: integer, depth: integer, blocks: integer, bits: integer, lanes: integer, run: integer,
---by_column: boolean? }
---@return isa.MatrixLayout
local function input_layout(of)
  local line_step, k_step = of.by_column and 1 or of.depth, of.by_column and of.lines or 1
  local across = math.min(of.lines, of.lanes)
  local turns = of.lanes // (across * of.blocks)
  local run = math.min(of.run, of.depth // turns)
  return {
    stride = of.bits,
    lane_steps = steps({ across, line_step }, { of.blocks, of.lines * of.depth }, { turns, run * k_step }),
    item_steps = steps({ run, k_step }, { of.depth // (turns * run), turns * run * k_step }),
  }
end

---A, as it is stored, or B.
---@param product isa.Matrix
---@param set isa.Set
---@param lanes integer
---@param side "a"|"b"
---@param bits integer of an element
---@return isa.MatrixLayout
local function factor_layout(product, set, lanes, side, bits)
  local has, is_b = set.features, side == "b"
  local of = { lines = is_b and product.n or product.m, blocks = product.blocks, bits = bits, by_column = is_b }
  of.depth = product.k // (product.sparse and not is_b and 2 or 1)
  if has.agprs or has.wmma_repeated then
    of.lanes, of.run = has.agprs and 64 or 16, has.agprs and 128 // bits or of.depth
    return input_layout(of)
  end
  -- The manual of CDNA5 halves the runs of a sparse product of 8 bits. AMD's emulator says that kernels which were
  -- checked on hardware need these.
  local is_long = has.wmma_deep and (bits ~= 8 or product.sparse or product.a == "f8f6f4")
  of.lanes, of.run = 32, (is_long and 128 or 64) // bits * (product.sparse and is_b and 2 or 1)
  local parts = of.lines // 16
  of.lines = 16
  local layout = input_layout(of)
  layout.item_steps = dsl.with(layout.item_steps, steps { parts, 16 * of.depth })
  -- A wave of 64 has the later half of each lane's registers in its upper lanes.
  if lanes == 64 and bits << #layout.item_steps > 32 then
    table.insert(layout.lane_steps, table.remove(layout.item_steps))
  end
  return layout
end

-- The keys of `layouts`, in the order of MatrixSide.
matrix.sides = { "a", "b", "c", "d", "index", "a_scale", "b_scale", "a_narrow", "b_narrow" }

---docs/scripting.md says what each of them is.
---@param product isa.Matrix
---@param set isa.Set
---@param lanes integer
---@return table<string, isa.MatrixLayout>
function matrix.layouts(product, set, lanes)
  local layouts = {}
  for side, lines in pairs { a = product.m, b = product.n } do
    layouts[side] = factor_layout(product, set, lanes, side, matrix.element_bits[product[side]])
    layouts[side .. "_narrow"] = product[side] == "f8f6f4" and factor_layout(product, set, lanes, side, 4) or nil
    if product.scaled then
      local depth = product.k // product.scaled
      local of = { lines = lines, depth = depth, blocks = 1, bits = 8, run = depth, by_column = side == "b" }
      of.lanes = set.features.agprs and lanes or lines
      layouts[side .. "_scale"] = input_layout(of)
    end
  end
  if product.sparse and set.features.wmma_deep then
    layouts.index = input_layout { lines = 16, depth = product.k // 2, blocks = 1, bits = 2, lanes = 32, run = 32 }
  elseif product.sparse then
    layouts.index = dsl.with(layouts.a, { stride = 2 })
  end
  layouts.c, layouts.d = result_layout(product, set, lanes, product.c), result_layout(product, set, lanes, product.d)
  return layouts
end

return matrix
