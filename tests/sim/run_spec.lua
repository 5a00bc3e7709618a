local kernel = require "tests.support.kernel"
local sim = require "tests.support.sim"

local failure = sim.failure

local function address_of(symbol)
  return ("s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, %s@rel32@lo+4\ns_addc_u32 s5, s5, %s@rel32@hi+12\n"):format(
    symbol,
    symbol
  )
end

describe("the loader", function()
  local DATA =
    ".data\n.p2align 3\npointer: .quad count\ncount: .long 41\n.bss\nzeros: .zero 8\n.rodata\nfixed: .long 1\n"

  it("relocates data and lets it be written, anew for each run", function()
    local lines = address_of "pointer"
      .. [[
      s_load_dwordx2 s[6:7], s[4:5], 0
      v_mov_b32 v1, 0
      v_mov_b32 v2, 1
      global_atomic_add v3, v1, v2, s[6:7] glc
    ]]
    for _ = 1, 2 do
      assert.equal(42, sim.lines("gfx900", lines, { groups = 2, group_size = 1, after = DATA }).v(3))
    end
    assert.equal(0, sim.lines("gfx900", address_of "zeros" .. "s_load_dword s6, s[4:5], 4", { after = DATA }).s(6))
  end)

  it("keeps code and constants from being written", function()
    for _, symbol in ipairs { "fixed", "k" } do
      local lines = address_of(symbol) .. "v_mov_b32 v1, 0\nglobal_store_dword v1, v1, s[4:5]"
      assert.matches("is to read%-only memory", failure(sim.lines, "gfx900", lines, { after = DATA }))
    end
  end)

  it("takes sramecc from the file's header", function()
    local lines = "v_mov_b32 v1, -1\nv_mov_b32 v2, 0\nglobal_load_short_d16 v1, v2, s[0:1]"
    assert.equal(7, sim.lines("gfx906", lines, { args = { 7 } }).v(1))
    assert.equal(0xffff0007, sim.lines("gfx906", lines, { args = { 7 }, attributes = { "-sramecc" } }).v(1))
  end)

  it("lists the kernels, unless it is told of one", function()
    local code = sim.assemble("gfx900", kernel.source("b", "s_endpgm") .. kernel.source("a", "s_nop 0\ns_endpgm"))
    assert.equal(2, sim.run({ code = code, kernel = "a", group_size = 1 }).steps)
    local options = { code = code, group_size = 1 }
    assert.equal("say which kernel to run; the code object has a, b", failure(sim.run, options))
    options.kernel = "c"
    assert.equal("there is no kernel 'c'; the code object has a, b", failure(sim.run, options))
  end)

  it("says what a file is, if it cannot run", function()
    local function refusal(code)
      return failure(sim.run, { code = code, group_size = 1 })
    end
    local object = require("tideasm").new({ cpu = "gfx900" }):asm("s_endpgm"):output "obj"
    assert.equal("the code is no ELF file; give the bytes of a code object", refusal "k.hsaco")
    assert.matches("^the code is an object that is not linked", refusal(object))
    assert.matches("^the code is a truncated", refusal(sim.kernel("gfx900", ""):sub(1, 200)))
    assert.matches("has no kernel", refusal(sim.assemble("gfx900", "s_endpgm")))
    local too_old = sim.kernel("gfx600", "")
    assert.equal("the code is for gfx600, which is not simulated; gfx7 and later are", refusal(too_old))
  end)

  it("runs a damaged file or refuses it, and never stumbles", function()
    local metadata = kernel.metadata { args = "[{ .offset: 0, .size: 8, .value_kind: global_buffer }]" }
    local code = sim.kernel("gfx900", "s_load_dwordx2 s[2:3], s[0:1], 0", { after = DATA .. metadata })
    math.randomseed(8)
    local ran = 0
    for _ = 1, 1500 do
      local at, byte = math.random(#code), ({ 0, 1, 0x80, 0xff, math.random(0, 255) })[math.random(5)]
      local damaged = code:sub(1, at - 1) .. string.char(byte) .. code:sub(at + 1)
      local has_run, message = pcall(sim.run, { code = damaged, group_size = 1, max_steps = 50, args = { 0 } })
      ran = ran + (has_run and 1 or 0)
      assert(has_run or not message:find "%.lua:%d+:" and not message:find "the plan's", message)
    end
    assert.is_true(ran > 0 and ran < 1500)
  end)
end)

describe("sim.run", function()
  it("refuses options that are wrong, at the caller's line", function()
    local code = sim.kernel("gfx900", "", { after = kernel.metadata { reqd_workgroup_size = "[8, 2, 1]" } })
    for message, options in pairs {
      ["unknown option 'group'; did you mean 'groups'?"] = { group = 1 },
      ["groups must be an integer from 1 to 4294967295, not 0"] = { groups = 0 },
      ["groups must be a number, or a list of one to three"] = { groups = { x = 1 } },
      ["group_size[2] must be an integer from 1 to 1024, not 0.5"] = { group_size = { 1, 0.5 } },
      ["a workgroup has at most 1024 work-items, not 2048"] = { group_size = { 1024, 2 } },
      ["kernel 'k' takes at most 256 work-items in a workgroup, not 257"] = { group_size = 257 },
      ["kernel 'k' requires a group_size of 2 in y, not 1"] = { group_size = 8 },
      ["the grid has 8589934592 work-items in x, which does not fit in 32 bits"] = { groups = 1 << 30 },
      ["kernel 'k' needs 65537 bytes of LDS, and gfx900 has 65536"] = { dynamic_lds = 65537 },
      ["args must be a list, or a block from sim.packed, and has the key 'n'"] = { args = { n = 1 } },
      ["trace must be a function, not a boolean"] = { trace = true },
    } do
      options.code, options.group_size = code, options.group_size or { 8, 2 }
      local _, raised = pcall(function()
        sim.run(options)
      end)
      assert.equal(message, raised:match "run_spec.lua:%d+: (.*)")
    end
  end)

  it("counts instructions by kind and bytes by space", function()
    local lines = "s_load_dwordx2 s[2:3], s[0:1], 0\ns_waitcnt 0\nglobal_store_byte v0, v0, s[2:3]\nds_read_u8 v1, v0"
    local counts = sim.lines("gfx900", lines, { groups = 2, args = { sim.buffer("u8", 64) }, dynamic_lds = 64 })
    local kinds = counts.instructions
    assert.same({ 10, 2, 2, 2, 2, 0 }, { counts.steps, kinds.smem, kinds.wait, kinds.vmem, kinds.lds, kinds.valu })
    assert.same({ global = 16, lds = 128, scratch = 0 }, counts.read)
    assert.same({ global = 128, lds = 0, scratch = 0 }, counts.written)
  end)

  it("names the place, workgroup, wave, lane and instruction of a fault", function()
    local options = { groups = { 1, 2 }, group_size = 128, dynamic_lds = 70 }
    options.fields = { system_sgpr_workgroup_id_y = 1 }
    assert.equal(
      "k+0x4, workgroup (0, 1), wave 1, lane 6: a load of 1 byte at 0x46 is outside the LDS, which has 70 bytes\n"
        .. "    ds_read_u8 v1, v1",
      failure(sim.lines, "gfx900", "v_mul_u32_u24 v1, s3, v0\nds_read_u8 v1, v1", options)
    )
  end)

  it("places a fault in the function that has it", function()
    local after = ".type f, @function\nf: s_nop 0\ns_trap 2\n.size f, . - f"
    local message = failure(sim.lines, "gfx900", "s_branch f", { after = after })
    assert.equal("f+0x4, workgroup 0, wave 0: the kernel traps\n    s_trap 2", message)
  end)

  it("ends a workgroup that takes too many steps", function()
    assert.equal(4, sim.lines("gfx900", "s_nop 0", { groups = 2, max_steps = 2 }).steps)
    assert.matches("not ended after 100 steps", failure(sim.lines, "gfx900", "1: s_branch 1b", { max_steps = 100 }))
  end)
end)

describe("a trace", function()
  local function trace(callback)
    return sim.lines("gfx90a", "s_mov_b32 s4, -1\nv_mov_b32 v1, 0.5", { trace = callback })
  end

  it("sees each instruction before it runs", function()
    local seen = {}
    trace(function(wave)
      seen[#seen + 1] = { wave.offset, wave.text, wave:sgpr(4, "i32") == -1, wave:vgpr(1, 63, "f32") == 0.5 }
    end)
    assert.same({
      { 0, "s_mov_b32 s4, -1", false, false },
      { 4, "v_mov_b32_e32 v1, 0.5", true, false },
      { 8, "s_endpgm", true, true },
    }, seen)
  end)

  it("reads only what the wave has, and only during the call", function()
    local kept
    trace(function(wave)
      kept = wave
      assert.equal("lane 64 does not exist: there are 64", failure(wave.vgpr, wave, 0, 64))
      assert.equal("SGPR -1 does not exist: there are 102", failure(wave.sgpr, wave, -1))
      assert.equal("AGPR 255 is the last, and f64 takes two", failure(wave.agpr, wave, 255, 0, "f64"))
    end)
    local function read()
      return kept.exec
    end
    assert.equal("a wave can be read only while the trace callback runs", failure(read))
  end)

  it("ends the run with its own error, and may start another", function()
    local own = {}
    local _, raised = pcall(trace, function()
      own.steps = sim.lines("gfx1100", "").steps
      collectgarbage()
      error(own)
    end)
    assert.same({ true, 1 }, { raised == own, own.steps })
  end)
end)
