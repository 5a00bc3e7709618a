local script = require "tests.support.script"
local emits, refuses = script.emits, script.refuses

describe("a script's globals", function()
  it("suggest the nearest name for one that is undefined", function()
    refuses("undefined global 'cuont'; did you mean 'count'?", "local count = 4 s_nop(cuont)")
    refuses("undefined global 's_ad_u32'; did you mean 's_add_u32'?", "s_ad_u32(s[0], s[0], 1)")
  end)

  it("may hold nil once they are assigned, and may hide a mnemonic", function()
    emits({ "s_endpgm" }, "found = nil s_nop = s_endpgm if not found then s_nop() end")
  end)

  it("may hide a built-in with nil, whether or not it has been read", function()
    emits({ "s_nop 0" }, "s_nop(0) s_nop, s_endpgm = nil, nil assert(s_nop == nil and s_endpgm == nil)")
  end)

  it("are all that pairs finds in _G", function()
    local source = "B, A = 2, 1 s_nop(0) for name, value in pairs(_G) do sym[name] = value s_nop(value) end"
    emits({ "s_nop 0", "s_nop 1", "s_nop 2" }, source)
  end)

  it("hide nothing from the stdlib", function()
    local kernel = 'require("tideasm.std").kernel({ name = "k", group_size = 64 }, function() end)'
    emits({ "s_endpgm" }, "s_endpgm, ir, check = 1, 2, 3 " .. kernel)
  end)

  it("leave registers and helpers alone", function()
    for _, name in ipairs { "v", "vcc", "asm", "sym" } do
      refuses(("cannot assign to '%s'"):format(name), name .. " = 1")
    end
  end)

  it("say so when a local hides a register file", function()
    refuses("a local hides the register file 'v'", "for _, v in ipairs { 1 } do v_mov_b32(v[0], 0) end")
  end)

  it("describe the target and the parameters", function()
    local source = [[
      print(target.name, target.generation, target.wave_size, target.has "s_mul_hi_u32", target.has "nothing")
      print(params.n + 1, params.on, params.off, params.bare, params.word, params.absent)
    ]]
    local run = script.generate(source, "-mcpu=bonaire -D n=0x10 -D on=true -D off=false -D bare -D word=abc")
    assert.equal("gfx704\t7\t64\tfalse\tfalse\n17\ttrue\tfalse\ttrue\tabc\tnil\n", run.stderr)
    refuses("did you mean 'wave_size'?", "print(target.wavesize)")
  end)
end)

describe("a Lua error", function()
  it("stands at the line that raised it", function()
    for source, place in pairs {
      ["\n\nlocal x = = 1"] = "main.lua:3",
      ["\nlocal x = {} + 1"] = "main.lua:2",
      ["local function f()\n  error('no', 2)\nend\nf()"] = "main.lua:4",
      ["\nerror {}"] = "main.lua:2",
      ["coroutine.wrap(function()\n  error 'no'\nend)()"] = "main.lua:2",
      ["\nlocal function f() return 1 + f() end\nf()"] = "main.lua:2",
      ["\xef\xbb\xbf#!/usr/bin/env tideasm\r\n\r\nerror 'no'"] = "main.lua:3",
    } do
      local run = script.generate(source)
      assert.equal(1, run.status)
      assert.same({ place }, run.error_places)
    end
  end)

  it("stands there under a long path too", function()
    local path = ("folder/"):rep(12) .. "main.lua"
    assert.same({ path .. ":2" }, script.run({ [path] = "\nlocal x = = 1" }, path).error_places)
  end)

  it("ends only its own block", function()
    local run = script.assemble ".lua\n\nerror 'first'\n.endlua\ns_nop ${nil}\n.lua\nlocal = 1\n.endlua\ns_endpgm"
    assert.same({ "main.s:3", "main.s:5", "main.s:7" }, run.error_places)
    assert.same({ "s_endpgm" }, run.instructions)
  end)

  it("ends a Lua macro that calls itself for ever, even under pcall", function()
    local run = script.generate [[macro("again", function() pcall(asm, "again") asm "again" end) asm "again"]]
    assert.equal(1, run.status)
    assert.equal(1, #run.error_places)
  end)
end)

describe("Lua and text", function()
  local function gives(instructions, source)
    local run = script.assemble(source)
    assert.equal("", run.stderr)
    assert.same(instructions, run.instructions)
  end

  it("share symbols and names for registers", function()
    gives(
      { "ds_read_b64 v[6:7], v4 offset:12", "s_nop 3" },
      [[
      n = 3
      .lua
      assert(sym.missing == nil)
      sym.tile, sym.at = v(4, 7), sym.n * 4
      assert(sym.tile == v(4, 7))
      .endlua
      ds_read_b64 tile[2:3], tile[0] offset:at
      s_nop ${sym.n}
      ]]
    )
    refuses("'s1' reads as a register", "sym.s1 = v[0]")
    refuses("a symbol holds a whole number", "sym.half = 0.5")
    refuses("cannot name a symbol", "sym['a b'] = 1")
  end)

  it("call each other's macros", function()
    gives(
      { "s_nop 5" },
      [[
      .macro wait n
        s_nop \n
      .endm
      .lua
      macro(".wait_more", function(n) asm("wait " .. n + 1) end)
      .endlua
      .wait_more 2 * 2
      ]]
    )
  end)

  it("pass a macro's arguments as registers, numbers or strings", function()
    local run = script.assemble [[
      .lua
      macro("show", function(r, ...) print(#r, r, ...) end)
      .endlua
      n = 2
      show v[n:n+1], n << 3, -1.5, other
    ]]
    assert.equal("2\tv[2:3]\t16\t-1.5\tother\n", run.stderr)
  end)

  it("let a block read the arguments of its macro, each time anew", function()
    gives(
      { "s_mov_b32 s1, 2", "s_mov_b32 s3, 8" },
      [[
      .macro double to, n
      .lua
      s_mov_b32(args.to, 2 * args.n) -- ; \n ${not read}
      .endlua
      .endm
      double s1, 1
      double s3, 4
      ]]
    )
  end)

  it("take a whole float in ${...} as an integer, unless it is an operand", function()
    gives(
      { "ds_read_b32 v4, v2 offset:16", "s_nop 4", "s_mov_b32 s4, 4.0", "s_mov_b32 s0, -2.0", "s_mov_b32 s0, 5" },
      [[
      n = ${2 / 2}
      .rept ${2 / 2}
      here: ds_read_b32 v[ ${8 / 2} ], v${4 / 2} offset:${32 / 2}
      .endr
      s_nop ${8 / 2}
      there: s_mov_b32 s4, ${8 / 2} // a comment
      s_mov_b32 s0, -${2.0}
      s_mov_b32 s0, n + ${8 / 2}
      ]]
    )
  end)

  it("hold a number in ${...} to the operand's type, and other operands not", function()
    local source = "s_add_u32 s0, s1, ${8 / 2}\ns_add_f32 s0, s1, ${2}\ns_add_f32 s0, ${2.0}, 2\ns_add_u32 s0, s1, 4.0"
    local run = script.assemble(source, "-mcpu=gfx1150")
    assert.same({ "main.s:1", "main.s:2" }, run.error_places)
    assert.same({ "s_add_f32 s0, 2.0, 2", "s_add_u32 s0, s1, 4.0" }, run.instructions)
  end)

  it("report a malformed ${...} in terms of what was written", function()
    for expression, message in pairs {
      [""] = "${} must hold exactly one expression",
      ["1, 2"] = "${1, 2} must hold exactly one expression",
      ["1 +"] = "unexpected symbol near <eof> in ${1 +}",
      ["1) + (2"] = "near ')' in ${1) + (2}",
    } do
      local run = script.assemble("s_nop ${" .. expression .. "}")
      assert.matches(message, run.stderr, 1, true)
      assert.same({ "main.s:1" }, run.error_places)
    end
  end)

  it("evaluate ${...} each time, but not in comments or dead branches", function()
    gives(
      { "s_nop 1", "s_nop 2", "s_mov_b32 s7, 0.5" },
      [[
      .lua
      count = 0
      function step() count = count + 1 return count end
      .endlua
      .rept 2
        s_nop ${step()} // ${step()}
      .endr
      .if ${count > 2}
        s_nop ${error "dead"}
      .endif
      s_mov_b32 ${s[7]}, ${({ 1 / 2 })[1]}
      ]]
    )
  end)
end)

describe("a script's error", function()
  it("says so if it has no message", function()
    for _, source in ipairs { "error()", "error(false)", 'error("", 0)' } do
      refuses("a script raised an error with no message", source)
    end
  end)
end)

describe("the register files of a generator", function()
  it("are not blamed for hiding themselves", function()
    assert.not_matches("hides", script.generate("s_mov_b32(v[0], s[0])").stderr)
  end)

  it("leave a script all the locals that Lua allows", function()
    script.emits({ "s_mov_b32 s1, 7" }, ("local x = 7; "):rep(200) .. "s_mov_b32(s[1], x)")
  end)

  it("give way to another environment", function()
    script.emits({ "s_nop 4" }, "local function f(_ENV) return v end s_nop(f { v = 4 })")
  end)
end)
