-- Selectors, by which hazard rules pick instructions and their registers. They test the words of a class's `is`: its
-- class and traits from lua/isa/semantics.lua, and those that `traits.of` adds.

local traits = {}

---@class tideasm.check.Traits: tideasm.check.InstClass
---@field wait_states integer  that it gives

local SDWA_DWORD, OP_SEL_RESULT = 6, 8

---Adds to a class's `is` its row's name, and the words that follow from its modifiers and its semantics.
---@param inst tideasm.check.InstClass
---@param target tideasm.TargetInfo
---@return tideasm.check.Traits
function traits.of(inst, target)
  ---@cast inst tideasm.check.Traits
  local is, modifiers, memory, matrix = inst.is, inst.modifiers, inst.memory or {}, inst.matrix or {}
  ---@cast is table<string, any>
  is[inst.row] = true
  is.gds, is.addtid = modifiers.gds == 1 or nil, memory.by_lane
  is.scalar_buffer_load = is.smem and memory.space == "buffer" and memory.direction == "load" or nil
  is.moves_result = is.high_result
    or (modifiers.dst_sel or SDWA_DWORD) ~= SDWA_DWORD
    or inst.format == "VOP3" and (modifiers.op_sel or 0) & OP_SEL_RESULT ~= 0
    or nil
  if matrix.pipe then
    is[matrix.pipe] = true
  end
  inst.wait_states = is.nop and inst.immediate % target.nop_states + 1 or 1
  return inst
end

-- Selectors ----------------------------------------------------------------------------------------------------------

---@class tideasm.check.Selector
---@field select fun(inst: tideasm.check.Traits): integer?  a bit for each of its uses that is meant
---@field role string?  "reads" or "writes", if it names registers
---@field hidden_by tideasm.check.Selector?  later writes to the same registers that take its place
---@field what string?  those registers in words, if they are always the same

---@alias tideasm.check.Test fun(use: tideasm.check.Use, inst: tideasm.check.Traits): any

---@param text string  traits of which one must hold, and with a minus those that must not
---@return fun(inst: tideasm.check.Traits): boolean
local function having(text)
  local wanted, barred = {}, {}
  for sign, word in text:gmatch "(%-?)(%S+)" do
    table.insert(sign == "-" and barred or wanted, word)
  end
  return function(inst)
    local is, found = inst.is, false
    for i = 1, #wanted do
      found = found or is[wanted[i]] == true
    end
    for i = 1, #barred do
      found = found and not is[barred[i]]
    end
    return found
  end
end

---An instruction, whatever its registers.
---@param text string
---@param test (fun(inst: tideasm.check.Traits): any)?
---@return tideasm.check.Selector
function traits.any(text, test)
  local matches = having(text)
  return {
    select = function(inst)
      return matches(inst) and (not test or test(inst)) and 1 or nil
    end,
  }
end

---@param role "reads"|"writes"|"touches"
---@return fun(text: string, test: tideasm.check.Test, what: string?): tideasm.check.Selector
local function accessing(role)
  return function(text, test, what)
    local matches = having(text)
    local function select(inst)
      local mask = 0
      for i, use in ipairs(matches(inst) and inst.uses or {}) do
        mask = (role == "touches" or use[role]) and test(use, inst) and mask | 1 << i - 1 or mask
      end
      return mask ~= 0 and mask or nil
    end
    return { select = select, role = role, what = what }
  end
end
traits.reads, traits.writes, traits.touches = accessing "reads", accessing "writes", accessing "touches"

---@param names string
---@return fun(use: tideasm.check.Use): any
local function named(names)
  local set = {}
  for name in names:gmatch "%S+" do
    set[name] = true
  end
  return function(use)
    return set[use.name or use.file]
  end
end
traits.named = named

traits.VGPR, traits.AGPR, traits.VECTOR = named "vgpr", named "agpr", named "vgpr agpr"
traits.VCC, traits.EXEC, traits.M0 = named "vcc vcc_lo vcc_hi", named "exec exec_lo exec_hi", named "m0"
traits.SGPR, traits.SCALAR = named "sgpr", named "sgpr vcc vcc_lo vcc_hi"

-- A scalar write to EXEC waits for a vector one, so nothing after it can see that one.
traits.VALU_EXEC = traits.writes("valu", traits.EXEC, "EXEC")
traits.VALU_EXEC.hidden_by = traits.writes("salu", traits.EXEC)

return traits
