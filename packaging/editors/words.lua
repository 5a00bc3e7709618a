-- The words that the editors highlight, on all targets, from the ISA description and the table of directives.

local description = require "tideasm.description"
local directives = require "tideasm.directives"
local sorted_keys = require "tideasm.sorted_keys"

-- These take an argument, as in vmcnt(0), and are highlighted as any call is.
local COUNTERS = { waitcnt = true, depctr = true, delay = true }

local mnemonics, branches, halves, flags, modifiers, registers, terms, names = {}, {}, {}, {}, {}, {}, {}, {}

for _, mnemonic in ipairs(description.mnemonics()) do
  mnemonics[mnemonic] = true
  -- The list leaves out a suffix that is accepted and says nothing, as in s_nop_e32.
  mnemonics[mnemonic .. "_e32"] = description.forms(mnemonic .. "_e32") and true
  for _, form in ipairs(assert(description.forms(mnemonic))) do
    halves[mnemonic] = halves[mnemonic] or form.format:find "^VOPD"
    for _, slot in ipairs(form.operands) do
      branches[mnemonic] = branches[mnemonic] or slot.accepts.branch
    end
    for _, option in ipairs(form.options) do
      for _, keyword in ipairs(option.keywords) do
        local set = keyword.syntax and modifiers or flags
        set[keyword.name] = true
      end
    end
  end
end
modifiers.unused = true -- no form has it as an option

-- The C tables list neither their groups nor the aliases of registers.
require "isa"
for _, special in ipairs(require("isa.registers").specials) do
  registers[special.name], registers[special.alias or special.name] = true, true
end
for group, list in pairs(require("isa.tools.vocabulary").groups) do
  for _, term in ipairs(COUNTERS[group] and {} or list) do
    terms[term[1]] = true
    if group == "dim" then
      terms["SQ_RSRC_IMG_" .. term[1]] = true
    end
  end
end
for name in pairs(registers) do
  terms[name], flags[name] = nil, nil
end

for _, set in ipairs { directives.module_of, directives.structure } do
  for name in pairs(set) do
    names[name:sub(2)] = true
  end
end

---Each list is in order.
return {
  mnemonics = sorted_keys(mnemonics),
  branches = sorted_keys(branches), -- those that take a label, which may be named as a flag is
  halves = sorted_keys(halves), -- those that may follow ::
  flags = sorted_keys(flags),
  modifiers = sorted_keys(modifiers), -- those with a value
  registers = sorted_keys(registers), -- those with no number
  terms = sorted_keys(terms), -- the names of values, such as HW_REG_MODE
  directives = sorted_keys(names), -- without the dot
}
