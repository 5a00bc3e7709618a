-- Writes a lit test for one target, or for several with a prefix each.

local disputes = require "tideasm.gen.disputes"
local styles = require "tideasm.gen.styles"

local lit = {}

---@class tideasm.gen.Target
---@field cpu string
---@field catalog tideasm.gen.Catalog
---@field flags string  that give llvm-mc the same target
---@field prefix string
---@field cases fun(): tideasm.gen.Case?

---@param kind string
---@param target tideasm.gen.Target
---@return string
local function command_of(kind, target)
  return styles.lit[kind].run:format(disputes.tool(target.catalog.target, kind), target.flags)
end

---@param kind string
---@param target tideasm.gen.Target
---@param write fun(text: string)
function lit.for_one(kind, target, write)
  local style = styles.lit[kind]
  local lead = "\n" .. style.marker .. " CHECK: "
  write(("%s RUN: %s | FileCheck %%s\n"):format(style.marker, command_of(kind, target)))
  for case in target.cases do
    write(styles.opening(style, case) .. lead .. style.check(case) .. "\n")
  end
end

---A line, with the check that each target has for it.
---@class tideasm.gen.Row
---@field [integer] string?
---@field opening string
---@field input string

---@param kind string
---@param targets tideasm.gen.Target[]
---@return tideasm.gen.Row[]
local function rows_of(kind, targets)
  local style, rows, by_input = styles.lit[kind], {}, {}
  for index, target in ipairs(targets) do
    for case in target.cases do
      local input = style.input(case)
      if not by_input[input] then
        by_input[input] = { input = input, opening = styles.opening(style, case) }
        rows[#rows + 1] = by_input[input]
      end
      by_input[input][index] = style.check(case)
    end
  end
  return rows
end

---@param kind string
---@param targets tideasm.gen.Target[]
---@param write fun(text: string)
function lit.for_several(kind, targets, write)
  local marker, rows = styles.lit[kind].marker, rows_of(kind, targets)
  for index, target in ipairs(targets) do
    local command, refuses = command_of(kind, target), false
    for i = 1, kind == "encodings" and #rows or 0 do
      refuses = refuses or not (rows[i][index] or target.catalog.unit.trial:try_line(rows[i].input))
    end
    -- Another target's bytes may make llvm-mc crash, so it does not get them.
    if kind == "disassembly" then
      command = ("grep -v 'not for.* %s[.,]' %%s | %s"):format(target.prefix, (command:gsub(" %%s$", "")))
    end
    local format = "%s RUN: %s%s | FileCheck --allow-unused-prefixes --check-prefixes=CHECK,%s %%s\n"
    write(format:format(marker, refuses and "not " or "", command, target.prefix))
  end
  for _, row in ipairs(rows) do
    local checks, others, is_shared = {}, {}, true
    for index, target in ipairs(targets) do
      local check = row[index] and row[index]:gsub("@LINE%-1", "@LINE-" .. #checks + 1)
      checks[#checks + 1] = check and ("\n%s %s: %s"):format(marker, target.prefix, check)
      others[#others + 1], is_shared = not check and target.prefix or nil, is_shared and row[index] == row[1]
    end
    local skip = kind == "disassembly" and others[1] and " # not for " .. table.concat(others, ", ") .. "." or ""
    write(row.opening .. skip .. (is_shared and "\n" .. marker .. " CHECK: " .. row[1] or table.concat(checks)) .. "\n")
  end
end

return lit
