-- The -W flags. The warnings themselves are listed in src/diag/warning.c.

local command = require "tideasm.cli.command"
local core = require "tideasm.core"
local warning_bits = require "tideasm.warning_bits"

local warnings = {}

local GROUPS = { all = true, extra = true }

---@return string
function warnings.describe()
  local lines = {}
  for i, warning in ipairs(core.warnings()) do
    local when = warning.group and "-W" .. warning.group or "default"
    lines[i] = ("%-24s %-8s %s\n"):format(warning.name, when, warning.meaning)
  end
  return table.concat(lines)
end

---As in clang, a flag that names a warning wins over a group and -Werror wherever it stands; else the last one does.
---As in GCC, an unknown name may be turned off, so a build need not know which warnings a release has.
---@param unit tideasm.Unit
---@param given table
---@param is_lenient boolean?  unknown names are passed over, as they may be meant for the C compiler
function warnings.apply(unit, given, is_lenient)
  local names, disabled = warning_bits.warnings, {}
  local on, fatal = {}, { all = given["fatal-warnings"] and "yes" } -- "yes" or "no", where a flag has said
  for _, word in ipairs(given.W) do
    local positive = word:gsub("^no%-", "")
    local name = positive:gsub("^error=", "")
    local rule, answer = warning_bits.rule_in(name), positive == word and "yes" or "no"
    if rule and word == "no-" .. name then
      local bit = warning_bits.rules()[rule]
      if bit then
        disabled[bit] = true
      end
    elseif rule then
      command.fail(command.BAD_USAGE, "-W%s names a rule, which can only be turned off: -Wno-hazard=%s", word, rule)
    elseif word == "" and not is_lenient then
      on = { all = "no" } -- llvm-mc's short form of -no-warn
    elseif positive == "error" then
      fatal.all = given["fatal-warnings"] and "yes" or answer
    elseif not GROUPS[name] and not names[name] and not is_lenient and positive == word then
      command.fail_unknown("warning", name, names, "-Whelp")
    elseif name == positive then
      on[name] = answer
    else
      fatal[name] = answer
      on[name] = answer == "yes" and answer or on[name]
    end
  end
  unit.diagnostics:disable(disabled)
  on.all = on.all or on.extra == "yes" and "yes" or nil
  for _, warning in ipairs(core.warnings()) do
    local name, group = warning.name, warning.group or "all"
    local asked, is_fatal = on[name] or on[group], (fatal[name] or fatal[group] or fatal.all) == "yes"
    local is_on = asked == "yes" or not asked and not warning.group
    unit.diagnostics:set_warning(name, not is_on and "off" or is_fatal and "fatal" or "on", asked == "yes")
  end
end

return warnings
