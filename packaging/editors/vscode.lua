-- The extension for VS Code, as the files of a .vsix.

local any = require "packaging.editors.alternatives"
local core = require "tideasm.core"
local grammar = require "packaging.editors.grammar"
local json = require "tideasm.json"
local template = require "packaging.template"
local words = require "packaging.editors.words"

---@param folder string
return function(folder)
  local values = { VERSION = core.version, MNEMONICS = any(words.mnemonics) }
  local function expand(name)
    return template.expand("editors/vscode/" .. name, values)
  end
  for path, text in pairs {
    ["[Content_Types].xml"] = expand "content-types.xml",
    ["extension.vsixmanifest"] = expand "manifest.xml.in",
    ["extension/package.json"] = expand "package.json.in",
    ["extension/extension.js"] = expand "extension.js.in",
    ["extension/language-configuration.json"] = expand "language-configuration.json",
    ["extension/tideasm.tmLanguage.json"] = json.encode(grammar),
    ["extension/LICENSE.txt"] = template.expand("../LICENSE", {}),
  } do
    template.write(folder .. "/" .. path, text)
  end
end
