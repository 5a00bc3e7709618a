-- Values, and what the passes do for them. random_kernels_spec.lua holds random kernels against a model.

local support = require "tests.support.std"
local tideasm = require "tideasm"
local sim = support.sim

local OPTIONS = 'group_size = 64, args = { "out: *u32" }'

local function unit_of(cpu, body, options)
  return support.source({ cpu = cpu }, options or OPTIONS, body)
end

local function code_of(cpu, body, options)
  return support.code(unit_of(cpu, body, options))
end

local function vgprs_of(cpu, body)
  return tonumber(unit_of(cpu, body):output("asm"):match "vgpr_count:%s*(%d+)")
end

local function refusal_of(cpu, body)
  return support.refusal(unit_of(cpu, body))
end

local function stored_by(unit)
  local out = sim.buffer("u32", 64)
  sim.run { code = unit:output "hsaco", group_size = 64, args = { out } }
  return out[0]
end

describe("a value", function()
  it("takes a register only while it is live, also in a divergent loop", function()
    local body = [[
      local sum = std.value "sum"
      std.mov(sum, 0)
      std.for_each(std.value "i", k.item_id_x, 2, function()
        for n = 1, 500 do
          local term = std.value "term"
          std.when(sum, "==", 0, function() std.mov(term, 1) end, function() std.mov(term, n) end)
          std.add(sum, sum, term)
        end
      end)
      std.when(k.item_id_x, "==", 0, function() std.store(sum, k.out) end)]]
    assert.equal(4, vgprs_of("gfx900", body))
    assert.equal(500 * 501, stored_by(unit_of("gfx900", body)))
  end)

  it("that is written by halves takes one register too", function()
    assert.equal(
      3,
      vgprs_of(
        "gfx1030",
        [[
      std.for_each(std.scalar "i", 0, 4, function()
        for n = 1, 300 do
          local pair, half = std.value "pair", std.value "half"
          ds_read_u16_d16(pair, k.item_id_x)
          ds_read_u16_d16_hi(pair, k.item_id_x, { offset = 2 })
          v_cvt_f16_f32(half, pair)
          v_add_f16(half, half, pair)
          ds_write_b16(k.item_id_x, half)
        end
      end)]]
      )
    )
  end)

  it("is aligned as its uses need, and no further", function()
    local code = code_of(
      "gfx90a",
      [[
      local x = std.value("x", 3)
      for _, part in pairs(x) do v_mov_b32(part, 1) end
      ds_write_b64(x[0], x(1, 2))
      ds_write_b32(k.item_id_x, k.item_id_x)]]
    )
    assert.matches("ds_write_b64 v1, v[2:3];", code, 1, true)
  end)

  it("is refused where no place suits all its uses", function()
    local body = 'local x = std.value("x", 3)\nstd.mov(x, 0)\nds_write_b64(v[0], x(0, 1))\nds_write_b64(v[0], x(1, 2))'
    assert.matches("^5: no place aligns the part from register 1 of 'x'", refusal_of("gfx90a", body))
  end)

  it("is needed by an instruction that swaps it or moves it on, even if what it gets in return is dead", function()
    for call, cpu in pairs {
      ["v_permlane16_swap_b32(x, v[0])"] = "gfx950",
      ["v_permlane32_swap_b32(v[0], x)"] = "gfx950",
      ["ds_bvh_stack_rtn_b32(v[0], x, v[0], v(4, 7))"] = "gfx1100",
    } do
      assert.matches("'x' is read here, and no path", refusal_of(cpu, 'local x = std.value "x" ' .. call))
    end
    local code = code_of(
      "gfx950",
      [[
      local x, y = std.value "x", std.value "y"
      std.mov(x, 1)
      std.mov(y, 2)
      v_permlane32_swap_b32(x, y)
      ds_write_b32(y, y)]]
    )
    assert.matches("v_permlane32_swap_b32_e32 v0, v1", code)
  end)

  it("can be new as the result of a product that writes halves, but not of a sparse one", function()
    local function refusal(cpu, call)
      return refusal_of(cpu, 'local d = std.value("d", 8) ' .. call)
    end
    assert.is_nil(refusal("gfx1100", "v_wmma_f16_16x16x16_f16(d, v(0, 7), v(0, 7), v(8, 15))"))
    assert.matches("no path", refusal("gfx1201", "v_swmmac_f32_16x16x32_f16(d, v(0, 3), v(4, 11), v[12])"))
    assert.matches("no path", refusal("gfx942", "v_smfmac_f32_16x16x32_f16(d(0, 3), v(0, 1), v(4, 7), v[12])"))
  end)

  it("gets the banks that a dual instruction needs", function()
    local code = code_of(
      "gfx1100",
      [[
      local x, y = std.value("x", 4), std.value("y", 4)
      std.mov(x, 1)
      std.mov(y, 2)
      dual(v_dual_mul_f32(x[0], x[1], x[2]), v_dual_mul_f32(y[0], y[1], y[2]))
      std.store(x, k.out)
      std.store(y, k.out, 16)]]
    )
    assert.matches("v_dual_mul_f32 v0, v1, v2 :: v_dual_mul_f32 v5, v6, v7;", code, 1, true)
  end)

  it("gets a bank that suits a chain of dual instructions, or an error at one of them", function()
    local function refusal(calls)
      local body = [[
        local a, b, c, d, t = std.value "a", std.value "b", std.value "c", std.value "d", std.value("t", 4)
        local function pair(x, y) dual(v_dual_mov_b32(x, 1), v_dual_mov_b32(y, 2)) end ]]
      return refusal_of("gfx1100", body .. calls)
    end
    assert.is_nil(refusal "pair(a, b) pair(c, d) pair(a, c)")
    assert.is_nil(refusal "pair(a, b) pair(c, d) pair(a, d)")
    assert.is_nil(refusal "pair(t[0], t[3])")
    assert.matches("no banks were found", refusal "pair(a, b) pair(b, c) pair(a, c)")
    assert.matches("even", refusal "pair(t[0], t[2])")
  end)

  it("lies below v128 if a short form of 16 bits names it", function()
    local code = code_of(
      "gfx1100",
      [[
      local tile, x = std.value("tile", 200), std.value "x"
      std.mov(tile, 0)
      std.mov(x, 1)
      v_fmaak_f16(x, x, x, 3.0)
      std.store(x, k.out)
      std.store(tile, k.out)]]
    )
    assert.matches("v_fmaak_f16 v0, v0, v0,", code)
  end)

  it("cannot be joined to another in a list, as the two need not lie side by side", function()
    local function refusal(call)
      return refusal_of("gfx900", 'local x, y = std.value("x", 2), std.value "y" std.mov(x, 0) std.mov(y, 0) ' .. call)
    end
    assert.is_nil(refusal 'global_store_dword({ x[0], x[1] }, y, "off")')
    assert.matches("of one value", refusal 'global_store_dword({ x[1], y }, y, "off")')
    assert.matches("of one value", refusal 'asm(("global_store_dword [%s, %s], v0, off"):format(x[1], y))')
    assert.matches("of one value", refusal 'global_store_dword({ v[0], y }, y, "off")')
  end)

  it("avoids registers in flight only as far as the numbered AGPRs leave room", function()
    local body = [[
      v_accvgpr_write_b32(a[111], 0)
      for n = 1, 12 do global_load_dwordx4(std.value("unread", 4), k.item_id_x, k.out) end]]
    assert.is_nil(support.refusal(unit_of("gfx90a", body, 'group_size = 1024, args = { "out: *u32" }')))
  end)

  it("is no count of a 64-bit shift in the last VGPR of a block on gfx90a", function()
    local code = code_of(
      "gfx90a",
      [[
      local x, rest, count = std.value("x", 2), std.value("rest", 5), std.value "count"
      std.mov(x, 1) std.mov(rest, 1) std.mov(count, 3)
      v_lshlrev_b64(x, count, x)
      for _, part in pairs(rest) do ds_write_b32(x[0], part) end]]
    )
    assert.is_nil(code:match "v_lshlrev_b64 v%[%d+:%d+%], v7,")
    assert.matches("v_lshlrev_b64", code)
  end)

  it("is kept apart from the sources of a result that is written in steps", function()
    local code = code_of(
      "gfx1100",
      [[
      local x, wide = std.value "x", std.value("wide", 2)
      std.mov(x, 3)
      v_mad_u64_u32(wide, null, x, x, 0)
      std.store(wide, k.out)]]
    )
    assert.matches("v_mad_u64_u32 v[0:1], null, v2, v2, 0;", code, 1, true)
  end)

  it("does not take the register of a load in flight", function()
    local code = code_of(
      "gfx900",
      [[
      local unread, x = std.value "unread", std.value "x"
      ds_read_b32(unread, k.item_id_x)
      v_mov_b32(x, 1)
      ds_write_b32(x, x)]],
      "group_size = 64"
    )
    assert.is_nil(code:match "s_waitcnt")
  end)

  it("does not take the addend of a matrix product in flight", function()
    local code = code_of(
      "gfx942",
      [[
      local c, d, x = std.value("c", 4), std.value("d", 4), std.value("x", 2)
      std.mov(c, 0) std.mov(x, 0)
      s_nop(7)
      v_mfma_f32_16x16x16_f16(d, x, x, c)
      local later = std.value("later", 4)
      std.mov(later, 1)
      ds_write_b128(x[0], later)]],
      "group_size = 64"
    )
    assert.is_nil(code:match "v_mfma.*s_nop")
  end)

  it("gets the wait that its register needs, where the user writes the others", function()
    local code = code_of(
      "gfx900",
      [[
      local all, unread, x = std.value("all", 23), std.value "unread", std.value "x"
      std.mov(all, 0)
      ds_read_b32(unread, all[0])
      v_mov_b32(x, 1)
      for _, part in pairs(all) do v_add_u32(x, x, part) end]],
      "group_size = 64, auto_waits = false"
    )
    assert.matches("ds_read_b32 v23, v0; s_waitcnt lgkmcnt(0); v_mov_b32_e32 v23, 1;", code, 1, true)
  end)

  it("keeps all its registers where an index may reach them", function()
    local unit = unit_of(
      "gfx1030",
      [[
      local row, x = std.value("row", 4), std.value "x"
      for index, part in pairs(row) do v_mov_b32(part, 10 + index) end
      std.div(x, 100, row[0])
      s_mov_b32(m0, 3)
      v_movrels_b32(x, row[0])
      std.store(x, k.out)]]
    )
    assert.equal(13, stored_by(unit))
  end)

  it("and the lanes of a branch give their registers back beside an index, a call or a jump to a register", function()
    for _, hidden in ipairs { "v_movrels_b32(v[0], v[0])", "s_swappc_b64(s(8, 9), s(8, 9))", "s_setpc_b64(s(8, 9))" } do
      local body = [[
        for n = 1, 60 do
          std.when(v[0], "==", n, function() std.add(v[0], v[0], 1) end, function() end)
        end ]] .. hidden
      assert.is_nil(refusal_of("gfx803", body))
      assert.matches("'x' is read here", refusal_of("gfx803", 'v_mov_b32(v[0], std.value "x") ' .. hidden))
    end
  end)

  it("is not the mask of a branch that calls code in its kernel, nor is the mask of a branch there", function()
    local unit = unit_of(
      "gfx900",
      [[
      local x, back, callee = std.value "x", std.scalar("back", 2), label()
      std.when(k.item_id_x, ">", 0, function() s_call_b64(back, callee) end)
      std.mov(x, 42)
      std.store(x, k.out)
      std.when(k.item_id_x, "==", 0, function() std.mov(x, 43) std.store(x, k.out) end)
      s_endpgm()
      place(callee)
      std.when(k.item_id_x, ">", 1, function() s_mov_b64(std.scalar("other", 2), 0) end)
      s_setpc_b64(back)]]
    )
    assert.equal(43, stored_by(unit))
  end)

  it("stays across a call of code in its kernel", function()
    local unit = unit_of(
      "gfx900",
      [[
      local kept, back, callee = std.value "kept", std.scalar("back", 2), label()
      std.mov(kept, 42)
      s_call_b64(back, callee)
      std.store(kept, k.out)
      s_endpgm()
      place(callee)
      std.div(std.value "quotient", 100, k.item_id_x)
      s_setpc_b64(back)]]
    )
    assert.equal(42, stored_by(unit))
  end)

  it("serves in a sum with the program counter", function()
    local unit = unit_of(
      "gfx900",
      [[
      local seven, at, x = label "seven", std.scalar("at", 2), std.scalar "x"
      s_getpc_b64(at)
      s_add_u32(at[0], at[0], reloc(seven, "rel32@lo", 4))
      s_addc_u32(at[1], at[1], reloc(seven, "rel32@hi", 12))
      std.load(x, at)
      std.mov(k.item_id_x, x)
      std.store(k.item_id_x, k.out)
      at_end(function() section(".rodata", function() place(seven) data.u32(7) end) end)]]
    )
    assert.equal(7, stored_by(unit))
  end)

  it("reads back from its text", function()
    local unit = unit_of(
      "gfx900",
      [[
      asm ".macro twice to, from\nv_add_u32 \\to, \\from, \\from\n.endm"
      local x = std.value("1 odd name", 2)
      asm("v_mov_b32 " .. x[1] .. ", 4")
      twice(x[0], x[1])
      asm(tostring(capture(v_add_u32, x[0], 1, x[0])[1]))
      std.store(x[0], k.out)]]
    )
    assert.equal(9, stored_by(unit))
  end)

  it("can be declared in text, again and again", function()
    local unit = support.unit({ cpu = "gfx1100" }):asm [[
      .include "tideasm/std.inc"
      .macro count by
          scalar step
          mov step, \by
          add sum, sum, step
      .endm
      kernel k, 64
          arg out, *u32
          value sum
          mov sum, 0
          count 3
          count 4
          store sum, out
      end_kernel
      kernel other, 64
          vgpr sum
      end_kernel]]
    local out = sim.buffer("u32", 1)
    sim.run { code = unit:output "hsaco", kernel = "k", group_size = 64, args = { out } }
    assert.equal(7, out[0])
  end)

  local OTHER_SIDE = [[local x = std.value "x"
    std.when(s[2], "<", 1, function() std.mov(x, 1) end, function()
    std.mov(v[0], x) end)]]
  for body, message in pairs {
    ['local x = std.value "x"\nstd.store(x, k.out)'] = "^3: 'x' is read here, and no path has written it",
    ['local x = std.value "x"\nv_mac_f32(x, v[0], v[0])'] = "^3: 'x' is read here",
    ['local x = std.scalar("x", 2)\nstd.mov(x[0], 1)\ns_mov_b64(exec, x)'] = "^4: register 1 of 'x' is read here",
    [OTHER_SIDE] = "^4: 'x' is read here",
    ['v_mov_b32(std.value("x", 2), 0)'] = "^2: x%$1 has 64 bits",
    ['std.free(std.value "x")'] = "^2: x%$1 is a value",
    ['std.scalar("x", 33)'] = "^2: the count of 'x' must be a whole number from 1 to 32",
  } do
    it("is refused with " .. message, function()
      assert.matches(message, refusal_of("gfx900", body))
    end)
  end

  it("leaves its macro's name to a macro of the user's, earlier or later", function()
    local unit = support.unit({ cpu = "gfx900" }):asm [[
      .macro value n
          s_nop \n
      .endm
      .include "tideasm/std.inc"
      .macro scalar n
          s_sleep \n
      .endm
      value 1
      scalar 2]]
    assert.equal("s_nop 1; s_sleep 2;", support.code(unit))
  end)

  it("is refused outside a kernel", function()
    for _, use in ipairs { "v_mov_b32(x, 0)", "std.mov(x, 0)", "emit(capture(v_mov_b32, x, 0))" } do
      local source = 'local std = require "tideasm.std"\nlocal x = std.value "x"\n' .. use
      local unit = support.unit({ cpu = "gfx900" }):script(source, "mine")
      assert.equal("3: 'x' has no registers outside a kernel", support.refusal(unit))
    end
  end)

  it("that has no room raises an error that pcall catches, and leaves nothing behind", function()
    local unit = support.unit({ cpu = "gfx900" }):script [[
      local std = require "tideasm.std"
      local function build(size)
        return std.kernel({ name = "k", group_size = 1024 }, function(k)
          local x = std.value("x", size)
          std.mov(x, 0)
          std.lds_store(x, k.item_id_x)
        end)
      end
      assert(not pcall(build, 64))
      assert(build(63).vgprs == 64)]]
    assert.is_nil(support.refusal(unit))
  end)
end)

describe("VCC and SCC", function()
  local WIDE = "std.add(v(2, 3), v(2, 3), 1) std.add(v(2, 3), v(2, 3), 2) std.add(s[9], s[9], 1)"

  it("cost nothing where they are dead", function()
    local code = code_of("gfx900", "v_cmp_eq_u32(vcc, 0, v[0]) s_cmp_eq_u32(s[2], 0) " .. WIDE)
    assert.is_nil(code:match "s_mov_b64" or code:match "s_cselect")
  end)

  it("are saved once for a run of operations", function()
    local code = code_of("gfx900", "v_cmp_eq_u32(vcc, 0, v[0]) " .. WIDE .. " v_cndmask_b32(v[0], 0, 1, vcc)")
    assert.equal(2, select(2, code:gsub("s_mov_b64", "")))
  end)

  it("are saved anew after a call, which may have changed them", function()
    local unit = unit_of(
      "gfx900",
      [[
      local x, back, callee = std.scalar "x", std.scalar("back", 2), label()
      s_cmp_eq_u32(0, 1)
      std.add(x, k.group_id_x, 1)
      s_call_b64(back, callee)
      std.add(x, x, 1)
      s_cselect_b32(x, 7, 8)
      std.mov(v[1], x)
      std.store(v[1], k.out)
      s_endpgm()
      place(callee)
      s_cmp_eq_u32(1, 1)
      s_setpc_b64(back)]]
    )
    assert.equal(7, stored_by(unit))
  end)

  it("are live at a branch out of the kernel", function()
    local body = "v_cmp_eq_u32(vcc, 0, v[0]) " .. WIDE .. ' asm "s_cbranch_execz far"'
    local code = support.code(unit_of("gfx900", body):asm "far: s_endpgm")
    assert.matches("s_mov_b64 vcc, .*s_cbranch_execz far", code)
  end)

  it("are kept outside a kernel once they have been written, and temporaries avoid what has been named", function()
    local unit = support.unit({ cpu = "gfx900" }):script [[
      v_mov_b32(v[0], 1)
      local std = require "tideasm.std"
      std.add(v(2, 3), v(2, 3), 1)
      v_cmp_eq_u32(vcc, s[1], v[1])
      std.add(v(2, 3), v(2, 3), 1)
      std.div(v[5], v[5], 7)]]
    local code = support.code(unit)
    assert.matches("^v_mov_b32_e32 v0, 1; v_add_co_u32", code)
    assert.matches("s_mov_b64 s%[2:3%], vcc; v_add_co_u32[^;]*;[^;]*; s_mov_b64 vcc, s%[2:3%];", code)
    assert.matches("v_mul_hi_u32 v4, v5,", code)
  end)
end)

describe("the passes", function()
  it("can be added to after liveness", function()
    local unit = unit_of(
      "gfx900",
      [[
      local x, y = std.value "x", std.value "y"
      table.insert(std.passes, 3, { name = "late", run = function(body)
        assert(body.live:is_live(x, #body.stream - 3) and not body.live:is_live(x, #body.stream - 1))
        table.insert(body.stream, #body.stream - 2, capture(v_mov_b32, y, 5)[1])
        table.insert(body.stream, #body.stream - 2, capture(v_add_u32, x, x, y)[1])
      end })
      std.mov(x, 1)
      std.store(x, k.out)]]
    )
    assert.equal(6, stored_by(unit))
  end)

  it("give a listing with comments that assembles to the same code", function()
    for _, cpu in ipairs { "gfx942", "gfx1201" } do
      local unit = tideasm.new { cpu = cpu, annotate = true, include_dirs = { "examples" } }
      unit:script(
        'require "gemm"; local std = require "tideasm.std"\n'
          .. 'std.kernel({ name = "odd", group_size = 1 }, function() v_mov_b32(std.value "a\\nb /*", 0) end)',
        "main"
      )
      local listing = unit:output "asm"
      assert.matches("; examples/gemm.lua:%d+; %d+ live; waits for ds_", listing)
      assert.matches("= a b /*\n", listing, 1, true)
      assert.equal(unit:output "hsaco", tideasm.new({ cpu = cpu }):asm(listing):output "hsaco")
    end
  end)
end)

describe("a write that s_setvskip may skip", function()
  it("does not end a value's life", function()
    local code = code_of(
      "gfx900",
      [[
      local x, y = std.value "x", std.value "y"
      v_mov_b32(x, 1)
      v_mov_b32(y, 2)
      v_readfirstlane_b32(s[9], y)
      s_setvskip(s[9], 0)
      v_mov_b32(x, 3)
      s_setvskip(0, 0)
      v_readfirstlane_b32(s[9], x)]]
    )
    assert.are_not.equal(assert(code:match "(v%d+), 1;"), code:match "(v%d+), 2;")
  end)
end)

describe("with values alone, an example takes no more VGPRs than by hand:", function()
  for _, name in ipairs { "saxpy", "reduce", "gemm" } do
    it(name, function()
      local file <close> = assert(io.open(("examples/%s.lua"):format(name)))
      local source = file:read "a"
      local placed = source:gsub("std%.vgpr", "std.value"):gsub("std%.sgpr", "std.scalar"):gsub("std%.free%b()", "")
      for _, target in ipairs(support.targets) do
        local function vgprs(text)
          return tonumber(support.unit(target):script(text, name):output("asm"):match "vgpr_count:%s*(%d+)")
        end
        assert.is_true(vgprs(placed) <= vgprs(source), target.name)
      end
    end)
  end
end)
