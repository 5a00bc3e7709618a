local script = require "tests.support.script"

local function printed(source)
  return script.generate(source).stderr
end

describe("a script gives the same output on every run, as", function()
  it("pairs and next give numbers, strings, booleans, registers, and then labels as they were made", function()
    local source = [=[
      local keys, set = { -1, 2.5, "a", "b", false, true, s[1], v[0] }, {}
      for _ = 1, 5 do keys[#keys + 1] = lease(v[0]) end
      for _ = 1, 20 do keys[#keys + 1] = place(label()) end
      for _, item in ipairs(capture(function() s_nop(0) s_nop(0) s_nop(0) end)) do keys[#keys + 1] = item end
      for i = #keys, 1, -1 do set[keys[i]] = i end
      local count = 0
      for _, i in pairs(set) do count = count + 1 assert(i == count) end
      for key, i in next, set do count = count + 1 assert(i == count - #keys) set[key] = nil next(set) end
      print(count, next(set))
    ]=]
    assert.equal("72\tnil\n", printed(source))
  end)

  it("next alone gives the least key", function()
    local source = [[print((next { [true] = 1, b = 1, 1, [-2.5] = 1 }), (next { [v[0] ] = 1, b = 1, a = 1 }), next {})]]
    assert.equal("-2.5\ta\tnil\n", printed(source))
  end)

  it("they refuse keys that have no order", function()
    script.refuses("a table as a key has no order", "for _ in pairs { [{}] = 1, [{}] = 2 } do end")
    script.refuses("a function as a key has no order", "next { [print] = 1, [next] = 2 }")
    assert.equal("1\n", printed "for _, value in pairs { [{}] = 1 } do print(value) end")
  end)

  it("of several bad modifiers or counters, the first by name is reported", function()
    script.refuses("no modifier 'aa'", "ds_read_b32(v[0], v[1], { ee = 1, dd = 1, aa = 1, cc = 1, bb = 1, gds = 1 })")
    script.refuses("'gds' is a flag", "ds_read_b32(v[0], v[1], { offset = 1.5, gds = 1, zz = 1 })")
    script.refuses("expcnt 99", "s_waitcnt { vmcnt = 99, lgkmcnt = 99, expcnt = 99 }")
    script.refuses("too many modifiers", "local t = {} for i = 1, 65 do t['m' .. i] = 1 end ds_read_b32(v[0], v[1], t)")
  end)

  it("no text shows an address", function()
    local source = [[local t = {} print(t, tostring(print), ("%%%5d %s"):format(1, t), string.format("%s", {}), v[1])]]
    assert.equal(
      "table: 0x00000002\tfunction: 0x00000001\t%    1 table: 0x00000002\ttable: 0x00000003\tv1\n",
      (printed(source))
    )
    script.refuses("%p gives an address", [[print(("%p"):format "text")]])
  end)

  it("the collector cannot be watched", function()
    script.refuses("can change from run to run", [[collectgarbage "count"]])
    assert.equal("1\n", printed [[local t = setmetatable({ {} }, { __mode = "v" }) collectgarbage() print(#t)]])
  end)
end)
