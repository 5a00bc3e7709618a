-- The ways to write a modifier, from its keywords and its field.

local syntaxes = require "tideasm.gen.syntaxes"

local modifiers = {}

---@class tideasm.gen.Modifier
---@field id integer  of its option
---@field name string
---@field edges string[]  at the ends of its range, on both sides
---@field ordinary string?  nil if the ordinary line goes without
---@field required boolean?
---@field number { name: string, least: integer, most: integer }?  if its field holds any number of a range

-- A number that has a field of this width is an offset or the like, which the ordinary line shows.
local WIDE = 8

---@param value integer
---@param length integer
---@return string
local function bit_list(value, length)
  local bits = {}
  for i = 1, length do
    bits[i] = value >> i - 1 & 1
  end
  return "[" .. table.concat(bits, ",") .. "]"
end

---None, each alone, all that mean something, and then an element that is no bit.
---@param option tideasm.Option
---@return string[]
local function bit_lists(option)
  local length = #option.field
  local lists = { bit_list(0, length), bit_list(~option.unusable, length), (bit_list(1, length):gsub("1", "2")) }
  for i = 0, length - 1 do
    lists[#lists + 1] = bit_list(1 << i, length)
  end
  return lists
end

---@param option tideasm.Option
---@return integer least, integer most
local function number_range(option)
  local most = (1 << #option.field - ((option.signed or option.plus_one) and 1 or 0)) - 1
  return option.signed and ~most or 0, most
end

---@param catalog tideasm.gen.Catalog
---@param option tideasm.Option
---@param keyword tideasm.Keyword
---@return (string|integer)[] values
---@return boolean? is_number
local function values_of(catalog, option, keyword)
  local values = { table.unpack(syntaxes.of(catalog, keyword.syntax)) }
  if keyword.syntax == "bit_list" then
    return bit_lists(option)
  elseif values[1] and keyword.syntax ~= "buffer_format" then
    return values
  elseif keyword.terms[1] then
    for i, term in ipairs(keyword.terms) do
      values[i] = term.name
    end
    return values
  elseif keyword.values[1] then
    for _, run in ipairs(keyword.values) do
      table.move({ run.least, run.most, run.most + 1, run.least - 1 }, 1, 4, #values + 1, values)
    end
    return values
  end
  local least, most = number_range(option)
  local own = syntaxes.of(catalog, option.syntax)
  table.move({ math.min(4, most), 0, least, most, least - 1, most + 1 }, 1, 6, #values + 1, values)
  return table.move(own, 1, #own, #values + 1, values), true
end

---@param catalog tideasm.gen.Catalog
---@param option tideasm.Option
---@return tideasm.gen.Modifier
local function describe(catalog, option)
  local modifier, seen = { id = option.id, edges = {}, required = option.required }, {}
  local function add(text)
    modifier.edges[#modifier.edges + 1], seen[text] = not seen[text] and text or nil, true
  end
  for _, keyword in ipairs(option.keywords) do
    local name, is_here = keyword.name, catalog:has(keyword)
    modifier.name = modifier.name or is_here and name or nil
    if not keyword.syntax then
      add(name)
    elseif keyword.syntax ~= "split_format" then -- an old spelling of the same field, in another place
      local values, is_number = values_of(catalog, option, keyword)
      for i = 1, is_here and #values or 1 do
        add(name .. ":" .. values[i])
      end
      if is_number and not modifier.number then
        local least, most = number_range(option)
        modifier.number = { name = name, least = least, most = most }
      end
    end
  end
  local syntax = option.keywords[1].syntax
  local is_shown = modifier.number and #option.field >= WIDE or syntax == "dmask" or syntax == "dim"
  modifier.ordinary = (option.required or is_shown) and modifier.edges[1] or nil
  return modifier
end

---@param catalog tideasm.gen.Catalog
---@param option tideasm.Option
---@return tideasm.gen.Modifier  shared by all options that are alike
function modifiers.of(catalog, option)
  local traits = { option.id, #option.field, option.unusable, option.syntax or "", tostring(option.required) }
  local key = table.concat(traits, " ") .. (option.signed and "-" or option.plus_one and "+" or "")
  return catalog:once("modifier " .. key, describe, option)
end

---@param modifier tideasm.gen.Modifier
---@param ordinary string|false
---@param random tideasm.gen.Random
---@return string|false
function modifiers.draw(modifier, ordinary, random)
  local number = modifier.number
  if not modifier.required and not random:one_in(ordinary and 2 or 4) then
    return ordinary
  elseif number and not random:one_in(4) then
    return number.name .. ":" .. random:integer(number.least, number.most)
  end
  return random:pick(modifier.edges)
end

return modifiers
