-- Holds -g against LLVM: llvm-dwarfdump verifies each object and code object, llvm-symbolizer gives the same lines as
-- for llvm-mc's, and the compilation unit is llvm-mc's. A generator must have its own Lua lines.
--
-- -kernels=FILE adds sources from a list. Each line ends with a path from its folder, a tab and flags.
require "tideasm"
local binary = require "tideasm.binary"
local command = require "tests.support.command"
local elf = require "tideasm.object.elf"

local settings = require "tests.conformance.settings" { kernels = "" }

local MC = "llvm-mc-22 -triple=amdgcn-amd-amdhsa -filetype=obj"

local SOURCES = {
  plain = ".globl _k\n_k: s_nop 0\n.Lx: s_nop 1\n1: v_mov_b32 v0, 0x1234\nend: s_endpgm\n.data\nvalue: .long 1\n",
  sections = 'a: s_nop 0\n.section .t,"ax"\nb: s_nop 1\n.section .u,"ax"\nc: .long 0\n.text\nd: s_endpgm\n',
  padded = "a: s_branch b\n.rept 63\ns_nop 0\n.endr\nb: s_nop 1\n.p2align 6\nc: s_endpgm\n",
  numbered = '.file 1 "/a/b" "c.s"\n.file 2 "/a/x/y.s"\n.loc 1 2\ns_nop 0\n.loc 2 7\ns_endpgm\n',
}
local FLAGS = {
  "",
  "-dwarf-version=3",
  "-dwarf-version=5",
  "-fdebug-prefix-map=$PWD=/src -fdebug-prefix-map=/a=/q -fdebug-prefix-map=/a/x=/r",
  "-dwarf-version=5 -fdebug-prefix-map=$PWD=. -fdebug-prefix-map=/a=/q -fdebug-prefix-map=in=out",
  "-fdebug-compilation-dir=/build -main-file-name=other.s",
}

local GENERATOR = [[
local function twice(register)
  v_mov_b32(register, 0x1234)
end
s_nop(0)
twice(v[0])
local later = capture(function()
  s_nop(1)
end)
asm "s_nop 2"
emit(later)
s_endpgm()
]]

local folder = command.shell("mktemp -d").stdout:gsub("\n", "")
local checks, failures, addresses = 0, 0, 0

---What the line prints, or nil if it fails.
local function run(format, ...)
  local pipe = assert(io.popen(("cd %s && { %s; } 2>&1"):format(folder, format:format(...))))
  local text = pipe:read "a"
  return pipe:close() and text or nil
end

local function write(name, text)
  assert(assert(io.open(folder .. "/" .. name, "wb")):write(text)):close()
end

local function expect(holds, what, problem)
  checks = checks + 1
  if not holds then
    failures = failures + 1
    print(what .. ": " .. problem)
  end
end

---What llvm-symbolizer says of each word of code.
local function symbolize(name, flags)
  local file <close> = assert(io.open(folder .. "/" .. name, "rb"))
  local words = {}
  for _, section in ipairs(assert(binary.read_elf(file:read "a")).sections) do
    for offset = 0, section.flags & elf.SHF_EXECINSTR ~= 0 and #section.bytes - 1 or -1, 4 do
      words[#words + 1] = ("%#x\n"):format(section.address + offset)
    end
  end
  write("addresses", table.concat(words))
  addresses = addresses + #words
  return assert(run("llvm-symbolizer-22 --functions=none %s --obj=%s <addresses", flags or "", name))
end

local function build(what, input, flags)
  for _, output in ipairs { "ours.o", "ours.co" } do
    assert(run("%s -g -w %s %s -o %s", command.path, flags, input, output), what .. ": tideasm fails")
    expect(run("llvm-dwarfdump-22 --verify %s", output), what, output .. " does not verify")
  end
end

---The unit, but for its producer and what the length of that shifts.
local function unit_of(name)
  local text = assert(run("llvm-dwarfdump-22 --debug-info --debug-abbrev --debug-aranges --debug-ranges %s", name))
  return (
    text
      :gsub("^[^\n]*", "")
      :gsub("[^\n]*DW_AT_producer\t%([^\n]*", "")
      :gsub("\n0x%x+:[^\n]-length = 0x%x+", "")
      :gsub("next unit at 0x%x+", "")
      :gsub("\n0x%x+:", "\n")
  )
end

---llvm-mc gives the lines of an included file the name of the main one, and its last line a number in the wrong file.
local function agree(ours, theirs)
  local next_theirs, excused, excused_line = theirs:gmatch "([^\n]*):(%d+):%d+", nil, nil
  for path, line in ours:gmatch "([^\n]*):(%d+):%d+" do
    local their_path, their_line = next_theirs()
    if path == excused and line ~= excused_line or line ~= their_line and path == their_path then
      return false
    elseif line ~= their_line or path ~= excused then
      excused, excused_line = line ~= their_line and path or nil, line
    end
  end
  return not next_theirs()
end

---@param is_whole boolean  it includes no code, and has no labels in macros, to which llvm-mc gives wrong places
local function compare(what, input, flags, is_whole)
  build(what, input, flags)
  assert(run("%s -g %s %s -o theirs.o && ld.lld-22 -shared theirs.o -o theirs.co", MC, flags, input), what)
  for _, extension in ipairs { ".o", ".co" } do
    local ours, theirs = symbolize("ours" .. extension), symbolize("theirs" .. extension)
    expect(ours == theirs or not is_whole and agree(ours, theirs), what, "the lines of the " .. extension .. " differ")
  end
  if is_whole then
    expect(unit_of "ours.o" == unit_of "theirs.o", what, "the compilation units differ")
  end
end

assert(run "mkdir in")
for name, source in pairs(SOURCES) do
  write("in/k.s", source)
  for _, flags in ipairs(FLAGS) do
    local input = flags:find "=/src" and "$PWD/in/k.s" or "in/k.s"
    compare(name .. " " .. flags, input, "-mcpu=gfx1010 " .. flags, true)
  end
end

-- llvm-mc's rows go back and forth among subsections, so the lines are stated here.
write("parts.s", ".text 2\ns_endpgm\n.text 1\ns_nop 1\n.text\ns_nop 0\n.text 1\ns_nop 2\n")
write("k.lua", GENERATOR)
for input, lines in pairs { ["parts.s"] = "6 4 8 2 ", ["k.lua"] = "4 2 2 9 7 11 " } do
  for version = 2, 5 do
    build(input, input, "-mcpu=gfx900 -dwarf-version=" .. version)
    for _, output in ipairs { "ours.o", "ours.co" } do
      local found = symbolize(output, "--basenames"):gsub(input .. ":(%d+):0%s+", "%1 ")
      expect(found == lines, input, "the lines are " .. found)
    end
  end
end

local examples = assert(io.popen "ls $PWD/examples/*gemm.lua $PWD/examples/attention.lua $PWD/examples/*.s")
for path in examples:lines() do
  build(path, path, "-mcpu=gfx942")
  local others = symbolize("ours.co"):gsub(path:gsub("%p", "%%%0") .. ":[1-9]%d*:0%s+", "")
  others = others:gsub("[^\n]*<input>:0:0%s+", "") -- the padding after the last kernel
  expect(others == "", path, "some code has no line of it: " .. others:sub(1, 100))
end
examples:close()

local root = settings.kernels:match "^.*/" or "./"
for line in settings.kernels ~= "" and io.lines(settings.kernels) or function() end do
  local path, flags = line:match "([^\t]+)\t([^\t]*)$"
  flags = flags:gsub(":(%l+)([+-])", " -mattr=%2%1") -- llvm-mc takes no target id
  compare(path, root .. path, (flags:gsub("%-I=", "-I=" .. root)), false)
end

os.execute("rm -r " .. folder)
print(("%d checks, over %d addresses: %d failed"):format(checks, addresses, failures))
os.exit(failures == 0)
