-- The stdlib obeys the checker at all its levels, on every instruction set that it serves and in both wave sizes.
local support = require "tests.support.std"

local targets, seen = {}, {}
for _, processor in ipairs(require("isa.targets").processors) do
  local cpu, major, minor = processor.name, processor.version:match "(%d+)%.(%d+)"
  local version = 100 * major + minor
  if version >= 800 and not seen[processor.set] then
    seen[processor.set] = true
    table.insert(targets, { name = cpu, cpu = cpu })
    if version >= 1000 and version <= 1200 then
      table.insert(targets, { name = cpu .. " in wave64", cpu = cpu, attributes = { "+wavefrontsize64" } })
    end
  end
end

-- Each @WORD stands for one of its CHOICES, and @BODY for a function of more statements.
local STATEMENTS = {
  "std.mov(@V, @X)",
  "std.@OP(@V, @V, @X)",
  "std.@OP(@S, @S, @S)",
  "std.add(@W, @W, k.out)",
  "std.mul(@W, @W, @W)",
  "std.compare(@M, @V, @COND, @X)",
  "std.load(@V, k.out, @V)",
  "std.load(@W, @W, 8)",
  "std.load(@S, k.out, 4)",
  "std.load_u16(@V, k.out, @V)",
  "std.store(@V, k.out, @V)",
  "std.store(@W, @W)",
  "std.load(@W, k.out, @S, @HINT)",
  "std.store(@V, k.out, @V, @HINT)",
  "std.lds_load(@V, @V, @LDS)",
  "std.lds_store(@W, @V, @LDS)",
  "std.reduce(@S, @V, @HOW)",
  "std.scan(@V, @V, @HOW)",
  "std.wait('lds')",
  "v_rcp_f32(@V, @V)",
  "v_fma_f32(@V, @V, @V, @S)",
  "v_cndmask_b32(@V, @V, @V, @M)",
  "v_readfirstlane_b32(@S, @V)",
  "v_readlane_b32(@S, @V, @S)",
  "v_mov_b32(@V, @V, { row_shr = 1 })",
}
local BARRIERS = { "std.barrier()", "std.barrier('global')" }
local UNIFORM = {
  "std.when(@S, @COND, @S, @BODY)",
  "std.when(@S, @COND, 3, @BODY, @BODY)",
  "std.for_each(std.sgpr 'i', 0, 4, @BODY)",
}
local DIVERGENT =
  { "std.when(@V, @COND, @X, @BODY)", "std.when(@M, @BODY, @BODY)", "std.loop_while(@V, @COND, @S, @BODY)" }

local CHOICES = {
  V = { "x[0]", "x[1]", "x[2]", "x[3]" },
  W = { "x(0, 1)", "x(2, 3)" },
  S = { "a", "b", "c", "k.p.h[1]" },
  X = { "@V", "@S", "7", "100000" },
  M = { "m", "std.vcc" },
  OP = { "add", "sub", "mul", "band", "shl", "mul_hi", "min", "div", "srem" },
  COND = { "'<'", "'=='", "'>=s'" },
  HOW = { "'add'", "'smax'", "'fadd'" },
  LDS = { "near", "far", "k.dynamic_lds" },
  HINT = { "{ nt = true }", "{ volatile = true }", "{ coherent = 'system' }" },
}

local PROLOGUE = [[local x, a, b, c, m = std.vgpr("x", 4, 2), std.sgpr "a", std.sgpr "b", std.sgpr "c", std.mask "m"
local near, far = std.lds("near", 256), std.lds("far", 256)
]]

local function pick(list)
  return list[math.random(#list)]
end

local function random_body(count, depth, is_divergent)
  local function expand(text, diverges)
    return (
      text:gsub("@(%u+)", function(word)
        return word == "BODY" and ("function()\n%s\nend"):format(random_body(math.random(4), depth + 1, diverges))
          or expand(pick(CHOICES[word]))
      end)
    )
  end
  local lines = {}
  for i = 1, count do
    local roll = math.random(20)
    local kind = roll == 1 and not is_divergent and BARRIERS
      or depth < 3 and (roll == 2 and UNIFORM or (roll == 3 or roll == 4) and DIVERGENT)
      or STATEMENTS
    lines[i] = expand(pick(kind), is_divergent or kind == DIVERGENT)
  end
  return table.concat(lines, "\n")
end

local KERNELS = 3
local OPTIONS = 'group_size = 128, preload = %d, dynamic_lds = true, args = { "out: *u32", "p: { h: u16[3] }" }'

for index, target in ipairs(targets) do
  target.warnings = { "all", "extra", "error" }

  describe("under -Wall -Wextra on " .. target.name, function()
    it("random kernels draw nothing", function()
      for round = 1, KERNELS do
        math.randomseed(index, round)
        local body = PROLOGUE .. random_body(30, 0, false)
        assert.is_nil(support.refusal(support.source(target, OPTIONS:format(round - 1), body)), body)
      end
    end)

    it("the examples draw nothing", function()
      for _, name in ipairs { "saxpy.lua", "reduce.lua", "transpose.s", "histogram.s", "gemm.lua", "lds_copy.lua" } do
        assert.is_string(support.example(target, name), name)
      end
      -- It needs s_mul_hi_u32, which came with gfx9.
      if not target.cpu:find "^gfx8" then
        assert.is_string(support.example(target, "tile_address.s"))
      end
    end)
  end)
end
