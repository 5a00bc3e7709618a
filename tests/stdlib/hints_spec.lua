local support = require "tests.support.std"
local sim = support.sim

local function unit_of(cpu, lines)
  return support.unit({ cpu = cpu, warnings = {} }):asm('.include "tideasm/std.inc"\n' .. lines)
end

describe("cache hints", function()
  -- For nt, volatile and coherent: a load's bits and a store's, as llc 22 gives them.
  for cpu, expected in pairs {
    gfx803 = "glc slc|glc slc|glc||glc|",
    gfx90a = "glc slc|glc slc|glc||glc|",
    gfx942 = "nt|nt|sc0 sc1|sc0 sc1|sc1|sc1",
    gfx1030 = "slc|glc slc|glc dlc||glc dlc|",
    gfx1100 = "slc dlc|glc slc dlc|glc dlc|dlc|glc|",
    gfx1250 = "th:TH_LOAD_NT|th:TH_STORE_NT|scope:SCOPE_SYS|scope:SCOPE_SYS|scope:SCOPE_DEV|scope:SCOPE_DEV",
  } do
    it("become the bits of " .. cpu .. ", in Lua as in text", function()
      local found = {}
      for _, hint in ipairs { "nt", "volatile", "coherent" } do
        for _, name in ipairs { "load", "store_u8" } do
          local code = support.code(unit_of(cpu, ("%s v2, v[0:1], %s"):format(name, hint)))
          local script = ('require("tideasm.std").%s(v[2], v(0, 1), { %s = true })'):format(name, hint)
          assert.equal(code, support.code(support.unit({ cpu = cpu }):script(script)))
          found[#found + 1] = code:match "a[lt]_[^;]*, [^ ;]+ ?([^;]*);"
        end
      end
      assert.equal(expected, table.concat(found, "|"))
    end)
  end

  it("go on each piece of a range, and a volatile one is waited for", function()
    assert.equal(
      "global_store_dwordx4 v0, v[4:7], s[0:1] sc0 sc1; global_store_dword v0, v8, s[0:1] offset:16 sc0 sc1; "
        .. "s_waitcnt vmcnt(0);",
      support.code(unit_of("gfx942", "store v[4:8], s[0:1], v0, volatile"))
    )
  end)

  it("may be the target's own modifiers", function()
    assert.matches("off glc scc;", support.code(unit_of("gfx90a", "load v2, v[0:1], scc glc")))
    assert.matches("0x8 glc;", support.code(unit_of("gfx900", "load s2, s[0:1], 8, glc nt")))
    local code = support.code(unit_of("gfx1201", "load v2, v[0:1], th:TH_LOAD_HT, coherent:workgroup"))
    assert.matches("off th:TH_LOAD_HT scope:SCOPE_SE;", code)
  end)

  it("follow the mode that a kernel's descriptor sets", function()
    local body = 'std.load(v[2], v(0, 1), { coherent = "workgroup" })'
    local function code(options)
      return support.code(support.source({ cpu = "gfx90a" }, "group_size = 128" .. options, body))
    end
    assert.matches("off;", code "")
    assert.matches("off glc;", code ", descriptor = { tg_split = 1 }")
  end)

  it("and a global barrier follow it in text, where it cannot come after them", function()
    local function kernel(cpu, ...)
      return unit_of(cpu, ("kernel k, 128\n%s\n%s\nend_kernel"):format(...))
    end
    local split = "descriptor_field tg_split, 1"
    assert.matches("s_barrier; buffer_inv sc0;", support.code(kernel("gfx942", split, "barrier global")))
    assert.matches("s_barrier; buffer_wbinvl1_vol;", support.code(kernel("gfx90a", split, "barrier global")))
    assert.matches(
      "s_barrier; s_endpgm",
      support.code(kernel("gfx942", "barrier global", "descriptor_field tg_split, 0"))
    )
    for _, line in ipairs { "barrier global", "load v2, v[0:1], coherent:workgroup" } do
      assert.matches("^4: tg_split changes .* comes before", support.refusal(kernel("gfx90a", line, split)))
    end
  end)

  it("are refused at their line if they cannot be given", function()
    for line, message in pairs {
      ["load v2, v[0:1], fast"] = "not 'fast'",
      ["load v2, v[0:1], offset:4"] = "not 'offset'",
      ["load v2, v[0:1], coherent:grid"] = "workgroup, device or system, not grid",
      ["load s2, s[0:1], volatile"] = "goes into VGPRs",
      ["load v2, v[0:1], nt th:TH_LOAD_HT"] = "beside a hint that means th:TH_LOAD_NT",
      ["load v2, v[0:1], glc"] = "glc",
    } do
      assert.matches(
        "^3: .*" .. message,
        support.refusal(unit_of("gfx1201", "kernel k, 1\n" .. line .. "\nend_kernel"))
      )
    end
  end)

  it("are refused for the LDS", function()
    for _, before in ipairs { "", "0, ", "0, 4, " } do
      local body = ("std.lds_load(v[1], v[0], %s{ nt = true })"):format(before)
      assert.matches(
        "^2: .*the LDS has no cache",
        support.refusal(support.source({ cpu = "gfx942" }, "group_size = 1", body))
      )
    end
  end)

  for _, target in ipairs(support.targets) do
    it("move the same data on " .. target.name, function()
      local body = [[
        for i, hint in ipairs { { nt = true }, { volatile = true }, { coherent = "system" }, { nt = false } } do
          local x = std.value "x"
          std.load(x, k.data, 4 * i - 4, hint) std.store(x, k.data, 4 * i, hint)
        end]]
      local data = sim.buffer("u32", { 7, 0, 0, 0, 0 })
      local code = support.source(target, 'group_size = 1, args = { "data: *u32" }', body):output "hsaco"
      sim.run { code = code, group_size = 1, args = { data } }
      assert.same({ 7, 7, 7, 7, 7 }, data:list())
    end)
  end
end)
