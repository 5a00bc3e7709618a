-- The sources whose growth `make bench` measures, besides its workloads. Each has many of one thing. A row has:
--   count   how many, in the larger of the two runs
--   text    a function that gives the source for a count
--   flags   more of them; the output is an object unless they say otherwise

---Repeats a template, in which # is the round and @ the one after it.
local function rounds(template, count)
  local list = {}
  for round = 1, count do
    list[round] = template:gsub("[#@]", { ["#"] = round, ["@"] = round + 1 })
  end
  return table.concat(list, "\n") .. "\n"
end

---Each part is repeated in turn. One without a # stands once, and $$ in it is the round after the last.
local function shape(name, count, parts, flags)
  local function text(size)
    local list = {}
    for index, part in ipairs(parts) do
      list[index] = part:find "#" and rounds(part, size) or part:gsub("%$%$", size + 1) .. "\n"
    end
    return table.concat(list)
  end
  return { name = name, count = count, text = text, flags = flags }
end

local MILLION = 1000000
local ASM, HSACO = "-filetype=asm", "-filetype=hsaco"

local LABELS = { "l#: s_nop 0" }
local GLOBALS = { ".globl g#\n.type g#, %function\ng#: s_nop 0\n.size g#, . - g#" }
local BRANCHES = { ".Lb#: s_branch .Lb@", ".Lb$$: s_endpgm" }
local SECTIONS = { '.section .s#, "ax"\nf#: s_nop 0\n.long f@ - .', "f$$:" }
local KERNELS = {
  ".text\n.globl k#\n.p2align 8\n.type k#, %function\nk#: s_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k#\n"
    .. ".amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel",
  ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:",
  "- { .name: k#, .symbol: k#.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 8, .wavefront_size: 64,\n"
    .. "    .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .sgpr_count: 14, .vgpr_count: 4,\n"
    .. "    .max_flat_workgroup_size: 256 }",
  ".end_amdgpu_metadata",
}

return {
  shape("labels", MILLION, LABELS),
  shape("labels, listed", MILLION, LABELS, ASM),
  shape("numeric labels", MILLION, { "1: s_cbranch_scc0 1f ; #", "1:" }),
  shape("symbols", MILLION, { "x# = #" }),
  shape("global symbols, linked", MILLION, GLOBALS, HSACO),
  shape("forward branches", MILLION, BRANCHES),
  shape("forward branches, listed", MILLION, BRANCHES, ASM),
  shape("forward constants", MILLION, { "s_mov_b32 s0, c#", "c# = #" }),
  shape("relocations", MILLION, { ".data", ".quad e#" }),
  shape("macros", 100000, { ".macro m# x\ns_mov_b32 s0, \\x\n.endm", "m# #" }),
  {
    name = "parameters of one macro",
    count = 100000,
    text = function(count)
      local parameters, arguments = rounds("p#=0", count):gsub("\n", " "), rounds("p#=#", count):gsub("\n", " ")
      return (".macro m %s\n%s.endm\nm %s\n"):format(parameters, rounds(".long \\p#", count), arguments)
    end,
  },
  shape("sections", 10000, SECTIONS),
  shape("sections, listed", 10000, SECTIONS, ASM),
  shape("sections, linked", 10000, SECTIONS, HSACO),
  shape("sections of one name", 10000, { '.section .text, "ax", %progbits, unique, #\ns_nop 0' }),
  shape("kernels, listed", 10000, KERNELS, ASM),
  shape("kernels, linked, -Wall", 10000, KERNELS, HSACO .. " -Wall"),
  shape("Lua blocks", 30000, { ".lua\ns_mov_b32(s[0], #)\n.endlua" }),
  shape("interpolations", 100000, { "s_mov_b32 s0, ${# + 1}" }),
  shape("lines of debug information", 100000, { '.file 1 "a.c"', ".loc 1 # 1\ns_nop 0" }),
}
