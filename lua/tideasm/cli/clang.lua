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

---Adds what -Wa, passes on to the assembler.
---@param given table
---@param list string
local function pass_on(given, list)
  local words = list:gmatch "[^,]+"
  for word in words do
    local name, value = word:match "^%-%-?(defsym)=?(.*)$"
    if not name then
      name, value = word:match "^%-(I)(.*)$"
    end
    if name then
      value = value ~= "" and value or words() or fail(BAD_USAGE, "-Wa,%s needs a value after a comma", word)
      table.insert(given[name], value)
    elseif word == "--no-warn" or word == "-W" then
      given["no-warn"] = true
    elseif word == "--fatal-warnings" then
      given["fatal-warnings"] = true
    else
      fail(BAD_USAGE, "-Wa, cannot pass on '%s'; it takes -defsym, -I, --no-warn and --fatal-warnings", word)
    end
  end
end

---@param given table  as flags.parse gives it; it is changed in place
function clang.translate(given)
  if given.x == "assembler-with-cpp" then
    fail(BAD_USAGE, "tideasm has no C preprocessor; run 'cpp -x assembler-with-cpp' first, and assemble its output")
  elseif given.x and given.x ~= "assembler" then
    fail(BAD_USAGE, "-x cannot be '%s'; it takes assembler", given.x)
  end
  for _, list in ipairs(given["Wa,"]) do
    pass_on(given, list)
  end
  -- Under clang, -mno-wavefrontsize64 only takes back an earlier -mwavefrontsize64.
  if given.mwavefrontsize64 then
    table.insert(given.mattr, "+wavefrontsize64")
  end
  if given.mcumode ~= nil then
    table.insert(given.mattr, given.mcumode and "+cumode" or "-cumode")
  end
  if given.mtgsplit ~= nil then
    table.insert(given.mattr, given.mtgsplit and "+tgsplit" or "-tgsplit")
  end
  given["no-warn"] = given["no-warn"] or given.w
  given.triple = given.target or given.triple
  given["amdhsa-code-object-version"] = given["mcode-object-version"] or given["amdhsa-code-object-version"]
  if clang.is_meant(given) and not (given.filetype or given["show-encoding"] or given.disassemble) then
    given.filetype = given.c and "obj" or "hsaco"
    given.o = given.o or given.c and (given[1] or "-"):match("[^/]*$"):gsub("%.[^.]*$", "") .. ".o" or "a.out"
  end
end

return clang
