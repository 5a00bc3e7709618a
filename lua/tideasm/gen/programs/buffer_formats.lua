-- The formats that a program's buffer accesses draw from.

local description = require "tideasm.description"

local buffer_formats = {}

---@class tideasm.programs.BufferFormat
---@field code integer  as a resource has it
---@field in_instruction integer
---@field components integer
---@field number string  such as "UNORM"

---A name such as 2_10_10_10_UNORM has the width of each component. Floats have 16 or 32 bits, and fractions under 32.
---@param formats tideasm.programs.BufferFormat[]
---@param name string
---@param code integer
---@param in_instruction integer
local function add_format(formats, name, code, in_instruction)
  local widths, number = name:match "^([%d_]+)_(%u+)$"
  local width = widths and tonumber(widths:match "%d+$")
  local is_float = number == "FLOAT"
  if
    width
    and not widths:find "11"
    and (is_float and width >= 16 or not is_float and (width < 32 or number:find "INT"))
  then
    local components = select(2, widths:gsub("%d+", ""))
    formats[#formats + 1] = { code = code, in_instruction = in_instruction, components = components, number = number }
  end
end

---@param catalog tideasm.gen.Catalog
---@param group string
---@return tideasm.Term[]
local function terms_of(catalog, group)
  local terms = {}
  for _, term in ipairs(description.terms(group)) do
    terms[#terms + 1] = catalog:has(term) and term or nil
  end
  return terms
end

---@param catalog tideasm.gen.Catalog
---@return tideasm.programs.BufferFormat[]
local function list_formats(catalog)
  local formats = {}
  for _, term in ipairs(terms_of(catalog, "unified_format")) do
    add_format(formats, term.name:sub(#"BUF_FMT_" + 1), term.value, term.value)
  end
  for _, data in ipairs(formats[1] and {} or terms_of(catalog, "data_format")) do
    for _, number in ipairs(terms_of(catalog, "number_format")) do
      local name = data.name:sub(#"BUF_DATA_FORMAT_" + 1) .. number.name:sub(#"BUF_NUM_FORMAT" + 1)
      add_format(formats, name, data.value << 3 | number.value, number.value << 4 | data.value)
    end
  end
  return formats
end

---One with as many components as the access has. An access without a format needs any that is valid.
---@param catalog tideasm.gen.Catalog
---@param memory tideasm.MemoryAccess
---@param random tideasm.gen.Random
---@return { code: integer, in_instruction: integer, type: string }  with the type of the data in registers
function buffer_formats.draw(catalog, memory, random)
  local formats = catalog:once("buffer formats", list_formats)
  while true do
    local format = random:pick(formats)
    local is_storable = memory.direction == "load" or not format.number:find "SCALED"
    if is_storable and format.components == (memory.format and memory.size // 4 or 1) then
      local type = (format.number:find "INT" and "b" or "f") .. (memory.d16 and 16 or 32)
      return { code = format.code, in_instruction = format.in_instruction, type = type }
    end
  end
end

return buffer_formats
