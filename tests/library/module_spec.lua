local installed = require "tests.support.installed"

local lua = installed.lua

describe("the Lua module", function()
  it("mixes text and functions in a unit, from an installed prefix", function()
    local program = [[
      local tideasm = require "tideasm"
      local unit = tideasm.new { cpu = "gfx900" }
      unit:asm "s_add_u32 s5, s1, s2"
      unit:script(function(_ENV) ds_read_b32(v[0], v[1], { offset = 4 }) end)
      local text = unit:output "bin"
      io.write(text)
    ]]
    assert.equal(
      "\x01\x02\x05\x80\x04\x00\x6c\xd8\x01\x00\x00\x00",
      installed.output("lua5.4 a.lua", { ["a.lua"] = program })
    )
  end)

  it("refuses an instruction that is called after its unit is finished", function()
    local program = [[
      local unit, nop = require("tideasm").new { cpu = "gfx900" }, nil
      unit:script(function(_ENV) nop = s_nop end)
      unit:output "bin"
      io.write(select(2, pcall(nop, 2)))
    ]]
    assert.matches("a unit that is finished", installed.output("lua5.4 a.lua", { ["a.lua"] = program }))
  end)

  it("gives each output as the command does, in any order", function()
    local files = {
      ["k.s"] = ".globl k\n.type k,@function\nk: s_mov_b32 s0, N\ns_getpc_b64 s[0:1]\n.data\nd: .quad k\n",
      ["host.lua"] = [[
        local options = { cpu = "gfx1030", attributes = { "+wavefrontsize64" }, symbols = { N = 77 } }
        options.code_object_version = 5
        local unit = require("tideasm").new(options):asm(io.open("k.s"):read "a")
        for _, kind in ipairs { "hsaco", "obj", "bin", "asm" } do
          io.open("module." .. kind, "wb"):write(unit:output(kind)):close()
        end
      ]],
    }
    local flags = "-mcpu=gfx1030 -mattr=+wavefrontsize64 -defsym N=77 -amdhsa-code-object-version=5"
    local lines =
      "lua5.4 host.lua && for t in hsaco obj bin asm; do tideasm %s k.s -filetype=$t | cmp - module.$t; done"
    assert.equal("", installed.output(lines:format(flags), files))
  end)

  it("gives a branch to an undefined label only as a listing", function()
    local program = [[
      local unit = tideasm.new { cpu = "gfx900" }:asm "s_branch nowhere"
      io.write(unit:output "asm", select(2, pcall(unit.output, unit, "obj")))
    ]]
    assert.matches("^\ts_branch nowhere\n.*<input>:1:1: error: the label of this branch is never defined", lua(program))
  end)

  it("gives the same bytes in a locale with a decimal comma", function()
    local files = {
      comma = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n',
      ["host.lua"] = [[
        assert(os.setlocale("xx", "numeric"))
        local unit = require("tideasm").new { cpu = "gfx900", script_seconds = 2.5 }
        unit:asm ".float ${1.25}"
        unit:script(function(_ENV) asm(".float " .. 2.5) end)
        io.write(unit:output "bin", tostring(1.5))
      ]],
      map = "<code_set_name> XX\nCHARMAP\n<U002C> \\x2c\nEND CHARMAP\n",
    }
    local lines = "localedef -c -f ./map -i ./comma ./xx >/dev/null 2>&1; LOCPATH=$PWD lua5.4 host.lua"
    assert.equal(string.pack("<ff", 1.25, 2.5) .. "1,5", installed.output(lines, files))
  end)

  it("shares symbols, macros and globals among a unit's inputs, and none between units", function()
    local program = [[
      local unit = tideasm.new { cpu = "gfx900", params = { sizes = { 5, 6 } } }
      unit:asm ".macro wait n\ns_nop \\n\n.endm\nfirst = 3"
      unit:script(function(_ENV, extra) total = sym.first + params.sizes[2] + extra end, 1)
      unit:script("asm('wait ' .. total)", "gen.lua")
      io.write(unit:output "asm":match "s_nop.*")
      print(tideasm.new({ cpu = "gfx900" }):script("s_nop(total)"):finish(), total)
    ]]
    assert.equal("s_nop 10\nfalse\tnil\n", lua(program))
  end)

  it("gives diagnostics as data, a function's at its own line", function()
    local program = [[
      local unit = tideasm.new { cpu = "gfx900" }
      unit:script(function(_ENV)
        ds_read_b32(v[0], v[1], { offset = 65536 })
      end)
      unit:asm("s_nop 0\n  s_nopp 1", "two.s"):asm "s_branch .Lnowhere"
      print(unit:finish())
      for _, found in ipairs(unit:diagnostics()) do print(found.severity, found.path, found.line, found.column) end
    ]]
    assert.equal("false\nerror\thost.lua\t3\t9\nerror\ttwo.s\t2\t3\nerror\t<input>\t1\t10\n", lua(program))
  end)

  it("raises the diagnostics in place of an output", function()
    local printed = lua [[
      local unit = tideasm.new({ cpu = "gfx900" }):asm "s_nopp 1"
      print(pcall(unit.output, unit, "obj"))
    ]]
    assert.matches("^false\t<input>:1:1: error: [^\n]*did you mean 's_nop'%?\ns_nopp 1\n%^", printed)
  end)

  it("names a wrong option or call at the caller's line", function()
    for call, message in pairs {
      ['tideasm.new { cpu = "gfx900", param = {} }'] = "unknown option 'param'; did you mean 'params'?",
      ["tideasm.new { cpu = 900 }"] = "cpu must be a string, not a number",
      ["tideasm.new {}"] = "a unit needs a processor",
      ['tideasm.new { cpu = "gfx9000" }'] = "unknown processor 'gfx9000'",
      ['tideasm.new { cpu = "gfx900", symbols = { "n=1" } }'] = "symbols must be a table of numbers by name",
      ['unit.asm "s_nop 0"'] = "call a unit's methods with a colon",
      ['unit:output "exe"'] = 'an output is "asm", "bin", "obj" or "hsaco", not "exe"',
      ['unit:finish() unit:asm "s_nop 0"'] = "this unit is finished",
      ['tideasm.new({ cpu = "gfx900", listing = false }):output "asm"'] = "this unit keeps no listing",
      ['tideasm.disassemble "abcd"'] = "'<input>' is no ELF file",
    } do
      local program = 'local unit = tideasm.new { cpu = "gfx900" }\nprint(select(2, pcall(function() %s end)))'
      assert.matches("host.lua:2: " .. message, lua(program:format(call)), 1, true)
    end
  end)

  it("will not finish a unit from inside its own script", function()
    local printed = lua [[
      local unit = tideasm.new { cpu = "gfx900" }
      unit:script(function() unit:output "bin" end)
      print(unit:diagnostics()[1].message)
    ]]
    assert.equal("a unit cannot be finished from inside its own script\n", printed)
  end)

  it("ends an endless script, and leaves the host as it was", function()
    local printed = lua [[
      local strings, hook = getmetatable "", debug.gethook()
      local unit = tideasm.new { cpu = "gfx900", script_seconds = 0.05 }
      unit:script(function() while true do pcall(error) end end):asm "s_nop 0"
      print(unit:finish(), #unit:diagnostics(), unit:diagnostics()[1].message:match "more than 0.05 s")
      print(debug.gethook() == hook, getmetatable "" == strings)
    ]]
    assert.equal("false\t1\tmore than 0.05 s\ntrue\ttrue\n", printed)
  end)

  it("lets a text read from the folder of its name alone", function()
    local printed = lua [[
      os.execute "mkdir src && printf abcd > src/near.bin && printf efgh > far.bin"
      print(tideasm.new({ cpu = "gfx900" }):asm('.incbin "near.bin"', "src/k.s"):output "bin")
      print(tideasm.new({ cpu = "gfx900" }):asm('.incbin "far.bin"'):output "bin")
      for _, text in ipairs { [=[asm '.incbin "../far.bin"']=], "io.open '../far.bin'" } do
        print(tideasm.new({ cpu = "gfx900" }):script(text, "src/k.lua"):diagnostics()[1].message:match "is outside")
      end
    ]]
    assert.equal("abcd\nefgh\nis outside\nis outside\n", printed)
  end)

  it("lifts the sandbox only on request, and hands over what is printed", function()
    local printed = lua [[
      for _, allowed in ipairs { false, true } do
        local unit = tideasm.new { cpu = "gfx900", allow_system = allowed, print = print }
        print(unit:script("print(type(os.time()))"):asm('.print "text"'):finish())
      end
    ]]
    assert.equal("text\nfalse\nnumber\ntext\ntrue\n", printed)
  end)

  it("disassembles raw code, and a code object into source that assembles back", function()
    local printed = lua [[
      io.write(tideasm.disassemble("\x01\x02\x05\x80", { cpu = "gfx900" }))
      local function build(text) return tideasm.new({ cpu = "gfx1100" }):asm(text):output "hsaco" end
      local code = build ".globl k\nk: v_mov_b32 v0, 1.5\ns_endpgm"
      print(build(tideasm.disassemble(code)) == code)
    ]]
    assert.equal("\ts_add_u32 s5, s1, s2\ntrue\n", printed)
  end)

  it("lets the collector take units, finished or not", function()
    local printed = lua [[
      local alive = setmetatable({}, { __mode = "k" })
      for i = 1, 200 do
        local unit = tideasm.new { cpu = "gfx900" }
        alive[unit:script(function(_ENV) s_nop(i % 2 == 0 and 1 or v[0]) end)] = i % 3 == 0 and unit:finish()
      end
      collectgarbage()
      collectgarbage()
      print(next(alive))
    ]]
    assert.equal("nil\n", printed)
  end)

  it("takes Lua from its host, and exports only its entry", function()
    local lines = "so=$prefix/lib/lua/5.4/tideasm/native.so; nm -D --defined-only $so | cut -d' ' -f3;"
      .. "nm $so | grep -c ' U lua_pcallk'; ldd $so | grep -c 'liblua[0-9.]*\\.so' || true"
    assert.equal("luaopen_tideasm_native\n1\n0\n", installed.output(lines))
  end)
end)

describe("the module's", function()
  require "tests.support.sim"
  local tideasm = require "tideasm"

  it("check finds the same in a source and in its code object", function()
    local source = "s_load_dword s2, s[0:1], ${params.at}\nv_mov_b32 v0, s2"
    local options = { cpu = "gfx900", params = { at = 4 } }
    local found = tideasm.check(source, options, "k.s")
    assert.same({ 1, "missing-wait", "k.s", 2 }, { #found, found[1].name, found[1].path, found[1].line })
    assert.equal(found[1].message, tideasm.check(tideasm.new(options):asm(source):output "hsaco")[1].message)
    assert.same({}, tideasm.check("s_endpgm", { cpu = "gfx900" }))
    assert.error_matches(function()
      tideasm.check "s_endpgm"
    end, "no processor is named")
  end)

  it("kernels gives arguments and resources, and the simulator takes the workgroup's size from there", function()
    local code =
      tideasm.new({ cpu = "gfx1100", include_dirs = { "examples" } }):script('require "saxpy"'):output "hsaco"
    local kernel, sim = tideasm.kernels(code)[1], require "tideasm.sim"
    assert.same(
      { "saxpy", { 256, 1, 1 }, 32, 16 },
      { kernel.name, kernel.group_size, kernel.wave_size, kernel.occupancy }
    )
    assert.same({ name = "a", type = "float", kind = "by_value", offset = 16, size = 4 }, kernel.arguments[3])
    local y = sim.buffer("f32", ("<f"):pack(1):rep(256))
    sim.run { code = code, args = { y, y, 2, 256 } }
    assert.equal(3, y[255])
  end)
end)
