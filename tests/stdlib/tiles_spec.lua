local products = require "tests.support.products"
local support = require "tests.support.std"
local list, sim = support.list, support.sim

local TARGETS = { table.unpack(products.targets) }
table.insert(TARGETS, { name = "gfx908", cpu = "gfx908" })
table.insert(TARGETS, { name = "gfx1250", cpu = "gfx1250" })
table.insert(TARGETS, { name = "gfx1201 in wave64", cpu = "gfx1201", attributes = { "+wavefrontsize64" } })

local ARGS = { "c: *u8", "a: *u8", "b: *u8", "m: u32", "n: u32", "k: u32" }
local M, N, K = 61, 43, 50

local function left(row, column)
  return (row * 5 + column * 3) % 7 - 3
end

local function right(row, column)
  return (row * 3 + column * column) % 5 - 2
end

local function product(row, column, depth)
  local sum = 0
  for i = 0, depth - 1 do
    sum = sum + left(row, i) * right(column, i)
  end
  return sum
end

local function array(type, rows, columns, value)
  return sim.buffer(
    type,
    list(rows * columns, function(index)
      return value(index // columns, index % columns)
    end)
  )
end

---Holds C to the product, for one tile whose right factor is filled by `fill(std, factor, matrix)`.
local function multiplies(target, case, fill)
  local items, type, depth = 2 * products.wave_size(target), case.type or "f16", case.k or K
  local code = support.kernel(target, { group_size = items, args = ARGS }, function(_, std, k)
    local sums = std.accumulators("C", { mma = std.mma { type = type, m = 16 }, rows = 64, columns = 64, across = 2 })
    local a, b = sums:left("A", 64), sums:right("B", 64)
    std.copy(a, std.matrix("a", { base = k.a, type = type, rows = k.m, columns = k.k }))
    local rows, columns = case.is_transposed and k.k or k.n, case.is_transposed and k.n or k.k
    fill(std, b, std.matrix("b", { base = k.b, type = type, rows = rows, columns = columns }))
    std.multiply(sums, a, b, 0)
    std.copy(std.matrix("c", { base = k.c, type = sums.type, rows = k.m, columns = k.n }), sums)
  end)
  local n = case.n or N
  local c = sim.buffer(type == "i8" and "i32" or "f32", M * n)
  local b = case.is_transposed and array(type, depth, n, function(row, column)
    return right(column, row)
  end) or array(type, n, depth, right)
  sim.run { code = code, group_size = items, args = { c, array(type, M, depth, left), b, M, n, depth } }
  for index = 0, M * n - 1 do
    assert.near(product(index // n, index % n, depth), c[index], 1e-3)
  end
end

---A way to fill a factor by way of the LDS.
local function through(options, copying)
  return function(std, factor, matrix)
    local shape = { rows = 64, columns = 64, by_columns = options.by_columns, swizzle = options.swizzle }
    shape[options.is_transposed and "transposed_reader" or "reader"] = factor
    local tile = std.tile("tile", shape)
    std.copy(tile, matrix, copying)
    std.barrier()
    std.copy(factor, options.is_transposed and tile:transposed() or tile)
  end
end

for _, target in ipairs(TARGETS) do
  describe("on " .. target.name .. ", a copy", function()
    it("clips rows and columns on its way to fragments and from them", function()
      for _, case in ipairs { {}, { k = 64, n = 64 }, { type = "i8", k = 49 } } do
        multiplies(target, case, function(std, factor, matrix)
          std.copy(factor, matrix)
        end)
      end
    end)

    it("goes through a tile, with a swizzle or without", function()
      multiplies(target, { k = 64 }, through {})
      multiplies(target, { k = 33 }, through { swizzle = false })
    end)

    it("transposes on the way into the LDS or out of it", function()
      for _, case in ipairs {
        { n = 64 },
        { n = 64, by_columns = true },
        { by_columns = true },
        { type = "i8", n = 64, by_columns = true },
      } do
        case.is_transposed = true
        multiplies(target, case, through(case))
      end
    end)
  end)
end

describe("a copy", function()
  local gfx942, gfx950 = products.targets[2], products.targets[3]

  it("loads dwords straight into the LDS where it is asked to", function()
    multiplies(gfx942, { k = 64 }, through({}, { direct = true }))
  end)

  it("transposes bytes on the way out of the LDS", function()
    local case = { type = "i8", n = 64, is_transposed = true }
    multiplies(gfx950, case, through(case))
  end)

  it("takes fragments to a tile", function()
    multiplies(gfx942, {}, function(std, factor, matrix)
      local tile = std.tile("tile", { rows = 64, columns = 64, type = "f16" })
      std.copy(factor, matrix)
      std.copy(tile, factor)
      factor:fill(0)
      std.barrier()
      std.copy(factor, tile)
    end)
  end)

  it("sees a matrix from a corner, and with a pitch", function()
    local code = support.kernel(gfx942, { args = { "to: *f32", "from: *f32" } }, function(_, std, k)
      local sums = std.accumulators("sums", { mma = std.mma { type = "f16", m = 16 }, rows = 16, columns = 16 })
      local from =
        std.matrix("from", { base = k.from, type = "f32", rows = 9, columns = 20, pitch = 24, top = 1, left = 2 })
      from:advance(2, 5)
      std.copy(sums, from)
      std.copy(std.matrix("to", { base = k.to, type = "f32", rows = 16, columns = 16 }), sums)
    end)
    local to = sim.buffer("f32", 256)
    sim.run { code = code, group_size = 64, args = { to, sim.buffer("f32", list(8 * 24 + 20, math.abs)) } }
    assert.same(
      list(256, function(index)
        local row, column = index // 16 + 3, index % 16 + 7
        return row < 9 and column < 20 and row * 24 + column or 0
      end),
      to:list()
    )
  end)

  it("has nothing left of a matrix after any advance past its end", function()
    for _, rows in ipairs { false, 1 << 26 } do
      local code = support.kernel(gfx942, { args = { "c: *f32", "n: u32", "rows: u32" } }, function(_, std, k)
        local sums = std.accumulators("sums", { mma = std.mma { type = "f16", m = 16 }, rows = 16, columns = 16 })
        local matrix = std.matrix("c", { base = k.c, type = "f32", rows = 16, columns = k.n })
        sums:fill(1.0)
        matrix:advance(rows or k.rows)
        std.copy(matrix, sums)
      end)
      local c = sim.buffer("f32", 256)
      sim.run { code = code, group_size = 64, args = { c, 16, 1 << 26 } }
      assert.same(sim.buffer("f32", 256):list(), c:list())
    end
  end)

  it("traps rather than let an offset wrap", function()
    local function stores(rows, columns, moves_down)
      local code = support.kernel(gfx942, { args = { "c: *f32", "m: u32", "n: u32" } }, function(_, std, k)
        local sums = std.accumulators("sums", { mma = std.mma { type = "f16", m = 16 }, rows = 64, columns = 16 })
        local matrix = std.matrix("c", { base = k.c, type = "f32", rows = k.m, columns = k.n })
        sums:fill(1.0)
        matrix:advance(moves_down and 1 or 0)
        std.copy(matrix, sums)
      end)
      local c = sim.buffer("f32", 65 * 16)
      local is_done, problem = pcall(sim.run, { code = code, group_size = 64, args = { c, rows, columns } })
      return is_done and c[moves_down and 16 or 0] or problem:match "trap"
    end
    assert.equal(1, stores(1, (1 << 29) // 65))
    assert.equal("trap", stores(1, (1 << 29) // 65 + 1))
    assert.equal("trap", stores(1, 1 << 30))
    assert.equal(1, stores(1 << 30, 16))
    assert.equal(1, stores(65, 16, true))
    assert.equal("trap", stores(1 << 30, 16, true))
  end)

  for _, case in ipairs { { 1, "f16" }, { 2, "f16" }, { 2, "i8" }, { 5, "i8" } } do
    local target, type = products.targets[case[1]], case[2]
    it(("has no conflicts for 8 bytes of %s in a lane on %s"):format(type, target.name), function()
      local items = products.wave_size(target)
      local code = support.kernel(target, { group_size = items, args = { "to: *u8", "from: *u8" } }, function(_, std, k)
        local mma = std.mma { type = type, m = 16 }
        local a = std.accumulators("C", { mma = mma, rows = 64, columns = 16 }):left("A", mma.k)
        local tile = std.tile("T", { rows = 64, columns = 64, reader = a })
        std.copy(tile, std.matrix("from", { base = k.from, type = type, rows = 64, columns = 64 }))
        local to = std.matrix("to", { base = k.to, type = type, rows = 64, columns = 64 })
        for column = 0, 63, mma.k do
          std.copy(a, tile:at(0, column))
          std.copy(to, a)
          to:advance(0, mma.k)
        end
      end)
      local to, from =
        sim.buffer(type, 4096), array(type, 64, 64, function(row, column)
          return (row * 7 + column) % 127
        end)
      assert.equal(0, sim.run({ code = code, group_size = items, args = { to, from }, profile = true }).lds_conflicts)
      assert.same(from:list(), to:list())
    end)
  end

  local function code_of(target, body)
    return support.code(support.source(target, 'group_size = 256, args = { "p: *u8" }', [[
      local sums = std.accumulators("C", { mma = std.mma { type = "bf16" }, rows = 128, columns = 64 })
      local b = sums:right("B", 64)
      local matrix = std.matrix("p", { base = k.p, type = "bf16", rows = 64, columns = 64 })
    ]] .. body))
  end

  it("uses the widest accesses, and the target's own ways into the LDS and out of it", function()
    local body = [[
      local tile = std.tile("T", { rows = 64, columns = 64, transposed_reader = b })
      std.copy(tile, matrix, { inside = true })
      std.copy(b, tile:transposed())
    ]]
    assert.matches("buffer_load_dwordx4 [^;]* lds;.*ds_read_b64_tr_b16", code_of(gfx950, body))
    assert.matches("buffer_load_dwordx4 v%[.*ds_write_b128", code_of(gfx942, body))
  end)
end)

describe("accumulators", function()
  for _, target in ipairs(products.targets) do
    it("reduce their rows on " .. target.name, function()
      local items = products.wave_size(target)
      local code = support.kernel(target, { group_size = items, args = { "data: *f32" } }, function(_, std, k)
        local sums = std.accumulators("sums", { mma = std.mma { type = "f16", m = 16 }, rows = 32, columns = 32 })
        local matrix = std.matrix("data", { base = k.data, type = "f32", rows = 32, columns = 32 })
        local total, least = std.value("total", 2), std.value("least", 2)
        std.copy(sums, matrix)
        sums:reduce_rows(total, "fadd")
        sums:reduce_rows(least, "fmin")
        for piece, row in sums:each() do
          std.fma(piece, total[row], 4.0, least[row])
        end
        std.copy(matrix, sums)
      end)
      local data = array("f32", 32, 32, function(row, column)
        return row + (column + 5) % 32
      end)
      sim.run { code = code, group_size = items, args = { data } }
      assert.same(
        list(1024, function(index)
          return 4 * (index // 32 * 32 + 496) + index // 32
        end),
        data:list()
      )
    end)
  end
end)

describe("std.mma", function()
  local function mma(cpu, options)
    local found
    support.unit({ cpu = cpu }):script(function(script)
      found = script.require("tideasm.std").mma(options)
    end)
    return found
  end

  it("picks the greatest product that fits what is given", function()
    assert.equal("v_mfma_f32_32x32x8_bf16", mma("gfx942", { type = "bf16" }).mnemonic)
    assert.equal("v_mfma_f32_16x16x32_f16", mma("gfx950", { type = "f16", m = 16 }).mnemonic)
    assert.equal("v_mfma_i32_16x16x32_i8", mma("gfx950", { type = "int8", m = 16, n = 16, k = 32 }).mnemonic)
    assert.equal("v_wmma_f32_16x16x16_fp8_fp8", mma("gfx1201", { type = "fp8" }).mnemonic)
  end)

  -- As AMD's matrix instruction calculator has them.
  it("gives the sizes and the layouts of the fragments", function()
    local found = mma("gfx942", { type = "f16", m = 32, n = 32, k = 8 })
    assert.same({ 2, 2, 16 }, { found.a.registers, found.b.registers, found.c.registers })
    assert.same({ 3, 6 }, { found.a:element(35, 2) })
    assert.same({ 6, 3 }, { found.b:element(35, 2) })
    assert.same({ 13, 3 }, { found.c:element(35, 5) })
    local scaled = mma("gfx950", { type = "mxfp4", m = 16 })
    assert.same({ 4, 1 }, { scaled.a.registers, scaled.a_scale.registers })
    assert.same({ 5, 2 }, { scaled.a_scale:element(37, 0) })
  end)
end)

describe("a mistake with tiles is an error at the user's line, with the nearest choice", function()
  local SUMS = 'local sums = std.accumulators("C", { mma = std.mma { type = "f16" }, rows = 128, columns = 64 }); '
  SUMS = SUMS .. 'local SHAPE = { rows = 128, columns = 32, type = "f16" }; '
  local function matrix(options)
    return ('local M = std.matrix("M", { base = k.kernarg, rows = 1, type = %s }); '):format(options)
  end
  -- stylua: ignore
  for _, case in ipairs {
    { "gfx90a", 'std.mma { type = "fp8" }', "no matrix instruction for fp8; it has them for bf16, f16, f32, i8" },
    { "gfx900", 'std.mma { type = "f16" }', "gfx900 has no matrix instructions" },
    { "gfx1100", 'std.mma { m = 32, n = 32, k = 8, type = "f16" }', "the nearest is m = 16, n = 16, k = 16" },
    { "gfx942", 'std.mma { type = "f16", depth = 8 }', "mma has the options m, n, k, type, not 'depth'" },
    { "gfx942", 'std.tile("T", { rows = 96, columns = 64, type = "f16" })', "power of two; the nearest to 96 is 128" },
    { "gfx942", 'std.tile("T", { rows = 256, columns = 4, type = "f16" })', "the nearest to 4 is 8" },
    { "gfx942", 'std.tile("T", { rows = 512, columns = 128, type = "f16" })', "256 rows of 128 would fit" },
    { "gfx942", 'std.tile("T", { rows = 8, columns = 8, type = "f16" })', "give it 64 rows" },
    { "gfx942", (SUMS:gsub("128", "64", 1)), "for 4 waves with products of 32; the nearest to 64 is 128" },
    { "gfx942", (SUMS:gsub("128", "2048", 1)), "make it 2 times smaller, or add waves" },
    { "gfx942", SUMS .. 'sums:left("A", 4)', "at least 8, which is k of the product" },
    { "gfx942", SUMS .. 'std.multiply(sums, sums:right("B", 8), sums:left("A", 8))', "a left and a right factor" },
    { "gfx942", SUMS .. 'std.multiply(sums, sums:left("A", 8), sums:right("B", 16))', "must have one depth" },
    { "gfx942", SUMS .. 'std.copy(sums:right("B", 64), sums)', "lie in different lanes" },
    { "gfx942", SUMS .. 'std.copy(sums:left("A", 16), std.tile("T", SHAPE):at(0, 8))',
      "a part starts at a multiple of its size" },
    { "gfx942", SUMS .. 'std.copy(sums:left("A", 16), std.tile("T", { rows = 128, columns = 32, type = "bf16" }))',
      "'T' has bf16 and 'A' has f16" },
    { "gfx942", 'std.matrix("A", { base = v(0, 1), type = "f16", rows = 1, columns = 1 })', "must be a pair of SGPRs" },
    { "gfx1100", (SUMS:gsub("rows", "agprs = true, rows", 1)), "gfx1100 has no AGPRs for 'C'" },
    { "gfx908", (SUMS:gsub("rows", "agprs = false, rows", 1)), "gfx908 has its sums only in AGPRs" },
    { "gfx942", SUMS .. "sums.fill(0)", "fill is a method, so call it with a colon" },
    { "gfx942", SUMS .. "std.fmul(sums, sums, 2)", "not the fragments 'C', whose registers come from :each()" },
    { "gfx942", 'std.mma { type = "f16" }.a:element(64, 0)', "a lane must be a whole number from 0 to 63" },
    { "gfx942", SUMS .. 'SHAPE.swizzle = 3; std.tile("T", SHAPE)', "true or false, not 3" },
    { "gfx950", matrix('"mxfp4", columns = 65'), "come in pairs; the nearest to 65 is 66" },
    { "gfx950", matrix('"mxfp4", columns = 64') .. "M:advance(0, 3)", "the nearest to 3 is 4" },
    { "gfx942", matrix('"f16", columns = 64, pitch = 32'), "less than its 64 columns" },
    { "gfx942", SUMS .. matrix('"f32", columns = 1 << 23') .. "std.copy(M, sums)", "a copy of 128 rows reaches only" },
    { "gfx942", SUMS .. matrix('"f32", columns = 6') .. "std.copy(M, sums, { inside = true })", "64 is not inside" },
    { "gfx942", SUMS .. matrix('"f16", columns = 65') .. "std.copy(M, sums, { inside = true })", "a multiple of 4" },
    { "gfx942", SUMS .. matrix('"f32", columns = 64') .. "std.copy(sums, M, { direct = true })", "can be direct" },
    { "gfx950", SUMS .. matrix('"f16", columns = 64') .. 'std.fetch(std.tile("T", SHAPE), M)', "never ends" },
    { "gfx942", "std.copy(v[0], v[1])", "copy goes from a matrix to a tile" },
  } do
    it(case[2], function()
      local refusal = support.refusal(support.source({ cpu = case[1] }, "group_size = 256", case[2]))
      assert.matches("^2: ", refusal)
      assert.matches(case[#case], refusal, 1, true)
    end)
  end
end)
