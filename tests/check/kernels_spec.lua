local command = require "tests.support.command"
local kernel = require "tests.support.kernel"

local source, metadata = kernel.source, kernel.metadata

---Each warning as "NAME at the text of its line: message".
local function warnings(text, flags)
  local run = command.assemble(text, "-Wall -Wno-missing-wait -Wno-hazard -filetype=null " .. (flags or ""))
  assert.equal(0, run.status, run.stderr)
  local found = {}
  for message, name, line in run.stderr:gmatch "warning: ([^\n]*) %[%-W([%w-]+)%]\n *([^\n]*)" do
    found[#found + 1] = ("%s at %s: %s"):format(name, line, message)
  end
  return found
end

local function warns(expected, text, flags)
  local found = warnings(text, flags)
  assert.equal(1, #found, table.concat(found, "\n"))
  assert.matches(expected, found[1], 1, true)
end

local function is_silent(text, flags)
  assert.same({}, warnings(text, flags))
end

describe("a kernel's registers", function()
  it("may reach the declared count, and no further", function()
    is_silent(source("k", "v_lshlrev_b64 v[6:7], 1, s[6:7]\ns_endpgm"))
    warns("'k' uses v8, but its descriptor gives it 8 VGPRs", source("k", "v_lshlrev_b64 v[7:8], 1, 0\ns_endpgm"))
    warns("it needs .amdhsa_next_free_sgpr 9", source("k", "v_mov_b32 v0, s8\ns_endpgm"))
  end)

  it("are reported once, at the highest", function()
    local body = "v_mov_b32 v9, 0\nv_mov_b32 v20, 0\nv_mov_b32 v10, 0\ns_endpgm"
    warns("kernel-registers at v_mov_b32 v20, 0:", source("k", body))
  end)

  it("are held to a count that is defined later", function()
    warns("gives it 5 VGPRs", source("k", "v_mov_b32 v5, 0\ns_endpgm", { next_free_vgpr = "n" }) .. "n = 5")
  end)

  it("are counted by default past a branch that follows data, or literals which look like branches", function()
    local function default_warnings(last)
      local body = ("v_mov_b32 v0, 0xbf827fff\n"):rep(3) .. last .. "\ns_endpgm"
      local other = source("roomy", "s_nop 0\ntail: v_mov_b32 v9, 0\ns_endpgm", { next_free_vgpr = 10 })
      return command.assemble(
        ".type k, @function\n.type roomy, @function\n" .. source("k", body) .. other,
        "-filetype=null"
      ).stderr
    end
    assert.equal("", default_warnings "s_nop 0")
    assert.matches("'k' uses v9", default_warnings "s_cbranch_scc0 tail")
    -- As an instruction, this data would take the next word for its literal.
    assert.matches("'k' uses v9", default_warnings "s_branch over\n.long 0x7e0002ff\nover: s_cbranch_scc0 tail")
  end)

  it("are counted by default past a branch to a global label", function()
    local roomy = source("roomy", "s_nop 0\ntail: v_mov_b32 v9, 0\ns_endpgm", { next_free_vgpr = 10 })
    local text = ".globl tail\n.type k, @function\n.type roomy, @function\n" .. source("k", "s_branch tail") .. roomy
    assert.matches("'k' uses v9", command.assemble(text, "-filetype=null").stderr)
  end)

  it("are counted through branches and direct calls, and not in dead code or other kernels", function()
    local tail = "tail: v_mov_b32 v9, 0\ns_endpgm\n"
    local roomy = source("roomy", "s_branch tail", { next_free_vgpr = 10 })
    is_silent(source("k", "s_endpgm\nv_mov_b32 v30, 0") .. roomy .. tail)
    warns("'k' uses v9", source("k", "s_cbranch_scc0 k\ns_cbranch_scc1 tail\ns_endpgm") .. roomy .. tail)
    warns("'k' uses v9", source("k", "s_call_b64 s[0:1], f\ns_endpgm\nf: v_mov_b32 v9, 0\ns_setpc_b64 s[0:1]"))
  end)

  it("include AGPRs, in a file of their own or after accum_offset", function()
    local function unified(body)
      return source("k", body .. "\ns_endpgm", { accum_offset = 4 }), "-mcpu=gfx90a"
    end
    is_silent(source("k", "v_accvgpr_write_b32 a7, v7\ns_endpgm"), "-mcpu=gfx908")
    warns("uses a8", source("k", "v_accvgpr_write_b32 a8, v7\ns_endpgm"), "-mcpu=gfx908")
    is_silent(unified "v_accvgpr_write_b32 a3, v3")
    is_silent(unified "v_mov_b32 v7, 0")
    warns("4 AGPRs; it needs .amdhsa_next_free_vgpr 9", unified "v_accvgpr_write_b32 a4, v3")
    warns(".amdhsa_next_free_vgpr 9 and .amdhsa_accum_offset 8", unified "v_accvgpr_write_b32 a0, v4")
  end)

  it("leave room for vcc", function()
    local bare = { reserve_vcc = 0, reserve_flat_scratch = 0 }
    is_silent(source("k", "s_mov_b64 vcc, s[4:5]\ns_endpgm", bare), "-mcpu=gfx803")
    warns("it needs .amdhsa_reserve_vcc 1", source("k", "s_mov_b64 vcc, s[6:7]\ns_endpgm", bare), "-mcpu=gfx803")
  end)

  it("include all SGPRs from gfx10 on", function()
    is_silent(source("k", "s_mov_b32 s80, 0\ns_endpgm"), "-mcpu=gfx1030")
  end)
end)

describe("a kernel's end", function()
  it("is missed by a path into the next kernel, a function, s_code_end or nothing", function()
    local body = "s_cbranch_scc0 on\ns_endpgm\non: s_mov_b32 s0, 0"
    for _, rest in ipairs {
      "",
      source("next", "s_endpgm"),
      ".type f, @function\nf: s_endpgm",
      ".type k, @function\n.size k, .-k\ns_endpgm",
      "s_code_end",
    } do
      warns("kernel-end at on: s_mov_b32 s0, 0", source("k", body) .. rest, "-mcpu=gfx1030")
    end
    warns("kernel-end at k: s_cbranch_scc0 out", source("k", "s_cbranch_scc0 out\ns_endpgm\nout:"))
    warns("'k' has no instructions", source("k", ""))
  end)

  it("may be a call, a trap, a loop or bytes that are no instruction", function()
    for _, body in ipairs { "s_swappc_b64 s[0:1], s[2:3]", "s_trap 2", "s_branch k", "s_nop 1\n.long -1" } do
      is_silent(source("k", body) .. source("next", "s_endpgm"))
    end
  end)
end)

describe("a descriptor", function()
  it("has at most the target's LDS", function()
    local function with(size)
      return source("k", "s_endpgm", { group_segment_fixed_size = size })
    end
    is_silent(with(65536))
    is_silent(with(65537), "-mcpu=gfx1250")
    warns("kernel-lds at .amdhsa_group_segment_fixed_size 65537", with(65537))
    warns("has at most 32768", with(32769), "-mcpu=gfx600")
  end)

  it("is aligned, and leads to aligned code", function()
    local text = source("k", "s_endpgm")
    warns("the entry of 'k' lies 4 bytes past", (text:gsub("k:", "s_nop 0\nk:")))
    warns("the entry of 'k' must be aligned to 256", (text:gsub("%.p2align 8", "")))
    warns("the descriptor of 'k' lies 8 bytes past", (text:gsub("%.p2align 6", "%0\n.quad 0")))
    warns("lies in no section of code", ".data\n" .. source("k", ".long 0"))
  end)
end)

describe("metadata", function()
  local k = source("k", "s_endpgm", { kernarg_size = 16 })

  it("is reported at the key that disagrees with the descriptor", function()
    is_silent(k .. metadata())
    for key, value in pairs {
      symbol = "k",
      group_segment_fixed_size = 4,
      private_segment_fixed_size = 4,
      kernarg_segment_size = 8,
      wavefront_size = 32,
      vgpr_count = 9,
      sgpr_count = 40,
      max_flat_workgroup_size = 2048,
    } do
      warns(("kernel-metadata at .%s: %s:"):format(key, value), k .. metadata { [key] = value })
    end
  end)

  it("counts the registers that the code uses", function()
    local user = source("k", "v_mov_b32 v7, s7\ns_endpgm")
    is_silent(user .. metadata { sgpr_count = 8 })
    warns(".vgpr_count of 'k' is 7, but its code uses 8", user .. metadata { vgpr_count = 7 })
    warns(".sgpr_count of 'k' is 7, but its code uses 8", user .. metadata { sgpr_count = 7 })
    warns("kernel-registers", source("k", "v_mov_b32 v8, 0\ns_endpgm") .. metadata())
  end)

  it("keeps arguments apart and inside the segment", function()
    local function with(offset)
      local format = "\n      - { .offset: %s, .size: 8, .value_kind: by_value }"
      return k .. metadata { args = format:format(0) .. format:format(offset) }
    end
    is_silent(with(8))
    warns("kernel-arguments at - { .offset: 12,", with(12))
    warns("lies outside", with "0xffffffffffffffff")
    warns("argument 2 (bytes 4 to 11) of 'k' overlaps argument 1", with(4))
  end)

  it("from a script is reported at its call", function()
    local script = [[
.lua
metadata { kernels = { {
  name = "k", symbol = "q.kd", kernarg_segment_size = 16, kernarg_segment_align = 8, group_segment_fixed_size = 0,
  private_segment_fixed_size = 0, wavefront_size = 64, sgpr_count = 8, vgpr_count = 8, max_flat_workgroup_size = 64,
} } }
.endlua]]
    warns("kernel-metadata at metadata {", k .. script)
  end)
end)

describe("a kernel that preloads arguments", function()
  local PRELOADS = { user_sgpr_kernarg_segment_ptr = 1, user_sgpr_kernarg_preload_length = 2, accum_offset = 8 }
  local function preloading(body)
    return source("k", body .. "\ns_endpgm", PRELOADS), "-mcpu=gfx942"
  end

  it("may start with loads, a trap or an end, and then padding", function()
    is_silent(preloading "s_load_dwordx2 s[2:3], s[0:1], 0\ns_waitcnt 0\ns_branch rest\n.p2align 8\nrest:")
    is_silent(preloading "s_trap 2\n.p2align 8")
    is_silent(preloading "s_endpgm\n.p2align 8, 0")
    is_silent(preloading ".rept 64\ns_nop 0\n.endr")
  end)

  it("must not end or work in the 256 bytes that are skipped", function()
    warns("a wave starts 256 bytes in, past its end", preloading "v_mov_b32 v1, s2")
    warns("in the middle of its work", preloading "v_mov_b32 v1, s2\n.p2align 8")
    warns("in the middle of its work", preloading ".rept 70\ns_add_u32 s4, s4, s2\n.endr")
  end)

  it("is followed from both entries", function()
    warns("'k' uses v9", preloading "s_endpgm\n.p2align 8\nv_mov_b32 v9, 0")
    warns("'k' uses v9", preloading "s_endpgm\n.p2align 8\n.long 0x7e120280, 0xbf810000")
    warns("'k' uses s9", preloading "s_mov_b32 s9, 0\ns_endpgm\n.p2align 8")
  end)

  it("needs no prologue on gfx1250", function()
    is_silent(source("k", "s_endpgm", { user_sgpr_kernarg_preload_length = 2 }), "-mcpu=gfx1250")
  end)
end)

describe("a kernel's start", function()
  it("prefetches up to the last line of the code, and no further", function()
    local function prefetching(nops, lines)
      return source("k", ("s_nop 0\n"):rep(nops) .. "s_endpgm", { inst_pref_size = lines }), "-mcpu=gfx1201"
    end
    is_silent(prefetching(0, 1))
    is_silent(prefetching(32, 2))
    warns("256 bytes prefetched, but the code ends after 128; it needs .amdhsa_inst_pref_size 1", prefetching(31, 2))
  end)

  it("has 16 SGPRs where a wave32 needs them, by -Wall", function()
    local text = source("k", "s_endpgm", { user_sgpr_kernarg_segment_ptr = 1, system_sgpr_workgroup_id_y = 1 })
    warns("with 4 user and system SGPRs", text, "-mcpu=gfx1100")
    warns("it needs .amdhsa_user_sgpr_count 14", text, "-mcpu=gfx1102")
    is_silent(text, "-mcpu=gfx1101")
    is_silent(text, "-mcpu=gfx1100 -mattr=+wavefrontsize64")
    is_silent(source("k", "s_endpgm", { user_sgpr_count = 15 }), "-mcpu=gfx1100")
    assert.equal("", command.assemble(text, "-mcpu=gfx1100 -filetype=null").stderr)
  end)
end)

describe("a global without a type", function()
  local USE = "s_add_u32 s0, s0, x@gotpcrel32@lo+4\ns_addc_u32 s1, s1, x@gotpcrel32@hi+12\n.data\n.globl x\n"

  it("is reported where the loader must find its address", function()
    warns("untyped-global at s_add_u32 s0, s0, x@gotpcrel32@lo+4: 'x' has no type", USE .. "x: .long 0")
    local run = command.assemble(".data\n.globl x\nx: .quad x", "-filetype=hsaco -o out.hsaco")
    assert.matches("add .type x, @object", run.stderr, 1, true)
  end)

  it("is reported in an object where it lies past the end of its code", function()
    local text = ".globl x\n.set x, . + 100\n" .. USE:gsub("%.data.*", "")
    local run =
      command.shell("tideasm -mcpu=gfx900 -no-warn -c in.s -o in.o && tideasm check in.o", { ["in.s"] = text })
    assert.matches("'x' has no type", run.stderr, 1, true)
  end)

  it("is not if it has one, is protected or is defined elsewhere", function()
    is_silent(USE .. "x: .long 0\n.type x, @object")
    is_silent(USE .. ".protected x\nx: .long 0")
    is_silent(USE)
  end)
end)

describe("code that is written as data", function()
  it("is read by all its words, where it repeats only the first", function()
    local loads = ".long 0xdc508000, 0x017f0002\n.long 0xdc508000, 0x097f0002\n.long 0xbf810000"
    warns("'k' uses v9", source("k", loads))
  end)

  it("draws warnings at its own lines", function()
    local text = source("k", "s_nop 0\n.long 0x7e020280\n.long 0x7e120280\n.long 0xbf810000")
    warns("kernel-registers at .long 0x7e120280: 'k' uses v9", text)
  end)
end)
