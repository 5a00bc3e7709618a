local installed = require "tests.support.installed"

local function output_of(line)
  local pipe <close> = assert(io.popen(line))
  return pipe:read "a"
end

describe("the hazard rules", function()
  local manual = output_of "cat docs/checks.md"

  it("are in the manual as `make rule-tables` writes them", function()
    local generate = ("lua5.4 '%s/packaging/generate.lua' \"$prefix/../native.so\" "):format(
      output_of("pwd"):sub(1, -2)
    )
    assert.equal(manual, installed.output(generate .. "rule_tables page.md && cat page.md", { ["page.md"] = manual }))
  end)

  it("are each named by a spec", function()
    local specs, count, untested = output_of "cat tests/check/*_spec.lua", 0, {}
    for rule in manual:match("make rule%-tables.*End of the tables"):gmatch "\n| `([%w-]+)`" do
      untested[#untested + 1], count = not specs:find(rule, 1, true) and rule or nil, count + 1
    end
    assert.same({}, untested)
    assert.is_true(count > 50)
  end)
end)
