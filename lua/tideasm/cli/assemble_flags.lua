-- The flags of the command without a name, some of which other commands take for a source.

local command = require "tideasm.cli.command"

local VERSIONS = { "4", "5", "6" }

---@type tideasm.Flag[]
local FLAGS = {
  command.flags.mcpu,
  command.flags.mattr,
  { name = "triple", value = "TRIPLE", help = "the system; amdgcn-amd-amdhsa by default" },
  { name = "arch", value = "amdgcn", choices = { "amdgcn" }, help = "the architecture, of which there is one" },
  command.flags.o,
  {
    name = "filetype",
    value = "TYPE",
    choices = { "asm", "obj", "hsaco", "bin", "null" },
    help = "asm, obj, hsaco, bin or null; by default the extension of -o decides",
  },
  command.flags.show_encoding,
  command.flags.addresses,
  { name = "annotate", help = "show each instruction's source line, and in a kernel its names and live VGPRs" },
  { name = "g", help = "give an object or a code object a DWARF line table" },
  { name = "disassemble", help = "read bytes written as numbers, such as 0x01 0x02 0x05 0x80, and list them" },
  { name = "I", value = "FOLDER", many = true, joined = true, help = "search here for .include and require" },
  { name = "defsym", value = "NAME=VALUE", many = true, help = "define a symbol" },
  { name = "D", value = "NAME[=VALUE]", many = true, joined = true, help = "give scripts a value in params" },
  { name = "params", value = "JSON", help = "give scripts the members of an object in params, each with its type" },
  { name = "allow-system", help = "let scripts run programs, write files and load installed modules" },
  { name = "script-memory", value = "MIB", help = "the memory that scripts may hold: 512 by default, 0 for no limit" },
  { name = "script-seconds", value = "N", help = "the processor time for scripts: 8 by default, 0 for no limit" },
  { name = "amdhsa-code-object-version", value = "N", choices = VERSIONS, help = "4, 5 or 6, unless the source says" },
  { name = "legacy-altmacro", help = "under .altmacro, replace only \\name, as LLVM 14 does" },

  { name = "Wa,", value = "FLAG,...", many = true, joined = true, optional = true, help = "as -Wa,-defsym,NAME=VALUE" },
  {
    name = "W",
    value = "NAME",
    many = true,
    joined = true,
    optional = true,
    help = "also -Wno-NAME, -Wall, -Wextra, -Werror; see -Whelp",
  },
  { name = "no-fold", help = "report each repeat of a hazard or a missing wait in a kernel" },
  { name = "no-warn", help = "print no warnings" },
  { name = "w", help = "as -no-warn" },
  { name = "fatal-warnings", help = "make warnings errors, as -Werror does" },

  { name = "MD", help = "write a depfile, named as the output but with .d" },
  { name = "MMD", help = "as -MD" },
  { name = "MF", value = "FILE", joined = true, help = "write the depfile here" },
  { name = "MT", value = "TARGET", many = true, joined = true, help = "the depfile's target, if not the output" },
  { name = "MP", help = "give each included file an empty rule in the depfile" },

  { name = "x", value = "assembler", joined = true, help = "act as clang: write a code object, by default a.out" },
  { name = "c", help = "act as clang, and write an object" },
  { name = "target", value = "TRIPLE", help = "act as clang, for this triple" },
  { name = "mcode-object-version", value = "N", choices = VERSIONS, help = "as -amdhsa-code-object-version" },
  { name = "mwavefrontsize64", negatable = true, help = "as -mattr=+wavefrontsize64" },
  { name = "mcumode", negatable = true, help = "as -mattr=+cumode" },
  { name = "mtgsplit", negatable = true, help = "as -mattr=+tgsplit" },
  { name = "nogpulib", help = "has no effect, as when clang assembles" },
  { name = "O", value = "LEVEL", joined = true, optional = true, help = "has no effect, as when clang assembles" },
}

local OUTPUT_FLAGS = " o filetype show-encoding addresses annotate g disassemble MD MMD MF MT MP "

---Adds to another command's flags those that do not concern what the assembler writes.
---@param flags tideasm.Flag[]
---@return tideasm.Flag[]
local function with_source_flags(flags)
  for _, flag in ipairs(FLAGS) do
    flags[#flags + 1] = not OUTPUT_FLAGS:find(" " .. flag.name .. " ", 1, true) and flag or nil
  end
  return flags
end

return { all = FLAGS, with_source_flags = with_source_flags }
