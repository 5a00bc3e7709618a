-- The directives, by the module that holds them. A module is a table of their handlers, and is loaded when one of them
-- is first met.

local directives = {}

-- stylua: ignore
local other_ifs = {
  ".ifeq", ".iflt", ".ifle", ".ifgt", ".ifge", ".ifdef", ".ifndef", ".ifnotdef",
  ".ifb", ".ifnb", ".ifc", ".ifnc", ".ifeqs", ".ifnes",
}

directives.modules = {
  alignment = { ".align", ".balign", ".balignw", ".balignl", ".p2align", ".p2alignw", ".p2alignl" },
  -- stylua: ignore
  blocks = {
    ".dcb", ".dcb.b", ".dcb.w", ".dcb.l", ".dcb.s", ".dcb.d",
    ".ds", ".ds.b", ".ds.w", ".ds.l", ".ds.s", ".ds.d", ".ds.p", ".ds.x",
  },
  data = {
    ".byte",
    ".short",
    ".value",
    ".2byte",
    ".int",
    ".long",
    ".4byte",
    ".quad",
    ".8byte",
    ".dc",
    ".dc.b",
    ".dc.w",
    ".dc.l",
    ".dc.a",
    ".octa",
    ".ascii",
    ".asciz",
    ".string",
    ".uleb128",
    ".sleb128",
    ".fill",
    ".zero",
    ".space",
    ".skip",
    ".org",
  },
  fields = {},
  floats = { ".float", ".single", ".double", ".dc.s", ".dc.d" },
  foreign = {
    ".hsa_code_object_version",
    ".hsa_code_object_isa",
    ".amd_amdgpu_hsa_metadata",
    ".amdgpu_hsa_kernel",
    ".amd_kernel_code_t",
    ".amd_amdgpu_pal_metadata",
    ".amdgpu_pal_metadata",
  },
  frames = {
    ".cfi_sections",
    ".cfi_startproc",
    ".cfi_endproc",
    ".cfi_def_cfa",
    ".cfi_def_cfa_offset",
    ".cfi_def_cfa_register",
    ".cfi_adjust_cfa_offset",
    ".cfi_llvm_def_aspace_cfa",
    ".cfi_offset",
    ".cfi_rel_offset",
    ".cfi_val_offset",
    ".cfi_register",
    ".cfi_restore",
    ".cfi_undefined",
    ".cfi_same_value",
    ".cfi_remember_state",
    ".cfi_restore_state",
    ".cfi_window_save",
    ".cfi_escape",
    ".cfi_signal_frame",
    ".cfi_return_column",
    ".cfi_personality",
    ".cfi_lsda",
  },
  include = { ".include", ".incbin" },
  kernel = { ".amdhsa_kernel", ".end_amdhsa_kernel" },
  lines = { ".file", ".loc" },
  lua = { ".lua", ".endlua" },
  macros = {
    ".macro",
    ".endm",
    ".endmacro",
    ".exitm",
    ".purgem",
    ".altmacro",
    ".noaltmacro",
    ".macros_on",
    ".macros_off",
  },
  messages = { ".print", ".warning", ".error", ".err", ".end", ".abort" },
  metadata = { ".amdgpu_metadata", ".end_amdgpu_metadata" },
  regions = { ".nowarn", ".endnowarn", ".lds_block", ".end_lds_block" },
  relocations = { ".reloc" },
  repetition = { ".rept", ".rep", ".irp", ".irpc", ".endr" },
  sections = {
    ".text",
    ".data",
    ".bss",
    ".rodata",
    ".tdata",
    ".tbss",
    ".section",
    ".pushsection",
    ".popsection",
    ".previous",
    ".subsection",
  },
  symbols = {
    ".set",
    ".equ",
    ".equiv",
    ".eqv",
    ".globl",
    ".global",
    ".weak",
    ".weakref",
    ".local",
    ".hidden",
    ".protected",
    ".internal",
    ".extern",
    ".type",
    ".size",
    ".comm",
    ".common",
    ".lcomm",
    ".amdgpu_lds",
    ".ident",
    ".addrsig",
    ".addrsig_sym",
  },
  target = { ".amdgcn_target", ".amd_amdgpu_isa", ".amdhsa_code_object_version" },
}

for name in pairs(require("tideasm.hsa.descriptor").named) do
  table.insert(directives.modules.fields, ".amdhsa_" .. name)
end

---By directive, the name under which its module is required.
---@type table<string, string>
directives.module_of = {}

for module, names in pairs(directives.modules) do
  for _, name in ipairs(names) do
    directives.module_of[name] = "tideasm.directives." .. module
  end
end

---The part that a directive plays in a block, as the number of its BlockRole in src/expand/block.h.
---@type table<string, integer>
directives.structure = {}

for role, words in ipairs {
  { ".if", ".ifne" },
  other_ifs,
  { ".elseif" },
  { ".else" },
  { ".endif" },
  { ".macro" },
  { ".endm", ".endmacro" },
  { ".rept", ".rep" },
  { ".irp", ".irpc" },
  { ".endr" },
  { ".lua" },
  { ".endlua", ".exitm" },
} do
  for _, word in ipairs(words) do
    directives.structure[word] = role
  end
end

return directives
