-- Files as people save them: their encodings, their line ends and their names.

local command = require "tests.support.command"

-- NOTE stands for the text of a comment. Each FAULT is taken out, or becomes an error.
local SOURCE = [==[
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
# NOTE
/* NOTE
*/ s_nop 1 ; NOTE
.macro step a, b=2 // NOTE
.if \a ; NOTE
s_mov_b32 s0, \b + ${1 + \a}
.endif
TEXT_FAULT
.endm
.rept 9
step 1
.endr
.lua
asm [[
s_nop 4 ; NOTE
s_nop 5
]] -- NOTE
LUA_FAULT
.endlua
.amdgpu_metadata
# NOTE
amdhsa.version:
- 1 # NOTE
- 2 ; NOTE
amdhsa.kernels: []
YAML_FAULT
.end_amdgpu_metadata
s_endpgm
]==]

local GENERATOR = [==[
#!/usr/bin/env tideasm
--[[ NOTE
]] asm [[
s_nop 4 ; NOTE
s_nop 5
]]
LUA_FAULT
s_endpgm() -- NOTE
]==]

local FAULTS = { TEXT = "s_wrong", LUA = "error 'wrong'", YAML = "wrong: [}" }
local MARK, SPACE, DASH = "\u{feff}", "\u{a0}", "\u{2013}"

-- Each is a substitution.
local WAYS = {
  ["a byte order mark"] = { "^", MARK },
  ["CRLF"] = { "\n", "\r\n" },
  ["lone CR"] = { "\n", "\r" },
  ["tabs"] = { "([%w,]) ", "%1\t" },
  ["no last line end"] = { "\n$", "" },
  ["Latin-1 in comments"] = { "NOTE", "caf\xe9 \xa0\x85\x96\xff" },
}

local ROADS = {
  { name = "a source", file = "a.s", arguments = "a.s" },
  { name = "standard input", file = "a.s", arguments = "< a.s" },
  { name = "an included file", file = "a.s", arguments = "-mcpu=gfx900 main.s" },
  { name = "a generator", file = "a.lua", arguments = "-mcpu=gfx900 a.lua" },
  { name = "a required file", file = "a.lua", arguments = "-mcpu=gfx900 main.lua" },
}

local function travel(road, text)
  local files = { [road.file] = text, ["main.s"] = '.include "a.s"', ["main.lua"] = 'require "a"' }
  return command.run("-filetype=obj " .. road.arguments, files)
end

local function error_lines(run)
  local lines, seen = {}, {}
  for line in run.stderr:gmatch ":(%d+):%d+: error" do
    lines[#lines + 1], seen[line] = not seen[line] and tonumber(line) or nil, true
  end
  return lines
end

local function widened(text, before, after)
  return (text:gsub(".", function(character)
    return before .. character .. after
  end))
end

for _, road in ipairs(ROADS) do
  describe(road.name, function()
    local is_lua = road.file == "a.lua"
    local text = is_lua and GENERATOR or SOURCE
    local sound, faulty = text:gsub("%u+_FAULT", ""), text:gsub("(%u+)_FAULT", FAULTS)
    local plain = travel(road, sound)

    for way, change in pairs(WAYS) do
      it("means the same with " .. way, function()
        local run = travel(road, (sound:gsub(table.unpack(change))))
        assert.same({ 0, "", plain.stdout }, { run.status, run.stderr, run.stdout })
        run = travel(road, (faulty:gsub(table.unpack(change))))
        assert.same(is_lua and { 7 } or { 9, 19, 27 }, error_lines(run))
        assert.not_matches("line holds", run.stderr)
      end)
    end

    it("is refused by name if it is no text that can be read", function()
      for bytes, cause in pairs {
        ["\xff\xfe" .. widened(sound, "", "\0")] = "text in UTF-16",
        [widened(sound, "\0", "")] = "text in UTF-16",
        ["\xff\xfe\0\0" .. widened(sound, "", "\0\0\0")] = "text in UTF-32",
        [plain.stdout] = "an ELF file",
      } do
        local run = travel(road, bytes)
        assert.matches(cause, run.stderr, 1, true)
        assert.same({ 1, 1 }, { run.status, select(2, run.stderr:gsub("error:", "")) })
      end
    end)
  end)
end

describe("a generator", function()
  it("may have its extension in capitals", function()
    local run = command.run("-mcpu=gfx900 GEN.LUA", { ["GEN.LUA"] = "s_nop(1 + 2)" })
    assert.matches("s_nop 3", run.stdout)
  end)

  it("that was saved with terminal colours has an error at its line", function()
    local run = command.run("-mcpu=gfx900 in.lua", { ["in.lua"] = "\27[1ms_nop(0)" })
    assert.matches("^in.lua:1:%d+: error", run.stderr)
  end)
end)

describe("a pasted character", function()
  local NO_BREAK, TYPOGRAPHIC = "a no-break space (U+00A0)", "a typographic dash (U+2013)"
  for where, case in pairs {
    ["an instruction"] = { "s_mov_b32" .. SPACE .. "s0, 1", NO_BREAK },
    ["Latin-1"] = { "s_mov_b32 s0,\xa01", NO_BREAK },
    ["Windows-1252"] = { "s_mov_b32 s0, \x961", TYPOGRAPHIC },
    ["data"] = { ".long 2 " .. DASH .. " 1", TYPOGRAPHIC },
    ["place of quotes"] = { ".ascii \u{201c}a\u{201d}", "a typographic quote (U+201C)" },
    ["a section's name"] = { ".section .a" .. SPACE, NO_BREAK },
    ["files that were joined"] = { "s_nop 0\n" .. MARK .. "s_nop 0", "a byte order mark" },
    ["an argument"] = { ".macro m a\n.long \\a\n.endm\nm " .. DASH .. "1", TYPOGRAPHIC },
    ["the end of a block"] = { ".rept 2\n" .. SPACE .. ".endr", "the one in line 2 follows " .. NO_BREAK },
    ["a Lua block"] = { ".lua\ns_nop(2 " .. DASH .. " 1)\n.endlua", TYPOGRAPHIC },
    ["text from Lua"] = { ".lua\nasm 's_nop " .. DASH .. "1'\n.endlua", TYPOGRAPHIC },
    ["${...}"] = { "s_nop ${2 " .. DASH .. " 1}", TYPOGRAPHIC },
    ["metadata"] = { ".amdgpu_metadata\namdhsa.version:" .. SPACE .. "[1, 2]\n.end_amdgpu_metadata", NO_BREAK },
  } do
    it("is named in " .. where, function()
      assert.matches(case[2], command.errors(case[1]):match "[^\n]*", 1, true)
    end)
  end

  it("is not blamed in a comment or a string", function()
    assert.not_matches("U%+", command.errors(('s_wrong ; %s\n.ascii "%s", 1'):format(DASH, SPACE)))
  end)
end)

describe("odd names", function()
  it("of files work, and make reads them back from the depfile", function()
    local run = command.shell(
      [[
      tideasm -mcpu=gfx900 -I 'i $x' 'a #1.s' -o 'o $#.o' -MF rules || exit
      printf '%%.o:\n\t@echo stale\n' >> rules
      touch -t 200001010000 'a #1.s' 'i $x'/*; touch -t 200101010000 'o $#.o'
      MAKEFLAGS= make -s -f rules && echo fresh && touch 'i $x/m $.lua' && MAKEFLAGS= make -s -f rules]],
      { ["a #1.s"] = '.include "b c#.inc"', ["i $x/b c#.inc"] = ".lua\nrequire 'm $'\n.endlua", ["i $x/m $.lua"] = "" }
    )
    assert.same({ "", "fresh\nstale\n" }, { run.stderr, run.stdout })
  end)

  it("and strings come back from a listing as the same object", function()
    local source = [[
      .file "a \"b\\.c"
      .section "s \"#;\\", "a"
      .globl "x y\";\\"
      "x y\";\\": .asciz "\t\n\r\"\\;//\351${"
      .quad "u #$"
      .set "v, w", 1
      .ident "q\"\n"
      .amdgpu_metadata
      amdhsa.version: [1, 2]
      amdhsa.kernels: []
      amdhsa.printf: ["a: #b", "c\n\"d\"", "it's ; // ${", " - ", "\\", "\x01", "é", !str true, "[",
        ".end_amdgpu_metadata"]
      .end_amdgpu_metadata]]
    local run = command.shell(
      "T='tideasm -mcpu=gfx900'; $T in.s -o a.o && $T in.s | $T -o b.o && cmp a.o b.o",
      { ["in.s"] = source }
    )
    assert.same({ 0, "", "" }, { run.status, run.stdout, run.stderr })
  end)
end)

describe("the output", function()
  local FILES = {
    ["in.s"] = '.include "b.inc"\n.incbin "c.bin"\n.lua\nrequire "d"\nio.open "e.txt"\n.endlua',
    ["b.inc"] = "s_nop 0",
    ["c.bin"] = "1234",
    ["d.lua"] = "s_nop(1)",
    ["e.txt"] = "e",
  }

  it("never replaces an input, under any name", function()
    for _, arguments in ipairs {
      "in.s -o b.inc",
      "in.s -o c.bin",
      "in.s -o d.lua",
      "in.s -o e.txt",
      "in.s -o soft",
      "in.s -o hard",
      "in.s -o a.o -MF b.inc",
      "-o in.s < in.s",
      "-o a.o -MF in.s < in.s",
    } do
      local run = command.shell("ln -s in.s soft; ln in.s hard; tideasm -mcpu=gfx900 " .. arguments, FILES)
      assert.matches("is also an input", run.stderr, 1, true)
      run.files.hard = nil
      assert.same(FILES, run.files)
    end
  end)

  it("is written into a pipe or a device, which stays", function()
    local run = command.shell(
      [[
      mkfifo pipe; cat pipe > got & tideasm -mcpu=gfx900 -filetype=bin in.s -o pipe; wait
      tideasm -mcpu=gfx900 in.s -o /dev/null && test -p pipe && test -c /dev/null]],
      FILES
    )
    assert.same({ 0, "\0\0\x80\xbf1234\1\0\x80\xbf" }, { run.status, run.files.got })
  end)
end)
