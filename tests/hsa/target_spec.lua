local command = require "support.command"

local TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:xnack-"\n'

describe(".amdgcn_target", function()
  it("chooses the processor and its modes where -mcpu is absent", function()
    local result = command.run("-filetype=obj - <in.s", { ["in.s"] = TARGET })
    assert.equal(0x63f, (("<I4"):unpack(result.stdout, 49)))
  end)

  it("must agree with -mcpu", function()
    assert.equal("", command.hex(TARGET, "-mcpu=gfx90a:xnack-"))
    assert.matches("give -mcpu=gfx90a:xnack-", command.errors(TARGET, "-mcpu=gfx90a"), 1, true)
  end)

  it("calls an empty part of the triple unknown", function()
    assert.equal("", command.hex('.amdgcn_target "amdgcn-unknown-amdhsa--gfx900"\n', "-triple=amdgcn--amdhsa"))
  end)

  it("decides nothing if there are two that differ", function()
    local result = command.run("in.s", { ["in.s"] = TARGET .. TARGET:gsub("90a", "908") })
    assert.equal(2, result.status)
    assert.matches("two processors", result.stderr)
  end)
end)

describe("the code object version", function()
  local function abi_version(source, arguments)
    return command.assemble(source, "-filetype=obj " .. arguments).stdout:byte(9)
  end

  it("comes from the source, else from the flag, and else is 6", function()
    assert.equal(2, abi_version(".amdhsa_code_object_version 4\n", "-amdhsa-code-object-version=5"))
    assert.equal(3, abi_version("", "-amdhsa-code-object-version=5"))
    assert.equal(4, abi_version("", ""))
  end)

  it("is 4 or later, and an older block is one error", function()
    assert.matches("v3 is not supported", command.errors ".amdhsa_code_object_version 3\n")
    local errors = command.errors ".amd_kernel_code_t\nwhat is this\n.end_amd_kernel_code_t\n"
    assert.matches("code object v2", errors)
    assert.equal(1, select(2, errors:gsub("error:", "")))
  end)
end)

describe(".amdgpu_lds", function()
  it("is aligned to 4 by default", function()
    assert.matches(".amdgpu_lds tile, 64, 4", command.assemble(".amdgpu_lds tile, 8 * 8\n").stdout, 1, true)
  end)

  it("must fit the LDS, and be aligned to a power of two", function()
    assert.matches("holds 0 to 65536 bytes", command.errors ".amdgpu_lds tile, 65537\n")
    assert.matches("power of two", command.errors ".amdgpu_lds tile, 4, 12\n")
  end)
end)
