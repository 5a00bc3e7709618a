local command = require "tests.support.command"
local script = require "tests.support.script"
local emits, refuses = script.emits, script.refuses

describe("the sandbox", function()
  it("runs no programs and changes no files", function()
    refuses("os.execute is not available", "os.execute 'true'")
    refuses("io.popen is not available", "io.popen 'true'")
    refuses("os.remove is not available", "require('os').remove 'main.lua'")
    refuses("scripts may only read", "io.open('main.lua', 'r+')")
  end)

  it("has no debug library, C modules or bytecode", function()
    refuses("debug.getregistry is not available", "debug.getregistry()")
    refuses("package.loadlib is not available", "package.loadlib('x', 'y')")
    refuses("cannot find module 'lpeg'", "require 'lpeg'")
    refuses("attempt to load a binary chunk", "assert(load(('').dump(function() end), 'x', 'b'))")
    local run = script.run({ ["main.lua"] = "require 'compiled'", ["compiled.lua"] = string.dump(load "") }, "main.lua")
    assert.matches("attempt to load a binary chunk", run.stderr)
  end)

  it("keeps the driver out of reach", function()
    refuses("cannot find module 'tideasm.driver'", "require 'tideasm.driver'")
    refuses("os.exit is not available", "load 'os.exit()' ()")
    refuses("__gc is not available", "setmetatable({}, { __gc = print })")
    emits({}, "assert(not getmetatable '' and not getmetatable(v) and not getmetatable(io.open 'main.lua'))")
    emits(
      { "s_nop 1" },
      [[
      for _, library in ipairs { string, table, math } do
        for name in pairs(library) do library[name] = nil end
      end
      asm ".macro m n\ns_nop \\n\n.endm\nm 1"
      ]]
    )
  end)

  it("lets no coroutine yield from the middle of a statement", function()
    refuses("attempt to yield", [[macro("pause", coroutine.yield) coroutine.wrap(asm) "pause"]])
  end)

  it("requires and reads from the source's folder and the -I folders", function()
    local run = script.run({
      ["src/main.lua"] = [[
        assert(require "near" == require "near")
        s_nop(require "near" + require "lib.far" + io.open("n.txt"):read "n")
        for line in io.lines "n.txt" do s_nop(tonumber(line)) end
      ]],
      ["src/near.lua"] = "s_endpgm() return 1",
      ["include/lib/far/init.lua"] = "return 2",
      ["include/n.txt"] = "4\n",
    }, "-show-encoding -I include src/main.lua")
    assert.equal("", run.stderr)
    assert.same({ "s_endpgm", "s_nop 7", "s_nop 4" }, run.instructions)
  end)

  it("reads nothing outside them", function()
    local run = script.run({ ["src/main.lua"] = "io.open '../src2/n.txt'", ["src2/n.txt"] = "4" }, "src/main.lua")
    assert.matches("is outside the source's folder", run.stderr)
  end)

  it("reports an error in a module at the module's line, and a cycle", function()
    local run = script.run({ ["main.lua"] = "require 'm'", ["m.lua"] = "\nrequire 'm'" }, "main.lua")
    assert.same({ "m.lua:2" }, run.error_places)
    assert.matches("module 'm' requires itself", run.stderr)
  end)

  it("gives the same random numbers and the same order of keys on every run", function()
    local source = [[
      for key in pairs { b = 1, [v[2] ] = 1, a = 1, [10] = 1, [v[1] ] = 1, [-1] = 1, c = 1 } do print(key) end
      print(math.random(1 << 40))
      math.randomseed()
      print(math.random(1 << 40))
    ]]
    local first = script.generate(source).stderr
    assert.matches("^%-1\n10\na\nb\nc\nv1\nv2\n%d+\n%d+\n$", first)
    assert.equal(first, script.generate(source).stderr)
  end)

  it("sorts equal values in their order", function()
    emits(
      {},
      [[
      local list = {}
      for i = 1, 1000 do list[i] = i end
      table.sort(list, function(x, y) return x % 3 < y % 3 end)
      for i = 2, 1000 do assert(list[i] == list[i - 1] + 3 or list[i] % 3 == list[i - 1] % 3 + 1) end
      ]]
    )
  end)

  it("names what scripts read in the depfile", function()
    local files = { ["main.lua"] = "require 'm' io.open 'n.txt'", ["m.lua"] = "", ["n.txt"] = "" }
    local run = script.run(files, "main.lua -o out.s -MD -MF /dev/stdout")
    assert.matches("m%.lua.*n%.txt", run.stdout)
  end)

  it("is lifted by -allow-system", function()
    emits(
      { "s_nop 3", "s_nop 4", "s_nop 5" },
      [[
      s_nop(io.popen("echo 3"):read "n")
      io.open("made.lua", "w"):write("s_nop(4)"):close()
      dofile "made.lua"
      s_nop(load(string.dump(function() return 5 end))())
      assert(os.remove "made.lua" and debug.traceback())
      ]],
      "-allow-system"
    )
  end)

  local function load_installed(program)
    local build = "mkdir lib && cc -shared -fPIC native.c -o lib/native.so && mv plain.txt lib/plain.lua\n"
    local run = "LUA_CPATH_5_4='lib/?.so' LUA_PATH_5_4='lib/?.lua' '%s' -mcpu=gfx900 -allow-system k.lua"
    return command.shell(build .. run:format(program), {
      ["native.c"] = "void lua_pushinteger(void *, long long);\n"
        .. "int luaopen_native(void *L) { lua_pushinteger(L, 6); return 1; }",
      ["plain.txt"] = "return 1",
      ["k.lua"] = 's_nop(require "plain")\ns_nop(require "native")',
    })
  end

  it("lets -allow-system load modules of Lua and of C from the paths in the environment", function()
    local run = load_installed(command.path .. "-dynamic")
    assert.equal("", run.stderr)
    assert.matches("s_nop 1%s+s_nop 6", run.stdout)
  end)

  it("says why a static command loads no C module", function()
    local is_static = command.shell(("ldd '%s'"):format(command.path)).status ~= 0
    assert.matches(is_static and "k.lua:2:1: error: .*STATIC=no" or "^$", load_installed(command.path).stderr)
  end)
end)

describe("an error in a script", function()
  local function places(run)
    local found = {}
    for place in run.stderr:gmatch "(%S+:%d+):%d+: %l+:" do
      found[#found + 1] = place
    end
    return table.concat(found, " ")
  end

  for what, fault in pairs {
    ["Lua"] = "error 'no'",
    ["an instruction"] = "s_nop(1, 2)",
    ["text"] = "asm 's_nop 1, 2'",
    ["a late fixup"] = "asm 's_branch 1f'",
  } do
    it("from " .. what .. " has the script's calls beneath it", function()
      local run = script.generate(("local function f() %s end\nlocal function g() f() end\ng()"):format(fault))
      assert.equal("main.lua:1 main.lua:2 main.lua:3", places(run))
      assert.matches("note: in function 'f', called here", run.stderr)
    end)
  end

  it("in a captured instruction has the calls inside the capture and behind it", function()
    local run = script.generate [[
local function jump(to) s_branch(to) end
local function both(x, y)
  jump(x)
  jump(y)
end
local function take(x, y) emit(capture(both, x, y)) end
take("1f", "2f")
take("3f", "4f")]]
    for _, lines in ipairs { { 3, 7 }, { 4, 7 }, { 3, 8 }, { 4, 8 } } do
      assert.matches(("main.lua:1 main.lua:%d main.lua:6 main.lua:%d"):format(table.unpack(lines)), places(run))
    end
  end)

  it("has the line of a file's last return", function()
    for _, start in ipairs { "", "local _ = _ENV" } do
      assert.equal(
        "main.lua:2",
        places(script.generate(start .. '\nreturn require("tideasm.std").kernel { name = 3 }'))
      )
    end
  end)

  it("names each of two functions that one line calls", function()
    local run = script.generate "local function f() s_nop(1, 2) end\nlocal function g() s_nop() end\nf() g()"
    assert.matches("in function 'f', called here.*in function 'g', called here", run.stderr)
  end)

  it("keeps the calls of the coroutine that it ended", function()
    local run = script.generate "local function f() error 'no' end\nlocal function g() f() end\ncoroutine.wrap(g)()"
    assert.equal("main.lua:1 main.lua:2 main.lua:3", places(run))
  end)

  it("says when a local hides a register file that the line uses", function()
    refuses("a local hides the register file 'v'", "for _, v in pairs(v(0, 0)) do v_mov_b32(v[1], 0) end")
    refuses("a local hides the register file 's'", "local s = 'text' s_mov_b32(s[1], 0)")
    assert.not_matches("hides", script.generate("local a = 1 s_nop(a, a)").stderr)
  end)

  it("starts at the caller that it blames", function()
    local run = script.generate "local function f() error('no', 2) end\nlocal function g() f() end\ng()"
    assert.equal("main.lua:2 main.lua:3", places(run))
  end)

  it("is traced through text and coroutines", function()
    local run =
      script.generate "macro('m', function() s_nop(1, 2) end)\nlocal function f() asm 'm' end\ncoroutine.wrap(f)()"
    assert.equal("main.lua:1 main.lua:2 main.lua:3", places(run))
  end)
end)
