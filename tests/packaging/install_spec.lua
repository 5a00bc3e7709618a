local command = require "tests.support.command"

local function read(path)
  local file <close> = assert(io.open(path))
  return file:read "a"
end

local function output(lines, files)
  local run = command.shell(lines, files)
  assert(run.status == 0 and run.stderr == "", ("status %d: %s"):format(run.status, run.stderr))
  return run.stdout
end

local function words(text)
  local list = {}
  for word in text:gmatch "%S+" do
    table.insert(list, word)
  end
  table.sort(list)
  return list
end

-- It installs what `make test` has built, and builds nothing.
local pwd <close> = assert(io.popen "pwd")
local LINE = [[MAKEFLAGS= make -s -C 'SOURCE' BUILD='OUT' -o all -o 'OUT/tests/support/host' CFLAGS="$TIDEASM_CC" ]]
local MAKE = LINE:gsub("%u+", { SOURCE = pwd:read "l", OUT = command.path:match "^(.*)/" })

describe("make install", function()
  local top, prefix

  setup(function()
    top = output("mktemp -d"):gsub("\n", "")
    prefix = top .. "/a prefix"
    output(("umask 077; %s install PREFIX='%s'"):format(MAKE, prefix))
  end)

  teardown(function()
    output(("rm -r '%s'"):format(top))
  end)

  local function with_prefix(lines, files)
    return output(("prefix='%s'; PATH=$prefix/bin:$PATH\n%s"):format(prefix, lines), files)
  end

  it("serves the command, Lua and C from another folder", function()
    local lines = [[
      export LUA_PATH_5_4="$prefix/share/lua/5.4/?.lua" LUA_CPATH_5_4="$prefix/lib/lua/5.4/?.so"
      export PKG_CONFIG_PATH="$prefix/lib/pkgconfig" LD_LIBRARY_PATH="$prefix/lib" ASAN_OPTIONS=detect_leaks=0
      echo s_endpgm | "$prefix/bin/tideasm" -mcpu=gfx900 -filetype=bin | od -An -tx1
      LD_PRELOAD="$(ldd "$prefix/lib/libtideasm.so" | awk '/libasan/ { print $3 }')" \
        lua5.4 user.lua
      eval "${TIDEASM_CC:-cc} user.c $(pkg-config --cflags --libs tideasm)" && ./a.out
    ]]
    local program = "#include <tideasm.h>\nint main(void) { tideasm_free(tideasm_new()); }\n"
    local host = [[
      local unit = require("tideasm").new { cpu = "gfx900" }
      print(#unit:asm("s_nop 0"):output "bin", #require("tideasm.sim").buffer("u8", 3))
    ]]
    assert.equal(" 00 00 81 bf\n4\t3\n", with_prefix(lines, { ["user.c"] = program, ["user.lua"] = host }))
  end)

  it("lets everyone read what it installs, whatever the umask", function()
    assert.equal("", with_prefix 'find "$prefix" ! -perm -444')
  end)

  it("puts all under DESTDIR, names none of it there, and is undone by make uninstall", function()
    local variables = ' DESTDIR="$PWD/root" PREFIX=/opt/t LIBDIR=/opt/t/lib64'
    local run = command.shell(table.concat({
      MAKE .. "install" .. variables,
      "test -f root/opt/t/share/man/man1/tideasm.1 -a -f root/opt/t/lib64/lua/5.4/tideasm/native.so",
      "grep -e ^prefix -e ^libdir root/opt/t/lib64/pkgconfig/tideasm.pc",
      "echo kept > root/opt/t/bin/other",
      MAKE .. "uninstall" .. variables,
      "find root -name '*tideasm*'",
    }, " && "))
    assert.equal("prefix=/opt/t\nlibdir=${prefix}/lib64\n", run.stdout .. run.stderr)
    assert.same({ ["root/opt/t/bin/other"] = "kept\n" }, run.files)
  end)

  ---What bash offers at the end of a line, in place of the text after its last space, = or :.
  local function completions(line)
    local script = 'source "$0"; COMP_LINE=$1 COMP_POINT=${#1}; _tideasm tideasm "${1##*[ =:]}"; echo "${COMPREPLY[@]}"'
    return words(
      with_prefix(("bash -c '%s' \"$prefix/share/bash-completion/completions/tideasm\" '%s'"):format(script, line))
    )
  end

  it("has each flag of each command in the man page and both completions", function()
    local man = read(prefix .. "/share/man/man1/tideasm.1"):gsub("\\%-", "-"):gsub("\\%(aq", "'"):gsub("\\e", "\\")
    local zsh = read(prefix .. "/share/zsh/site-functions/_tideasm")
    for _, name in ipairs { "assemble", "check", "disasm", "estimate", "gen", "info" } do
      local start = name == "assemble" and "tideasm " or "tideasm " .. name .. " "
      local bash = " " .. table.concat(completions(start .. "-"), " ")
      local branch, count = zsh:match("\n  " .. name .. "%) flags=%((.-)\n  %)"), 0
      for flag, help in output(start .. "-help"):gmatch "\n  (%-[^%s=]+)[^\n]-  +([^\n]+)" do
        local word = flag:gsub("%[no%-%]", "no-"):gsub("^(%-[OW][al]?,?)%u.*", "%1"):gsub("%-N$", "-")
        assert(man:find(help, 1, true), help)
        assert.matches(" " .. word, bash, 1, true)
        assert.matches("'%*?" .. word:gsub("%p", "%%%0") .. "[=+-]?%[", branch)
        count = count + 1
      end
      assert.is_true(count >= 4)
    end
  end)

  it("completes commands, flags and their values in bash", function()
    for line, offered in pairs {
      ["tideasm dis"] = "disasm",
      ["tideasm --filet"] = "--filetype=",
      ["tideasm -filetype=h"] = "hsaco",
      ["tideasm k.s --filetype o"] = "obj",
      ["tideasm check -mcpu=gfx120"] = "gfx1200 gfx1201",
      ["tideasm -mattr=+cumode,-xn"] = "+cumode,-xnack",
      ["tideasm -Wno-missing-w"] = "-Wno-missing-wait",
      ["tideasm disasm -filet"] = "",
      ["tideasm -o dis"] = "",
      ["tideasm gen -kind=r"] = "refusals",
      ["tideasm info -mcpu=gfx900 s_and_b"] = "s_and_b32 s_and_b64",
    } do
      assert.same(words(offered), completions(line), line)
    end
  end)

  it("defines every mnemonic for an editor, in files that are small enough for it", function()
    local folder, defined = prefix .. "/share/tideasm/luals/", {}
    for name in output(("ls '%s'"):format(folder)):gmatch "(%S+%.lua)" do
      local text = read(folder .. name)
      assert.is_true(#text < 500000)
      assert(load(text, name, "t", defined))()
    end
    for _, cpu in ipairs { "gfx600", "gfx950", "gfx1030", "gfx1250" } do
      for mnemonic in output("tideasm info -mcpu=" .. cpu):gmatch "%S+" do
        assert(type(defined[mnemonic]) == "function", mnemonic)
      end
    end
  end)

  it("gives Vim, Neovim and VS Code their files, with every mnemonic and directive", function()
    local syntax = read(prefix .. "/share/tideasm/vim/syntax/tideasm.vim")
    local mnemonics = syntax:match "keyword tideasmMnemonic contained([^\n]*)" .. " "
    for mnemonic in output("tideasm info -mcpu=gfx600; tideasm info -mcpu=gfx1250"):gmatch "%S+" do
      assert(mnemonics:find(" " .. mnemonic .. " ", 1, true), mnemonic)
    end
    for _, directive in ipairs { "p2align", "elseif", "amdhsa_next_free_vgpr" } do
      assert.matches("\\|" .. directive .. "\\|", syntax, 1, true)
    end
    local lines = [[
      for folder in vim/vimfiles nvim/site; do
        diff -r "$prefix/share/tideasm/vim" "$prefix/share/$folder/pack/tideasm/start/tideasm"
      done
      python3 -m zipfile -e "$prefix/share/tideasm/tideasm.vsix" . && python3 named.py
    ]]
    local named = table.concat({
      "import json, os",
      "os.chdir('extension')",
      "parts = json.load(open('package.json'))['contributes']",
      "print(json.load(open(parts['grammars'][0]['path']))['scopeName'], parts['problemMatchers'][0]['name'])",
      "print(json.load(open(parts['languages'][0]['configuration']))['comments']['lineComment'])",
    }, "\n")
    assert.equal("source.tideasm tideasm\n//\n", with_prefix(lines, { ["named.py"] = named }))
  end)

  it("has the names of tideasm.std in packaging/luals/std.lua, and no others", function()
    local text = read(prefix .. "/share/tideasm/luals/tideasm/std.lua"):match "@class tideasm.std\n.*"
    local defined = {}
    for name in text:gsub("function std%.", "@field "):gmatch "@field ([%w_]+)" do
      table.insert(defined, name)
    end
    table.sort(defined)
    local script = { ["names.lua"] = 'for name in pairs(require "tideasm.std") do print(name) end' }
    assert.same(words(output("tideasm -mcpu=gfx900 -filetype=null names.lua 2>&1", script)), defined)
  end)
end)
