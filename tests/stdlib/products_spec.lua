local products = require "tests.support.products"
local support = require "tests.support.std"
local sim = support.sim

-- gfx11's products are a little off even for whole numbers.
local function assert_near(expected, found)
  assert.equal(#expected, #found)
  for index, value in ipairs(expected) do
    assert.near(value, found[index], 1e-3, "element " .. index - 1)
  end
end

local function has_type(target, type)
  return type == "mxfp4" and target.cpu == "gfx950"
    or type:find "^[fb][fp]8" and target.cpu ~= "gfx90a" and target.cpu ~= "gfx1100"
    or type:find "16" ~= nil
    or type == "i8"
end

for _, target in ipairs(products.targets) do
  describe("on " .. target.name, function()
    it("examples/hgemm.lua multiplies matrices of any size", function()
      local code = support.example(target, "hgemm.lua")
      for _, size in ipairs { { 3, 2, 0 }, { 37, 41, 7 }, { 259, 3, 150 }, { 2, 261, 128 } } do
        local found, expected = products.gemm(target, code, {}, table.unpack(size))
        assert_near(expected, found)
      end
    end)

    it("examples/hgemm.lua takes each type that the target has", function()
      for _, type in ipairs { "f16", "i8", "fp8", "bf8", "mxfp4" } do
        if has_type(target, type) then
          local params = { type = type, tile_m = 64, tile_n = 64, waves = 4, out = type == "fp8" and "bf16" or nil }
          local code = support.example(target, "hgemm.lua", params)
          local found, expected = products.gemm(target, code, params, 5, 67, type == "mxfp4" and 584 or 292)
          assert_near(expected, found)
        end
      end
    end)

    it("examples/attention.lua is right for heads of 128, without bank conflicts", function()
      local code = support.example(target, "attention.lua")
      local worst, counts = products.attention(target, code, {}, 2, 5, 150, { profile = true })
      assert.near(0, worst, 2 ^ -7)
      assert.equal(0, counts.lds_conflicts)
    end)

    it("examples/attention.lua is right for causal heads of 64", function()
      local params = { type = "f16", head = 64, causal = true }
      local code = support.example(target, "attention.lua", params)
      assert.near(0, products.attention(target, code, params, 1, 131, 100), 2 ^ -10)
      assert.near(0, products.attention(target, code, params, 3, 2, 1), 2 ^ -10)
    end)

    it("examples/attention.lua is right for scores of any size", function()
      local code = support.example(target, "attention.lua")
      for _, magnitude in ipairs { 1e3, 1e5, 1e17 } do
        assert.near(0, products.attention(target, code, {}, 1, 9, 70, { magnitude = magnitude }), 2 ^ -7)
        assert.near(0, products.attention(target, code, {}, 1, 9, 1, { magnitude = magnitude }), 2 ^ -7)
      end
    end)
  end)
end

for _, target in ipairs { products.targets[2], products.targets[3] } do
  it("the main loop of examples/hgemm.lua keeps the matrix core busy on " .. target.name, function()
    local code = support.example(target, "hgemm.lua")
    local c, ones = sim.buffer("f32", 256 * 256), sim.buffer("bf16", ("\x80\x3f"):rep(256 * 512))
    local counts = sim.run { code = code, group_size = 256, args = { c, ones, ones, 256, 256, 512 }, profile = true }
    local loop, cycles, busy = {}, 0, 0
    for _, row in ipairs(counts.profile) do
      if row.hits > 4 then -- more than once for each wave
        loop[#loop + 1], cycles = row.text, cycles + row.issue + row.stalled
        busy = busy + (row.engine == "matrix" and 32 * row.hits or 0)
      end
    end
    assert.is_true(busy / cycles >= 0.9, busy / cycles)
    assert.equal(0, counts.lds_conflicts)
    assert.matches("v_mfma", table.concat(loop, "\n"))
    assert.not_matches("s_nop", table.concat(loop, "\n"))

    local command = require "tests.support.command"
    local source = assert(io.open "examples/hgemm.lua"):read "a"
    local run = command.run(("estimate -mcpu=%s hgemm.lua"):format(target.cpu), { ["hgemm.lua"] = source })
    assert.is_true(tonumber(run.stdout:match "matrix (%d+)%%") >= 90)
  end)
end
