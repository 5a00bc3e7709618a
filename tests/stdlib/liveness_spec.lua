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

  it("a divergent block does not keep its mask where a mended stream has a temporary", function()
    local code = code_of [[
      local stream = std.mend(std.capture(std.scan, v[0], v[0], "add"))
      std.when(v[0], "<", 5, function()
        emit(stream)
      end)]]
    assert.matches("s_and_saveexec_b32 s1,.* s_or_saveexec_b32 s0,", code)
  end)
end)
