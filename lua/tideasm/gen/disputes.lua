-- The lines on which llvm-mc 22 differs from tideasm, which a lit test must leave out. docs/compatibility.md has them in
-- prose, and `make conformance` fails on any difference that is not here.

local disputes = {}

---Each member but the first is a Lua pattern, or a list of which one must match. A missing one matches all.
---@class tideasm.gen.Dispute
---@field [1] string  what llvm-mc does
---@field set string|string[]|nil  the instruction set
---@field format string|string[]|nil
---@field mnemonic string|string[]|nil
---@field text string|string[]|nil
---@field reason string|string[]|nil  why tideasm refuses the line

---@type table<string, tideasm.gen.Dispute[]>
local KNOWN = {
  encodings = {},
  refusals = {},
  disassembly = {
    { "crashes", set = { "^gfx[89]" }, text = "lit%(0x0%)" },
  },
}

---@param patterns string|string[]|nil
---@param text string
---@return boolean
local function matches(patterns, text)
  if type(patterns) ~= "table" then
    return not patterns or text:find(patterns) ~= nil
  end
  for _, pattern in ipairs(patterns) do
    if text:find(pattern) then
      return true
    end
  end
  return false
end

---A function that says how llvm-mc differs on a case, if it does.
---@param target tideasm.TargetInfo
---@param kind string
---@return fun(case: tideasm.gen.Case): string?
function disputes.finder(target, kind)
  local by_mnemonic = {}
  return function(case)
    local key = case.mnemonic .. " " .. case.format
    local candidates = by_mnemonic[key]
    if not candidates then
      candidates = {}
      for _, dispute in ipairs(KNOWN[kind]) do
        local applies = matches(dispute.set, target.set) and matches(dispute.format, case.format)
        candidates[#candidates + 1] = applies and matches(dispute.mnemonic, case.mnemonic) and dispute or nil
      end
      by_mnemonic[key] = candidates
    end
    for _, dispute in ipairs(candidates) do
      if matches(dispute.reason, case.reason) and matches(dispute.text, case.text) then
        return "llvm-mc " .. dispute[1]
      end
    end
  end
end

return disputes
