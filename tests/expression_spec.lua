local command = require "tests.support.command"

local function longs(source)
  local result = command.assemble(source, "-filetype=bin")
  assert.equal("", result.stderr)
  local values = { string.unpack(("<i4"):rep(#result.stdout // 4), result.stdout) }
  values[#values] = nil
  return values
end

describe("an expression", function()
  it("takes a register's name before a specifier for a symbol", function()
    for _, name in ipairs { "s1", "v2", "a3", "m0", "null" } do
      local result = command.assemble(("s_mov_b32 s0, %s@rel32@lo"):format(name), "-filetype=obj -Wno-undeclared")
      assert.equal("", result.stderr)
      assert.truthy(result.stdout:find("\0" .. name .. "\0", 1, true))
    end
  end)

  it("reads numbers in four bases, and characters", function()
    assert.same({ 10, 255, 5, 15, 97, 10, 59, 7 }, longs [[.long 10, 0XfF, 0b101, 017, 'a', '\n', ';', 7ULL]])
  end)

  it("binds as GNU as does, not as C does", function()
    assert.same({ 9, 3, -1, 1, 1 }, longs ".long 1+1<<3, 1+6&2, 2&1==0, 1||0&&0, !2+1")
  end)

  it("gives -1 for a comparison that holds, and 1 for a logical operator", function()
    assert.same({ -1, 0, -1, -1, 1, 0 }, longs ".long 1<2, 1>=2, 1<>2, -1<=0, 2&&3, !5")
  end)

  it("divides towards zero and shifts in zeros", function()
    assert.same({ -3, -1, 15 }, longs ".long -7/2, -7%2, -1>>60")
  end)

  it("takes a floating literal as the bits of a double", function()
    assert.same({ 0x3ff80000, 0x40590000, 0x3fe00000, 0x40080000 }, longs ".long 1.5>>32, 1e2>>32, .5>>32, 0x1.8p1>>32")
  end)

  for source, message in pairs {
    [".long 1/0"] = "in.s:1:7: error: division by zero",
    [".long (-0x7fffffffffffffff-1)/-1"] = "does not fit in 64 bits",
    [".long 0x10000000000000000"] = "does not fit in 64 bits",
    [".long 09"] = "a leading 0 makes it octal",
    [".long (1"] = "expected ')'",
    [".byte 256"] = "256 does not fit in 8 bits (-128 to 255)",
    [".long " .. ("("):rep(5000)] = "nested more than 200 deep",
  } do
    it("is refused in " .. source:sub(1, 40), function()
      assert.matches(message, command.errors(source), 1, true)
    end)
  end
end)

describe("a symbol", function()
  it("keeps the value that it had where it was used", function()
    assert.same({ 2, 5 }, longs "a = 1\nb = a + 1\n.set a, 5\n.long b, a")
  end)

  it("gives its first value to a use that comes before it", function()
    assert.same({ 1, 2 }, longs ".long a\nb = a + 1\na = 1\na = 5\n.long b")
  end)

  it("stays a literal, or fills a field, when it is defined late", function()
    assert.equal("00ff008001000000", command.hex "s_add_u32 s0, s0, n\nn = 1")
    assert.equal("04006cd801000000", command.hex "ds_read_b32 v0, v1 offset:n\nn = 4")
  end)

  it("is checked against its field at the line that used it", function()
    assert.matches("^in.s:1:%d+: error: .*65536", command.errors "ds_read_b32 v0, v1 offset:n\nn = 65536")
  end)

  it("measures the distance between labels, backwards at once and forwards at the end", function()
    assert.same({ 8, 4, 7 }, longs "a: .long b - a, . - a\nb:\n.if b - a == 8\n.long 7\n.endif")
  end)

  it("can be stepped any number of times from a label", function()
    assert.same({ 40000 }, longs "a:\np = a\n.rept 10000\np = p + 4\n.endr\n.long p - a")
  end)

  for source, message in pairs {
    ["a:\na:"] = "in.s:2:1: error: 'a' is already defined",
    ["a:\na = 1"] = "'a' is a label",
    ["a = a + 1"] = "'a' is defined in terms of itself",
    ["a = b * 2\nb = a * 2"] = "defined in terms of itself",
    [".if x\n.endif\nx = 1"] = "in.s:1:5: error: 'x' is not defined",
    [".long .Lmissing"] = "'.Lmissing' is never defined",
    ["a: .long a * 2"] = "'a' is an address",
  } do
    it("is refused in " .. source:gsub("\n", " / "), function()
      assert.matches(message, command.errors(source), 1, true)
    end)
  end
end)

describe("a source", function()
  it("may have comments of each kind, CRLF, a byte order mark and no last line end", function()
    assert.same(
      { 1, 5, 3 },
      longs "\239\187\191# it's \"x /*\r\n.LONG 1 ; 2\r\n.long 4 /* a\r\nb */ + 1 // c\r\n.long 3"
    )
  end)

  it("keeps its line numbers across a block comment", function()
    assert.matches("^in.s:4:1: ", command.errors "s_nop /* a\nb */ 0\r\n\nbad")
  end)

  it("is refused if a comment is left open, or if it is not text", function()
    assert.matches("comment is never closed", command.errors "s_nop 0 /* a\ns_nop 1\n")
    assert.matches("in.s:2:1: error: .*NUL", command.errors "s_nop 0\n\0\ns_nop 1\n")
  end)
end)
