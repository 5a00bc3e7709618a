-- Follows the program counter from s_getpc_b64 to the literals that are added to it. Those are distances that an
-- assembler or a linker worked out, and they must be names again if the code is to be edited or linked anew.

local Program = require "tideasm.disasm.program"
local relocations = require "tideasm.disasm.relocations"

local addresses = {}

-- What an instruction does with the register that holds a half of the program counter, by its row.
local ROLES = {
  s_getpc_b64 = "get",
  s_sext_i32_i16 = "keep",
  s_add_u32 = "low",
  s_addc_u32 = "high",
  s_add_nc_u64 = "whole",
}

local SPECIFIERS = {
  direct = { low = "@rel32@lo", high = "@rel32@hi", whole = "@rel64" },
  got = { low = "@gotpcrel32@lo", high = "@gotpcrel32@hi", whole = "@gotpcrel" },
}
local DISTANCES = { low = "(%s-%s)&0xffffffff", high = "(%s-%s)>>32", whole = "%s-%s" }

---@class tideasm.ProgramCounter
---@field offset integer  that s_getpc_b64 gave
---@field distance integer?  that was added to its low half

---By the operands that hold them: a pair and each half.
---@alias tideasm.ProgramCounters table<string, tideasm.ProgramCounter>

---@param pair string
---@return string low
---@return string high
local function halves(pair)
  local file, low, high = pair:match "^(%a+)%[(%d+):(%d+)%]$"
  return file and file .. low or pair .. "_lo", file and file .. high or pair .. "_hi"
end

---Takes in an instruction. If it adds to the program counter, it returns that counter and the half that it adds to.
---@param counters tideasm.ProgramCounters
---@param row string
---@param line string
---@param past integer  the offset of its end
---@return tideasm.ProgramCounter?
---@return string?
function addresses.follow(counters, row, line, past)
  local role, destination, rest = ROLES[row], line:match "^\t%S+ ([^%s,]+)(.*)"
  if role == "get" then
    local counter, low, high = { offset = past }, halves(destination)
    counters[destination], counters[low], counters[high] = counter, counter, counter
  elseif destination and role ~= "keep" and next(counters) then
    local first, second = rest:match "^, ([^%s,]+), ([^%s,]+)"
    local counter, low, high = role and (counters[first] or counters[second]), halves(destination)
    counters[destination], counters[low], counters[high] = nil, nil, nil
    return counter or nil, role
  end
end

---The expression for a literal that is added to the program counter, or nil if it leads to nothing that is listed.
---@param program tideasm.Program
---@param part tideasm.Part
---@param counter tideasm.ProgramCounter
---@param role string
---@param at integer  the literal's offset
---@param size integer  the literal's
---@return string?
function addresses.expression(program, part, counter, role, at, size)
  local value = string.unpack("<i" .. size, part.bytes, at + 1)
  if role == "whole" and size < 8 then
    return nil -- a name would make the literal longer
  elseif role ~= "high" then
    counter.distance = value
  elseif not counter.distance or value ~= counter.distance // (1 << 32) then
    return nil
  end
  local offset = counter.offset + counter.distance
  if offset >= 0 and offset < part.size and not (program.file.is_linked and part.named[offset]) then
    return DISTANCES[role]:format(program:name(part, offset, true), (program:label(part, counter.offset)))
  elseif not program.file.is_linked then
    return nil
  end
  local slot, name, beyond = program.got[part.address + offset], nil, 0
  if slot then
    name, beyond = relocations.target(program, slot, 0)
  else
    local other, within = program:locate(part.address + offset, relocations.SLACK)
    if other then
      name, beyond = program:name(other, within)
    end
  end
  return name and Program.plus(name .. SPECIFIERS[slot and "got" or "direct"][role], beyond + at - counter.offset)
end

return addresses
