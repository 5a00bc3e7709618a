local script = require "tests.support.script"

local function stops(message, flags, source)
  local run = script.generate("\n" .. source, flags)
  assert.matches(message, run.stderr, 1, true)
  assert.same({ "main.lua:2" }, run.error_places)
  assert.equal(1, run.status)
end

local ENDLESS = "setmetatable({}, { __len = function() return 1 << 50 end })"

describe("the time limit", function()
  for what, source in pairs {
    ["a loop"] = "while true do end",
    ["a loop that catches errors"] = "while true do pcall(function() while true do end end) end",
    ["a loop in an error handler"] = "local function f() while true do end end xpcall(f, f)",
    ["a late coroutine"] = "for _ = 1, 1e6 do end coroutine.wrap(function() while true do end end)()",
    ["a loop in __close"] = "local function f() while true do end end "
      .. "coroutine.wrap(function() local _ <close> = setmetatable({}, { __close = f }) f() end)()",
    ["a loop in a macro"] = "macro('m', function() while true do end end) while true do pcall(asm, 'm') end",
    ["a pattern that backtracks"] = "local _ = ('a'):rep(99):find(('.-'):rep(20) .. 'b')",
    ["a substitution that backtracks"] = "string.gsub(('a'):rep(60), ('a?'):rep(60) .. 'b', '')",
    ["a loop that makes code"] = "while true do s_nop(0) end",
    ["a move of nothing"] = "table.move({}, 1, 1 << 60, 2)",
    ["a repetition of nothing"] = "local _ = (''):rep(1 << 60)",
    ["an insertion"] = "table.insert(" .. ENDLESS .. ", 1, 0)",
    ["a removal"] = "pcall(table.remove, " .. ENDLESS .. ", 1)",
    ["a concatenation"] = "table.concat(setmetatable({}, { __index = table.concat }), '', 1, 1 << 60)",
    ["a load"] = "load(math.random)",
  } do
    it("ends " .. what, function()
      stops("scripts have run for more than 0.1 s", "-script-seconds=0.1", source)
    end)
  end

  local STUCK = "table.insert(" .. ENDLESS .. ", 1, 0)"
  for where, source in pairs {
    ["a block"] = ".lua\n\n" .. STUCK .. "\n.endlua",
    ["a ${...}"] = "\n\ns_nop ${" .. STUCK .. "}",
    ["a coroutine"] = ".lua\nlocal function f()\n" .. STUCK .. "\nend\ncoroutine.wrap(f)()\n.endlua",
    ["a coroutine's caller"] = ".lua\ncoroutine.wrap(function() coroutine.yield() end)()\n" .. STUCK .. "\n.endlua",
  } do
    it("names the line of an endless call in " .. where .. ", and keeps the earlier output", function()
      local files = { ["main.s"] = source, ["out.o"] = "earlier" }
      local run = script.run(files, "-script-seconds=0.05 main.s -o out.o -MD")
      assert.same({ 1, { "main.s:3" }, files }, { run.status, run.error_places, run.files })
    end)
  end

  it("is shared by all the Lua of a source", function()
    local run = script.assemble(".rept 1000000\n.lua\nfor _ = 1, 1e5 do end\n.endlua\n.endr", "-script-seconds=0.1")
    assert.matches("scripts have run for more than", run.stderr)
  end)

  it("leaves long searches and moves their results", function()
    script.emits(
      {},
      [[
      local text = ("key = (a(b)) 'x'$\n"):rep(2000)
      assert(select(2, text:gsub("%f[%w](%w+)%s*=%s*(%b())%s-(['\"]).-%3$?[^%]x]", "")) == 2000)
      assert(text:match("^(.-)%s*(%S+)\n$", -6) == "" and not text:find "k+e+y+z")
      assert(#("BEGIN" .. text:rep(10) .. "END"):match "BEGIN(.-)END" == 10 * #text)
      local moved = table.move({ 1, [1 << 21] = 2 }, 1, 1 << 21, 2)
      assert(moved[2] == 1 and moved[(1 << 21) + 1] == 2 and moved[3] == nil)
      ]]
    )
  end)

  it("must be a number", function()
    local run = script.generate("", "-script-seconds=soon")
    assert.matches("-script-seconds cannot be 'soon'", run.stderr, 1, true)
    assert.equal(2, run.status)
  end)
end)

describe("the memory limit", function()
  for what, source in pairs {
    ["a hoarder"] = "local t = {} while true do t[#t + 1] = {} end",
    ["a hoarder that catches errors"] = "local t while true do pcall(function() while true do t = { t } end end) end",
    ["a coroutine"] = "coroutine.resume(coroutine.create(function() local x = 'x' while true do x = x .. x end end))",
    ["a long repetition"] = "pcall(string.rep, 'x', 1 << 30)",
    ["a long concatenation"] = "local t, x = {}, ('x'):rep(1 << 20) for i = 1, 9999 do t[i] = x end table.concat(t)",
  } do
    it("ends " .. what, function()
      stops("scripts need more than 20 MiB of memory", "-script-memory=20", source)
    end)
  end

  it("does not count garbage", function()
    local source = "local kept = ('x'):rep(3 << 20) for i = 1, 200 do local _ = ('y'):rep(1 << 18) .. i end s_nop(0)"
    script.emits({ "s_nop 0" }, source, "-script-memory=5")
  end)
end)
