-- The flags of the command without a name, some of which other commands take for a source.

local command = require "tideasm.cli.command"
local foreign = require("tideasm.cli.foreign_flags").assembler

local VERSIONS, DWARF_VERSIONS = { "4", "5", "6" }, { "2", "3", "4", "5" }

---@param given table
---@param word string
local function keep_for_linker(given, word)
  given.for_linker = given.for_linker or {}
  table.insert(given.for_linker, { text = word, inputs = #given })
end

---@param given table
---@param list string
local function keep_list_for_linker(given, list)
  for word in list:gmatch "[^,]+" do
    keep_for_linker(given, word)
  end
end

---@param given table
local function drop_debug(given)
  given.g = nil
end

---@param given table
---@param version string
local function keep_debug_version(given, version)
  given.g, given["dwarf-version"] = true, version
end

---@param given table
---@param count string
local function keep_jobs(given, count)
  if not count:find "^0*[1-9]%d?%d?%d?%d?%d?$" then
    command.fail(command.BAD_USAGE, "-j cannot be '%s'; it takes a number from 1 to 999999", count)
  end
  given.j = tonumber(count)
end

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
  {
    name = "j",
    value = "N",
    joined = true,
    keep = keep_jobs,
    help = "how many sources are assembled at once; all cores by default",
  },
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

  { name = "g", help = "give an object or a code object its source lines and labels, in DWARF" },
  { name = "g0", keep = drop_debug, help = "take back an earlier -g" },
  {
    name = "gdwarf-",
    value = "N",
    choices = DWARF_VERSIONS,
    joined = true,
    optional = true,
    keep = keep_debug_version,
    help = "as -g -dwarf-version=N",
  },
  { name = "dwarf-version", value = "N", choices = DWARF_VERSIONS, help = "2 to 5; 4 by default" },
  { name = "fdebug-prefix-map", value = "OLD=NEW", many = true, help = "in DWARF, replace the start of a path" },
  { name = "fdebug-compilation-dir", value = "FOLDER", help = "in DWARF, state this as the current folder" },
  { name = "main-file-name", value = "NAME", help = "in DWARF, state this as the input's name" },

  {
    name = "Wl,",
    value = "FLAG,...",
    joined = true,
    optional = true,
    keep = keep_list_for_linker,
    help = "flags of ld.lld, as -Wl,--build-id",
  },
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
  { name = "mxnack", negatable = true, help = "as -mattr=+xnack" },
  { name = "msram-ecc", negatable = true, help = "as -mattr=+sramecc" },
  { name = "shared", help = "write a code object, whatever the output's name" },
  { name = "Xlinker", value = "FLAG", keep = keep_for_linker, help = "as -Wl,FLAG" },
  { name = "Xassembler", value = "FLAG", many = true, help = "as -Wa,FLAG" },
  { name = "Xclangas", value = "FLAG", many = true, help = "as -Xclangas -target-feature -Xclangas +real-true16" },
  { name = "mllvm", value = "FLAG", many = true, help = "as -mllvm -amdhsa-code-object-version=5" },
  { name = "nogpulib", help = "has no effect, as when clang assembles" },
  { name = "O", value = "LEVEL", joined = true, optional = true, help = "has no effect, as when clang assembles" },
}

local OUTPUT_FLAGS = " o filetype show-encoding addresses annotate j disassemble MD MMD MF MT MP shared "
  .. "g g0 gdwarf- dwarf-version fdebug-prefix-map fdebug-compilation-dir main-file-name "

---Adds to another command's flags those that do not concern what the assembler writes.
---@param flags tideasm.Flags
---@return tideasm.Flags
local function with_source_flags(flags)
  flags.foreign = foreign
  for _, flag in ipairs(FLAGS) do
    flags[#flags + 1] = not OUTPUT_FLAGS:find(" " .. flag.name .. " ", 1, true) and flag or nil
  end
  return flags
end

return { all = { foreign = foreign, table.unpack(FLAGS) }, with_source_flags = with_source_flags }
