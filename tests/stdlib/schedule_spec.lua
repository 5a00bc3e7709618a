local script = require "tests.support.script"
local support = require "tests.support.std"
local sim = support.sim

local function listing(unit)
  local found = {}
  for line in ("\n" .. unit:output "asm"):gmatch "\n%s*([%a.][%w.$]*[_:][^\n]*)" do
    found[#found + 1] = not line:find "^%.[^L]" and line or nil
  end
  return table.concat(found, "\n")
end

-- Lines are parted by semicolons.
local function scheduled(cpu, text, options)
  local source = 'local std = require "tideasm.std"; emit(std.schedule(std.capture(asm, [[%s]]), %s))'
  return (listing(support.unit({ cpu = cpu }):script(source:format(text:gsub("; ", "\n"), options))):gsub("\n", "; "))
end

local function assert_kept(cpu, text)
  assert.equal(text, scheduled(cpu, text))
end

local WORK = "v_not_b32_e32 v8, v8; v_not_b32_e32 v9, v9"
local LOAD = "ds_read_b32 v1, v0; s_waitcnt lgkmcnt(0); v_not_b32_e32 v1, v1"

describe("schedule", function()
  it("does other work while a load is on its way, and puts in the wait", function()
    assert.equal(
      "ds_read_b32 v1, v0; " .. WORK .. "; s_waitcnt lgkmcnt(0); v_not_b32_e32 v1, v1",
      scheduled("gfx942", WORK .. "; ds_read_b32 v1, v0; v_not_b32 v1, v1")
    )
  end)

  it("fills the slots that a nop took", function()
    local first, second = "v_not_b32_e32 v1, v0", "v_mov_b32_dpp v2, v1 row_shr:1 row_mask:0xf bank_mask:0xf"
    assert.equal(
      ("%s; %s; %s"):format(first, WORK, second),
      scheduled("gfx942", ("%s; s_nop 1; %s; %s"):format(first, second, WORK))
    )
  end)

  it("fills the slot of a v_nop between two WMMAs", function()
    local first = "v_wmma_f32_16x16x16_f16 v[16:23], v[24:31], v[24:31], v[16:23]"
    local second = "v_wmma_f32_16x16x16_f16 v[32:39], v[16:23], v[24:31], v[32:39]"
    assert.not_matches("v_nop", scheduled("gfx1100", ("%s; v_nop; %s; %s"):format(first, second, WORK)))
  end)

  it("keeps a nop that may be for the code around it", function()
    assert_kept("gfx942", WORK .. "; s_nop 3; " .. LOAD)
    assert_kept("gfx942", WORK .. "; v_nop; " .. LOAD)
  end)

  it("moves nothing ahead of the wait that an interpolation carries", function()
    local text = "v_interp_p10_f32 v3, v1, v0, v1 wait_exp:0; ds_load_b32 v5, v2; v_not_b32 v5, v5"
    assert.matches("^v_interp", scheduled("gfx1100", text))
  end)

  it("keeps a wait between a flat load and a store to the LDS", function()
    local text = "s_waitcnt vmcnt(0) lgkmcnt(0); flat_load_dword v5, v[0:1]; s_waitcnt lgkmcnt(0); "
      .. "ds_write_b32 v2, v3; v_not_b32 v9, v9; s_waitcnt lgkmcnt(0)"
    assert.matches("flat_load.*s_waitcnt.*ds_write", scheduled("gfx942", text))
  end)

  it("keeps a wait for a register that is read by its index", function()
    local text = "s_waitcnt lgkmcnt(0); ds_load_b32 v5, v0; s_waitcnt lgkmcnt(0); v_movrels_b32 v1, v4; %s; %s"
    assert.matches("v5, v0; s_waitcnt lgkmcnt%(0%); v_movrels", scheduled("gfx1100", text:format(WORK, LOAD)))
  end)

  it("waits for a load into VCC before a read of vccz", function()
    local text = "s_waitcnt lgkmcnt(0); s_load_dwordx2 vcc, s[0:1], 0; s_waitcnt lgkmcnt(0); v_mov_b32 v1, src_vccz; "
    assert.matches("s_load.*s_waitcnt.*src_vccz", scheduled("gfx942", text .. WORK .. "; " .. LOAD))
  end)

  it("keeps under auto_waits the order that a later wait counts on", function()
    local body = [[
      local ping, pong = std.lds("ping", 512), std.lds("pong", 512)
      local at, x, y = std.value "at", std.value "x", std.value "y"
      std.shl(at, k.item_id_x, 2)
      s_mov_b32(m0, 0)
      emit(std.schedule(std.capture(function()
        global_load_dword(x, at, k.from) %s v_not_b32(y, y)
      end)))
      %s s_barrier()]]
    local function code(accesses, wait)
      local options = 'group_size = 128, args = { "from: *u32" }'
      return support.code(support.source({ cpu = "gfx942" }, options, body:format(accesses, wait)))
    end
    local store = "lds_block(ping, ds_write_b32, x, x) lds_block(pong, ds_read_b32, y, at, { offset = 512 })"
    assert.matches("ds_read.*ds_write", code(store, 'std.wait "lds"'))
    assert.matches("ds_write.*ds_read", code(store, 'std.wait("lds", 1)'))
    local direct = "global_load_lds_dword(x, k.from) global_load_dword(y, at, k.from, { offset = 4 })"
    assert.matches("global_load_lds.*offset:4", code(direct, 'std.wait("loads", 1)'))
    local unused = "ds_read_b32(x, x) ds_read_b32(y, at, { offset = 512 })"
    assert.matches("ds_read.*ds_read[^;]*offset:512", code(unused, 'std.wait("lds", 1)'))
  end)

  it("refuses to turn auto_waits off once a stream has counted on it", function()
    local unit = support.unit { cpu = "gfx942" }
    unit:script(function(env)
      local std = env.require "tideasm.std"
      std.kernel({ name = "k", group_size = 64 }, function()
        std.schedule {}
        env.require("tideasm.std.kernel").auto_waits(false)
      end)
    end)
    assert.matches("before the kernel's first schedule", support.refusal(unit))
  end)

  it("moves nothing past a label, a branch, or a change of the wave's state", function()
    for _, fence in ipairs {
      "there:",
      "s_cbranch_scc0 there; there:",
      "s_setprio 1",
      "s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s0",
      "s_getreg_b32 s0, hwreg(HW_REG_MODE)",
      "s_memtime s[0:1]",
      "s_waitcnt vmcnt(0)",
    } do
      assert_kept("gfx942", ("%s; %s; %s"):format(WORK, fence, LOAD))
    end
  end)

  it("leaves a clause and a stretch of indexed registers as they are", function()
    local indexed = "s_set_gpr_idx_on s0, gpr_idx(DST); %s; ds_read_b32 v1, v0; s_set_gpr_idx_off"
    assert.matches(indexed:format(WORK), scheduled("gfx942", indexed:format(WORK)), 1, true)
    local clause = "s_clause 0x1; global_load_b32 v1, v0, s[0:1]; global_load_b32 v2, v0, s[2:3]"
    assert.matches(clause, scheduled("gfx1100", WORK .. "; " .. clause .. "; v_not_b32 v2, v2"), 1, true)
  end)

  it("moves arithmetic past a barrier, but no access", function()
    assert.equal(
      "s_barrier; ds_read_b32 v1, v0; " .. WORK .. "; s_waitcnt lgkmcnt(0); v_not_b32_e32 v1, v1",
      scheduled("gfx942", WORK .. "; s_barrier; ds_read_b32 v1, v0; v_not_b32 v1, v1")
    )
  end)

  it("keeps a load behind a store, unless they are said to be apart", function()
    local text = "global_load_dword v9, v0, s[0:1]; global_store_dword v0, v9, s[0:1]; s_load_dword s4, s[2:3], 0; "
      .. "v_mov_b32 v1, s4"
    assert.matches("global_store.*s_load", scheduled("gfx942", text))
    assert.matches("s_load.*global_store", scheduled("gfx942", text, "{ disjoint = true }"))
  end)

  it("lets a read pass a write to another block of the LDS, by an address from before the stream", function()
    local body = [[
      local ping, pong = std.lds("ping", 256), std.lds("pong", 256)
      local at, x, y = std.value "at", std.value "x", std.value "y"
      std.shl(at, k.item_id_x, 2)
      emit(std.schedule(std.capture(function()
        std.load(x, k.from, at) std.lds_store(x, at, ping) std.lds_load(y, at, %s) v_not_b32(y, y)
      end)))]]
    local function code(block)
      return support.code(
        support.source({ cpu = "gfx942" }, 'group_size = 64, args = { "from: *u32" }', body:format(block))
      )
    end
    assert.matches("ds_read.*ds_write", code "pong")
    assert.matches("ds_write.*ds_read", code "ping")
  end)

  it("places temporaries outside a kernel, and keeps the flags", function()
    local function quotients(wrapper)
      local unit = support.unit { cpu = "gfx942" }
      unit:script(([[
        local std = require "tideasm.std"
        v_cmp_eq_u32(vcc, v[0], v[1])
        emit(%s(std.capture(function() std.div(v[0], v[0], v[1]) std.div(v[2], v[2], v[3]) end)))
        s_not_b64(vcc, vcc)]]):format(wrapper))
      return listing(unit)
    end
    local result = quotients "std.schedule"
    assert.matches("s_mov_b64 (s%b[]), vcc.*s_mov_b64 vcc, %1\n.*s_not_b64 vcc, vcc$", result)
    assert.not_equal(quotients "std.mend", result)
  end)

  it("keeps the order of the loads that a later wait may count", function()
    local text = "v_not_b32 v0, v0; v_not_b32 v0, v0; ds_read_b32 v1, v0; ds_read_b32 v2, v3"
    assert.matches("ds_read_b32 v1.*ds_read_b32 v2", scheduled("gfx942", text))
  end)

  it("overlaps the loads between the first and the last of the waits that were written", function()
    local steps = {}
    for i = 1, 4 do
      steps[i] = ("ds_read_b32 v%d, v0; s_waitcnt lgkmcnt(0); v_not_b32 v%d, v%d"):format(i, i, i)
    end
    local result = scheduled("gfx942", table.concat(steps, "; "))
    assert.matches("^ds_read_b32 v1, v0; s_waitcnt lgkmcnt%(0%); ds_read_b32 v2, v0; ds_read_b32 v3, v0; ds_", result)
  end)

  it("lets scalar instructions pass each other if nothing reads their SCC", function()
    local text = "s_add_u32 s8, s8, 1; s_add_u32 s9, s9, 1; s_add_u32 s9, s9, 1; s_add_u32 s0, s0, 4; "
      .. "s_load_dword s4, s[0:1], 0; s_cmp_eq_u32 s4, 0"
    assert.matches("s_load.*s_add_u32 s9", scheduled("gfx942", text))
  end)

  it("keeps the meaning of a numeric branch", function()
    local result = scheduled("gfx942", "s_cbranch_scc0 3; ds_read_b32 v1, v0; v_not_b32 v1, v1; v_not_b32 v2, v2")
    assert.matches("^s_cbranch_scc0 (%S+);.*v1, v1; %1:; v_not_b32_e32 v2", result)
  end)

  it("takes an empty stream", function()
    assert.equal("", scheduled("gfx1100", ""))
  end)

  it("is a macro too", function()
    local unit = support.unit { cpu = "gfx942" }
    unit:asm '.include "tideasm/std.inc"\n.macro work\nv_not_b32 v8, v8\nds_read_b32 v1, v0\nv_not_b32 v1, v1\n.endm\n'
    assert.matches("^ds_read_b32 v1, v0\nv_not_b32_e32 v8", listing(unit:asm "schedule work, 16, 8, disjoint"))
  end)

  it("refuses what is no stream, an option that it lacks, and a target with no model", function()
    for call, message in pairs {
      ["1"] = "schedule takes a list of captured instructions",
      ["{ v[0] }"] = "but item 1 is a ",
      ["{ [2] = label() }"] = "item 1 of the stream is nil",
      ["{}, { budget = 3 }"] = "not 'budget'",
      ["{}, { vgprs = -1 }"] = "the budget vgprs must be a whole number",
      ["{}, { disjoint = 1 }"] = "true or false",
      ["{}"] = "gfx900 has no timing model",
    } do
      script.refuses(message, ('require("tideasm.std").schedule(%s)'):format(call))
    end
  end)
end)

describe("ir.reorder", function()
  it("refuses rules that lead out of the stream or backwards", function()
    for _, rules in ipairs { "fences = { 3 }", "edges = { 2, 1 }", "edges = { 1 }", "distances = { 1 }" } do
      local run =
        script.generate(("ir.reorder(capture(asm, 's_nop 0\\ns_nop 0'), { %s })"):format(rules), "-mcpu=gfx942")
      assert.same({ "main.lua:1" }, run.error_places)
    end
  end)
end)

describe("s_delay_alu", function()
  for _, cpu in ipairs { "gfx1100", "gfx1201" } do
    it("names the result that an instruction comes too soon for, on " .. cpu, function()
      assert.equal(
        "v_sqrt_f32_e32 v1, v0; s_delay_alu instid0(TRANS32_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1); "
          .. "v_not_b32_e32 v1, v1; v_not_b32_e32 v1, v1",
        (scheduled(cpu, "v_sqrt_f32 v1, v0; v_not_b32 v1, v1; v_not_b32 v1, v1"):gsub("s_waitcnt_depctr[^;]*; ", ""))
      )
    end)
  end

  it("is left out where other work fills the time", function()
    local steps = {}
    for i = 0, 15 do
      steps[i + 1] = ("v_not_b32 v%d, v%d"):format(i // 2, i // 2)
    end
    assert.not_matches("s_delay_alu", scheduled("gfx1100", table.concat(steps, "; ")))
  end)

  it("counts the waits that a kernel adds, and goes only into what was scheduled", function()
    local code = support.code(support.source(
      { cpu = "gfx1100" },
      "group_size = 32",
      [[
      local x, y = std.value "x", std.value "y"
      std.lds("tile", 128)
      ds_load_b32(y, k.item_id_x)
      emit(std.schedule(std.capture(function()
        v_not_b32(x, k.item_id_x) v_not_b32(x, x) v_xor_b32(x, x, y)
      end)))
      v_not_b32(x, x)]]
    ))
    assert.matches("instskip%(SKIP_1%) | instid1%(VALU_DEP_1%); v_not[^;]*; s_waitcnt[^;]*; v_xor[^;]*; v_not", code)
  end)
end)

describe("a budget of registers", function()
  -- Sums 24 quads from the LDS. Either each is loaded just before its use, or all are loaded first.
  local function sum(options, loads_first)
    local used
    local unit = support.unit { cpu = "gfx942" }
    unit:script(function(env)
      local std = env.require "tideasm.std"
      used = std.kernel({ name = "k", group_size = 64 }, function(k)
        local total, quads = std.value "total", {}
        std.lds("tile", 1024)
        std.mov(total, 0)
        local function add(quad)
          for _, word in pairs(quad) do
            env.v_xor_b32(total, total, word)
          end
        end
        env.emit(std.schedule(
          std.capture(function()
            for i = 1, 24 do
              quads[i] = std.value("quad", 4)
              env.ds_read_b128(quads[i], k.item_id_x, { offset = 16 * i })
              add(loads_first and {} or quads[i])
            end
            for _, quad in ipairs(loads_first and quads or {}) do
              add(quad)
            end
          end),
          options
        ))
      end)
    end)
    return support.refusal(unit) or used
  end

  it("bounds how far ahead the loads go", function()
    assert.equal(10, sum({ vgprs = 10 }).vgprs)
    assert.equal(18, sum({ vgprs = 20 }).vgprs)
  end)

  it("is by default what costs no wave", function()
    local used = sum()
    assert.equal(8, used.occupancy)
    assert.is_true(used.vgprs > 18)
  end)

  it("may be less than the order as written takes", function()
    assert.equal(18, sum({ vgprs = 20 }, true).vgprs)
  end)

  it("is an error if it cannot be met", function()
    assert.matches("keeps to vgprs = 5; the best takes 6, with 1 that", sum { vgprs = 5 })
  end)
end)

describe("a GEMM loop in plain order", function()
  local STEPS, SIDE, LANES = 4, 2, 64

  -- A round fetches the next slice, and for each step along k reads its operands from the LDS and multiplies them.
  local function build(cpu, arrange)
    local cycles
    local options = { args = { "out: *u32", "from: *u32" } }
    local code = support.kernel({ cpu = cpu }, options, function(env, std, k)
      local is_mfma = env.target.has "v_mfma_f32_32x32x8f16"
      local product = is_mfma and env.v_mfma_f32_32x32x8f16 or env.v_wmma_f32_16x16x16_f16
      local size, width = is_mfma and 16 or 8, is_mfma and 2 or cpu == "gfx1100" and 8 or 4
      local at, next_slice, sums = std.vgpr "at", std.vgpr("next", 16), std.vgpr("sums", SIDE * SIDE * size)
      std.lds("slice", 4096)
      std.band(at, k.item_id_x, 15)
      std.shl(at, at, 4)
      std.mov(sums, 0)
      std.mov(next_slice, 0)
      for offset = 0, 4095, 256 do
        std.add(next_slice[0], at, 0x3c003c00 + offset)
        std.lds_store(next_slice(0, 3), at, offset, 16)
      end
      std.barrier()
      local fetch, multiply, plain = {}, {}, {}
      local function add(list, ...)
        local stream = std.capture(...)
        table.move(stream, 1, #stream, #list + 1, list)
        table.move(stream, 1, #stream, #plain + 1, plain)
      end
      for first = 0, 15, 4 do
        add(fetch, std.load, next_slice(first, first + 3), k.from, at, 64 * first)
      end
      for step = 0, STEPS - 1 do
        local operands = {}
        for i = 0, 2 * SIDE - 1 do
          operands[i] = std.value("operand", width)
          add(multiply, std.lds_load, operands[i], at, 128 * (2 * SIDE * step + i), 16)
        end
        for i = 0, SIDE * SIDE - 1 do
          local sum = sums(size * i, size * i + size - 1)
          add(multiply, product, sum, operands[i // SIDE], operands[SIDE + i % SIDE], sum)
        end
      end
      local round = std.mend(arrange(std, plain, fetch, multiply))
      cycles = env.estimate(round).cycles
      std.for_each(std.sgpr "i", 0, 3, function()
        env.emit(round)
      end)
      std.shl(at, k.item_id_x, 2)
      for i, word in pairs(sums) do
        std.store(word, k.out, at, 4 * LANES * (i % 8))
      end
    end)
    local out = sim.buffer("u32", 8 * LANES)
    sim.run { code = code, group_size = LANES, args = { out, sim.buffer("u32", 1024) } }
    return cycles, out:list()
  end

  for _, cpu in ipairs { "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201" } do
    it("is faster when scheduled than at any ratio of interleave, on " .. cpu, function()
      local best, expected = math.huge, nil
      for _, ratio in ipairs { { 4, 1 }, { 2, 1 }, { 1, 1 }, { 1, 2 }, { 1, 4 }, { 1, 8 }, { 1, 16 } } do
        local cycles, result = build(cpu, function(std, _, fetch, multiply)
          return std.interleave({ fetch, multiply }, ratio)
        end)
        best, expected = math.min(best, cycles), result
      end
      local cycles, result = build(cpu, function(std, plain)
        return std.schedule(plain)
      end)
      assert.same(expected, result)
      assert.is_true(cycles < best, ("%d cycles against %d"):format(cycles, best))
    end)
  end
end)
