local rules = require "tests.layers.rules"

---Each finding as its path, line and rule.
local function found(files, exceptions)
  local list = {}
  for i, finding in ipairs(rules.check(files, exceptions or {})) do
    list[i] = finding:gsub(": .*%[(%l+)%]$", " %1")
  end
  return list
end

local function refuses(rule, path, lines)
  for _, line in ipairs(lines) do
    assert.same({ ("%s:2 %s"):format(path, rule) }, found { [path] = "\n" .. line .. "\n" }, line)
  end
end

local function accepts(path, lines)
  assert.same({}, found { [path] = table.concat(lines, "\n") })
end

describe("the lint of layers", function()
  it("lets a folder include only from itself and from lower layers", function()
    accepts("src/unit/a.c", { '#include "unit/a.h"', '#include "isa/inst.h"', "#include <stdio.h>" })
    refuses("order", "src/unit/a.c", {
      '#include "syntax/expression.h"',
      '#include "sim/wave.h"',
      "#include <object/object.h>",
      '#include "../syntax/expression.h"',
    })
  end)

  it("refuses a folder that has no place in the order", function()
    assert.same({ "src/new/a.c:1 order" }, found { ["src/new/a.c"] = "" })
  end)

  it("lets the stdlib require only its own modules", function()
    assert.same({}, found { ["stdlib/tideasm/a.lua"] = 'require "tideasm.b"', ["stdlib/tideasm/b.lua"] = "" })
    refuses("order", "stdlib/tideasm/a.lua", { 'require "tideasm.check"', 'x = require("lpeg").P', "require(name)" })
  end)

  it("finds a use of a generation, or of a processor's name", function()
    refuses("generation", "src/sim/a.c", {
      "if (target->processor->major < 10) {}",
      "unsigned copy = processor.major;",
      'if (!strcmp(name, "gfx90a")) {}',
    })
    refuses("generation", "stdlib/a.lua", {
      "local copy = target.generation",
      'if target.set == "gfx12" then end',
      'if cpu == "tonga" then end',
      'if cpu:find "^gfx1" then end',
      "local limits = { gfx9 = 63 }",
    })
  end)

  it("finds a mnemonic that is taken apart", function()
    refuses("mnemonic", "src/sim/a.c", {
      'if (strstr(draft->row, "scratch")) {}',
      "type = strrchr(isa_string(form->name), '_');",
      'if (!strncmp(text, "v_pk_", 5)) {}',
      "if (words_have(MIXED,\n row)) {}",
    })
    refuses("mnemonic", "lua/tideasm/a.lua", {
      'local half = inst.row:find "_d16"',
      "local unit = item.mnemonic:sub(1, 2)",
      'local is_wait = text:match("^s_wait")',
      'local type = string.match(row, "%w+$")',
    })
  end)

  it("finds a mnemonic that is built from pieces", function()
    refuses("mnemonic", "stdlib/a.lua", { '_ENV["s_wait_" .. counter](0)', 'name = ("s_and_b%d"):format(lanes)' })
    refuses("mnemonic", "src/sim/a.c", { 'snprintf(name, size, "v_%s", stem);' })
  end)

  it("passes whole names, other strings, messages and comments", function()
    accepts("lua/tideasm/a.lua", {
      'if inst.row == "s_nop" and section.name:find "^%.debug_" then end',
      'local text = ("s_nop %d"):format(count) .. "s_waitcnt " .. counts',
      'fail "gfx90a has no target.major" -- nor has "gfx942"',
      '--[[ target.major\n row:find "x" ]]',
    })
    accepts("src/sim/a.c", { "slash = strrchr(path, '/'); // strstr(row, x)", "/* processor->major */" })
  end)

  it("leaves the description alone", function()
    accepts("lua/isa/a.lua", { 'sop2("s_and_" .. type, shape, { gfx6 = 0x0e })' })
  end)

  it("finds two types of one name", function()
    for _, second in ipairs {
      "typedef struct Step { struct { int a; } b; } Step;",
      "typedef enum { A, B } Step;",
      "typedef unsigned Step;",
      "typedef char Step[4];",
      "typedef void Step(int count);",
      "typedef void (*Step)(int count);",
    } do
      local files = { ["src/sim/a.h"] = "typedef struct Step { int a; } Step;", ["src/unit/b.c"] = second }
      assert.same({ "src/unit/b.c:1 type" }, found(files), second)
    end
  end)

  it("takes a forward declaration for the same type", function()
    accepts("src/unit/a.h", { "typedef struct Unit Unit;", "typedef struct Unit { int a; } Unit;" })
  end)

  it("excuses only the lines that an exception names", function()
    local files = { ["lua/a.lua"] = "print(target.major)\nlocal copy = target.major", ["lua/b.lua"] = "print(a.major)" }
    local exceptions = { { "generation", "lua/a.lua", "print(" } }
    assert.same({ "lua/a.lua:2 generation", "lua/b.lua:1 generation" }, found(files, exceptions))
  end)

  it("reports an exception that excuses nothing", function()
    local exceptions = { { "generation", "lua/a.lua", "print(" } }
    assert.same({ "lua/a.lua: the exception for 'print(' is no longer needed" }, found({}, exceptions))
  end)
end)
