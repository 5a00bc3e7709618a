-- Gaps: the places that the checker cannot follow. Each is a finding named "unchecked", whose rule is the reason.

local binary = require "tideasm.binary"
local kernels = require "tideasm.check.kernels"
local types = require "tideasm.object.relocations"

local gaps = {}

local LEFT_OUT = {
  ["undecoded"] = "bytes that are no instruction, and what passes through them",
  ["call"] = "the waits and hazards across this call",
  ["indirect-jump"] = "the waits and hazards across this jump, whose target is in a register",
  ["branch-out"] = "the waits and hazards across this branch, whose target is weak, outside the code or no instruction",
  ["indexed-register"] = "the waits and hazards of registers that are reached by an index",
  ["unknown-bank"] = "a VGPR whose bank is not known here; set it with s_set_vgpr_msb on every path",
  ["long-search"] = "hazards whose first instruction lies beyond the bound of the search from here",
  ["many-paths"] = "waits on some of the paths that meet here, which are too many to follow",
  ["sgemm-addend"] = "an addend that overlaps a fresh SGEMM result; the manual asks for wait states, and LLVM for none",
}

local REASONS = { call = "call", jump = "indirect-jump", branch = "branch-out", index = "indexed-register" }

---@param reason string
---@param node integer?
---@return tideasm.check.Finding
function gaps.new(reason, node)
  return { name = "unchecked", rule = reason, message = "left unchecked: " .. LEFT_OUT[reason], node = node }
end

---The gaps of the flow graph. A function's return is none, but a kernel has nowhere to return to.
---@param borders tideasm.check.Border[]  each with its section, offset and owner
---@param file tideasm.ElfFile
---@param add fun(reason: string, section: integer, offset: integer)
local function add_borders(borders, file, add)
  for _, border in ipairs(borders) do
    local section, offset = border.section, border.offset
    if REASONS[border.kind] then
      add(REASONS[border.kind], section, offset)
    elseif border.kind == "return" and border.owner and border.owner.is_kernel then
      add(REASONS.jump, section, offset)
    elseif border.kind == "end" and offset + border.size < #file.sections[section].bytes then
      add("undecoded", section, offset + border.size)
    end
  end
end

---@param found tideasm.check.Finding[]
---@param file tideasm.ElfFile
---@param unit tideasm.Unit
---@param borders tideasm.check.Border[]
---@param owners table<integer, tideasm.check.Owner[]>
function gaps.add(found, file, unit, borders, owners)
  local seen = {}
  local function add(reason, section, offset)
    local gap, key = gaps.new(reason), ("%s %d %d"):format(reason, section, offset)
    gap.section, gap.offset = section, offset
    found[#found + 1], seen[key] = not seen[key] and gap or nil, true
  end
  add_borders(borders, file, add)
  for index, section in ipairs(file.sections) do
    -- Code that starts with such bytes has no node, and so no border.
    for _, start in ipairs(kernels.is_code(section) and (owners[index] or { { offset = 0 } }) or {}) do
      local offset, size = start.offset, #section.bytes
      if offset >= 0 and offset < size and not binary.decode(unit, section.bytes, offset, size) then
        add("undecoded", index, offset)
      end
    end
    -- The linker says where these branches lead.
    for _, relocation in ipairs(kernels.is_code(file.sections[section.info]) and section.relocations or {}) do
      if relocation.type == types.REL16.code and relocation.offset >= 0 then
        add(REASONS.branch, section.info, relocation.offset)
      end
    end
  end
end

return gaps
