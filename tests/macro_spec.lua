local command = require "tests.support.command"

local hex, errors = command.hex, command.errors

describe("a macro", function()
  local triple = ".macro m a=7 b=8, c=9\n.byte \\a, \\b, \\c\n.endm\n"

  for call, bytes in pairs {
    ["m"] = "070809",
    ["m 1 2"] = "010209",
    ["m 1 + 2 4"] = "030409",
    ["m 1 -2"] = "ff0809",
    ["m (1 + 2) 3"] = "030309",
    ["m ,5"] = "070509",
    ["m 1, c = 2"] = "010802",
    ['m "1, 2"'] = "01020809",
  } do
    it("splits the arguments of " .. call, function()
      assert.equal(bytes, hex(triple .. call))
    end)
  end

  for call, message in pairs {
    ["m 1, 2, 3, 4"] = "in.s:4:12: error: too many arguments: macro 'm' takes 3",
    ["m d=1"] = "macro 'm' has no parameter 'd'",
    ["m a=1, 2"] = "each needs its keyword",
    ["m (1"] = "is never closed",
    [".macro m\n.endm"] = "in.s:4:1: error: macro 'm' is already defined",
    [".macro n a:req\n.endm\nn"] = "macro 'n' needs a value for 'a'",
    [".macro n a a\n.endm"] = "already a parameter named 'a'",
  } do
    it("refuses " .. call:gsub("\n", " / "), function()
      assert.matches(message, errors(triple .. call), 1, true)
    end)
  end

  it("substitutes text, not values", function()
    assert.equal("05", hex ".macro m a\n.byte \\a*2\n.endm\nm 1+2")
  end)

  it("ends a name at \\() and counts calls in \\@", function()
    assert.equal("0e001801", hex ".macro m a\n.byte \\a\\()4, \\@\n.endm\nm 1\nm 2")
  end)

  it("gives the rest of the line to a :vararg parameter", function()
    assert.equal("020301", hex ".macro m a, rest:vararg\n.byte \\rest, \\a\n.endm\nm 1 2, 3 ; 4")
  end)

  it("can define a macro, and hide an instruction or a directive", function()
    assert.equal("0405", hex ".macro o n\n.macro \\n x\n.byte \\x\n.endm\n.endm\no s_nop\no .long\ns_nop 4\n.long 5")
  end)

  it("can call itself hundreds deep", function()
    assert.equal(("01"):rep(500), hex ".macro m n\n.if \\n\n.byte 1\nm \\n-1\n.endif\n.endm\nm 500")
  end)

  it("evaluates a ${...} in a condition, also one that an argument brings", function()
    assert.equal("0102", hex '.macro m a\n.if ${4 // 2}\n.byte 1\n.endif\n.if \\a\n.byte 2\n.endif\n.endm\nm "${1}"')
  end)

  it("can take a directive of its structure as an argument", function()
    assert.equal("010102", hex '.macro m word\n.if 1\n.byte 1\n\\word\n.byte 2\n.endif\n.endm\nm .else\nm "x = 1"')
  end)
end)

describe("a block", function()
  it("takes the first branch that holds, and never reads a dead one", function()
    assert.equal(
      "02",
      hex ".if 0\n!! ${\n.if 1\n.else\n.endif\n.elseif 1\n.byte 2\n.elseif 1/0\n.else\n.byte 3\n.endif"
    )
  end)

  it("tests whether a symbol is defined", function()
    assert.equal("0102", hex ".ifndef a\n.byte 1\n.endif\na = 0\n.ifdef a\n.byte 2\n.endif")
  end)

  it("repeats by a count or over a list", function()
    assert.equal("010102020303", hex ".irp x, 1, 2 3\n.rept 2\n.byte \\x\n.endr\n.endr\n.rept 0\n!\n.endr")
  end)

  for source, message in pairs {
    ["\n.if 1\n"] = "in.s:2:1: error: this .if is never closed with .endif",
    ["\n.if 0\n"] = "in.s:2:1: error: this .if is never closed with .endif",
    ["\n.macro m\n\n"] = "in.s:2:1: error: this .macro is never closed with .endm",
    [".rept 2\n"] = "this .rept is never closed with .endr",
    [".macro m\n.if 1\n.endm\nm"] = "in.s:2:1: error: this .if is never closed",
    [".endif"] = ".endif has no .if before it",
    [".endr"] = ".endr has no .rept or .irp before it",
    [".if 0\n.else\n.else\n.endif"] = "in.s:3:1: error: .else cannot follow the .else",
    [".if 0\n.else if 1\n.endif"] = "nothing can follow .else",
    [".rept -1\n.endr"] = "cannot be negative",
  } do
    it("is refused in " .. source:gsub("\n", " / "), function()
      assert.matches(message, errors(source), 1, true)
    end)
  end
end)

describe("an expansion without end", function()
  for source, message in pairs {
    [".macro m\nm\nm\n.endm\nm"] = "nested more than 1000 deep",
    ['.include "in.s"'] = "nested more than 1000 deep",
    [".rept 1 << 40\n.endr"] = "more than 50000000 lines",
    [".macro m a\nm \\a\\a\n.endm\nm x"] = "add more than 1 MiB",
  } do
    it("stops with one short error in " .. source:gsub("\n", " / "), function()
      local text = errors(source)
      assert.matches(message, text, 1, true)
      assert.equal(1, select(2, text:gsub(": error: ", "")))
      assert.is_true(#text < 3000)
    end)
  end
end)

describe("a compiled body", function()
  local function random_lines(depth)
    local lines = {}
    local function operand()
      return ({ "\\a", "\\b", "n", "1", "0", "\\a & 1", "n % 3", "missing" })[math.random(8)]
    end
    for i = 1, math.random(3) do
      local kind = math.random(depth > 0 and 7 or 3)
      local template = ({
        ".byte (V) & 255",
        "n = n + 1 /* .endif\n*/",
        "\\op V",
        ".if V\nB\n.endif",
        ".IF V\nB\n.elseif V\nB\n.else ; c\nB\n.endif",
        ".rept (V) & 3\nB\n.endr",
        ".irp x, 1, \\b\n.byte \\x\nB\n.endr",
      })[kind]
      lines[i] = template:gsub("[VB]", function(hole)
        return hole == "V" and operand() or random_lines(depth - 1)
      end)
    end
    return table.concat(lines, "\n")
  end

  it("gives the listing and the diagnostics of the plain path", function()
    math.randomseed(2)
    local compiled, plain = {}, {}
    for i = 1, 150 do
      local macro = (".macro m%d a, b, op\n%s\nPROBE\n.endm\nm%d 1, 2, s_nop\nm%d 0, 3, s_nop\n"):format(
        i,
        random_lines(3),
        i,
        i
      )
      -- A directive whose name holds a backslash keeps the body from being compiled.
      compiled[i], plain[i] = macro:gsub("PROBE", ".byte 0"), macro:gsub("PROBE", ".by\\()te 0")
    end
    local one = command.assemble("n = 0\n" .. table.concat(compiled))
    local other = command.assemble("n = 0\n" .. table.concat(plain))
    assert.is_true(#one.stdout > 10000)
    assert.equal(other.stdout, one.stdout)
    assert.equal(other.stderr, one.stderr)
  end)
end)
