local support = require "tests.support.std"

local GROUP = 'group_size = 256, args = { "out: *u32", "n: u32" }'
local LDS = 'local x, y = std.vgpr "x", std.vgpr "y"; std.lds("tile", 1024); s_mov_b32(m0, 0)\n'

local function code(cpu, body, options)
  return support.code(support.source({ cpu = cpu, warnings = options and {} }, options or GROUP, LDS .. body))
end

describe("a kernel's waits", function()
  it("are there by default, and the user's with auto_waits off", function()
    local body = "std.load(x, k.out) std.store(x, k.out)"
    assert.matches("global_load_dword[^;]*;.*vmcnt%(0%); global_store", code("gfx900", body))
    assert.not_matches("vmcnt", code("gfx900", body, GROUP .. ", auto_waits = false"))
    for line, count in pairs { [""] = 1, ["auto_waits"] = 1, ["auto_waits 1"] = 1, ["auto_waits 0"] = 0 } do
      local source = '.include "tideasm/std.inc"\nkernel k, 64\n%s\nload v1, s[0:1]\nstore v1, s[0:1]\nend_kernel'
      local found = support.code(support.unit({ cpu = "gfx900", warnings = {} }):asm(source:format(line)))
      assert.equal(count, select(2, found:gsub("vmcnt", "")))
    end
  end)

  for cpu, load in pairs {
    gfx803 = "buffer_load_dword(off, s(8, 11), 0, { lds = true })",
    gfx90a = "global_load_dword(v(4, 5), off, { lds = true })",
    gfx942 = "global_load_lds_dword(v(4, 5), off)",
    gfx1030 = "buffer_load_dword(off, s(8, 11), 0, { lds = true })",
  } do
    it("cover a load into the LDS on " .. cpu, function()
      for use, first in pairs {
        ["s_barrier()"] = "s_barrier",
        ["std.lds_load(x, y)"] = "ds_read",
        ["std.lds_store(x, y)"] = "ds_write",
      } do
        assert.matches("vmcnt%(0%); " .. first, code(cpu, load .. use))
      end
      assert.matches("ds_read[^;]*; s_waitcnt lgkmcnt%(0%);", code(cpu, "std.lds_load(x, y)" .. load))
      assert.not_matches("vmcnt", code(cpu, load .. load .. "ds_swizzle_b32(x, y)"))
    end)
  end

  it("add nothing to a wait of the user's that covers the load", function()
    local body = "global_load_lds_dword(v(4, 5), off) global_load_dword(x, v(4, 5), off)"
    local found = code("gfx942", body .. "s_waitcnt { vmcnt = 1 } s_barrier()")
    assert.matches("vmcnt%(1%); s_barrier;", found)
    assert.matches("vmcnt%(1%); s_barrier;", code("gfx942", body .. "s_barrier()"))
  end)

  it("cover the LDS before a plain barrier", function()
    assert.matches(
      "ds_write[^;]*; s_waitcnt lgkmcnt%(0%); s_barrier;",
      code("gfx942", "std.lds_store(x, y) s_barrier()")
    )
    local body = "std.lds_load(x, y) s_barrier_signal(-1) s_barrier_wait(-1)"
    assert.matches("s_wait_dscnt 0x0; s_barrier_signal", code("gfx1201", body))
  end)

  it("cover all registers before code that may use any", function()
    assert.matches("lgkmcnt%(0%); s_setpc_b64", code("gfx900", "s_setpc_b64(s(20, 21))"))
    assert.matches("lgkmcnt%(0%); .*s_movrels_b32", code("gfx900", "s_movrels_b32(s[20], s[0])"))
  end)
end)

describe("a barrier in a divergent block", function()
  local function refusal(body, options, cpu)
    local start = 'local id, i, b = k.item_id_x, std.vgpr "i", std.barrier; '
    return support.refusal(support.source({ cpu = cpu or "gfx942" }, options or GROUP, start .. body))
  end

  for name, body in pairs {
    ["some waves skip it"] = 'std.when(id, "<", 64, b)',
    ["it is a plain one"] = 'std.when(id, "<", 64, s_barrier)',
    ["it comes in a stream"] = 'local s = capture(b); std.when(id, "<", 64, function() emit(s) end)',
    ["the condition splits a wave"] = 'std.when(id, "<", 100, b, b)',
    ["the condition is not known"] = 'std.when(id, "<", k.n, b)',
    ["the id has changed"] = 'std.shl(id, id, 1) std.when(id, "<", 256, b)',
    ["one side has more"] = 'std.when(id, "<", 128, b, function() b() b() end)',
    ["a uniform block lies between"] = 'std.when(id, "<", 64, function() std.when(k.n, ">", 0, b) end)',
    ["waves differ in their rounds"] = "std.for_each(i, id, 320, 256, b)",
    ["the loop has no known bounds"] = 'std.loop_while(i, "<", 5, b)',
    ["lanes may leave"] = 'std.for_each(i, 0, 4, function() b() std.leave_if(id, "==", 0) end)',
    ["the body moves the counter"] = "std.for_each(i, 0, 4, function() b() std.add(i, i, id) end)",
  } do
    it("is refused if " .. name, function()
      assert.matches("^2: this barrier is in a divergent", refusal(body))
    end)
  end

  for name, body in pairs {
    ["the condition always holds"] = 'std.when(id, "<", 256, b)',
    ["both sides have one, for whole waves"] = 'std.when(128, "<=", id, b, s_barrier)',
    ["two blocks share the waves"] = 'std.when(id, "<", 64, b) std.when(id, ">=", 64, b)',
    ["the bounds are uniform"] = "std.for_each(i, 0, k.n, b)",
    ["all have the same rounds"] = "std.for_each(i, id, 1024, 256, b)",
  } do
    it("stands if " .. name, function()
      assert.is_nil(refusal(body))
    end)
  end

  it("goes by the wave's size and the workgroup's shape", function()
    local halves = 'std.when(id, "<", 32, b, b)'
    assert.is_nil(refusal(halves, nil, "gfx1201"))
    assert.matches("divergent when", refusal(halves))
    assert.is_nil(refusal('std.when(id, "<", 5, b)', "group_size = 64"))
    assert.is_nil(refusal('std.when(k.item_id_y, "==", 1, b, b)', "group_size = { 64, 4 }"))
    assert.matches("divergent when", refusal('std.when(k.item_id_y, "==", 1, b, b)', "group_size = { 32, 4 }"))
  end)

  it("is refused outside a kernel too", function()
    local source = 'local std = require "tideasm.std"\nstd.when(v[0], "<", 64, std.barrier)'
    assert.matches("^2: this barrier", support.refusal(support.unit({ cpu = "gfx900" }):script(source)))
  end)
end)

describe("a barrier in a block of whole waves", function()
  local function refusal(body)
    local start = [[local i, j = std.sgpr "i", std.vgpr "j"; local function bar() std.barrier() end ]]
      .. [[local function sides(a, b) std.when(k.item_id_x, "<", 64, a, b) end ]]
      .. [[local function times(n, c) return function() std.for_each(c or i, 0, n, bar) end end ]]
    return support.refusal(support.source({ cpu = "gfx900" }, GROUP, start .. body))
  end

  it("counts as often as the uniform blocks around it run", function()
    for _, body in ipairs {
      "sides(times(4), bar)",
      "sides(times(4, j), bar)",
      "sides(times(k.n), times(4))",
      'sides(function() std.when(k.n, "<", 4, bar) end, bar)',
      'std.when(k.n, "<", 4, function() sides(bar, function() end) end, function() sides(function() end, bar) end)',
    } do
      assert.matches("barrier is in a divergent when", refusal(body))
    end
    for _, body in ipairs {
      "sides(times(k.n), times(k.n, j))",
      "sides(times(2), function() bar() bar() end)",
      'std.loop_while(i, "<", k.n, function() sides(bar, bar) end)',
      "std.when(scc, function() sides(bar, bar) end, bar)",
    } do
      assert.is_nil(refusal(body))
    end
  end)

  it("may come before a change of the id, but not in a loop with one", function()
    local body = "sides(bar, bar) std.shl(k.item_id_x, k.item_id_x, 2)"
    assert.is_nil(refusal(body))
    assert.is_nil(refusal(body .. ' std.when(k.n, "<", 4, bar) times(4)()'))
    assert.matches("divergent when", refusal(("std.for_each(i, 0, 2, function() %s end)"):format(body)))
  end)
end)
