-- The editors' files in Vim, in Neovim and in VS Code's tokenizer. `make test-editors` installs them and runs this.

local command = require "tests.support.command"
local sample = require "tests.editors.sample"

local PREFIX = command.path:match "^.*/" .. "editors"
local pwd <close> = assert(io.popen "pwd")
local VSCODE = ("python3 -m zipfile -e '%s/share/tideasm/tideasm.vsix' . && "):format(PREFIX)
  .. ("NODE_PATH='%s/node_modules' node '%s/tests/editors/vscode.js' extension "):format(PREFIX, pwd:read "l")

-- What a piece of the sample is: Vim's group after "tideasm", and the start of VS Code's scope. Each may list several.
local KINDS = {
  argument = { "Argument", "variable.parameter" },
  assigned = { "Assigned", "variable.other" },
  call = { "Function", "support.function" },
  comment = { "Comment HashComment", "comment" },
  delimiter = { "Delimiter", "punctuation.definition.template-expression" },
  directive = { "Directive", "keyword.control.directive" },
  key = { "YamlKey", "entity.name.tag" },
  label = { "Definition", "entity.name.function.label" },
  lua_comment = { "LuaComment", "comment.line.double-dash.lua comment.block.lua" },
  lua_constant = { "LuaConstant", "constant.language.lua" },
  lua_keyword = { "LuaKeyword", "keyword.control.lua" },
  lua_number = { "LuaNumber", "constant.numeric.float.lua constant.numeric.integer.lua" },
  lua_string = { "LuaString LuaLongString", "string.quoted" },
  macro = { "Call", "entity.name.function.macro" },
  mnemonic = { "Mnemonic Branch", "keyword.other.mnemonic" },
  modifier = { "Modifier Flag", "storage.modifier" },
  number = { "Number", "constant.numeric.tideasm" },
  plain = { "Values Operands Metadata", "source.tideasm meta.embedded.block.yaml" },
  reference = { "Label", "entity.name.label" },
  register = { "Register", "variable.language.register" },
  string = { "String", "string.quoted" },
  term = { "Term", "support.constant" },
  yaml_comment = { "YamlComment", "comment" },
  yaml_constant = { "YamlConstant", "constant.language" },
  yaml_number = { "YamlNumber", "constant.numeric" },
  yaml_string = { "YamlString", "string.quoted" },
}

local function output(lines, files)
  local run = command.shell(lines, files)
  assert(run.status == 0 and run.stderr == "", ("status %d: %s"):format(run.status, run.stderr))
  return run.stdout
end

local function split(text, pattern)
  local list = {}
  for item in text:gmatch(pattern) do
    table.insert(list, item)
  end
  return list
end

local page <close> = assert(io.open "docs/editors.md")
local RECIPES = {}
for name, block in page:read("a"):gmatch "```%w+ file=(%S+)\n(.-\n)```" do
  RECIPES[name] = block
end

local function with_recipes(files)
  local all = {}
  for _, each in ipairs { RECIPES, files } do
    for path, text in pairs(each) do
      all[path] = text
    end
  end
  return all
end

---An editor with the package installed under `folder`, and the manual's vimrc.
local function vim(program, folder)
  local editor = { column = 1 }

  ---The lines that a script leaves in the list `out`.
  function editor.run(script, files, arguments)
    files = with_recipes(files)
    files.vimrc = ("set packpath=%s/share/%s\nfiletype plugin on\nsyntax on\n%s"):format(PREFIX, folder, files.vimrc)
    files.script = ("let out = []\n%s\ncall writefile(out + split(v:errmsg, '\\n'), 'out')\nqall!\n"):format(script)
    return output(
      ("%s -N -n -i NONE -u vimrc -es -S script %s >log 2>&1; cat out"):format(program, arguments or ""),
      files
    )
  end

  function editor.kinds(source, first)
    local script = [[
      edit k.s | set filetype=tideasm
      for row in range(%d, line('$'))
        let groups = map(range(1, len(getline(row))), "synIDattr(synID(row, v:val, 1), 'name')[7:] . '.'")
        call add(out, join(groups))
      endfor]]
    return editor.run(script:format(first), { ["k.s"] = source })
  end

  function editor.detect(names, files)
    local script = [[
      for name in argv()
        execute 'edit' name
        let out += &filetype ==# 'tideasm' ? [name . ' tideasm'] : []
      endfor]]
    return editor.run(script, files, names)
  end

  function editor.problems(path, files)
    local script = [[
      execute 'edit' fnameescape("%s") | compiler tideasm | silent make!
      for e in getqflist()
        call add(out, join([e.bufnr ? bufname(e.bufnr) : '', e.lnum, e.col, e.type, e.text], '|'))
      endfor]]
    return editor.run(script:format(path), files)
  end

  return editor
end

local vscode = { column = 2 }

function vscode.kinds(source, first)
  return output(("%s scopes k.s | tail -n +%d"):format(VSCODE, first), { ["k.s"] = source })
end

function vscode.detect(names, files)
  return output(VSCODE .. "detect " .. names, files)
end

function vscode.problems(path, files)
  return output(('%s task tasks.json "%s"'):format(VSCODE, path), with_recipes(files))
end

---The pieces that the editor takes for something else, among lines like the sample's that follow `before`.
local function mistakes(editor, lines, before)
  local texts, wrong = {}, {}
  for index, line in ipairs(lines) do
    texts[index] = line[1] .. "\n"
  end
  before = before or ""
  local rows = split(editor.kinds(before .. table.concat(texts), #split(before, "\n") + 1), "(.-)\n")
  for index, line in ipairs(lines) do
    local found = split(rows[index], "%S+")
    for kind, pieces in pairs(line) do
      for _, piece in ipairs(kind ~= 1 and pieces or {}) do
        local from, to = assert(line[1]:find(piece, 1, true))
        for at = from, to do
          local is_right = false
          for start in KINDS[kind][editor.column]:gmatch "%S+" do
            is_right = is_right or (found[at] .. "."):find(start .. ".", 1, true) == 1
          end
          if not is_right then
            table.insert(wrong, ("%s: %s is %s, not %s"):format(line[1], piece, found[at], kind))
            break
          end
        end
      end
    end
  end
  return wrong
end

local PROJECT = {
  ["my kernels/it's a.s"] = table.concat({
    '.include "the macros.inc"',
    "\ts_load_dword s0, s[0:1], 0",
    "\ts_mov_b32 s1, s0 ; was k.s:9:9: error: no diagnostic",
    "\ts_endpgm",
  }, "\n"),
  ["include/the macros.inc"] = '.macro pair a\n  .byte \\a\n.endm\n .warning "see b.s:1:2: error: x"\n',
  ["bad one.s"] = '.include "the macros.inc"\n  pair 300\n',
  ["gen.lua"] = "s_nop(0)\n  error 'stop'\n",
}

local INCLUDED = "include/the macros.inc|4|2|w|see b.s:1:2: error: x [-Wuser]\n%s|1|1|n|in the file included here\n"

local editors = { Vim = vim("vim", "vim/vimfiles"), Neovim = vim("nvim", "nvim/site"), ["VS Code"] = vscode }

for name, editor in pairs(editors) do
  describe(name, function()
    it("takes each piece of the sample for what it is", function()
      assert.same({}, mistakes(editor, sample))
    end)

    it("knows every mnemonic and every directive", function()
      local lines, seen = {}, {}
      local listed = output "for cpu in gfx600 gfx803 gfx950 gfx1030 gfx1151 gfx1250; do tideasm info -mcpu=$cpu; done"
      for mnemonic in (listed .. " s_nop_e32 v_add_f32_e64_dpp v_mov_b32_sdwa"):gmatch "%S+" do
        lines[#lines + 1], seen[mnemonic] = not seen[mnemonic] and { mnemonic, mnemonic = { mnemonic } } or nil, true
      end
      local table_file <close> = assert(io.open "lua/tideasm/directives/init.lua")
      for directive in table_file:read("a"):gmatch '"(%.[%w_.]*%w)"' do
        table.insert(lines, { directive, directive = { directive } })
        local closer = ({ [".lua"] = ".endlua", [".amdgpu_metadata"] = ".end_amdgpu_metadata" })[directive]
        lines[#lines + 1] = closer and { closer }
      end
      assert.same({}, mistakes(editor, lines))
    end)

    it("knows the language far into a long block, and after it", function()
      local lua = ".lua\n" .. ("x = 1\n"):rep(3000)
      assert.same({}, mistakes(editor, { { "for -- x", lua_keyword = { "for" } } }, lua))
      local after = lua .. ".endlua\n" .. ("s_nop 0\n"):rep(1000)
      assert.same({}, mistakes(editor, { { "for v0", macro = { "for" }, register = { "v0" } } }, after))
    end)

    it("claims the sources for AMD GPUs, and no others", function()
      local files = {
        ["a.s"] = ("; licence\n"):rep(300) .. "start: S_ENDPGM\n",
        ["b.S"] = '\t.amdgcn_target "amdgcn-amd-amdhsa--gfx900"\n',
        ["c.inc"] = ".macro clear r\n  v_mov_b32 \\r, 0\n.endm\n",
        ["d.asm"] = '.include "tideasm/std.inc"\n',
        ["x86.s"] = "# not v_mov_b32\ns_nop:\ns_branch = 1\nbuffer_size equ 4\n  exp 2\n  movl %eax, %ebx\n  ret\n",
        ["notes.txt"] = "s_endpgm\n",
      }
      local claimed = editor.detect("a.s b.S c.inc d.asm x86.s notes.txt", files)
      assert.equal("a.s tideasm\nb.S tideasm\nc.inc tideasm\nd.asm tideasm\n", claimed)
    end)

    it("lists errors, warnings and notes by the manual's recipe", function()
      assert.equal(
        INCLUDED:format "bad one.s"
          .. "include/the macros.inc|2|9|e|300 does not fit in 8 bits (-128 to 255)\n"
          .. "bad one.s|2|3|n|in macro 'pair', called here with a=300\n",
        editor.problems("bad one.s", PROJECT)
      )
      assert.equal("gen.lua|2|3|e|stop\n", editor.problems("gen.lua", PROJECT))
    end)

    it("lists the checker's findings, and no quoted line", function()
      local path = "my kernels/it's a.s"
      local rest = editor.problems(path, PROJECT):sub(#INCLUDED:format(path) + 1)
      assert.matches("^" .. path .. "|3|%d+|w|[^\n]* %[%-Wmissing%-wait%]\n" .. path .. "|2|%d+|n|[^\n]*\n$", rest)
    end)

    if editor ~= vscode then
      it("lists a diagnostic that has no line", function()
        local vimrc = "let g:tideasm_flags = '-mcpu=gfx942 \"-no%|#\"'\n"
        assert.equal("|0|0|e|unknown option '-no%|#'\n", editor.problems("k.s", { ["k.s"] = "", vimrc = vimrc }))
      end)

      it("recognizes a new file when it is written, and yields to a modeline and to its option", function()
        local script = [[
          edit new.s | call setline(1, 's_endpgm') | call add(out, &filetype)
          write
          call add(out, &filetype . ' ' . &makeprg)
          set modeline | edit mode.s | call add(out, &filetype)
          let g:tideasm_detect = 0 | edit off.s | call add(out, &filetype)]]
        local files = { ["mode.s"] = "s_endpgm\n; vim: ft=nasm\n", ["off.s"] = "s_endpgm\n" }
        assert.equal(
          "asm\ntideasm tideasm check -mcpu=gfx942 -I include $* %:S\nnasm\nasm\n",
          editor.run(script, files)
        )
      end)
    end
  end)
end
