-- How cases are written down: as a lit test of each kind, or as JSON lines.

local json = require "tideasm.json"

local styles = {}

---@class tideasm.gen.Style
---@field head string  a format, for the tool that the test runs and its flags
---@field case fun(case: tideasm.gen.Case): string

---@type tideasm.gen.Style
styles.encodings = {
  head = "// RUN: %s %s -show-encoding %%s | FileCheck %%s\n",
  case = function(case)
    return "\n" .. case.text .. "\n// CHECK: [" .. case.encoding .. "]\n"
  end,
}

-- Each tool words its errors in its own way, so a check asks only for the line.
---@type tideasm.gen.Style
styles.refusals = {
  head = "// RUN: not %s %s -filetype=null %%s 2>&1 | FileCheck %%s\n",
  case = function(case)
    return "\n// " .. case.reason .. "\n" .. case.text .. "\n// CHECK: :[[@LINE-1]]:{{[0-9]+}}: error:\n"
  end,
}

---@type tideasm.gen.Style
styles.disassembly = {
  head = "# RUN: %s %s -disassemble -show-encoding %%s | FileCheck %%s\n",
  case = function(case)
    local encoding = case.encoding
    return "\n" .. encoding .. "\n# CHECK: " .. case.text .. " ; encoding: [" .. encoding .. "]\n"
  end,
}

local MEMBERS = { "reason", "mnemonic", "format", "varied", "dispute" }

---@param case tideasm.gen.Case
---@return string
local function encoding_members(case)
  local fields = {}
  for name, value in pairs(case.fields) do
    -- A 64-bit literal is more than a JSON number can be trusted with.
    fields[#fields + 1] = name == "literal" and ('"literal":"0x%x"'):format(value) or '"' .. name .. '":' .. value
  end
  table.sort(fields)
  return (',"bytes":[%s],"fields":{%s}'):format(
    table.concat({ case.bytes:byte(1, -1) }, ","),
    table.concat(fields, ",")
  )
end

---@type tideasm.gen.Style
styles.json = {
  head = "",
  case = function(case)
    local line = '{"text":' .. json.encode(case.text) .. (case.bytes and encoding_members(case) or "")
    for _, name in ipairs(MEMBERS) do
      line = case[name] and line .. ',"' .. name .. '":' .. json.encode(case[name]) or line
    end
    return line .. "}\n"
  end,
}

return styles
