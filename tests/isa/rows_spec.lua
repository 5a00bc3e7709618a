local description = require "isa.init"
local targets = require "isa.targets"

-- The regular families, whose names a loop builds. The comment above each loop gives the pattern.
local FAMILIES = { "^v_cmps?x?_%a+_[fiu]%d+$", "^s_cmp_", "^image_sample_", "^image_gather4_" }

local function is_regular(name)
  for _, pattern in ipairs(FAMILIES) do
    if name:find(pattern) and not name:find "_class_" then
      return true
    end
  end
  return false
end

describe("the ISA description", function()
  it("spells out each mnemonic of each target, so that grep finds its row", function()
    local pipe <close> = assert(io.popen "cat lua/isa/formats/*.lua")
    local spelt, missing = {}, {}
    for word in pipe:read("a"):gsub("%-%-[^\n]*", ""):gmatch "[%w_]+" do
      spelt[word] = true
    end
    for _, row in ipairs(description.rows) do
      for _, set in ipairs(targets.sets) do
        local opcode, names = description.standing(row, set)
        for _, name in ipairs(opcode and names or {}) do
          missing[name] = not (spelt[name] or is_regular(name)) or nil
        end
      end
    end
    assert.is_true(spelt.global_load_b128 and #description.rows > 1000)
    assert.same({}, missing)
  end)
end)
