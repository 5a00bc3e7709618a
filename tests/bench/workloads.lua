-- The workloads of `make bench`. Each row has:
--   cpu     the target
--   text    a function that gives the source that llvm-mc reads, and tideasm too unless there is a `script`
--   grows   whether `text` and `script` take a scale, so that growth.lua can make them ten times as large
--   linked  whether the output is a code object, for which ld.lld follows llvm-mc
--   flags   more of them, for tideasm alone
--   script  a function that gives a generator, which makes the same code as `text`
--   copies  so many sources from `text`, each with its own kernel, are linked; llvm-mc runs on all cores
--   suite   in place of `text`: tideasm writes the target's whole test suite, and llvm-mc reads it
--   simulated  in place of `text`: the kernel of simulator.lua is run
--   profiled   in place of `text`: the kernels of profile.lua are run with and without a profile

local styles = require "tests.bench.styles"
local text = require "tests.bench.text"

local lines, pick, random = text.lines, text.pick, math.random

local function sgpr()
  return "s" .. random(0, 99)
end

local function vgpr()
  return "v" .. random(0, 255)
end

local function tuple(file, size, limit)
  local first = size * random(0, limit // size - 1)
  return ("%s[%d:%d]"):format(file, first, first + size - 1)
end

local SHAPES = {
  function()
    local mnemonic = pick { "s_add_u32", "s_subb_u32", "s_min_i32", "s_xor_b32", "s_lshr_b32", "s_mul_i32" }
    local source = pick { sgpr(), sgpr(), random(-16, 64), ("0x%x"):format(random(0, 0xffffffff)), "exec_lo" }
    if mnemonic == "s_lshr_b32" and tonumber(source) then
      source = tonumber(source) & 31
    end
    return ("%s %s, %s, %s"):format(mnemonic, sgpr(), sgpr(), source)
  end,
  function()
    local mnemonic = pick { "s_and_b64", "s_cselect_b64", "s_orn2_b64" }
    return ("%s %s, %s, %s"):format(mnemonic, tuple("s", 2, 100), pick { "vcc", "exec" }, tuple("s", 2, 100))
  end,
  function()
    return ("ds_read_b128 %s, %s offset:%d"):format(tuple("v", 4, 256), vgpr(), 16 * random(0, 4095))
  end,
  function()
    return ("ds_max_rtn_i32 %s, %s, %s offset:%d"):format(vgpr(), vgpr(), vgpr(), 4 * random(0, 16383))
  end,
  function()
    local form = "ds_write2st64_b32 %s, %s, %s offset0:%d offset1:%d"
    return form:format(vgpr(), vgpr(), vgpr(), random(0, 255), random(0, 255))
  end,
}

local function plain(count)
  return function(scale)
    return lines(count * (scale or 1), function()
      return pick(SHAPES)()
    end)
  end
end

local MACROS = [[
.macro load first, count, at
    .if \count == 4
        ds_read_b128 v[\first:\first+3], v0 offset:\at
    .elseif \count == 2
        ds_read_b64 v[\first:\first+1], v0 offset:\at
    .else
        ds_read_b32 v[\first], v0 offset:\at
    .endif
.endm
.macro step row, stride=272
    .irp count, 4, 2, 1
        load 4+4*(\row&31), \count, (\row&127)*\stride+16*\count
    .endr
    s_add_u32 s[2*(\row&15)], s[2*(\row&15)], \stride
    s_addc_u32 s[2*(\row&15)+1], s[2*(\row&15)+1], 0
.endm
row = 0
.rept ROUNDS
    step row
    row = row + 1
.endr
]]

local function kernels(count)
  return text.kernels(count, 16, plain(150))
end

local function example(file)
  local about = ("examples/%s to a code object; LLVM reads the finished text"):format(file)
  return { name = file:match "%a+", about = about, cpu = "gfx942", example = "examples/" .. file, linked = true }
end

return {
  { name = "conv", about = "as MIOpen's macro-heavy convolutions", cpu = "gfx900", text = styles.convolution },
  { name = "igemm", about = "as MIOpen's implicit GEMMs", cpu = "gfx900", text = styles.implicit_gemm },
  { name = "winograd", about = "as MIOpen's Winograd kernels", cpu = "gfx900", text = styles.winograd },
  { name = "words", about = "as hipBLASLt's custom kernels", cpu = "gfx900", text = styles.words },
  { name = "handler", about = "as ROCr's trap handlers", cpu = "gfx900", text = styles.handler },
  { name = "debug", about = "as clang's output for HIP with -g", cpu = "gfx900", text = styles.debug },
  { name = "flat", about = "500,000 different SOP2 and DS lines", cpu = "gfx900", text = plain(500000), grows = true },
  {
    name = "macro",
    about = "200,000 instructions from nested macros",
    cpu = "gfx900",
    grows = true,
    text = function(scale)
      return (MACROS:gsub("ROUNDS", 40000 * (scale or 1)))
    end,
  },
  {
    name = "script",
    about = "500,000 calls from Lua; llvm-mc reads the finished text",
    cpu = "gfx900",
    text = function()
      return lines(250000, function(i)
        local form = "ds_write_b64 v%d, v[%d:%d] offset:%d\ns_sub_u32 s%d, s%d, %d"
        return form:format(i % 7, i % 100 * 2, i % 100 * 2 + 1, i % 4096 * 8, i % 96, i % 89, 3 * i)
      end)
    end,
    grows = true,
    script = function(scale)
      return "local rounds = "
        .. 250000 * (scale or 1)
        .. [[

      for i = 1, rounds do
        ds_write_b64(v[i % 7], v(i % 100 * 2, i % 100 * 2 + 1), { offset = i % 4096 * 8 })
        s_sub_u32(s[i % 96], s[i % 89], 3 * i)
      end]]
    end,
  },
  {
    name = "checked",
    about = "300 kernels as a compiler writes them, under -Wall",
    cpu = "gfx942",
    flags = "-Wall -Werror",
    grows = true,
    text = function(scale)
      return require "tests.bench.compiled"(300 * (scale or 1), 12)
    end,
  },
  {
    name = "small",
    about = "seven kernels, to a code object",
    cpu = "gfx900",
    text = function(scale)
      return kernels(7 * (scale or 1))
    end,
    linked = true,
    grows = true,
  },
  {
    name = "linked",
    about = "100 sources as hipBLASLt's and MIOpen's, to one code object",
    cpu = "gfx900",
    copies = 100,
    text = function(number)
      return ((number % 2 == 0 and styles.words or styles.implicit_gemm)():gsub("%f[%w]k1%f[%W]", "k" .. number))
    end,
  },
  example "gemm.lua",
  example "hgemm.lua",
  example "attention.lua",
  example "rmsnorm.s",
  { name = "start", about = "100 lines, so mostly start-up", cpu = "gfx900", text = plain(100) },
  { name = "gen", about = "writing the tests of gfx942; llvm-mc reads them", cpu = "gfx942", suite = true },
  { name = "sim", cpu = "gfx900", simulated = true },
  { name = "profile", cpu = "gfx942", profiled = true },
  {
    name = "library",
    cpu = "gfx900",
    in_process = true,
    text = function()
      return kernels(1)
    end,
  },
  {
    name = "python",
    cpu = "gfx900",
    in_process = true,
    in_python = true,
    text = function()
      return kernels(1)
    end,
  },
}
