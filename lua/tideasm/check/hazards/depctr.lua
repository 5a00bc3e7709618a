-- The counters of s_waitcnt_depctr, which gfx12 calls s_wait_alu. lua/isa/control.lua has their bits.

local description = require "tideasm.description"
local traits = require "tideasm.check.hazards.traits"

---@class tideasm.check.DependencyCounter
---@field drained tideasm.check.Selector  a wait until it is 0
---@field fixit string  such a wait, and for nothing else
---@field alu_fixit string  the same as gfx12 writes it

---@type table<string, tideasm.check.DependencyCounter>  by name, such as "va_vdst"
local counters = {}

for _, term in ipairs(description.terms "depctr") do
  local mask = term.mask
  counters[term.name:match "_(.*)"] = {
    drained = traits.any("s_waitcnt_depctr", function(inst)
      return inst.immediate & mask == 0
    end),
    fixit = ("s_waitcnt_depctr 0x%04x"):format(0xffff & ~mask),
    alu_fixit = ("s_wait_alu 0x%04x"):format(0xffff & ~mask),
  }
end

return counters
