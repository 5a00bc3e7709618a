-- The plugin for Vim and Neovim.

local template = require "packaging.template"
local words = require "packaging.editors.words"

---@param folder string  which has a folder for each part
return function(folder)
  local values = {
    MNEMONICS = table.concat(words.mnemonics, " "),
    REGISTERS = table.concat(words.registers, " "),
    TERMS = table.concat(words.terms, " "),
    BRANCHES = table.concat(words.branches, " "),
    FLAGS = table.concat(words.flags, [[\|]]),
    MODIFIERS = table.concat(words.modifiers, [[\|]]),
    DIRECTIVES = table.concat(words.directives, [[\|]]):gsub("%.", [[\.]]),
  }
  for _, part in ipairs { "autoload", "compiler", "ftdetect", "ftplugin", "syntax" } do
    template.fill(("editors/vim/%s.vim.in"):format(part), values, ("%s/%s/tideasm.vim"):format(folder, part))
  end
end
