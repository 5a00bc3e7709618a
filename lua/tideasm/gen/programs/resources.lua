-- The buffer resources of programs: their formats, and the ways in which they lead each lane to its place.

local description = require "tideasm.description"

local resources = {}

---@class tideasm.programs.Resource
---@field format tideasm.programs.BufferFormat
---@field hides_format boolean?  as its field would be the high bits of the stride
---@field has_index boolean?  a VGPR numbers each lane's record
---@field adds_lane boolean?  the lane's own number does
---@field interleaved integer?  if it is swizzled, 8 << this many records take turns by dwords

-- For gfx7 and gfx8, with a format of 32 bits.
resources.PLAIN = { format = { code = 4 << 3 | 4, in_instruction = 4 << 4 | 4, components = 1, number = "UINT" } }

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
---@return tideasm.programs.BufferFormat
local function draw_format(catalog, memory, random)
  local formats = catalog:once("buffer formats", list_formats)
  while true do
    local format = random:pick(formats)
    local is_storable = memory.direction == "load" or not format.number:find "SCALED"
    if is_storable and format.components == (memory.format and memory.size // 4 or 1) then
      return format
    end
  end
end

---@param catalog tideasm.gen.Catalog
---@param does tideasm.Semantics
---@param random tideasm.gen.Random
---@return tideasm.programs.Resource
function resources.draw(catalog, does, random)
  local memory, has = assert(does.memory), catalog.target.features
  local resource = { format = draw_format(catalog, memory, random) } ---@type tideasm.programs.Resource
  if does.class ~= "smem" and not has.wide_resource and random:one_in(2) then
    resource.adds_lane = random:one_in(3)
    resource.has_index = not resource.adds_lane
    resource.interleaved = memory.size <= 4 and not memory.format and not memory.lds and random:pick { 0, 1, 2, false }
      or nil
  end
  resource.hides_format = resource.adds_lane and has.wide_tid_stride and not memory.format
  return resource
end

---Sets all but the address, which is there.
---@param kernel tideasm.programs.Kernel
---@param first integer  of the SGPRs
---@param resource tideasm.programs.Resource
---@param stride integer  of a record, if it has records
function resources.finish(kernel, first, resource, stride)
  local has = kernel.features
  local second = (resource.has_index or resource.adds_lane) and stride << 16 or 0
  -- The components are x, y, z and w. OOB_SELECT = 3 checks bytes, and gfx10 wants RESOURCE_LEVEL = 1.
  local last = 0xfac
    | (resource.hides_format and 0 or resource.format.code << 12)
    | (resource.adds_lane and 1 << 23 or 0)
  last = last | (has.oob_select and 3 << 28 | (has.wide_swizzle and 0 or 1 << 24) or 0)
  if resource.interleaved then
    second = second | 1 << (has.wide_swizzle and 30 or 31)
    last = last | resource.interleaved << 21 | (has.element_size_field and 1 << 19 or 0)
  end
  if second ~= 0 then
    kernel:add("s_or_b32", "s%d, s%d, 0x%x", first + 1, first + 1, second)
  end
  kernel:add("s_mov_b32", "s%d, 0x100000", first + 2)
  kernel:add("s_mov_b32", "s%d, 0x%x", first + 3, has.wide_resource and 0 or last)
end

return resources
