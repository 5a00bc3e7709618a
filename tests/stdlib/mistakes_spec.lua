-- Each source has one mistake, on the line that ends in "!". The first error must stand there.

local support = require "tests.support.std"

local function refuses(is_text, source, message, cpu)
  it(message, function()
    local unit = support.unit { cpu = cpu or "gfx900" }
    local line = select(2, source:match("^(.-) !%f[\n\0]"):gsub("\n", "")) + 2
    source = source:gsub(" !%f[\n\0]", "")
    if is_text then
      unit:asm('.include "tideasm/std.inc"\n' .. source, "mine")
    else
      unit:script('local std = require "tideasm.std"\n' .. source, "mine")
    end
    assert.is_false(unit:finish())
    local first = unit:diagnostics()[1]
    assert.matches(message, first.message, 1, true)
    assert.same({ "mine", line }, { first.path, first.line })
  end)
end

local function declared(options, ...)
  refuses(false, ('std.kernel({ name = "k", group_size = 64, %s }, function() end) !'):format(options), ...)
end

local function lua(body, message, cpu, size)
  local source = 'std.kernel({ name = "k", group_size = %d, args = { "n: u32" } }, function(k)\n%s\nend)'
  refuses(false, source:format(size or 64, body), message, cpu)
end

local function text(body, ...)
  refuses(true, "kernel k, 64\n" .. body .. "\nend_kernel", ...)
end

describe("a kernel's declaration is refused with", function()
  declared('args = { "x: int" }', "the type of 'x' is int; the types are u8,")
  declared('args = { "x" }', 'an argument is declared as "name: type"')
  declared('args = { x = "u32" }', "cannot have the key x")
  declared('args = { "x: u32", "x: u8" }', "the kernel has a 'x' already")
  declared("size = 3", "not 'size'")
  declared("group_size = { 64, 32 }", "1024 work-items, not 2 and 2048")
  declared("group_size = 0", "from 1 to 1024, not 0")
  declared("descriptor = 1", "descriptor must be a table")
  declared("descriptor = { user_sgpr_kernarg_segment_ptr = false }", "sets the descriptor's user_sgpr_kernarg")
  declared("descriptor = { private_segment_fixed_size = 16 }", "sets the descriptor's private_segment_fixed_size")
  declared("descriptor = { iee_mode = 1 }", "iee_mode")
  lua("local y = k.item_id_y !", "the kernel has no 'item_id_y'; it has group_id_x, item_id_x, kernarg, n")
  lua('std.kernel({ name = "j", group_size = 1 }, print) !', "a kernel cannot begin inside a kernel")
  text("arg x, *void !", "the type of 'x' is *void")
  text("descriptor_field next_free_vgpr, 3 !", "sets the descriptor's next_free_vgpr")
  text("scope\narg x, u32 !\nend_scope", "an argument belongs to a kernel, and a scope is still open")
end)

describe("an allocation is refused with", function()
  lua('std.vgpr("a", 200)\nstd.vgpr("b", 60) !', "gfx900 has 256 in all; held are v0 'item_id_x', v[1:200] 'a'")
  lua('std.sgpr("a", 200) !', "'a' needs 200 free SGPRs in a row")
  lua('std.vgpr("a", 64) !', "a wave in a workgroup of 1024 on gfx900 has 64 in all", "gfx900", 1024)
  lua(
    'local a = std.vgpr("a", 255)\nstd.mov(a, 0)\nstd.div(v[0], v[0], k.n) !\nstd.lds_store(a, v[0])',
    "VGPRs are live here, and gfx900 has 256; live are 'item_id_x', 'a' (255), temporaries (2)"
  )
  lua('std.agpr "a" !', "gfx900 has no AGPRs for 'a'")
  lua('std.vgpr("a", 1, 3) !', "must be a power of two, not 3")
  lua('std.fix("a", s(4, 5)) !', "'a' cannot be s[4:5]: 'n' holds s4")
  lua('std.fix("a", -v[4]) !', "not to -v4")
  lua('std.lds("a", 65000)\nstd.lds("b", 1000) !', "a workgroup has 65536 on gfx900; 'a' holds 65000")
  lua('std.free(std.vgpr("a", 2)[0]) !', "free takes all of an allocation")
  lua("std.free(lit(1)) !", "that is still held, not lit(1)")
  lua('std.for_each(std.sgpr "i", 0, 2, function()\nstd.free(k.n) !\nend)', "'n' is from outside this loop")
  refuses(
    false,
    'std.kernel({ name = "k", group_size = 1024 }, function() std.vgpr("x", 99); std.agpr("y", 99) end) !',
    "beside its 101 VGPRs a wave in a workgroup of 1024 on gfx942 has room for 24",
    "gfx942"
  )
  refuses(true, "kernel k, 1024\nv_mov_b32 v64, 0\nend_kernel !", "the kernel uses 65 VGPRs, and a wave in a")
  text("vgpr x\nvgpr x !", "this name stands for v1 already")
  text("mask x, 2 !", "mask takes up to 1 arguments, not 2")
end)

describe("a use after the scope is refused with", function()
  local ENDED = 'local x\nstd.scope(function() x = std.vgpr("x", 2) end)\nstd.vgpr("y", 2)\n'
  for _, use in ipairs { "v_mov_b32(x[1], 0)", "v_add_f32(v[0], -x[0], v[0])", "std.add(x, x, 1)", "std.free(x)" } do
    lua(ENDED .. use .. " !", "'x' (v[1:2]) is used after its scope has ended")
  end
  for _, use in ipairs { "v_mov_b32 x, 0", "v_mov_b32 x[0], 0", "add x, x, 1", "free x", 'when x, "<", 1' } do
    text("scope\nvgpr x\nend_scope\n" .. use .. " !", "'x' (v1) is used after its scope has ended")
  end
  lua("std.free(k.n)\ns_mov_b32(k.n, 0) !", "'n' (s4) is used after it was freed")
  text('when s0, "<", 1\nvgpr x\notherwise\nmov x, 0 !\nend_when', "'x' (v1) is used after")
  refuses(true, "kernel k, 1\nlds tile, 4\nend_kernel\ns_mov_b32 s0, tile !", "'tile' is used after its kernel")
end)

describe("control flow is refused with", function()
  lua('std.when(k.n, "=<", 1, print) !', "when takes a condition of")
  lua('std.when(k.n, "<", 1) !', "when takes a function for its body")
  lua("std.when(k.n, print) !", "a lane mask of 2 SGPRs in wave64, not s4")
  lua('std.leave_if(k.n, "<", 1) !', "leave_if belongs in a loop")
  lua('std.for_each(std.sgpr "i", 0, 2, function()\nstd.leave_if(v[0], "<", 1) !\nend)', "this for_each is uniform")
  lua('std.for_each(std.sgpr "i", 0, k.item_id_x, print) !', "differs from lane to lane")
  lua('std.for_each(std.sgpr "i", -1, 2, print) !', "a bound cannot be -1")
  lua('std.for_each(std.sgpr "i", 0, 2, 0, print) !', "its step cannot be 0")
  lua("std.for_each(k.n, 0, k.n, print) !", "cannot be its limit")
  lua('std.scope(function()\nerror "mine" !\nend)', "mine")
  lua([[std.scope(function() asm '.include "tideasm/std.inc"\nscope' end) !]], "leaves a scope open")
  text("end_when !", "end_when belongs to a when, and a kernel is still open")
  text('scope\nwhen s0, "<", 1\nend_scope !', "end_scope belongs to a scope, and a when is still open")
  text('when s0, "<", 1\notherwise\notherwise !\nend_when', "this when has an otherwise already")
  text('when s0, "<", 1\notherwise s0, "<", 2 !\nend_when', "otherwise takes no arguments")
  refuses(true, "kernel k, 64 !\ns_nop 0", "the block that begins here is never ended")
  refuses(true, 'when s0, "<", 1 !\ns_nop 0', "the label is never placed")
end)

describe("interleave is refused with", function()
  text('interleave "v_mov_b32 v1, 0", "v_mov_b32 v2, v1" !', "stream 1 writes v1 and stream 2 reads it")
  text('interleave "v_mov_b32 v1, 0", "v_mov_b32 v1, 1" !', "stream 1 writes v1 and stream 2 writes it")
  text('interleave "s_add_u32 s6, s6, 1", "s_cselect_b32 s5, 0, 1" !', "and stream 2 reads it")
  text('interleave "s_mov_b64 exec, 1", "v_nop" !', "stream 1 does not restore EXEC")
  text('interleave "v_nop", "s_branch away" !\naway:', "stream 2 is left by 's_branch away'")
  text('interleave "v_nop", "v_nop", 1 !', "a list with a count for each")
  text('interleave "v_nop", "v_nop", 1, 0 !', "a count of the ratio must be")
  lua("std.interleave { { 1 } } !", "stream 1 holds 1")
end)

describe("a block in text whose first line is wrong", function()
  it("gives that one error", function()
    for _, source in ipairs {
      "kernel k, 6400\narg n, u32\nadd n, n, group_id_y\nend_kernel",
      'when v0, "<>", 1\nvgpr x\notherwise\nvgpr x\nend_when',
      'for_each s0, 0.5, 4\nleave_if v0, "<", 1\nend_for_each',
    } do
      local unit = support.unit({ cpu = "gfx900" }):asm('.include "tideasm/std.inc"\n' .. source)
      unit:finish()
      assert.same({ 1, 2 }, { #unit:diagnostics(), unit:diagnostics()[1].line })
    end
  end)
end)

describe("floats and conversions are refused with", function()
  local function with(line, ...)
    lua('local x, y = std.value("x", 4), std.value("y", 2)\n' .. line .. " !", ...)
  end
  with("std.fadd(x, x, y)", "so a source has as many or one")
  with("std.fmul(x, x, k.n)", "fmul takes f32 here, and 'n' is a u32; convert it first")
  with("std.fmul(x, x, 1e39)", "1e+39 does not fit")
  with("std.fma(x, x, x)", "fma takes 4 operands, not 3")
  with("std.exp2(x, sext(x))", "exp2 takes - and abs on numbered registers")
  with("std.rcp(-x, x)", "rcp takes registers without modifiers")
  with("std.sqrt(s[9], x[0])", "sqrt has the scalar result s9")
  with('std.convert(y, "f64", x, "f32")', "a type is f32, f16, bf16, fp8, bf8, i32 or u32, not f64")
  with('std.convert(y[0], "fp8", x, "f32")', "gfx900 has no conversions of fp8; the nearest type that it has is f16")
  with('std.convert(y[0], "f16", x, "f32")', "convert has 4 elements here, which as f16 take 2 registers")
  with('std.convert(x, "f32", x, "bf16")', "convert has 4 elements here, which as bf16 take 2 registers")
  with('std.convert(x, "f32", x, "f32")', "mov copies the bits")
  with('std.convert(y, "bf16", x, "i32")', "would round twice")
  with('std.convert(x, "f32", -y, "f16")', "only as f32, not as f16")
  with('std.convert(x, "f32", 1, "f16")', "convert takes a constant as f32, i32 or u32")
  with('std.convert(x, "f32", -1, "u32")', "a constant of u32 must be a whole number from 0 to 4294967295")
  with('std.convert(y[0], "f32", k.n, "i32")', "convert takes i32 here, and 'n' is a u32")
  with("std.srem(y, y, 0)", "srem divides by zero")
end)
