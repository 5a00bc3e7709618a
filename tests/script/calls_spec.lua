local script = require "tests.support.script"
local emits, refuses = script.emits, script.refuses

describe("a mnemonic call", function()
  it("gives the bytes that its text gives", function()
    local calls = script.generate [[
      s_add_u32(s[5], s[1], 0xaf123456)
      s_and_b64(s(2, 3), exec, vcc)
      s_lshl_b32(ttmp[2], m0, -16)
      ds_write2_b32(v[1], v[2], v[3], { offset0 = 4, offset1 = 8, gds = true })
      v_mov_b32(v[0], 0.5)
      s_endpgm()
    ]]
    local text = script.assemble [=[
      s_add_u32 s5, s1, 0xaf123456
      s_and_b64 s[2:3], exec, vcc
      s_lshl_b32 ttmp2, m0, -16
      ds_write2_b32 v1, v2, v3 offset0:4 offset1:8 gds
      v_mov_b32 v0, 0.5
      s_endpgm
    ]=]
    assert.equal(6, #calls.instructions)
    assert.equal(text.stdout, calls.stdout)
  end)

  it("takes operand text, lists and modifier text", function()
    emits({ "s_add_u32 s0, s1, 6" }, [[s_add_u32("s0", s[1], "2 * 3")]])
    emits({ "s_mov_b64 s[0:1], s[4:5]" }, "s_mov_b64({ s[0], s[1] }, { s[4], s[5] })")
    emits(
      { "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1)" },
      [[ds_swizzle_b32(v[0], v[1], { offset = "swizzle(SWAP,1)" })]]
    )
  end)

  it("takes the counters of a wait as a table", function()
    emits({ "s_waitcnt vmcnt(2) lgkmcnt(0)" }, "s_waitcnt { lgkmcnt = 0, vmcnt = 4 / 2, expcnt = false }")
    refuses("expected vmcnt, expcnt or lgkmcnt", "s_waitcnt { lgkm = 0 }")
    refuses("takes whole numbers by name", "s_waitcnt { 0 }")
  end)

  it("fills in a symbol that is defined later", function()
    local run = script.run({ ["main.lua"] = [[s_mov_b32(s[0], "n") sym.n = 0x12345678]] }, "main.lua -filetype=bin")
    assert.equal("\xff\x00\x80\xbe\x78\x56\x34\x12", run.stdout)
  end)

  it("leaves out a modifier that is false, and takes a whole float for a number", function()
    emits({ "ds_read_b32 v0, v1 offset:16" }, "ds_read_b32(v[0], v[1], { gds = false, offset = 32 / 2 })")
    emits({ "ds_read_b32 v0, v1" }, "ds_read_b32(v[0], v[1], {})")
  end)

  it("refuses a float for an integer operand, but not for bits", function()
    refuses("//", "s_add_u32(s[0], s[1], 8 / 2)")
    emits({ "s_mov_b32 s0, 4.0", "s_mov_b32 s0, 4" }, "s_mov_b32(s[0], 8 / 2) s_mov_b32(s[0], 8 // 2)")
  end)

  it("drops no argument in silence", function()
    refuses("no modifier 'ofset'; did you mean 'offset'?", "ds_read_b32(v[0], v[1], { ofset = 4 })")
    refuses("'gds' is a flag", "ds_read_b32(v[0], v[1], { gds = 0 })")
    refuses("'offset' takes a number or a string, not a boolean", "ds_read_b32(v[0], v[1], { offset = true })")
    refuses("'offset' takes a whole number, not 1.5", "ds_read_b32(v[0], v[1], { offset = 1.5 })")
    refuses("argument 3 of s_mov_b32 is nil", "s_mov_b32(s[0], 1, nil)")
    refuses("argument 2 of s_mov_b32 is an empty string", [[s_mov_b32(s[0], "", 1)]])
    refuses("unexpected text", [[s_mov_b32(s[0], "1\ns_nop 0")]])
    refuses("is no list of registers", "ds_read_b32(v[0], { offset = 4 }, v[1])")
    refuses("is no list of registers", "ds_read_b32(v[0], { v[1], offset = 4 })")
    refuses("item 2 is a number", "s_mov_b64(s(0, 1), { s[2], 3 })")
    refuses("too many operands", "s_nop(string.byte(('1'):rep(40), 1, -1))")
  end)

  it("is reported at its own line when it is bad, and the script goes on", function()
    local run = script.generate "s_nop(0)\ns_mov_b64(s[0], 0)\nlocal function f()\n  s_mov_b32(v[0], 0)\nend\nf()"
    assert.equal(1, run.status)
    assert.same({ "main.lua:2", "main.lua:4" }, run.error_places)
  end)

  it("makes no garbage", function()
    local source = [[
      local modifiers = { offset = 4 }
      local function work()
        for i = 0, 1999 do ds_read_b64(v(i % 8, i % 8 + 1), v[i % 8], modifiers) s_add_u32(s[0], vcc_lo, i) end
      end
      work()
      collectgarbage()
      work()
      local before = collectgarbage "count"
      work()
      print(collectgarbage "count" - before)
    ]]
    assert.equal("0.0\n", script.generate(source, "-allow-system").stderr)
  end)
end)

describe("a register range", function()
  it("is indexed and sliced from 0, with both ends included", function()
    emits({ "ds_read_b64 v[10:11], v15" }, "local r = v(8, 15) ds_read_b64(r(2, 3), r[#r - 1])")
    emits({ "s_mov_b32 s4, vcc_hi" }, "s_mov_b32(s[8 / 2], vcc[1])")
  end)

  it("is one value however it was reached, and tells what it is", function()
    local run = script.generate [[
      print(v(4, 7)[1] == v[5], v(5, 5) == v[5], v[5] == s[5], #v, #exec)
      print(s(2, 3).file, s(2, 3).first, vcc.file, "r=" .. v(4, 7))
      for i, register in pairs(s(6, 7)) do print(i, register) end
    ]]
    assert.equal("true\ttrue\tfalse\t256\t2\ns\t2\tspecial\tr=v[4:7]\n0\ts6\n1\ts7\n", run.stderr)
  end)

  it("comes in chunks of a size that divides it", function()
    local run = script.generate "for i, part in v(4, 9):chunk(3) do print(i, part) end"
    assert.equal("0\tv[4:6]\n1\tv[7:9]\n", run.stderr)
    for _, size in ipairs { "3", "0", "-2", "8", "1.5", "nil" } do
      refuses(
        ("must divide the 4 registers of v[4:7], and %s does not"):format(size),
        ("v(4, 7):chunk(%s)"):format(size)
      )
    end
    refuses("chunk is called with a colon", "v(4, 7).chunk(2)")
  end)

  it("refuses what lies outside it", function()
    refuses("index 4 is outside v[4:7] (0 to 3)", "local _ = v(4, 7)[4]")
    refuses("index -1 is outside", "local _ = s[-1]")
    refuses("index 256 is outside", "local _ = v(250, 256)")
    refuses("ends before it starts", "local _ = v(4, 2)")
    refuses("must be a whole number, not 1.5", "local _ = v[1.5]")
    refuses("must be a whole number, not nil", "local _ = v[nil]")
    refuses("first and last index", "local _ = v(4)")
    refuses("gfx900 has no 'a' registers", "local _ = a[0]")
    refuses("cannot be used whole", "v_mov_b32(v, 0)")
    refuses("cannot assign to a part", "local _ = v[0] v[0] = 1")
  end)
end)
