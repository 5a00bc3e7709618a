-- Puts the parts of the ISA description into words: targets, operands and modifiers.

local wording = {}

---@param thing tideasm.Selector
---@param target tideasm.TargetInfo
---@return boolean
function wording.is_on(thing, target)
  for mode in pairs(target.modes) do
    if not thing.modes[mode] then
      return false
    end
  end
  return thing.sets[target.set] == true
end

---Names the chips that have these instruction sets: "gfx6 to gfx8, gfx900 to gfx909". A whole generation has its name.
---@param sets table<string, true>
---@param chips tideasm.TargetInfo[] in order
---@return string
function wording.targets(sets, chips)
  local partial, runs, open = {}, {}, false
  for _, chip in ipairs(chips) do
    partial[chip.major] = partial[chip.major] or not sets[chip.set]
  end
  for _, chip in ipairs(chips) do
    local name = partial[chip.major] and chip.name or "gfx" .. chip.major
    if sets[chip.set] and open then
      runs[#runs].last = name
    elseif sets[chip.set] then
      table.insert(runs, { first = name, last = name })
    end
    open = sets[chip.set] == true
  end
  for i, run in ipairs(runs) do
    runs[i] = run.first == run.last and run.first or run.first .. " to " .. run.last
  end
  return table.concat(runs, ", ")
end

-- stylua: ignore
local KINDS = {
  { "vgpr", "VGPR" }, { "agpr", "AGPR" }, { "sgpr", "SGPR" }, { "inline", "inline constant" },
  { "literal", "literal" }, { "branch", "label" }, { "off", "off" },
}
local QUALIFIERS = { { "neg", "-x" }, { "abs", "|x|" }, { "sext", "sext(x)" }, { "high", "x.h" } }

---What may be written for an operand.
---@param slot tideasm.Slot
---@return string
function wording.operand(slot)
  local kinds, qualifiers = {}, {}
  for _, kind in ipairs(KINDS) do
    kinds[#kinds + 1] = slot.accepts[kind[1]] and kind[2] or nil
  end
  if slot.accepts.immediate then
    local plain = not slot.syntax or slot.syntax == "decimal" or slot.syntax == "hex"
    table.insert(kinds, plain and ("%d-bit number"):format(slot.field and #slot.field or 32) or slot.syntax)
  end
  for _, qualifier in ipairs(QUALIFIERS) do
    qualifiers[#qualifiers + 1] = slot.bits[qualifier[1]] and qualifier[2] or nil
  end
  local parts = { slot.is_special and slot.name or table.concat(kinds, ", ") }
  parts[#parts + 1] = qualifiers[1] and "also " .. table.concat(qualifiers, " ")
  parts[#parts + 1] = slot.list[2] and ("a list of up to %d"):format(#slot.list)
  parts[#parts + 1] = slot.sizing and (slot.sizing == "wave" and "a bit for each lane" or "its size varies")
  parts[#parts + 1] = slot.optional and "optional" or nil
  return table.concat(parts, "; ")
end

---An operand's type, with the number of its registers where the type does not tell.
---@param slot tideasm.Slot
---@return string
function wording.type(slot)
  if slot.sizing == "wave" then
    return "mask"
  end
  local bits = tonumber(slot.type:match "%d+$") * (tonumber(slot.type:match "^v(%d+)") or 1)
  return slot.count > (bits + 31) // 32 and ("%s in %d registers"):format(slot.type, slot.count) or slot.type
end

---A few names in full; more by the word that they all start with, or else by the first three.
---@param names string[]
---@return string
local function abridge(names)
  if #names <= 4 then
    return table.concat(names, "|")
  end
  local prefix = names[1]:match "^%u+_"
  for _, name in ipairs(names) do
    prefix = prefix and name:sub(1, #prefix) == prefix and prefix or nil
  end
  return prefix and prefix .. "*" or table.concat(names, "|", 1, 3) .. "|..."
end

---@param keyword tideasm.Keyword
---@param option tideasm.Option
---@param target tideasm.TargetInfo
---@return string
local function values_of(keyword, option, target)
  local values, width = {}, option.field and #option.field or 0
  for _, term in ipairs(keyword.terms) do
    values[#values + 1] = wording.is_on(term, target) and term.name or nil
  end
  if values[1] then
    return abridge(values)
  elseif keyword.syntax == "bit_list" then
    return "[" .. ("b"):rep(width, ",") .. "]"
  elseif keyword.syntax ~= "decimal" and keyword.syntax ~= "hex" then
    return "..."
  end
  for i, run in ipairs(keyword.values) do
    values[i] = run.least == run.most and tostring(run.least)
      or run.least .. (run.most == run.least + 1 and "|" or "..") .. run.most
  end
  local least = option.signed and -(1 << width - 1) or 0
  return values[1] and table.concat(values, "|") or least .. ".." .. least + (1 << width) - 1
end

---The ways to write a modifier on the target. A flag that only says the default is left out.
---@param option tideasm.Option
---@param target tideasm.TargetInfo
---@return string[]
function wording.modifier(option, target)
  local ways = {}
  for _, keyword in ipairs(option.keywords) do
    if wording.is_on(keyword, target) and keyword.syntax then
      table.insert(ways, keyword.name .. ":" .. values_of(keyword, option, target))
    elseif wording.is_on(keyword, target) and (keyword.values[1].base ~= 0 or not keyword.name:find "^no") then
      table.insert(ways, keyword.name)
    end
  end
  return ways
end

return wording
