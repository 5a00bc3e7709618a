-- What must stay right in very large sources. `make bench ARGS=growth` measures their time and memory.

local command = require "tests.support.command"

describe("a large source", function()
  it("keeps the lines of Lua that stands far down", function()
    local block = ".lua\nlocal function f()\n%s local _ = nil + 1\nend\nf()\n.endlua\n.lua\nx = = 1\n.endlua"
    local errors = command.errors(("\n"):rep(20000) .. block:format(("s_nop(0)\n"):rep(300)))
    assert.matches("^in.s:20303:%d+: error: attempt to perform arithmetic", errors)
    assert.matches("\nin.s:20305:%d+: note: in function 'f'", errors)
    assert.matches("\nin.s:20308:%d+: error: unexpected symbol", errors)
  end)

  it("keeps many sections of one name apart", function()
    local pass = '.rept 3000\n.section .a, "a", @progbits, unique, \\+\n.%s\n.endr\n'
    local source = pass:format "byte 1" .. pass:format "byte 2"
    local run = command.assemble(source, "-filetype=hsaco")
    assert.matches(("\1\2"):rep(3000), run.stdout, 1, true)
  end)

  local function list(template, count, separator)
    local items = {}
    for index = 1, count do
      items[index] = template:gsub("#", index)
    end
    return table.concat(items, separator or ", ")
  end

  it("finds each of a macro's many parameters", function()
    local head, expected = ".macro m " .. list("p#=0", 3000) .. "\n", command.hex(".long " .. list("#", 3000))
    for _, body in ipairs { list(".long \\p#", 3000, "\n"), list(".lua\ndata.u32(args.p#)\n.endlua", 3000, "\n") } do
      for _, arguments in ipairs { list("#", 3000), list("p#=#", 3000), list("${#}", 3000) } do
        assert.equal(expected, command.hex(head .. body .. "\n.endm\nm " .. arguments))
      end
    end
    assert.matches("has no parameter 'p0'", command.errors(head .. ".endm\nm p0=1"))
    assert.matches("p32=0 and 2968 more\n", command.errors(head .. "s_wrong\n.endm\nm"))
  end)

  it("spells the last of many ${...} in a line as it would the first", function()
    local source = ".macro m " .. list("p#", 101) .. '\n.ascii "\\p101"\n.endm\n' .. ("l"):rep(99) .. ": m "
    for last, text in pairs { ["${2.0}"] = "2.0", ["v[${2.0}]"] = "v[2]" } do
      assert.equal(command.hex(('.ascii "%s"'):format(text)), command.hex(source .. ("${1.0}, "):rep(100) .. last))
    end
    assert.equal(("02"):rep(100), command.hex(("l"):rep(99) .. ": .byte " .. list("${4 / 2}", 100)))
  end)

  it("is refused unread past the limit on files", function()
    local run = command.shell "dd if=/dev/null of=../big.s bs=1048576 seek=1025 2>&-; tideasm -mcpu=gfx900 ../big.s"
    assert.matches("it passes the limit of 1 GiB", run.stderr, 1, true)
  end)

  it("is refused if ELF cannot number its sections", function()
    local source = '.rept 22000\n.section .s\\+, "aG", @progbits, g\\+\n.quad x\n.endr'
    assert.matches("^in.s:2:%d+: error: the object would pass the limit of 65000 sections", command.errors(source))
  end)
end)
