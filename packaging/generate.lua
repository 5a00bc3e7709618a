-- Writes the man page, a shell's completion, the editor's definitions or the tables of rules, from a built module.
-- usage: lua5.4 packaging/generate.lua NATIVE.so man|bash|zsh|instructions|rule_tables PATH
package.path = arg[0]:gsub("packaging/generate%.lua$", "?.lua;") .. package.path

local native, name, path = table.unpack(arg)
assert(path, "usage: generate.lua NATIVE.so NAME PATH")
assert(package.loadlib(native, "luaopen_tideasm_native"))()
require("packaging." .. name)(path)
