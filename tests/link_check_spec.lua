local command = require "tests.support.command"

describe("a code object, unlike an object,", function()
  for what, case in pairs {
    ["thread-local data"] = { '.section .mine,"awT"\n.long 1', "section '.mine': a code object has no thread-local" },
    ["thread-local zeros"] = { '.section .tbss,"awT",@nobits\n.zero 4', "'.tbss': a code object has no thread" },
    ["a thread-local symbol"] = { ".globl t\n.type t,@tls_object", "'t': a code object has no thread-local storage" },
    ["an indirect function"] = { ".type f,@gnu_indirect_function\nf: s_endpgm", "'f': a code object has no indirect" },
    ["a second GOT"] = { '.section .got,"aw"\n.long 1', "section '.got': the linker makes that one" },
    ["more room than there are addresses"] = { ".comm c, 0x7fffffffffffffff", "'c': with it the .comm symbols take" },
  } do
    it("cannot have " .. what, function()
      assert.equal(0, command.assemble(case[1], "-o out.o").status)
      local result = command.assemble(case[1], "-o out.hsaco")
      assert.equal(1, result.status)
      assert.matches(case[2], result.stderr, 1, true)
      assert.is_nil(result.files["out.hsaco"])
    end)
  end

  for where, source in pairs {
    ["a repetition"] = ".rept 10100\n.long u\n.endr",
    ["a script"] = ".lua\nfor _ = 1, 10100 do data.u32 'u' end\n.endlua",
    ["plain lines"] = (".long u\n"):rep(10100),
    ["no line"] = ".rept 10100\n.globl t\\+\n.type t\\+,@tls_object\n.endr",
  } do
    it("stops at the limit on errors, for those of " .. where, function()
      local errors = command.assemble(source, "-o out.hsaco").stderr
      assert.equal(10000, select(2, errors:gsub("error: cannot link", "")))
      assert.matches("more than 10000 errors", errors, 1, true)
    end)
  end

  it("names the line of a section that it cannot have", function()
    local result = command.assemble("s_nop 0\n.section .tdata\n.long 1", "-o out.hsaco")
    assert.matches("^in.s:2:%d+: error: cannot link the section '.tdata'", result.stderr)
  end)
end)
