local command = require "tests.support.command"

---The warnings of a source under -Wall, each as "LINE NAME", and the text of them all.
local function warnings(source, flags)
  local run = command.assemble(source, "-Wall -filetype=obj -o out.o " .. (flags or ""))
  assert.equal(0, run.status, run.stderr)
  local found = {}
  for line, name in run.stderr:gmatch "in%.s:(%d+):%d+: warning: [^\n]*%[%-W([%w-]+)%]" do
    found[#found + 1] = line .. " " .. name
  end
  return found, run.stderr
end

---Every line of `suspect` must give that warning, and none of `sound` any.
local function tells(name, cpu, suspect, sound)
  local expected = {}
  for i = 1, #suspect do
    expected[i] = i .. " " .. name
  end
  local source = table.concat(suspect, "\n") .. "\n" .. table.concat(sound, "\n")
  local found, text = warnings(source, "-Wno-hazard -Wno-possible-hazard -mcpu=" .. cpu)
  assert.same(expected, found)
  return text
end

describe("a suspect operand", function()
  it("is a signed immediate that turns negative, unless it is written as bits", function()
    local text = tells("sign-change", "gfx900", {
      "s_addk_i32 s0, 40000",
      "s_movk_i32 s0, 1 << 15",
      "s_cmpk_lt_i32 s0, 65535",
    }, { "s_addk_i32 s0, 0xffc0", "s_mulk_i32 s0, -32768", "s_movk_i32 s0, 32767", "s_cmpk_lt_u32 s0, 40000" })
    assert.matches("reads 40000 as -25536", text, 1, true)
  end)

  it("is a count with bits that the hardware ignores", function()
    local text = tells("masked-count", "gfx900", {
      "s_lshl_b32 s0, s1, 33",
      "s_lshr_b64 s[0:1], s[2:3], 64",
      "v_lshlrev_b16 v0, 16, v1",
      "v_ashrrev_i32_e64 v0, -1, v1",
      "v_bfe_u32 v0, v1, 0, 32",
      "s_bfe_u32 s0, s1, 0x808",
      "s_bitcmp1_b32 s0, 32",
      "v_readlane_b32 s0, v0, 64",
    }, {
      "s_lshl_b32 s0, 64, 31",
      "s_lshl_b64 s[0:1], s[2:3], 63",
      "v_lshlrev_b32 v0, s0, v1",
      "s_bfe_u32 s0, s1, 0x200000",
      "v_readlane_b32 s0, v0, 63",
    })
    assert.matches("s_lshl_b32 uses only the low 5 bits here, so it reads 33 as 1", text, 1, true)
    tells("masked-count", "gfx1100", {
      "v_readlane_b32 s0, v0, 32",
      "v_dual_mov_b32 v0, 40 :: v_dual_lshlrev_b32 v1, 32, v2",
      "v_pk_lshlrev_b16 v0, 0x100001, v1",
    }, { "v_dual_mov_b32 v0, 40 :: v_dual_lshlrev_b32 v1, 31, v2", "v_pk_lshlrev_b16 v0, 0x80008, v1" })
  end)

  it("is an inline float that the high half of a packed f32 does not get", function()
    tells("packed-constant", "gfx942", {
      "v_pk_mul_f32 v[0:1], 2.0, v[0:1]",
      "v_pk_add_f32 v[0:1], v[0:1], 0x3f800000",
      "v_pk_fma_f32 v[0:1], v[0:1], v[2:3], 0.5 op_sel_hi:[0,1,1]",
    }, {
      "v_pk_mul_f32 v[0:1], 2.0, v[0:1] op_sel_hi:[0,1]",
      "v_pk_fma_f32 v[0:1], v[0:1], v[2:3], 0",
      "v_pk_mov_b32 v[0:1], 1.0, 1.0",
    })
    tells("packed-constant", "gfx1250", {}, { "v_pk_mul_f32 v[0:1], 2.0, v[0:1]" })
  end)

  it("is an inline bf16 that is read from the wrong half", function()
    tells("inline-bf16", "gfx1250", {
      "v_rcp_bf16 v0, 2.0",
      "v_cvt_f32_bf16 v0, 0x3f80",
      "v_rcp_bf16_e64 v0, 2.0",
      "v_pk_add_bf16 v0, v1, 1.0",
      "v_fma_mix_f32_bf16 v0, 1.0, v1, v2 op_sel_hi:[1,0,0]",
    }, {
      "v_rcp_bf16 v0, lit(2.0)",
      "v_rcp_bf16 v0, 3.0",
      "v_rcp_bf16 v0, 0",
      "v_rcp_bf16_e64 v0, lit(2.0)",
      "v_pk_add_bf16 v0, v1, 1.0 op_sel:[0,1]",
      "v_fma_mix_f32_bf16 v0, 1.0, v1, v2",
      "v_rcp_f16 v0, 2.0",
    })
  end)

  it("is a signed dot product's name for an unsigned one", function()
    local dot = "v_dot4_i32_i8 v0, v1, v2, v3"
    local sound = { dot .. " neg_lo:[1,1,0]", "v_dot4_i32_iu8 v0, v1, v2, v3" }
    tells("unsigned-dot", "gfx1100", { dot, "v_dot8_i32_i4 v0, v1, v2, v3" }, sound)
    tells("unsigned-dot", "gfx1030", {}, { dot })
  end)

  it("is a shift past the width of an expression", function()
    tells("wide-shift", "gfx900", { "s_mov_b32 s0, 1<<64", "n = 0 >> -1" }, { "n = 1 << 63" })
    local _, text = warnings ".macro m\nx = 1 << n\ny = 1 << 64\n.endm\nn = 0\n.rept 100\nm\nn = n + 1\n.endr"
    assert.matches("in.s:2:[^\n]*%(36 times%)", text)
    assert.matches("in.s:3:[^\n]*%(100 times%)", text)
  end)

  it("is the first instruction after an odd number of bytes", function()
    assert.same(
      { "2 unaligned", "7 unaligned" },
      (warnings ".byte 1\ns_nop 0\ns_nop 0\n.p2align 2\ns_nop 0\n.short 0\ns_nop 0")
    )
  end)

  it("is found once in a value that comes later, and in a script's call", function()
    assert.same({ "1 masked-count" }, (warnings "s_lshl_b32 s0, n, 32\nn = 1000"))
    assert.same({ "1 sign-change" }, (warnings "s_addk_i32 s0, n\nn = 40000"))
    local script = ".lua\ns_addk_i32(s[0], 40000)\nv_lshlrev_b32(v[0], 32, v[1])\n.endlua"
    assert.same({ "2 sign-change", "3 masked-count" }, (warnings(script)))
  end)
end)

local SHIFT, ADD = "s_lshl_b32 s0, s0, 32\n", "s_addk_i32 s0, 40000\n"

describe(".nowarn", function()
  it("turns off the warnings that it names, and nests", function()
    local inner = ".nowarn sign-change, masked-count\n" .. SHIFT .. ADD .. ".endnowarn\n"
    local source = ".nowarn masked-count\n" .. inner .. SHIFT .. ADD .. ".endnowarn\n" .. SHIFT
    assert.same({ "7 sign-change", "9 masked-count" }, (warnings(source)))
  end)

  it("covers what is found at the end, by the line's own region", function()
    local source = "s_mov_b32 s0, early\n.nowarn undeclared\ns_mov_b32 s0, quiet\n.endnowarn\ns_mov_b32 s0, late"
    assert.same({ "1 undeclared", "5 undeclared" }, (warnings(source)))
  end)

  it("works in and around macros, and under -Werror", function()
    local macros = ".macro m name\n.nowarn \\name\n" .. SHIFT .. ".endnowarn\n" .. ADD .. ".endm\n"
    assert.same({}, (warnings(macros .. ".nowarn sign-change\n.rept 20\nm masked-count\n.endr\n.endnowarn", "-Werror")))
  end)

  it("refuses a wrong name, and a region that is not whole", function()
    local errors = command.errors ".nowarn user, undeclard\n.endnowarn\n.endnowarn\n.nowarn"
    assert.matches("in.s:1:15: error: unknown warning 'undeclard'; did you mean 'undeclared'?", errors, 1, true)
    assert.matches("in.s:3:1: error: .endnowarn has no .nowarn", errors, 1, true)
    assert.matches("in.s:4:1: error: expected the name of a warning", errors, 1, true)
    assert.matches("in.s:4:1: error: this .nowarn is never closed", errors, 1, true)
  end)
end)

describe("nowarn", function()
  it("covers its function, hands on its values, and ends with an error", function()
    local found = warnings [[.lua
      assert(nowarn({ "masked-count", "user" }, function(n) s_lshl_b32(s[0], s[0], n) return n end, 32) == 32)
      pcall(nowarn, "masked-count", error)
      s_lshl_b32(s[0], s[0], 32)
    .endlua]]
    assert.same({ "4 masked-count" }, found)
  end)

  it("covers a stream where it is captured, and where it is emitted", function()
    local found = warnings [[.lua
      local quiet = nowarn("undeclared", capture, function() s_mov_b32(s[0], "one") end)
      local plain = capture(function() s_mov_b32(s[0], "two") end)
      local loud = capture(function() s_mov_b32(s[0], "three") end)
      emit(quiet)
      nowarn("undeclared", emit, plain)
      emit(loud)
    .endlua]]
    assert.same({ "4 undeclared" }, found)
  end)

  it("refuses wrong arguments, and a yield", function()
    for call, message in pairs {
      ['nowarn("usr", print)'] = "did you mean 'user'",
      ["nowarn({}, print)"] = "the name of a warning",
      ['nowarn("user")'] = "takes a function",
      ['coroutine.wrap(nowarn)("user", coroutine.yield)'] = "yield",
    } do
      assert.matches("in.s:2:[^\n]*" .. message, command.errors(".lua\n" .. call .. "\n.endlua"))
    end
  end)
end)

describe("a fault that repeats", function()
  it("is reported once with its count, whatever its numbers", function()
    for source, line in pairs {
      [".macro m n\ns_lshl_b32 s0, s0, 32 + \\n\n.endm\n" .. ("m 1\nm 200\n"):rep(250)] = 2,
      [".rept 500\ns_lshl_b32 s0, s0, 32\n.endr"] = 2,
      [".lua\nfor i = 1, 500 do\ns_lshl_b32(s[0], s[0], 32 + i)\nend\n.endlua"] = 3,
    } do
      local found, text = warnings(source)
      assert.same({ line .. " masked-count" }, found)
      assert.matches("(500 times) [-Wmasked-count]", text, 1, true)
    end
  end)

  it("is apart from other lines and other names", function()
    local source = ".irp name, x, y, x\ns_mov_b32 s0, \\name\n" .. SHIFT .. SHIFT .. ".endr"
    assert.same({ "3 masked-count", "4 masked-count", "2 undeclared", "2 undeclared" }, (warnings(source)))
  end)
end)

describe("a finding of the checker", function()
  local USE = ".macro use r\nds_read_b32 v\\r, v0\nv_mov_b32 v1, v\\r\ns_waitcnt lgkmcnt(0)\n.endm\n"

  it("is counted, except in a region that turns it off", function()
    local source = USE .. ("use 2\nuse 30\n"):rep(250) .. ".nowarn missing-wait\nuse 2\n.endnowarn\ns_endpgm"
    local found, text = warnings(source)
    assert.same({ "3 missing-wait" }, found)
    assert.matches("(500 times)", text, 1, true)
  end)

  it("obeys the regions of a stream's capture and of each emit", function()
    local found, text = warnings(USE .. [[.lua
      local plain, quiet = capture(use, 2), nowarn("missing-wait", capture, use, 2)
      emit(plain)
      nowarn("missing-wait", emit, plain)
      emit(quiet)
      emit(plain)
      s_endpgm()
    .endlua]])
    assert.same({ "3 missing-wait" }, found)
    assert.matches("(2 times)", text, 1, true)
  end)
end)
