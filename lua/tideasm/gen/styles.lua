-- How cases are written down: as a lit test of each kind, or as JSON lines.

local json = require "tideasm.json"

local styles = {}

---@class tideasm.gen.Style
---@field marker string  that starts a comment
---@field run string  a format, for the tool and its flags
---@field input fun(case: tideasm.gen.Case): string
---@field check fun(case: tideasm.gen.Case): string

---@param case tideasm.gen.Case
---@return string
local function text_of(case)
  return case.text
end

---@param case tideasm.gen.Case
---@return string
local function bracketed(case)
  return "[" .. case.encoding .. "]"
end

---Each tool words its messages in its own way, so a check asks only for the line.
---@param level string
---@return fun(): string
local function message(level)
  return function()
    return ":[[@LINE-1]]:{{[0-9]+}}: " .. level .. ":"
  end
end

---@type table<string, tideasm.gen.Style>
styles.lit = {
  encodings = { marker = "//", run = "%s %s -show-encoding %%s", input = text_of, check = bracketed },
  refusals = { marker = "//", run = "not %s %s -filetype=null %%s 2>&1", input = text_of, check = message "error" },
  disassembly = {
    marker = "#",
    run = "%s %s -disassemble -show-encoding %%s",
    input = function(case)
      return case.encoding
    end,
    check = function(case)
      return case.text .. " ; encoding: " .. bracketed(case)
    end,
  },
  invalid = {
    marker = "#",
    run = "not %s %s -disassemble %%s 2>&1 >/dev/null",
    input = bracketed,
    check = message "warning",
  },
}

---A case up to its checks.
---@param style tideasm.gen.Style
---@param case tideasm.gen.Case
---@return string
function styles.opening(style, case)
  return (case.reason and "\n" .. style.marker .. " " .. case.reason or "") .. "\n" .. style.input(case)
end

local MEMBERS = { "reason", "mnemonic", "format", "varied", "dispute", "cpu" }

---@param case tideasm.gen.Case
---@return string
local function fields_of(case)
  local fields = {}
  for name, value in pairs(case.fields) do
    -- A 64-bit literal is more than a JSON number can be trusted with.
    fields[#fields + 1] = name == "literal" and ('"literal":"0x%x"'):format(value) or '"' .. name .. '":' .. value
  end
  table.sort(fields)
  return ',"fields":{' .. table.concat(fields, ",") .. "}"
end

---@param case tideasm.gen.Case
---@return string
function styles.json(case)
  local line = case.text and ',"text":' .. json.encode(case.text) or ""
  if case.bytes then
    line = line .. ',"bytes":[' .. table.concat({ case.bytes:byte(1, -1) }, ",") .. "]"
    line = case.text and line .. fields_of(case) or line
  end
  for _, name in ipairs(MEMBERS) do
    line = case[name] and line .. ',"' .. name .. '":' .. json.encode(case[name]) or line
  end
  return "{" .. line:sub(2) .. "}\n"
end

return styles
