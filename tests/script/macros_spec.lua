local script = require "tests.support.script"
local emits, refuses = script.emits, script.refuses

describe("a macro as a function", function()
  local LOAD = [[asm ".macro load_row to, from=v0, at=0\nds_read_b32 \\to, \\from offset:\\at\n.endm" ]]

  it("takes arguments in order or by name, and leaves the rest to their defaults", function()
    emits(
      { "ds_read_b32 v1, v2 offset:8", "ds_read_b32 v1, v0 offset:6", "ds_read_b32 v3, v0 offset:4" },
      LOAD .. "load_row(v[1], v[2], 8) load_row(v[1], nil, '2 * 3') load_row(v[3], { at = 4 })"
    )
  end)

  it("takes labels and modified registers", function()
    local source = [[asm ".macro m l, x\nv_mul_f32 v0, v0, \\x\ns_branch \\l\n.endm" m(place(label "top"), -abs(v[1]))]]
    emits({ "v_mul_f32_e64 v0, v0, -|v1|", "s_branch top" }, source)
  end)

  it("may be a Lua macro too", function()
    emits({ "s_mov_b32 s1, -2.0" }, "macro('set', function(r, x) s_mov_b32(r, x) end) set(s[1], -2.0)")
  end)

  it("does not take the name of one of the script's own", function()
    emits({ "s_nop 1" }, "asm '.macro data\\n.endm' data.zeros(0) s_nop(1)")
  end)

  it("is gone once it is purged, and is suggested for a misspelt name", function()
    refuses("undefined global 'load_row'", LOAD .. "load_row(v[1]) asm '.purgem load_row' load_row(v[1])")
    refuses("did you mean 'load_row'?", LOAD .. "load_rwo(v[1])")
  end)

  it("refuses what text cannot hold", function()
    refuses("not more than one line", LOAD .. "load_row 'v1\\ns_endpgm'")
    refuses("not a function", LOAD .. "load_row(print)")
  end)
end)

describe("a Lua macro", function()
  local function shown(arguments, flags)
    local source = [[
      .lua
      macro("show", function(...) for _, x in ipairs { ... } do print(math.type(x) or type(x), x) end end)
      .endlua
      n = 2
      show ]]
    return (script.assemble(source .. arguments, flags).stderr:gsub("\t", " "):gsub("\n", "; "))
  end

  it("gets a string for whatever is in quotes", function()
    assert.equal('string n; integer 2; string v1; string a, "b"; ', shown [["n", n, "v1" "a, \"b\""]])
  end)

  it("gets a register with its modifiers and its half", function()
    local expected = "userdata -v1; userdata -|v[2:3]|; userdata |v1|; userdata sext(v1); userdata v1.h; integer -2; "
    assert.equal(expected, shown("-v1, -|v[2:3]|, abs(v1), sext(v1), v1.h, -n", "-mcpu=gfx1100"))
  end)

  it("gets a list in brackets whole", function()
    assert.equal("userdata s[0:1]; string op_sel:[1,0]; integer 3; ", shown "[s0, s1], op_sel:[1,0], 3")
  end)
end)

describe("a block in a text macro", function()
  it("cannot read a parameter that the macro does not have", function()
    for parameters, message in pairs { count = "did you mean 'count'?", [""] = "there are none" } do
      local run = script.assemble((".macro m %s\n.lua\nprint(args.cuont)\n.endlua\n.endm\nm"):format(parameters))
      assert.matches("unknown parameter 'cuont'; " .. message, run.stderr, 1, true)
      assert.same({ "main.s:3" }, run.error_places)
    end
  end)
end)

describe("a -D value", function()
  it("keeps every bit of an integer", function()
    local flags = "-D a=0b101 -D b=18446744073709551615 -D c=18446744073709551616"
    assert.equal("5\t-1\t18446744073709551616\n", script.generate("print(params.a, params.b, params.c)", flags).stderr)
  end)
end)

describe("a number that Lua gives to a text macro", function()
  local MACROS = ".macro inner op, x\n.rept 1\n\\op v0, \\x, v1\n.endr\n.endm\n.macro m op, x\ninner \\op, \\x\n.endm\n"

  it("is held to the operand's type, also once the macro has been compiled", function()
    for call, message in pairs {
      ["m v_add_u32, ${8 / 2}"] = "4.0 is a float",
      ["m v_mul_f32, ${-2}"] = "-2 is an integer",
      [".lua\nm('v_add_u32', { x = 7 / 2 })\n.endlua"] = "3.5 is a float",
    } do
      local run = script.assemble(MACROS .. ("m v_add_u32, 4.0\n"):rep(5) .. (call .. "\n"):rep(5))
      assert.equal(5, #run.error_places)
      assert.matches(message, run.stderr, 1, true)
    end
  end)

  it("passes where it fits, and leaves later text alone", function()
    local run = script.assemble(MACROS .. "m v_mul_f32, ${8 / 2}\nm v_add_u32, ${8 // 2}\nm v_mul_f32, 4")
    assert.same({ "v_mul_f32_e32 v0, 4.0, v1", "v_add_u32_e32 v0, 4, v1", "v_mul_f32_e32 v0, 4, v1" }, run.instructions)
  end)
end)

describe("a block far down a long source", function()
  local function errors(text)
    return require("tests.support.command").errors(("\n"):rep(5000) .. text)
  end

  it("has its errors, and the calls that led to them, at their own lines", function()
    local output = errors ".lua\nfunction f(x)\nreturn x.y\nend\n.endlua\n.lua\n\nf()\n.endlua\n"
    assert.matches("^in.s:5003:1: error: attempt to index.*\nin.s:5008:1: note", output)
    assert.matches("^in.s:5003:1: error: ", errors ".lua\n\ns_mov_b32(v[0], 1)\n.endlua\n")
    assert.matches("^in.s:5004:.*at line 5002", errors ".lua\ndo\n\n.endlua\n")
  end)

  it("keeps the line of an error that is caught and raised again", function()
    local output = errors ".lua\nlocal _, why = pcall(function() error 'inner' end)\nerror('outer: ' .. why)\n.endlua\n"
    assert.matches("^in.s:5003:1: error: outer: in.s:5002: inner", output)
  end)
end)
