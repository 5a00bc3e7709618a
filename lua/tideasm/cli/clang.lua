-- Turns the flags with which builds assemble through clang into those of llvm-mc that mean the same.

local command = require "tideasm.cli.command"

local fail, BAD_USAGE = command.fail, command.BAD_USAGE

local clang = {}

---Whether the line is written for clang, which links unless told otherwise and names its own output.
---@param given table
---@return boolean
function clang.is_meant(given)
  return (given.x or given.c or given.target) ~= nil
end

---The object that -c makes of a source.
---@param path string
---@return string
function clang.object_of(path)
  return path:match("[^/]*$"):gsub("%.[^.]*$", "") .. ".o"
end

-- What the assembler is passed: the flag of ours that each word stands for, or false if it has no effect.
local PASSED_SWITCHES = {
  ["no-warn"] = "no-warn",
  W = "no-warn",
  ["fatal-warnings"] = "fatal-warnings",
  g = "g",
  noexecstack = false,
  mnoexecstack = false,
}
local PASSED_LISTS = { defsym = "defsym", I = "I", ["target-feature"] = "mattr" }

-- By clang's flag, the attribute that it turns on or off.
local MODES = { { "mcumode", "cumode" }, { "mtgsplit", "tgsplit" }, { "mxnack", "xnack" }, { "msram-ecc", "sramecc" } }

---Adds what a flag such as -Wa, passes on to the assembler.
---@param given table
---@param flag string
---@param words string[]
local function pass_on(given, flag, words)
  local at = 1
  while words[at] do
    local word = words[at]
    local name, value = word:gsub("^%-I([^=])", "-I=%1"):match "^%-%-?([^=]*)=?(.*)$"
    if PASSED_LISTS[name] then
      if value == "" then
        at = at + 1
        value = words[at]
          or fail(BAD_USAGE, "%s%s needs a value after %s", flag, word, flag == "-Wa," and "a comma" or "it")
      end
      table.insert(given[PASSED_LISTS[name]], value)
    elseif word:find "^%-%-?gdwarf%-[2-5]$" then
      given.g, given["dwarf-version"] = true, word:sub(-1)
    elseif word:find "^%-%-?amdhsa%-code%-object%-version=[4-6]$" then
      given[name] = value
    elseif PASSED_SWITCHES[name] == nil or value ~= "" then
      local taken =
        "-defsym, -I, --no-warn, --fatal-warnings, -g, -gdwarf-N, -target-feature and -amdhsa-code-object-version"
      fail(BAD_USAGE, "%s cannot pass on '%s'; it takes %s", flag:match "%S+", word, taken)
    elseif PASSED_SWITCHES[name] then
      given[PASSED_SWITCHES[name]] = true
    end
    at = at + 1
  end
end

---Also sets what tideasm.cli.linker_flags does. With -c and several inputs it names no output.
---@param given table  as flags.parse gives it; it is changed in place
function clang.translate(given)
  if given.x == "assembler-with-cpp" then
    fail(BAD_USAGE, "tideasm has no C preprocessor; run 'cpp -x assembler-with-cpp' first, and assemble its output")
  elseif given.x and given.x ~= "assembler" then
    fail(BAD_USAGE, "-x cannot be '%s'; it takes assembler", given.x)
  end
  local words = {}
  for word in table.concat(given["Wa,"], ","):gmatch "[^,]+" do
    words[#words + 1] = word
  end
  pass_on(given, "-Wa,", words)
  pass_on(given, "-Xassembler ", given.Xassembler)
  pass_on(given, "-mllvm ", given.mllvm)
  given.whole_archive = {}
  given.may_import = given.shared and not clang.is_meant(given) or nil
  if given.for_linker and (given.filetype or given.c and "obj" or "hsaco") == "hsaco" then
    require "tideasm.cli.linker_flags"(given)
  end
  -- Under clang, -mno-wavefrontsize64 only takes back an earlier -mwavefrontsize64.
  if given.mwavefrontsize64 then
    table.insert(given.mattr, "+wavefrontsize64")
  end
  for _, mode in ipairs(MODES) do
    if given[mode[1]] ~= nil then
      table.insert(given.mattr, (given[mode[1]] and "+" or "-") .. mode[2])
    end
  end
  pass_on(given, "-Xclangas ", given.Xclangas) -- last, as its attributes win
  given["no-warn"] = given["no-warn"] or given.w
  given.triple = given.target and given.target:gsub("^amdgcn%-amdhsa$", "amdgcn--amdhsa") or given.triple
  given["amdhsa-code-object-version"] = given["mcode-object-version"] or given["amdhsa-code-object-version"]
  if
    (clang.is_meant(given) or given.shared) and not (given.filetype or given["show-encoding"] or given.disassemble)
  then
    given.filetype = given.c and "obj" or "hsaco"
    if not given.c then
      given.o = given.o or "a.out"
    elseif not given[2] then
      given.o = given.o or clang.object_of(given[1] or "-")
    end
  end
end

return clang
