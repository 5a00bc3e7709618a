-- Writes the man page, a shell's completion, an editor's files or the tables of rules, from a built module.
-- usage: lua5.4 packaging/generate.lua NATIVE.so man|bash|zsh|instructions|editors.vim|editors.vscode|rule_tables PATH
local root = arg[0]:match "^(.-)packaging/generate%.lua$"
package.path = ("%s?.lua;%slua/?.lua;%slua/?/init.lua;%s"):format(root, root, root, package.path)

local native, name, path = table.unpack(arg)
assert(path, "usage: generate.lua NATIVE.so NAME PATH")
assert(package.loadlib(native, "luaopen_tideasm_native"))()
require("packaging." .. name)(path)
