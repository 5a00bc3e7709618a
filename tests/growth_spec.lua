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

  it("is refused unread past the limit on files", function()
    local run = command.shell "dd if=/dev/null of=../big.s bs=1048576 seek=1025 2>&-; tideasm -mcpu=gfx900 ../big.s"
    assert.matches("it passes the limit of 1 GiB", run.stderr, 1, true)
  end)

  it("is refused if ELF cannot number its sections", function()
    local source = '.rept 22000\n.section .s\\+, "aG", @progbits, g\\+\n.quad x\n.endr'
    assert.matches("^in.s:2:%d+: error: the object would pass the limit of 65000 sections", command.errors(source))
  end)
end)
