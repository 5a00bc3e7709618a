-- The flags of llvm-mc, clang and ld.lld that are not among our own. docs/compatibility.md lists them.
--
-- A row starts with their names, without the dashes. `NAME=` takes a value, after = or as the next word; `NAME=VALUE`
-- is that value alone; and `NAME*` is any flag that starts so.

local command = require "tideasm.cli.command"

---@class tideasm.ForeignFlag
---@field as string?  it is another name of this flag of ours
---@field refused string?  why. With neither field it has no effect.

local NO_DWARF = "debug information is plain 32-bit DWARF, in the output itself"
local NO_V3 = "code objects of versions 2 and 3 are not written; see -mcode-object-version"
local ONE_LISTING = "a listing has one form; -show-encoding and -annotate add to it"
local SHARED = "what is linked is a code object, which is a shared library"
local WHOLE_OUTPUT = "every section and symbol is kept"

-- stylua: ignore
local ASSEMBLER = {
  { "g1 g2 g3 ggdb ggdb1 ggdb2 ggdb3 glldb gdwarf gline-tables-only gmlt", as = "g" },
  { "ggdb0", as = "g0" },
  { "ffile-prefix-map=", as = "fdebug-prefix-map" },
  { "ffile-compilation-dir=", as = "fdebug-compilation-dir" },

  -- These change nothing in what is assembled for a GPU.
  { "fPIC fpic fPIE fpie fno-PIC fno-pic fno-PIE fno-pie position-independent large-code-model" },
  -- These choose what happens anyway.
  { "assemble integrated-as fintegrated-as fuse-ld=lld gdwarf32 gz=none compress-debug-sections=none" },
  { "output-asm-variant=0" },
  -- Nothing else is run, and no library is searched for.
  { "pipe no-canonical-prefixes rocm-path=* rocm-device-lib-path=* L= L*" },
  { "nostdlib nostartfiles nodefaultlibs nogpuinc" },
  -- These are for a compiler, or for other machines.
  { "std=* fvisibility=* ffunction-sections fdata-sections fmacro-prefix-map=* Xclang= Wp,*" },
  { "print-imm-hex no-exec-stack no-deprecated-warn no-type-check" },
  -- No flag is reported as unused, and colour follows the terminal and NO_COLOR.
  { "Qunused-arguments color color=* fcolor-diagnostics fno-color-diagnostics" },
  { "fdiagnostics-color fdiagnostics-color=*" },

  { "comment-column=", refused = "a listing's comments start at a fixed column" },
  { "preserve-comments", refused = "a listing has no comments of the source; -annotate gives each line's place in it" },
  { "show-inst show-inst-operands as-lex", refused = "it shows LLVM's inner state" },
  { "mdis cdis M= output-asm-variant=", refused = ONE_LISTING },
  { "hex", refused = "-disassemble reads bytes such as 0x01, and 'tideasm disasm' reads a binary file" },
  { "masm-integers masm-hexfloats motorola-integers", refused = "numbers are written as for GNU as" },
  { "n", refused = "a source starts in .text" },
  { "runs=", refused = "it times LLVM" },
  { "validate-cfi", refused = "call frames are not checked against the code" },
  { "save-temp-labels", refused = "an object has no .L labels" },
  { "mc-relax-all mrelax-all", refused = "only the branches that need it are padded" },
  { "help-hidden help-list help-list-hidden", refused = "-help lists all options" },
  { "dwarf64 gdwarf64 gz gz=* compress-debug-sections compress-debug-sections=*", refused = NO_DWARF },
  { "split-dwarf-file= gsplit-dwarf gsplit-dwarf=*", refused = NO_DWARF },
  { "mcode-object-v3 mno-code-object-v3", refused = NO_V3 },
  { "offload-arch= march=", refused = "name the processor with -mcpu" },
  { "E S save-temps save-temps=*", refused = "there is one stage; -filetype=asm writes the source with all expanded" },
  { "v ###", refused = "no other program is run; -version prints the version" },
  { "fuse-ld= ld-path= no-integrated-as fno-integrated-as", refused = "no other program is run" },
  { "static r", refused = SHARED },
  { "build-id build-id=* whole-archive no-whole-archive no-undefined z=", refused = "put -Wl, before a linker's flag" },
}

-- stylua: ignore
local LINKER = {
  -- These choose what happens anyway.
  { "shared Bshareable no-gc-sections m=elf64_amdgpu z=noexecstack" },
  -- They concern libraries and bitcode that are not read, or only the linker's speed and messages.
  { "start-group end-group ( ) as-needed no-as-needed allow-shlib-undefined no-allow-shlib-undefined L= L*" },
  { "plugin-opt= O0 O1 threads= color-diagnostics color-diagnostics=* no-color-diagnostics" },

  { "gc-sections s strip-all S strip-debug x discard-all icf=", refused = WHOLE_OUTPUT },
  { "r relocatable static", refused = SHARED },
  { "T= script= version-script=", refused = "scripts for a linker are not read" },
  { "l= library= l*", refused = "no library is searched for; give the archive's path" },
  { "allow-multiple-definition z=muldefs", refused = "a symbol has one definition, unless the others are weak" },
}

---@class tideasm.ForeignFlags
---@field by_name table<string, tideasm.ForeignFlag>  as the rows spell it
---@field prefixes string[]
local Foreign = {}
Foreign.__index = Foreign

---@param rows table[]
---@return tideasm.ForeignFlags
local function index(rows)
  local by_name, prefixes = {}, {}
  for _, row in ipairs(rows) do
    for name in row[1]:gmatch "%S+" do
      by_name[name], prefixes[#prefixes + 1] = row, name:match "^(.*)%*$"
    end
  end
  return setmetatable({ by_name = by_name, prefixes = prefixes }, Foreign)
end

---@param word string  without its dashes
---@param take fun(): string?  gives the next word, if the flag needs it
---@return tideasm.ForeignFlag?
---@return string? value
function Foreign:find(word, take)
  local by_name, name, value = self.by_name, word:match "^([^=]*)=(.*)$"
  if not name and by_name[word] then
    return by_name[word]
  elseif not name and by_name[word .. "="] then
    name, value = word, take()
    if not (value or by_name[word .. "="].refused) then
      command.fail(command.BAD_USAGE, "-%s needs a value", word)
    end
  end
  local row = name and (value and by_name[name .. "=" .. value] or by_name[name .. "="])
  if row then
    return row, value
  end
  for _, prefix in ipairs(self.prefixes) do
    if word:sub(1, #prefix) == prefix then
      return by_name[prefix .. "*"]
    end
  end
end

return { assembler = index(ASSEMBLER), linker = index(LINKER) }
