local command = require "tests.support.command"

local PRODUCT = "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]\n"
local SCALAR = "s_add_u32 s2, s2, 1\n"

---The loops that the text reports, each with its place, cycles, bound, counts and the matrix core's share.
local function loops_in(run)
  assert.equal("", run.stderr)
  assert.equal(0, run.status)
  local loops = {}
  local pattern = "  loop at (%S+): ([%d,]+) cycles a round, bound by ([%a ]+)\n    ([^\n]+)\n    busy: matrix (%d+)"
  for place, cycles, bound, counts, share in run.stdout:gmatch(pattern) do
    cycles = cycles:gsub(",", "")
    local loop = { place = place, cycles = tonumber(cycles), bound = bound, counts = counts, share = tonumber(share) }
    loops[#loops + 1] = loop
  end
  return loops
end

local function estimate(source, flags)
  return loops_in(command.run("estimate -mcpu=gfx942 in.s " .. (flags or ""), { ["in.s"] = source }))
end

local function places_of(source)
  local places = {}
  for i, loop in ipairs(estimate(source)) do
    places[i] = loop.place:match "%d+$"
  end
  return table.concat(places, " ")
end

local KERNEL = [[
.p2align 8
k:
%s
s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_next_free_vgpr 32
.amdhsa_accum_offset 16
.amdhsa_next_free_sgpr 16
.amdhsa_group_segment_fixed_size %d
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - { .name: k, .symbol: k.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 8, .group_segment_fixed_size: %d,
      .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 16, .vgpr_count: 32,
      .max_flat_workgroup_size: %d }
.end_amdgpu_metadata
]]

local function kernel_loop(text, group_size, lds)
  return estimate(KERNEL:format(text, lds, lds, group_size))[1]
end

describe("tideasm estimate", function()
  it("gives a loop its cycles, its bound and the matrix core's share", function()
    local source = "s_nop 0\ntop:\n" .. PRODUCT:rep(8) .. "s_cbranch_scc1 top\ns_endpgm"
    local loop = { place = "in.s:3", cycles = 256, bound = "matrix", share = 100 }
    loop.counts = "9 instructions, 1 wave on each SIMD"
    assert.same({ loop }, estimate(source))
    assert.equal(512, estimate(source, "-waves=2")[1].cycles)
  end)

  it("finds the innermost loops alone, wherever their blocks lie", function()
    assert.equal("2 4", places_of "a: s_nop 0\nb: s_nop 0\ns_cbranch_scc1 b\nc: s_cbranch_scc1 c\ns_cbranch_vccz a")
    assert.equal("3", places_of "s_branch b\na: s_nop 0\nb: s_cbranch_scc1 a\ns_endpgm")
    assert.equal("1", places_of "a: s_cbranch_scc1 c\nb: s_cbranch_vccz a\ns_endpgm\nc: s_nop 0\ns_branch b")
    assert.equal("2", places_of "s_cbranch_scc1 b\na: s_nop 0\nb: s_cbranch_vccz a\ns_endpgm")
  end)

  it("takes a jump back that closes no cycle for no loop", function()
    local run = command.run("estimate -mcpu=gfx942 in.s", { ["in.s"] = "s_branch b\na: s_endpgm\nb: s_branch a" })
    assert.same({ 0, "in.s has no loop\n" }, { run.status, run.stdout })
  end)

  it("takes the path that does the loop's work", function()
    local function counts(body)
      return estimate("top:\n" .. body .. "s_cbranch_vccz top\ns_endpgm")[1].counts:match "[^,]*"
    end
    local function optional(text)
      return "s_cbranch_scc1 1f\n" .. text .. "1:\n"
    end
    assert.equal("4 instructions", counts(optional(PRODUCT:rep(2))))
    assert.equal("3 instructions (and 5 skipped)", counts(optional(SCALAR:rep(5)) .. PRODUCT))
    assert.equal("4 instructions", counts(optional "ds_read_b32 v8, v9\n" .. PRODUCT))
    assert.equal("7 instructions", counts(optional(SCALAR:rep(5))))
    assert.equal("4 instructions", counts(PRODUCT .. "s_cbranch_scc1 out\n" .. PRODUCT .. ".set out, . + 4\n"))
  end)

  it("runs a kernel with the waves that it has room for", function()
    local text = "top:\n" .. PRODUCT .. "s_cbranch_scc1 top"
    assert.matches("8 waves on each SIMD", kernel_loop(text, 256, 0).counts)
    assert.matches("2 waves on each SIMD", kernel_loop(text, 256, 32768).counts)
    assert.equal(2 * 32, kernel_loop(text, 256, 32768).cycles)
  end)

  it("gives a code object what it gives its source, with lines if that has a table", function()
    local files = { ["in.s"] = ".globl f\n.type f,@function\nf: s_nop 0\n1:\n" .. PRODUCT .. "s_cbranch_scc1 1b" }
    local wanted = estimate(files["in.s"])
    for flags, place in pairs { ["-g -o x.co"] = "in.s:5", ["-o x.co"] = "+0x4", ["-g -o x.o"] = "in.s:5" } do
      local run = command.shell(("tideasm -mcpu=gfx942 in.s %s && tideasm estimate x.*"):format(flags), files)
      wanted[1].place = place
      assert.same(wanted, loops_in(run))
      assert.matches("^f\n", run.stdout)
    end
  end)

  for _, version in ipairs { 4, 5 } do
    it("gives each section of an object its own lines, with DWARF " .. version, function()
      local section = '.section .text.%s,"ax"\n.loc 1 %d\n1: s_cbranch_scc1 1b\n'
      local source = (version == 5 and '.file 0 "/" "k.hip"\n' or "") .. '.file 1 "k.hip"\n'
      local files = { ["in.s"] = source .. section:format("f", 20) .. section:format("g", 30) }
      local loops = loops_in(command.shell("tideasm -mcpu=gfx942 in.s -o x.o && tideasm estimate x.o", files))
      assert.same({ "k.hip:20", "k.hip:30" }, { loops[1].place, loops[2].place })
    end)
  end

  it("follows a branch that is left to the linker", function()
    local source = "s_nop 0\ntop:\n" .. PRODUCT:rep(8) .. "s_cbranch_scc1 top\n"
    assert.same(estimate(source), estimate(source .. ".globl top"))
    assert.same(estimate(source), estimate(source .. ".weak top"))
    local leaving = "a: s_nop 0\ns_cbranch_vccz far\ns_cbranch_scc1 a\ns_branch far\n"
    assert.equal("1", places_of(leaving .. '.section .text.b,"ax"\nfar: s_endpgm'))
  end)

  describe("with two waves of a workgroup on a SIMD", function()
    local LOAD, MULTIPLY = SCALAR:rep(60) .. "s_barrier\n", PRODUCT:rep(8) .. "s_barrier\n"
    local function first_loop(text)
      return kernel_loop(text, 512, 65536)
    end

    it("sets half of them ahead after a barrier that a branch skips", function()
      local loop = "top:\n" .. LOAD .. MULTIPLY .. "s_cbranch_scc1 top"
      local together, apart = first_loop("s_barrier\n" .. loop), first_loop("s_cbranch_scc1 top\ns_barrier\n" .. loop)
      assert.matches("half of them a barrier ahead", apart.counts)
      assert.is_true(apart.share > together.share + 10)
    end)

    it("runs two loops side by side if the wave's number chooses", function()
      local a, b = LOAD .. MULTIPLY .. "s_cbranch_scc1 a\n", MULTIPLY .. LOAD .. "s_cbranch_scc1 b\n"
      local loops = "s_cmp_lt_u32 s9, 4\ns_cbranch_scc0 b\n%s\na:\n" .. a .. "s_endpgm\nb:\n" .. b
      local paired = first_loop("v_readfirstlane_b32 s9, v0\n" .. loops:format "")
      local in_step = first_loop("v_readfirstlane_b32 s9, v0\n" .. loops:format "s_barrier")
      local alone = first_loop("s_mov_b32 s9, 0\n" .. loops:format "")
      assert.matches("half of them in the loop at", paired.counts)
      assert.not_matches("half", alone.counts)
      assert.is_true(paired.share > alone.share + 10 and paired.share > in_step.share + 10)
    end)

    it("pairs the loops inside an outer one, however early the wave has learnt its number", function()
      local a, b = LOAD .. MULTIPLY .. "s_cbranch_scc1 a\n", MULTIPLY .. LOAD .. "s_cbranch_scc1 b\n"
      local choice = "v_readfirstlane_b32 s9, v0\n"
        .. SCALAR:rep(5000)
        .. "tile: s_cmp_lt_u32 s9, 4\ns_cbranch_scc0 b\n"
      local loop = first_loop(choice .. "a:\n" .. a .. "s_branch done\nb:\n" .. b .. "done: s_cbranch_vccz tile")
      assert.matches("half of them in the loop at", loop.counts)
    end)
  end)

  it("prints JSON", function()
    local source = '.print "aside"\n1: ds_read_b32 v0, v0\ns_waitcnt lgkmcnt(0)\ns_cbranch_scc1 1b'
    local run = command.run("estimate -json -mcpu=gfx1100 in.s", { ["in.s"] = source })
    assert.equal("aside\n", run.stderr)
    assert.matches(
      '^{"file":"in.s","loops":%[{"bound":"lds latency",.*}%],"target":"gfx1100","version":1}\n$',
      run.stdout
    )
    assert.matches('"instruction":"s_waitcnt lgkmcnt(0)","line":3,', run.stdout, 1, true)
  end)

  for arguments, wanted in pairs {
    ["-mcpu=gfx900 in.s"] = { 1, "gfx900 has no timing model; these have one: gfx90a" },
    ["-mcpu=gfx942 -waves=9 in.s"] = { 2, "-waves cannot be '9'; a SIMD of gfx942 holds 1 to 8" },
    ["-mcpu=gfx942 bad.s"] = { 1, "bad.s:1:1: error" },
    ["-mcpu=gfx942 gone.s"] = { 1, "cannot read 'gone.s'" },
  } do
    it("refuses " .. arguments, function()
      local run = command.run("estimate " .. arguments, { ["in.s"] = "s_nop 0", ["bad.s"] = "s_nope" })
      assert.matches(wanted[2], run.stderr, 1, true)
      assert.same({ wanted[1], "" }, { run.status, run.stdout })
    end)
  end
end)

describe("a stream's estimate, which skips the rounds that repeat", function()
  -- stylua: ignore
  local LINES = {
    "v_add_f32 v1, v4, v9", "v_exp_f32 v4, v1", "s_add_u32 s2, s2, 1", "ds_read_b128 v[4:7], v0", "ds_write_b32 v0, v5",
    "global_load_dwordx2 v[8:9], v0, s[0:1]", "global_store_dword v0, v1, s[0:1]", "s_load_dword s2, s[0:1], 0",
    "s_waitcnt lgkmcnt(1)", "s_waitcnt vmcnt(9)", "s_barrier", "v_readfirstlane_b32 s2, v6",
  }
  for _, cpu in ipairs { "gfx942", "gfx1100" } do
    it("equals the command's, which runs them all, on " .. cpu, function()
      math.randomseed(20)
      local loops, calls = {}, {}
      for i = 1, 40 do
        local lines = { ("round%d:"):format(i) }
        for _ = 1, math.random(20) do
          lines[#lines + 1] = LINES[math.random(#LINES)]
        end
        loops[i] = ("%s\ns_cbranch_scc1 round%d\n"):format(table.concat(lines, "\n"), i)
        calls[i] = ("local s = capture(asm, %q) print(estimate(s).cycles) emit(s)"):format(loops[i])
      end
      local cycles = {}
      for i, loop in ipairs(estimate(table.concat(loops), "-mcpu=" .. cpu)) do
        cycles[i] = loop.cycles .. "\n"
      end
      local run = command.run("-filetype=null in.lua -mcpu=" .. cpu, { ["in.lua"] = table.concat(calls, "\n") })
      assert.equal(#loops, #cycles)
      assert.equal(table.concat(cycles), run.stderr)
    end)
  end
end)
