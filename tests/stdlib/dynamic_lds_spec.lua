local support = require "tests.support.std"
local sim = support.sim

local OPTIONS = 'group_size = 128, dynamic_lds = true, args = { "out: *u32" }'

local function refusal(options, body, target)
  return support.refusal(support.source(target or { cpu = "gfx942" }, options, body))
end

describe("the dynamic LDS", function()
  -- Each work-item puts its id at the far end, and reads that of another wave, beside a word of the fixed LDS.
  local BODY = [[
    local fixed, at, x, y = std.lds("fixed", 4), std.value "at", std.value "x", std.value "y"
    std.mov(x, 1000) std.lds_store(x, fixed)
    std.shl(at, k.item_id_x, 2) std.sub(x, k.dynamic_lds_size, at)
    std.lds_store(k.item_id_x, x, k.dynamic_lds - 4)
    std.barrier()
    std.lds_load(x, at, k.dynamic_lds) std.lds_load(y, fixed)
    std.add(x, x, y) std.store(x, k.out, at)]]
  local TEXT = [[.include "tideasm/std.inc"
    kernel k, 128
    arg out, *u32
    lds fixed, 4
    dynamic_lds rest, 16, bytes
    value at
    value x
    value y
    mov x, 1000
    lds_store x, fixed
    shl at, item_id_x, 2
    sub x, bytes, at
    lds_store item_id_x, x, rest - 4
    barrier
    lds_load x, at, rest
    lds_load y, fixed
    add x, x, y
    store x, out, at
    end_kernel]]

  for _, target in ipairs(support.targets) do
    it("follows the fixed blocks and has the launch's size on " .. target.name, function()
      local expected = support.list(128, function(i)
        return 1127 - i
      end)
      for _, unit in ipairs { support.source(target, OPTIONS, BODY), support.unit(target):asm(TEXT) } do
        local out = sim.buffer("u32", 128)
        sim.run { code = unit:output "hsaco", group_size = 128, dynamic_lds = 512, args = { out } }
        assert.same(expected, out:list())
      end
    end)
  end

  it("pads the fixed size, and asks for no hidden argument unless its size is read", function()
    local listing =
      support.source({ cpu = "gfx900" }, "group_size = 1, dynamic_lds = 64", 'std.lds("x", 4)'):output "asm"
    assert.matches("amdhsa_group_segment_fixed_size 64\n", listing)
    assert.not_matches("hidden", listing)
  end)

  it("lifts M0's limit on gfx8 with no fixed block", function()
    assert.matches("s_mov_b32 m0, %-1", support.code(support.source({ cpu = "gfx803" }, OPTIONS, "")))
  end)

  it("is a block of its own", function()
    local body = [[
      local fixed, x = std.lds("fixed", 256), std.vgpr "x"
      std.mov(x, 0) s_mov_b32(m0, k.dynamic_lds + 4096) global_load_lds_dword(x, k.out)
      std.lds_load(x, %s)]]
    local function code(address)
      return support.code(support.source({ cpu = "gfx942" }, OPTIONS, body:format(address)))
    end
    assert.not_matches("vmcnt", code "fixed")
    assert.matches("vmcnt%(0%); ds_read", code "k.dynamic_lds")
  end)

  it("is refused a second time", function()
    local unit = support.unit({ cpu = "gfx942" }):asm((TEXT:gsub("value at", "dynamic_lds more\n%0")))
    assert.matches("^6: a kernel has one dynamic LDS, and that is 'rest' already", support.refusal(unit))
  end)

  it("is refused before a fixed block, under tgsplit, and with a wrong alignment", function()
    assert.matches(
      "^2: 'x' must come before 'dynamic_lds'",
      refusal(OPTIONS, 'local _ = k.dynamic_lds std.lds("x", 4)')
    )
    assert.matches("share none", refusal(OPTIONS, "", { cpu = "gfx942", attributes = { "+tgsplit" } }))
    assert.matches("share none", refusal(OPTIONS .. ", descriptor = { tg_split = 1 }", ""))
    assert.matches("power of two up to 65536, not 12", refusal("group_size = 1, dynamic_lds = 12", ""))
    assert.matches("has no 'dynamic_lds'", refusal("group_size = 1", "local _ = k.dynamic_lds"))
  end)
end)
