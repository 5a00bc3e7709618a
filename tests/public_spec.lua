-- The public names, which a release may add to and never take away. Each list here must be just what the product has,
-- and each name must stand as code in the manual.

local command = require "tests.support.command"
local installed = require "tests.support.installed"
require "tests.support.sim" -- which lets `require` find the staged module
local tideasm = require "tideasm"

local function matches(text, pattern)
  local set = {}
  for name in text:gmatch(pattern) do
    set[name] = true
  end
  return set
end

local function output_of(line)
  local pipe <close> = assert(io.popen(line))
  return pipe:read "a"
end

---Returns a function that holds the names which the product has, as keys, against a list and against the code in some
---pages of the manual. Its last argument may give the other spelling that a name can have there.
---@param pages string
---@return fun(found: table, listed: string, respell: (fun(name: string): string?)?)
local function pinning(pages)
  local code = {}
  for _, span in output_of("cd docs && cat " .. pages:gsub("%S+", "%0.md")):gmatch "(`+)(.-)%1" do
    code[#code + 1] = span
  end
  local documented = matches(table.concat(code, " "), "%-*%.?%w[%w_-]*")
  for name in table.concat(code, " "):gmatch "%.%l+%.%l%f[%W]" do
    documented[name] = true -- as .dc.b
  end
  return function(found, listed, respell)
    local wanted, problems = matches(listed, "%S+"), {}
    for name in pairs(wanted) do
      if found[name] == nil then
        table.insert(problems, name .. " is public, and is gone")
      elseif not (documented[name] or documented["." .. name] or respell and documented[respell(name)]) then
        table.insert(problems, ("%s is in none of these pages: %s"):format(name, pages))
      end
    end
    for name in pairs(found) do
      problems[#problems + 1] = not wanted[name] and name .. " is new: list it here, or keep it private" or nil
    end
    table.sort(problems)
    assert(#problems == 0, table.concat(problems, "\n"))
  end
end

---A local of that name which a function can reach, for the tables of names that no interface lists.
local function upvalue(fn, wanted, seen)
  seen = seen or {}
  for index = 1, seen[fn] and 0 or debug.getinfo(fn, "u").nups do
    seen[fn] = true
    local name, value = debug.getupvalue(fn, index)
    local found = name == wanted and value or type(value) == "function" and upvalue(value, wanted, seen)
    if found then
      return found
    end
  end
end

local function names_of(...)
  local names = {}
  for _, set in ipairs { ... } do
    for name in next, set do
      names[name] = type(name) == "string" and not name:find "^__" or nil
    end
  end
  return names
end

local function environment()
  local globals
  tideasm.new({ cpu = "gfx900" }):script(function(given)
    globals = given
  end)
  return globals
end

describe("the public names of the command", function()
  local pins = pinning "command-line testing programs updating-tests language compatibility checks waits kernels"

  local function flags_of(name)
    local flags = {}
    for _, flag in ipairs(require("tideasm.cli.commands." .. name).flags) do
      flags["-" .. flag.name] = true
      flags["-mno-" .. flag.name:sub(2)] = flag.negatable
    end
    return flags
  end

  -- The manual writes a value straight after some flags, and a pair as -m[no-]NAME.
  local function spell(flag)
    return ({ ["-W"] = "-WNAME", ["-Wa,"] = "-Wa", ["-Wl,"] = "-Wl", ["-gdwarf-"] = "-gdwarf-N" })[flag]
      or flag:match "^%-mno%-(.*)"
      or flag:match "^%-m(.*)"
  end

  local SOURCE = [[
    -mcpu -mattr -triple -arch -I -defsym -D -allow-system -script-memory -script-seconds -amdhsa-code-object-version
    -legacy-altmacro -Wa, -W -no-warn -w -fatal-warnings -x -c -target -mcode-object-version -mwavefrontsize64
    -mno-wavefrontsize64 -mcumode -mno-cumode -mtgsplit -mno-tgsplit -nogpulib -O -no-fold -params
    -mxnack -mno-xnack -msram-ecc -mno-sram-ecc -Xassembler -Xclangas -mllvm -Wl, -Xlinker
  ]]
  for name, flags in pairs {
    assemble = SOURCE
      .. "-o -filetype -show-encoding -addresses -annotate -g -disassemble -MD -MMD -MF -MT -MP -j -shared "
      .. "-g0 -gdwarf- -dwarf-version -fdebug-prefix-map -fdebug-compilation-dir -main-file-name",
    check = SOURCE .. "-json -list -kernel -index",
    disasm = "-mcpu -mattr -o -show-encoding -addresses -list -kernel -index",
    estimate = SOURCE .. "-json -waves -list -kernel -index",
    gen = "-mcpu -mattr -format -kind -random -seed -json -disputed -reduce -o "
      .. "-update -check -sort -unique -round-trip",
    info = "-mcpu -mattr",
  } do
    it("include the flags of " .. name, function()
      pins(flags_of(name), flags, spell)
    end)
  end

  it("include the commands, and the flags that all of them take", function()
    local help = command.run("-help").stdout
    pins(matches(help, " tideasm (%l+)"), "check disasm estimate gen info")
    local own, common = flags_of "info", {}
    for flag in command.run("info -help").stdout:gmatch "\n  (%-[%w-]+)" do
      common["-" .. flag] = not own[flag] or nil
    end
    pins(common, "--help --version")
  end)

  it("include the types of output and the attributes", function()
    pins(matches(command.run("-filetype=?").stderr:match "it takes (.*)", "%l+"), "asm obj hsaco bin null")
    local attributes = "wavefrontsize32 wavefrontsize64 xnack sramecc real-true16 cumode tgsplit"
    pins(matches(command.run("-mattr=help").stdout, "%S+"), attributes)
  end)

  it("include the warnings", function()
    local warnings = [[
      branch-offset hazard possible-hazard inexact-literal inline-bf16 invalid-encoding kernel-arguments
      kernel-end kernel-entry kernel-lds kernel-metadata kernel-registers masked-count
      missing-wait negative-count preprocessor repeated-counter sign-change truncated-fill unaligned undeclared
      possible-wait unsigned-dot unused-param user wide-shift
      kernel-prefetch kernel-preload kernel-user-sgprs packed-constant untyped-global
    ]]
    pins(matches(command.run("-Whelp").stdout, "(%S+)[^\n]*"), warnings, function(name)
      return "-W" .. name
    end)
  end)
end)

describe("the public names of the source language", function()
  local pins = pinning "language directives kernels objects scripting command-line"

  it("include the directives, and the fields of a descriptor", function()
    local modules, handled = require("tideasm.directives").modules, {}
    for module in pairs(modules) do
      for name in pairs(module ~= "foreign" and require("tideasm.directives." .. module) or {}) do -- those are refused
        handled[name] = true
      end
    end
    local directives = [[
      .align .balign .balignw .balignl .p2align .p2alignw .p2alignl .set .equ .equiv .eqv
      .if .ifeq .ifne .iflt .ifle .ifgt .ifge .ifdef .ifndef .ifnotdef .ifb .ifnb .ifc .ifnc .ifeqs .ifnes
      .elseif .else .endif .macro .endm .endmacro .exitm .purgem .altmacro .noaltmacro .rept .rep .irp .irpc .endr
      .byte .short .value .2byte .int .long .4byte .quad .8byte .octa .ascii .asciz .string .uleb128 .sleb128
      .fill .zero .space .skip .org .float .single .double .reloc .include .incbin .lua .endlua .nowarn .endnowarn
      .lds_block .end_lds_block
      .print .warning .error .err .end .abort .file .loc
      .cfi_sections .cfi_startproc .cfi_endproc .cfi_def_cfa .cfi_def_cfa_offset .cfi_def_cfa_register
      .cfi_adjust_cfa_offset .cfi_llvm_def_aspace_cfa .cfi_offset .cfi_rel_offset .cfi_val_offset .cfi_register
      .cfi_restore .cfi_undefined .cfi_same_value .cfi_remember_state .cfi_restore_state .cfi_window_save .cfi_escape
      .cfi_signal_frame .cfi_return_column .cfi_personality .cfi_lsda
      .text .data .bss .rodata .tdata .tbss .section .pushsection .popsection .previous .subsection .weakref
      .dc .dc.b .dc.w .dc.l .dc.a .dc.s .dc.d .dcb .dcb.b .dcb.w .dcb.l .dcb.s .dcb.d
      .ds .ds.b .ds.w .ds.l .ds.s .ds.d .ds.p .ds.x .macros_on .macros_off
      .globl .global .weak .local .hidden .protected .internal .extern .type .size .comm .common .lcomm .ident
      .addrsig .addrsig_sym .amdgcn_target .amd_amdgpu_isa .amdhsa_code_object_version .amdgpu_lds
      .amdhsa_kernel .end_amdhsa_kernel .amdgpu_metadata .end_amdgpu_metadata
    ]]
    local fields = [[
      group_segment_fixed_size private_segment_fixed_size kernarg_size user_sgpr_count user_sgpr_private_segment_buffer
      user_sgpr_dispatch_ptr user_sgpr_queue_ptr user_sgpr_kernarg_segment_ptr user_sgpr_dispatch_id
      user_sgpr_flat_scratch_init user_sgpr_kernarg_preload_length user_sgpr_kernarg_preload_offset
      user_sgpr_private_segment_size wavefront_size32 uses_dynamic_stack enable_private_segment
      system_sgpr_private_segment_wavefront_offset system_sgpr_workgroup_id_x system_sgpr_workgroup_id_y
      system_sgpr_workgroup_id_z system_sgpr_workgroup_info system_vgpr_workitem_id next_free_vgpr next_free_sgpr
      accum_offset named_barrier_count reserve_vcc reserve_flat_scratch reserve_xnack_mask float_round_mode_32
      float_round_mode_16_64 float_denorm_mode_32 float_denorm_mode_16_64 dx10_clamp ieee_mode fp16_overflow tg_split
      workgroup_processor_mode memory_ordered forward_progress shared_vgpr_count inst_pref_size round_robin_scheduling
      exception_fp_ieee_invalid_op exception_fp_denorm_src exception_fp_ieee_div_zero exception_fp_ieee_overflow
      exception_fp_ieee_underflow exception_fp_ieee_inexact exception_int_div_zero
    ]]
    local found = names_of(handled, require("tideasm.directives").structure)
    pins(found, directives .. fields:gsub("%S+", ".amdhsa_%0"), function(name)
      return name:match "^%.cfi_(.*)" or name:match "^%.amdhsa_(.*)"
    end)
    local announced = names_of(require("tideasm.directives").structure)
    for module, names in pairs(modules) do
      for _, name in ipairs(module ~= "foreign" and names or {}) do
        announced[name] = true
      end
    end
    assert.same(found, announced)
  end)
end)

describe("the public names for scripts", function()
  local pins = pinning "scripting command-line waits"

  it("include the environment, beside Lua's own, the registers and the mnemonics", function()
    local read = debug.getmetatable(debug.getmetatable(environment()).__index).__index
    local found = names_of(upvalue(read, "builtins"), upvalue(upvalue(read, "find"), "ON_DEMAND"))
    local LUA = [[
      _G _VERSION assert collectgarbage coroutine debug dofile error getmetatable io ipairs load loadfile math next os
      package pairs pcall print rawequal rawget rawlen rawset require select setmetatable string table tonumber
      tostring type utf8 xpcall
    ]]
    for name in LUA:gmatch "%S+" do
      assert(found[name], name .. " is gone")
      found[name] = nil
    end
    local names = [[
      abs sext lit label place dual capture emit begin_capture lease asm macro sym params
      target nowarn lds_block check estimate error_at at_end ir
      section align data symbol reloc descriptor metadata
    ]]
    pins(found, names)
  end)

  it("include the fields of ir", function()
    pinning "passes"(
      environment().ir,
      "virtual is_range unleased origin serial from open_stream named on_emit annotates keeps_lines find liveness "
        .. "measure reorder delays expect_stream"
    )
  end)

  it("include the fields of target", function()
    local target = environment().target
    local found = names_of(debug.getmetatable(target).__index, (require "tideasm.script.target"))
    local tables = "limits features counters timing products lds_phases "
    pins(found, tables .. "name generation wave_size has is_inline vgpr_alignment occupancy code_object_version")
    local offsets = "global_offset buffer_offset scalar_offset lds_offset lds_pair_offset"
    pins(target.limits, "vgprs agprs vector_registers sgprs extra_sgprs lds group_size waves constant_bus " .. offsets)
  end)
end)

describe("the public names of the standard library", function()
  local pins = pinning "stdlib operations tiles"

  local SHARED = [[
    kernel scope when loop_while for_each leave_if value scalar vgpr sgpr agpr mask fix free lds interleave mend
    schedule
    wait barrier buffer advance exchange reduce_lanes reduce_group
    mov add sub mul shl shr sar band bor bxor mul_hi smul_hi min max smin smax div rem sdiv srem shl_add compare reduce
    scan load load_u8 load_i8 load_u16 load_i16 store store_u8 store_u16
    fadd fsub fmul fmin fmax fma fdiv exp2 log2 rcp rsqrt sqrt convert
    lds_load lds_load_u8 lds_load_i8 lds_load_u16 lds_load_i16 lds_store lds_store_u8 lds_store_u16
  ]]
  local MODULES = {
    ["tideasm.std"] = SHARED .. "capture passes vcc exec mma accumulators multiply tile matrix copy fetch",
    ["tideasm.lds"] = "read write",
  }
  local INCLUDES = {
    ["std.inc"] = SHARED .. [[
      end_kernel end_scope end_when end_loop_while end_for_each otherwise arg auto_waits descriptor_field
      preload dynamic_lds
    ]],
    ["lds.inc"] = "lds_read lds_write",
  }

  it("include its files", function()
    pins(matches(output_of "ls stdlib/tideasm", "(%S+)%.lua"), "std lds")
    pins(matches(output_of "ls stdlib/tideasm", "(%S+)%.inc"), "std lds")
  end)

  for module, names in pairs(MODULES) do
    it("include those of " .. module, function()
      pins(names_of(environment().require(module)), names)
    end)
  end

  for file, names in pairs(INCLUDES) do
    it("include the macros of " .. file, function()
      local unit = tideasm.new({ cpu = "gfx900" }):asm(('.include "tideasm/%s"'):format(file))
      pins(names_of(unit.driver.macros), names)
    end)
  end
end)

describe("the public names of the libraries", function()
  local pins = pinning "library simulator testing timing"

  -- The embedded copy has lost the names of its locals.
  local function from_source(module)
    return dofile(("lua/tideasm/%s.lua"):format(module))
  end

  it("include the modules that are installed", function()
    local files = installed.output "find $prefix/share/lua/5.4 -name '*.lua'"
    pins(matches(files, "([^/\n]+)%.lua"), "tideasm gen sim")
  end)

  it("include those of the module tideasm", function()
    pins(tideasm, "new disassemble check kernels version")
    pins(names_of(getmetatable(tideasm.new { cpu = "gfx900" })), "asm script finish diagnostics output")
    local options = [[
      cpu attributes show_encoding annotate debug triple code_object_version include_dirs symbols warnings
      legacy_altmacro allow_system script_memory script_seconds params listing print addresses kernel index
    ]]
    pins(upvalue(tideasm.new, "OPTIONS"), options)
  end)

  it("include those of tideasm.sim", function()
    local sim = from_source "sim"
    pins(
      sim,
      "run report timeline buffer packed u8 i8 u16 i16 u32 i32 u64 i64 f16 bf16 f32 f64 "
        .. "fp8 bf8 fp8_fnuz bf8_fnuz fp6 bf6 fp4 e8m0 e5m3"
    )
    local options = "code kernel groups group_size args dynamic_lds dynamic_stack max_steps trace unchecked profile"
    pins(names_of(upvalue(sim.run, "OPTIONS")), options)
  end)

  it("include those of tideasm.gen", function()
    local gen = from_source "gen"
    pins(gen, "encodings refusals disassembly invalid formats forms encoder")
    pins(upvalue(gen.forms, "OPTIONS"), "cpu attributes format match random seed disputed")
  end)

  it("include the symbols of libtideasm, and the types and constants of its header", function()
    local symbols = [[
      tideasm_version tideasm_new tideasm_free tideasm_assemble tideasm_disassemble tideasm_output tideasm_report
      tideasm_diagnostic tideasm_printed tideasm_check tideasm_load tideasm_kernel tideasm_simulate tideasm_counts
      tideasm_pack tideasm_assemble_file
    ]]
    pins(matches(installed.output "nm -D --defined-only $prefix/lib/libtideasm.so", "(%S+)\n"), symbols)
    local header = installed.output "grep -v 'TIDEASM_H$\\|define TIDEASM_API' $prefix/include/tideasm.h"
    local types = [[
      TideasmAssembler TideasmStatus TideasmSeverity TideasmDiagnostic TideasmArgument TideasmKernel TideasmKind
      TideasmValue TideasmLaunch TideasmCounts
    ]]
    pins(matches(header, "Tideasm%w+"), types)
    local constants = [[
      TIDEASM_VERSION TIDEASM_OK TIDEASM_BAD_INPUT TIDEASM_BAD_USAGE TIDEASM_ERROR TIDEASM_WARNING TIDEASM_NOTE
      TIDEASM_MEMORY TIDEASM_READ_ONLY_MEMORY TIDEASM_BYTES TIDEASM_INTEGER TIDEASM_FLOAT
    ]]
    pins(matches(header:gsub("TIDEASM_API", ""), "TIDEASM_[%u_]+"), constants)
  end)
end)
