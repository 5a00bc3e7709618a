-- The TextMate grammar, for VS Code. Of two rules that match at one place, the earlier wins.

local any = require "packaging.editors.alternatives"
local words = require "packaging.editors.words"

local LETTER = [[(?:[\w.?@]|\$(?!\{))]]
local NAME = [[(?:[A-Za-z_.]|\$(?!\{))]] .. LETTER .. "*+"
local START, END = [[(?<![\w.$?@])]], "(?!" .. LETTER .. ")"
-- A name that macro arguments and Lua may have a part in.
local MADE = START .. "(?:" .. LETTER .. [[|\\\(\)|\\\+?|\$\{[^}]*\})++]]
local MNEMONIC = any(words.mnemonics)

-- Lua up to a closing brace that is neither in a string nor paired.
local INLINE_LUA = [[(?<lua>(?:"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?|\{\g<lua>\}?|[^{}\n])*+)]]

local YAML_START, YAML_END = [[(?<![^\s\[{,])]], [[(?=\s*(?:$|[\],};#]|//))]]

local function scope(name)
  return { name = name .. ".tideasm" }
end

local function token(name, pattern)
  return { name = name .. ".tideasm", match = pattern }
end

local function include(name)
  return { include = "#" .. name }
end

---A first word, and the rest of its line.
local function statement(name, pattern, rest)
  return { begin = pattern, beginCaptures = { ["0"] = name }, ["end"] = "$", patterns = { include(rest) } }
end

---A name with the parts that are put into it.
local function made(name)
  return { name = name .. ".tideasm", patterns = { include "substitutions" } }
end

---Lines in another language. Unlike `end`, `while` stops at the closer whatever is left open inside.
local function block(opener, closer, language, patterns)
  return {
    begin = ([[(?i)\.%s%s(?!\s*[:=])]]):format(opener, END),
    beginCaptures = { ["0"] = scope "keyword.control.directive" },
    ["while"] = ([[(?i)^(?![ \t]*\.%s%s)]]):format(closer, END),
    contentName = "meta.embedded.block." .. language,
    patterns = patterns,
  }
end

local DELIMITER = scope "punctuation.definition.template-expression"

local repository = {
  comments = {
    token("comment.line", "(?:;|//).*"),
    { name = "comment.block.tideasm", begin = [[/\*]], ["end"] = [[\*/]] },
  },
  substitutions = {
    token("variable.parameter", [[\\(?:\w+|[@+]|\(\))]]),
    {
      -- One match, so that nothing which is left open reaches the next line.
      match = [[(\$\{)(]] .. INLINE_LUA .. [[)(\})?]],
      captures = {
        ["1"] = DELIMITER,
        ["2"] = { name = "meta.embedded.line.lua", patterns = { { include = "source.lua" } } },
        ["4"] = DELIMITER,
      },
    },
  },
  values = {
    include "comments",
    include "substitutions",
    {
      name = "string.quoted.double.tideasm",
      begin = '"',
      ["end"] = '"|$',
      patterns = { token("constant.character.escape", [[\\.]]) },
    },
    token("string.quoted.single", [['(?:\\.|[^\\])']]),
    token("variable.language.register", [[(?:[vsa]|acc|ttmp)(?:\d+(?:\.[lh])?]] .. END .. [[|(?=\s*[\[\\]|\$\{))]]),
    token("variable.language.register", ([[(?:%s|attr\d+\.[xyzw])%s]]):format(any(words.registers), END)),
    token("support.constant", any(words.terms) .. END),
    token("entity.name.label", [[\d+[bf]\b]]),
    token("constant.numeric", [[0[xX][\h.]+(?:[pP][-+]?\d+)?|0[bB][01]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?]]),
    token("support.function", [[\b[A-Za-z_]\w*+(?=\()]]),
    { match = NAME }, -- so that no part of a symbol is taken for a register or a number
  },
  operands = {
    token("storage.modifier", ([[(?<=[\s,])%s(?=\s*:)]]):format(any(words.modifiers))),
    token("storage.modifier", ([[(?<=[\s,])%s\b(?=\s*(?:$|[A-Za-z;,\\$]|/[/*]))]]):format(any(words.flags))),
    {
      match = [[(?i)::\s*(]] .. any(words.halves) .. ")" .. END,
      captures = { ["1"] = scope "keyword.other.mnemonic" },
    },
    include "values",
  },
  -- The metadata is YAML with the assembler's comments.
  yaml = {
    token("comment.line", "(?:;|//|" .. YAML_START .. "#).*"),
    include "substitutions",
    token("entity.other.document", [[^\s*(?:---|\.\.\.)]]),
    token("string.quoted", YAML_START .. [['[^']*'?|"(?:\\.|[^"\\])*"?]]),
    token("entity.name.tag", YAML_START .. [[[\w.][\w.-]*+(?=\s*:(?:\s|$))]]),
    token("constant.language", YAML_START .. "(?:true|false|null)" .. YAML_END),
    token("constant.numeric", YAML_START .. [[[-+]?(?:0x\h+|\d+(?:\.\d*)?)]] .. YAML_END),
  },
}
for name, patterns in pairs(repository) do
  repository[name] = { patterns = patterns }
end

return {
  name = "tideasm",
  scopeName = "source.tideasm",
  repository = repository,
  -- Each statement takes the rest of its line, so that only a line's labels and its first word are seen here.
  patterns = {
    include "comments",
    token("comment.line", "#.*"),
    block("lua", "endlua", "lua", { { include = "source.lua" } }),
    block("amdgpu_metadata", "end_amdgpu_metadata", "yaml", { include "yaml" }),
    { match = "(?:" .. MADE .. [[|"[^"]*")\s*:]], captures = { ["0"] = made "entity.name.function.label" } },
    statement(made "variable.other", MADE .. [[(?=\s*=)]], "values"),
    statement(scope "keyword.control.directive", [[(?i)\.]] .. any(words.directives) .. END, "values"),
    statement(scope "keyword.other.mnemonic", "(?i)" .. START .. any(words.branches) .. END, "values"),
    statement(scope "keyword.other.mnemonic", "(?i)" .. START .. MNEMONIC .. END, "operands"),
    statement(scope "entity.name.function.macro", NAME, "operands"),
    statement(nil, [[(?=\\|\$\{)]], "operands"),
  },
  injections = {
    ["L:meta.embedded.block.lua -string -comment"] = {
      patterns = {
        token("keyword.other.mnemonic", [[(?<![\w.:])]] .. MNEMONIC .. [[\b]]),
        token("variable.language.register", [[(?<![\w.:])(?:[vsa]|ttmp)(?=[\[(])]]),
      },
    },
  },
}
