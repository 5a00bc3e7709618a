-- An image instruction's operands depend on its modifiers, so each row is tried with addresses of every length.
local description = require "isa"
local dsl = require "isa.tools.dsl"
local groups = require("isa.tools.vocabulary").groups

local function names_in(group)
  local names = {}
  for i, term in ipairs(groups[group]) do
    names[i] = term[1]
  end
  return names
end

local DIMS = names_in "dim"
local RAYS = {
  "[v9, v10, v[11:13], v[14:16], v[17:19]]",
  "[v9, v10, v[11:13], v[14:16]]",
  "[v[8:9], v10, v[11:13], v[14:16], v[17:19]]",
  "[v[8:9], v10, v[11:13], v[14:16]]",
  "[v[0:1], v[11:12], v[3:5], v[6:8], v[9:10]]",
  "[v[0:1], v[11:12], v[3:5], v[6:8], v9]",
}

local function draw(list)
  return list[math.random(#list)]
end

local function range(file, first, count)
  return count == 1 and file .. first or ("%s[%d:%d]"):format(file, first, first + count - 1)
end

-- Addresses of 1 to 12 registers, in a list of at most `most` items.
local function addresses(most)
  local all = {}
  for size = 1, 12 do
    local items = {}
    for i = 1, math.min(size, most) do
      items[i] = range("v", 17 + 3 * i, i == most and size - most + 1 or 1)
    end
    all[size] = most == 1 and items[1] or "[" .. table.concat(items, ", ") .. "]"
  end
  return all
end

-- The data and the modifiers of a line, which go together.
local function data_of(shape, set)
  if shape.only then
    return range("v", 2, shape[1].type == "b128" and 4 or 10), draw { "", "a16" }
  end
  local dmask, count = table.unpack(draw { { 1, 1 }, { 1, 1 }, { 3, 2 }, { 15, 4 } })
  local last = draw { "", "", "a16", "a16", "tfe", "d16" }
  count = shape[1].count or count
  count = last == "tfe" and count + 1 or last == "d16" and (count + 1) // 2 or count
  local data = shape.discards and math.random(4) == 1 and "off" or range("v", 2, count)
  return data, ("dmask:%d %s %s"):format(dmask, set.features.nsa and "dim:" .. draw(DIMS) or "", last)
end

local function lines(set)
  local all = {}
  for _, row in ipairs(description.rows) do
    local opcode, names = description.standing(row, set)
    for _, most in
      ipairs(opcode and row.format.name == "MIMG" and (set.features.nsa and { 1, 4, 5, 13 } or { 1 }) or {})
    do
      local shape = dsl.resolve(row.shape, set)
      local data, modifiers = data_of(shape, set)
      local descriptors = shape.only and "s[4:7]" or shape[4] and "s[8:15], s[20:23]" or "s[8:15]"
      for _, address in ipairs(shape.only and most == 4 and RAYS or addresses(most)) do
        all[#all + 1] = ("%s %s, %s, %s %s"):format(names[1], data, address, descriptors, modifiers)
      end
    end
  end
  for _, target in ipairs(names_in "export_target") do
    all[#all + 1] = ("exp %s %s"):format(target, draw { "v1, off, v3, v4 done", "v1, v1, v2, v2", "v1, off, v2, off" })
    all[#all + 1] = ("exp %s %s compr"):format(target, draw { "v1, v1, v2, v2", "off, off, v2, off" })
  end
  return all
end

return { syntaxes = { dim = DIMS, export_target = names_in "export_target" }, lines = lines }
