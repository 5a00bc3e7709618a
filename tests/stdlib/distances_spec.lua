local support = require "tests.support.std"
local sim = support.sim

local OUT = 'group_size = 1, args = { "out: *u32" }'

local function stored(unit)
  local out = sim.buffer("u32", 1)
  sim.run { code = unit:output "hsaco", group_size = 1, args = { out } }
  return out[0]
end

-- Each load is waited for at its first use, which these put where a distance is counted.
local START = [[
local x, p, late, other = std.vgpr "x", std.sgpr("p", 2), std.sgpr "late", std.sgpr "other"
sym.x, sym.p, sym.late, sym.other = x, p, late, other
asm "v_mov_b32 x, p[0]"
std.load(late, k.out)
]]
local TABLE = ".pushsection .rodata\n.p2align 2\nsquares: .long 100, 101, 104, 109\n.popsection\n"

local function with_text(target, text, ending)
  local unit = support.unit(target):asm(TABLE)
  local source = 'local std = require "tideasm.std"; std.kernel({ name = "k", %s }, function(k)\n%sasm %q\n%s end)'
  return unit:script(source:format(OUT, START, text, ending .. " std.store(x, k.out)"), "mine")
end

for _, target in ipairs(support.targets) do
  describe("with a wait put in, on " .. target.name .. ",", function()
    for name, text in pairs {
      ["a relocation after it"] = [[
        s_getpc_b64 p; s_mov_b32 other, late
        s_add_u32 p[0], p[0], squares@rel32@lo+8; s_addc_u32 p[1], p[1], squares@rel32@hi+16]],
      ["a relocation less a constant that is defined later"] = [[
        s_getpc_b64 p; s_mov_b32 other, late
        s_add_u32 p[0], p[0], squares@rel32@lo+12-K; s_addc_u32 p[1], p[1], squares@rel32@hi+20-K; K = 4]],
      ["a relocation on either side"] = [[
        s_getpc_b64 p; s_add_u32 p[0], p[0], squares@rel32@lo+4
        s_mov_b32 other, late; s_addc_u32 p[1], p[1], squares@rel32@hi+16]],
      ["a relocation in another register"] = [[
        s_getpc_b64 p; s_mov_b32 other, late; s_mov_b32 other, squares@rel32@lo+8; s_mov_b32 late, squares@rel32@hi+16
        s_add_u32 p[0], p[0], other; s_addc_u32 p[1], p[1], late]],
    } do
      it(name .. " finds its data", function()
        assert.equal(104, stored(with_text(target, text:gsub(";", "\n"), "std.load(x, p, 8)")))
      end)
    end

    local LANDING = "; s_addc_u32 p[1], p[1], 0; s_setpc_b64 p; v_mov_b32 x, 2; s_endpgm; there: v_mov_b32 x, 1"
    for name, text in pairs {
      ["a number"] = "s_getpc_b64 p; s_mov_b32 other, late; s_add_u32 p[0], p[0], 24",
      ["a label that counts from its literal"] = "s_getpc_b64 p; s_mov_b32 other, late; s_add_u32 p[0], p[0], there+8",
      ["a label in another register"] = [[
        s_getpc_b64 p; s_mov_b32 other, late; s_add_i32 other, there, 8; s_add_u32 p[0], p[0], other]],
      ["a difference of labels"] = "s_getpc_b64 p; after: s_mov_b32 other, late; s_add_u32 p[0], p[0], there-after",
      ["a difference from the dot"] = "s_getpc_b64 p; s_mov_b32 other, late; s_add_u32 p[0], p[0], there-.+4",
      ["a difference from a label before"] = [[
        s_load_dword p[0], s[0:1], 0; before: s_getpc_b64 p; s_add_u32 p[0], p[0], there-before-4]],
    } do
      it("a jump by " .. name .. " lands", function()
        assert.equal(1, stored(with_text(target, (text .. LANDING):gsub(";", "\n"), "")))
      end)
    end

    it("branches with numeric offsets land, forwards and backwards", function()
      local text = [[
        v_mov_b32 x, 7; s_branch 2; v_mov_b32 x, late; s_endpgm
        s_mov_b32 other, 0; s_add_u32 other, other, late; s_add_u32 other, other, 1; s_cmp_lt_u32 other, 3
        s_cbranch_scc1 -4; s_cbranch_scc1 1; v_xor_b32 x, other, x]]
      assert.equal(7 ~ 3, stored(with_text(target, text:gsub(";", "\n"), "")))
    end)
  end)
end

describe("a distance that cannot be kept is refused at its line:", function()
  for name, body in pairs {
    ["a branch out of the kernel"] = "s_cbranch_scc1(100)",
    ["a branch into an instruction"] = "s_cbranch_scc1(1) s_mov_b32(s[20], 1000)",
    ["a number past the kernel"] = "s_getpc_b64(s(20, 21)) s_add_u32(s[20], s[20], 4096)",
    ["a register"] = "s_getpc_b64(s(20, 21)) s_add_u32(s[20], s[20], s[22])",
  } do
    it(name, function()
      local unit = support.source({ cpu = "gfx900" }, OUT, body .. "\nstd.store(k.item_id_x, k.out)")
      assert.matches("^2: this counts on a distance in bytes.*write a label", support.refusal(unit))
    end)
  end

  it("a name that is later defined as a number", function()
    for _, line in ipairs { "s_cbranch_scc1 K", "s_getpc_b64 s[20:21]\ns_add_u32 s20, s20, K" } do
      local unit = support.source({ cpu = "gfx900" }, OUT, ("asm %q std.store(k.item_id_x, k.out)"):format(line))
      assert.matches("^%d: this counts on a distance in bytes", support.refusal(unit:asm "K = 4"))
    end
  end)

  it("unless nothing goes in on its way", function()
    local unit =
      support.source({ cpu = "gfx900", warnings = {} }, OUT, "std.store(k.item_id_x, k.out) s_cbranch_scc1(100)")
    assert.matches("s_cbranch_scc1 100;", support.code(unit))
  end)
end)

describe("outside a kernel", function()
  local function code(cpu, source)
    return support.code(support.unit({ cpu = cpu }):script('local std = require "tideasm.std"\n' .. source))
  end

  it("mend keeps the distance of each copy of a stream", function()
    local found = code(
      "gfx900",
      [[
      local once = capture(asm, "s_getpc_b64 s[0:1]\nv_mov_b32 v2, v1\ns_add_u32 s0, s0, x@rel32@lo+8")
      local twice = table.move(once, 1, 3, 5, table.move(once, 1, 3, 2, capture(ds_read_b32, v[1], v[0])))
      emit(std.mend(twice))]]
    )
    assert.matches("s_waitcnt.*x@rel32@lo%+12;.*x@rel32@lo%+8;$", found)
  end)

  it("interleave keeps the distance to an s_getpc_b64 before the streams", function()
    local found = code(
      "gfx900",
      [[s_getpc_b64(s(0, 1))
      emit(std.interleave { capture(v_nop), capture(s_add_u32, s[0], s[0], reloc("x", "rel32@lo", 4)) })]]
    )
    assert.matches("v_nop; s_add_u32 s0, s0, x@rel32@lo%+8;", found)
  end)

  it("a clause into which a wait goes is given up", function()
    local source = "s_clause 1\ns_load_dwordx2 s[0:1], s[4:5]\ns_load_dword s2, s[0:1]\n"
    local found = code("gfx1030", ("emit(std.mend(capture(asm, %q)))"):format(source))
    assert.matches("^s_load_dwordx2[^;]*; s_waitcnt", found)
    found = code("gfx1030", ("emit(std.mend(capture(asm, %q)))"):format((source:gsub("clause 1", "clause 0"))))
    assert.matches("^s_clause", found)
  end)

  it("-Wall says that a mend after s_getpc_b64 changes the offsets", function()
    local function advice(last)
      local source = "v_mov_b32 v0, s0\ns_getpc_b64 s[0:1]\n" .. last
      return support.refusal(support.unit({ cpu = "gfx1201" }):asm(source))
    end
    assert.matches("before this, and add 4 to each offset", advice "s_add_u32 s0, s0, x@rel32@lo+4")
    assert.matches("before this$", advice "s_mov_b32 s0, 0\ns_add_u32 s0, s0, 4")
  end)
end)
