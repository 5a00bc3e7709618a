local support = require "tests.support.std"

local GFX1030 = { cpu = "gfx1030", warnings = {} }

---The instructions that some Lua makes outside a kernel.
local function code_of(source)
  return support.code(support.unit(GFX1030):script('local std = require "tideasm.std"\n' .. source, "mine"))
end

describe("outside a kernel", function()
  it("a later allocation avoids the mask of a divergent block that is nested in a captured stream", function()
    local code = code_of [[
      local stream = std.capture(function()
        std.scope(function()
          std.when(v[0], "<", 5, function() end)
        end)
      end)
      s_mov_b32(std.sgpr "later", 7)
      emit(stream)]]
    assert.matches("s_mov_b32 s1, 7;.* s_and_saveexec_b32 s0,", code)
  end)

  it("a later allocation avoids the temporaries that were mended in a scope of a captured stream", function()
    local code = code_of [[
      local x = std.vgpr "x"
      local stream = std.capture(function()
        std.scope(function()
          emit(std.mend(std.capture(std.scan, x, x, "add")))
        end)
      end)
      v_mov_b32(std.vgpr "later", 7)
      emit(stream)]]
    assert.matches("v_mov_b32_e32 v3, 7;.* v_permlanex16_b32 v2, v1,", code)
  end)

  it("a stream keeps the flags that were first written after it was captured", function()
    local code = code_of [[
      local stream = std.capture(function()
        std.add(v(2, 3), v(2, 3), v(4, 5))
        std.add(s[0], s[0], 5)
      end)
      v_cmp_lt_u32(vcc_lo, v[0], v[1])
      s_cmp_lt_u32(s[2], 3)
      emit(stream)]]
    assert.matches("s_mov_b32 s1, vcc_lo; v_add_co_u32 .* s_mov_b32 vcc_lo, s1", code)
    assert.matches("s_cselect_b32 s3, 1, 0; s_add_[iu]32 s0, s0, 5;.* s_cmp_lg_u32 s3, 0", code)
  end)

  it("such a stream saves a flag once, and cannot be cut within an operation", function()
    local code = code_of "s_cmp_lt_u32(s[2], 3) emit(std.capture(std.add, s[0], s[0], 5))"
    assert.equal(1, select(2, code:gsub("s_cselect_b32", "")))
    assert.error_matches(function()
      code_of [[
        local stream = std.capture(std.add, s(0, 1), s(0, 1), s(2, 3))
        s_cmp_lt_u32(s[2], 3)
        emit { stream[1] }
        emit { stream[2] }]]
    end, "starts within an operation that uses SCC")
  end)

  it("mend keeps a stream's temporaries from those of a mended stream that is merged into it", function()
    local code = code_of [[
      local first = std.capture(std.scan, v[0], v[0], "add")
      local second = std.mend(std.capture(std.scan, v[1], v[1], "add"))
      emit(std.mend(std.interleave { first, second }))]]
    local one, other = code:match "v_permlanex16_b32 (v%d+),.* v_permlanex16_b32 (v%d+),"
    assert.are_not.equal(assert(one), other)
  end)

  it("a divergent block does not keep its mask where a mended stream has a temporary", function()
    local code = code_of [[
      local stream = std.mend(std.capture(std.scan, v[0], v[0], "add"))
      std.when(v[0], "<", 5, function()
        emit(stream)
      end)]]
    assert.matches("s_and_saveexec_b32 s1,.* s_or_saveexec_b32 s0,", code)
  end)
end)
