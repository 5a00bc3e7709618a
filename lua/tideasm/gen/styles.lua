-- How cases are written down: as a lit test of each kind, or as JSON lines.

local disputes = require "tideasm.gen.disputes"

local styles = {}

---@class tideasm.gen.Style
---@field head fun(flags: string, target: tideasm.TargetInfo): string
---@field case fun(case: tideasm.gen.Case): string

---@type tideasm.gen.Style
styles.encodings = {
  head = function(flags)
    return ("// RUN: llvm-mc %s -show-encoding %%s | FileCheck %%s\n"):format(flags)
  end,
  case = function(case)
    return "\n" .. case.text .. "\n// CHECK: [" .. case.encoding .. "]\n"
  end,
}

-- Each tool words its errors in its own way, so a check asks only for the line.
---@type tideasm.gen.Style
styles.refusals = {
  head = function(flags)
    return ("// RUN: not llvm-mc %s -filetype=null %%s 2>&1 | FileCheck %%s\n"):format(flags)
  end,
  case = function(case)
    return "\n// " .. case.reason .. "\n" .. case.text .. "\n// CHECK: :[[@LINE-1]]:{{[0-9]+}}: error:\n"
  end,
}

---@type tideasm.gen.Style
styles.disassembly = {
  head = function(flags, target)
    local tool = disputes.is_unreadable(target) and "tideasm" or "llvm-mc"
    return ("# RUN: %s %s -disassemble -show-encoding %%s | FileCheck %%s\n"):format(tool, flags)
  end,
  case = function(case)
    local encoding = case.encoding
    return "\n" .. encoding .. "\n# CHECK: " .. case.text .. " ; encoding: [" .. encoding .. "]\n"
  end,
}

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\" }

---@param name string
---@param text string?
---@return string
local function member(name, text)
  return text and ',"' .. name .. '":"' .. text:gsub('["\\]', ESCAPES) .. '"' or ""
end

---@param fields table<string, integer>
---@return string
local function fields_member(fields)
  local members = {}
  for name, value in pairs(fields) do
    -- A 64-bit literal is more than a JSON number can be trusted with.
    members[#members + 1] = name == "literal" and ('"literal":"0x%x"'):format(value) or '"' .. name .. '":' .. value
  end
  table.sort(members)
  return ',"fields":{' .. table.concat(members, ",") .. "}"
end

---@type tideasm.gen.Style
styles.json = {
  head = function()
    return ""
  end,
  case = function(case)
    local bytes = case.bytes
    return "{"
      .. member("text", case.text):sub(2)
      .. (bytes and ',"bytes":[' .. table.concat({ bytes:byte(1, -1) }, ",") .. "]" .. fields_member(case.fields) or "")
      .. member("reason", case.reason)
      .. member("mnemonic", case.mnemonic)
      .. member("format", case.format)
      .. member("varied", case.varied)
      .. member("dispute", case.dispute)
      .. "}\n"
  end,
}

return styles
