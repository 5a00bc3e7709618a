local script = require "tests.support.script"
local emits, refuses = script.emits, script.refuses

describe("a copy of an instruction", function()
  it("has another operand, and leaves the original as it was", function()
    emits(
      { "ds_read_b32 v7, v1 offset:8", "ds_read_b32 v0, v1 offset:8" },
      "local i = capture(ds_read_b32, v[0], v[1], { offset = 8 })[1] emit { i:with(1, v[7]), i }"
    )
  end)

  it("takes the form that fits it", function()
    local source = "local i = capture(v_add_f32, v[0], v[1], v[2])[1]:with(3, s[2]) assert(i.size == 8) emit { i }"
    emits({ "v_add_f32_e64 v0, v1, s2" }, source)
  end)

  it("reads text, lists and labels as a call does", function()
    emits({ "s_waitcnt vmcnt(3)" }, 'emit { capture(s_waitcnt, 0)[1]:with(1, "vmcnt(3)") }')
    emits({ "s_mov_b64 s[0:1], s[4:5]" }, "emit { capture(s_mov_b64, s(0, 1), 0)[1]:with(2, { s[4], s[5] }) }")
    emits({ "s_branch there" }, 'local l = label "there" emit { capture(s_branch, 0)[1]:with(1, l), l }')
  end)

  it("can be read and copied while it is still wrong", function()
    emits(
      { "v_add_f32_e64 v0, v1, s2" },
      [[local wrong = capture(v_add_f32, v[0], s[1], v[2])[1]:with(3, s[2])
        assert(wrong.mnemonic == "v_add_f32" and wrong.operands[3] == s[2])
        emit { wrong:with(2, v[1]) }]]
    )
  end)

  it("is refused once, at the line that made the original", function()
    local run = script.generate [[
      local i = capture(function()
        s_mov_b32(s[0], 1)
      end)[1]:with(1, v[0])
      assert(i.size == 4)
      emit { i, i }]]
    assert.same({ "main.lua:2" }, run.error_places)
  end)

  it("needs one operand, for a position that there is", function()
    refuses("cannot replace operand 3", "capture(s_mov_b32, s[0], 1)[1]:with(3, 0)")
    refuses("just one operand", 'capture(s_mov_b32, s[0], 1)[1]:with(1, "s1, s2")')
    refuses("is nil", "capture(s_mov_b32, s[0], 1)[1]:with(1)")
    refuses("use a label", 'capture(s_branch, 0)[1]:with(1, ".")')
  end)
end)

describe("a table in a call", function()
  it("gives a buffer's format by its halves or by name", function()
    local text = "tbuffer_load_format_x v0, off, s[0:3], s4 format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]"
    for _, format in ipairs { "dfmt = 4, nfmt = 7", 'format = { "BUF_NUM_FORMAT_FLOAT", "BUF_DATA_FORMAT_32" }' } do
      emits({ text }, ("tbuffer_load_format_x(v[0], off, s(0, 3), s[4], { %s })"):format(format))
    end
  end)

  it("is checked as text is", function()
    refuses("element 2 is out of range", "v_pk_add_f16(v[0], v[1], v[2], { op_sel = { 2, 0 } })")
    refuses("quad_perm has 4 elements", "v_mov_b32(v[0], v[1], { quad_perm = { 0, 1 } })")
    refuses("takes a list", "v_mov_b32(v[0], v[1], { quad_perm = 1 })")
    refuses("follows s2", "s_mov_b64(s(0, 1), { s[2], s[4] })")
    refuses("only flat instructions", "ds_read_b32(v[0], v[1], { inst_offset = 4 })")
  end)
end)

describe("a range", function()
  it("tells whether it is modified", function()
    emits({}, "assert(not v[1].modified and (-v[1]).modified and v[1].h.modified and not vcc[1].modified)")
  end)
end)

describe("an item's key", function()
  it("is shared by the copies that emit makes, and by no others", function()
    emits(
      {},
      [[local x, y = ir.virtual("v", 1, "x"), ir.virtual("v", 1, "y")
        local i = capture(ds_read_b32, x, v[1])[1]
        assert(capture(emit, { i })[1].key == i.key and capture(asm, "here:")[1].key == 0)
        assert(i:with(1, y).key ~= i.key and i:with(2, v[2]).key ~= i.key)
        assert(capture(ds_read_b32, x, v[1])[1].key ~= i.key)
        assert(capture(lds_block, "tile", emit, { i })[1].key ~= i.key)]]
    )
  end)
end)
