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
end)
