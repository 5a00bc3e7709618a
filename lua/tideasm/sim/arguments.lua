-- Lays out a kernel's arguments: where its metadata says, or else each at its natural alignment.

local core = require "tideasm.sim.core"
local refuse = require "tideasm.sim.refuse"

local arguments = {}

local MOST_BYTES = 1 << 20
-- A runtime pads the segment, and kernels load more dwords at once than they need.
local PADDING = 64
local POISON = ("<I4"):pack(core.POISON)

-- By the names that metadata has for types, in .type_name or .value_type.
local FLOATS = { half = "f16", float = "f32", double = "f64", f16 = "f16", f32 = "f32", f64 = "f64" }
local IS_INTEGER = {}
for name in ("char uchar short ushort int uint long ulong i8 u8 i16 u16 i32 u32 i64 u64"):gmatch "%S+" do
  IS_INTEGER[name] = true
end
local INTEGERS = { [1] = "u8", [2] = "u16", [4] = "u32", [8] = "u64" }

---A number with a type, as `sim.f32` makes it.
---@class tideasm.sim.Scalar
---@field type string
---@field value number
---@field bytes string
local Scalar = {}

function Scalar:__tostring()
  return ("sim.%s(%s)"):format(self.type, self.value)
end

---A value as a message shows it.
---@param value any
---@return string
function arguments.show(value)
  if type(value) == "string" then
    return ("a string of %d bytes"):format(#value)
  elseif getmetatable(value) == core.Buffer then
    return "a " .. tostring(value)
  end
  local is_plain = value == nil or type(value) == "number" or getmetatable(value) == Scalar
  return is_plain and tostring(value) or "a " .. type(value)
end
local show = arguments.show

---@param type string
---@param value any
---@return tideasm.sim.Scalar?  nil if it is none of that type
function arguments.scalar(type, value)
  local fits, buffer = pcall(core.buffer, type, { value or false })
  return fits and setmetatable({ type = type, value = value, bytes = buffer:string() }, Scalar) or nil
end

local function round_up(size, alignment)
  return (size + alignment - 1) // alignment * alignment
end

---@param region integer  its index in the plan
---@return integer
function arguments.address(region)
  return core.SCRATCH_ADDRESS + (region << core.REGION_BITS)
end

---The address of a buffer, which gets a region the first time that it is passed.
---@param plan tideasm.sim.Plan
---@param buffer tideasm.sim.Buffer
---@param name string
---@return integer
local function address_of(plan, buffer, name)
  local regions = plan.regions
  for index, region in ipairs(regions) do
    if region.buffer == buffer then
      return arguments.address(index)
    end
  end
  if #regions == core.MOST_REGIONS then
    refuse("%s is one buffer more than there are addresses for", name)
  end
  regions[#regions + 1] = { name = name, buffer = buffer }
  return arguments.address(#regions)
end

---The bytes of any value but a plain number.
---@param plan tideasm.sim.Plan
---@param value any
---@param name string
---@return string
local function bytes_of(plan, value, name)
  if getmetatable(value) == core.Buffer then
    return ("<i8"):pack(address_of(plan, value, name))
  elseif getmetatable(value) == Scalar then
    return value.bytes
  elseif type(value) ~= "string" then
    refuse("%s is %s; an argument is a buffer, a number, a typed number or a string of bytes", name, show(value))
  end
  return value
end

---@param value number
---@param name string
---@param size integer
---@param type_name string?
---@return string
local function number_bytes(value, name, size, type_name)
  local type = FLOATS[type_name] or INTEGERS[size]
  if not type then
    refuse("%s takes %d bytes; give them as a string", name, size)
  elseif math.type(value) == "float" and not FLOATS[type_name] and not IS_INTEGER[type_name] then
    refuse("%s is the float %s; give an integer, or say which type it has, as in sim.f32(%s)", name, value, value)
  end
  local scalar = arguments.scalar(type, value)
  local bytes = scalar and scalar.bytes
  return bytes or refuse("%s is %s, which is no integer of %d bytes", name, value, size) --[[@as string]]
end

---A pointer into the LDS is given as the size of what it points to, and is placed after all before it.
---@param plan tideasm.sim.Plan
---@param value any
---@param name string
---@param alignment any
---@return integer
local function allocate_lds(plan, value, name, alignment)
  if math.type(value) ~= "integer" or value < 0 or value >> 32 ~= 0 then
    refuse("%s points into the LDS, and takes the number of bytes to set aside, not %s", name, show(value))
  elseif math.type(alignment) ~= "integer" or alignment < 1 or alignment > MOST_BYTES then
    refuse("the metadata is damaged: %s has no possible .pointee_align", name)
  end
  local offset = round_up(plan.lds_size, alignment)
  plan.lds_size = offset + value
  return offset
end

---@param plan tideasm.sim.Plan
---@param entry table  of the metadata's .args
---@param value any
---@param name string
---@return string
local function explicit_bytes(plan, entry, value, name)
  local kind, size, type_name = entry[".value_kind"], entry[".size"], entry[".type_name"] or entry[".value_type"]
  if kind == "dynamic_shared_pointer" then
    value, type_name = allocate_lds(plan, value, name, entry[".pointee_align"] or 16), nil
  elseif kind == "global_buffer" and getmetatable(value) ~= core.Buffer and value ~= 0 then
    refuse("%s is a pointer, and takes a buffer or 0, not %s", name, show(value))
  elseif kind ~= "global_buffer" and kind ~= "by_value" then
    refuse("%s is of the kind '%s', which is not simulated", name, kind)
  end
  local bytes = type(value) == "number" and number_bytes(value, name, size, kind == "by_value" and type_name or nil)
    or bytes_of(plan, value, name)
  if #bytes ~= size then
    refuse("%s takes %d bytes, and %s gives %d", name, size, show(value), #bytes)
  end
  return bytes
end

---What the runtime passes unasked. The rest is 0: offsets, remainders, and the addresses of services that are absent.
---@param plan tideasm.sim.Plan
---@param fixed_lds integer
---@return table<string, integer>
local function hidden_values(plan, fixed_lds)
  local values = {
    hidden_grid_dims = plan.dimensions,
    hidden_dynamic_lds_size = plan.lds_size - fixed_lds,
    hidden_private_base = core.PRIVATE_APERTURE >> 32,
    hidden_shared_base = core.SHARED_APERTURE >> 32,
    hidden_queue_ptr = plan.queue_address,
  }
  for axis, letter in ipairs { "x", "y", "z" } do
    values["hidden_block_count_" .. letter] = plan.groups[axis]
    values["hidden_group_size_" .. letter] = plan.group_size[axis]
  end
  return values
end

---@param kernel tideasm.check.Kernel
---@return table[] explicit
---@return table[] hidden
local function entries_of(kernel)
  local explicit, hidden, total = {}, {}, 0
  for i, entry in ipairs(kernel.metadata[".args"]) do
    local offset, size = entry[".offset"], entry[".size"]
    local are_counts = math.type(offset) and math.type(size) and offset >= 0 and size >= 0
    if not are_counts or size > MOST_BYTES - math.max(offset, total) then
      refuse("the metadata is damaged: argument %d of kernel '%s' has no possible place", i, kernel.name)
    end
    total = total + size
    table.insert(entry[".value_kind"]:find "^hidden_" and hidden or explicit, entry)
  end
  return explicit, hidden
end

---@alias tideasm.sim.Piece { offset: integer, bytes: string }

---@param plan tideasm.sim.Plan
---@param kernel tideasm.check.Kernel
---@param count integer
---@param fixed_lds integer
---@return tideasm.sim.Piece[]
local function as_described(plan, kernel, count, fixed_lds)
  local pieces, names, explicit, hidden = {}, {}, entries_of(kernel)
  if count ~= #explicit then
    for i, entry in ipairs(explicit) do
      names[i] = entry[".name"] or entry[".type_name"] or entry[".value_kind"]
    end
    local format = "kernel '%s' takes %d argument%s (%s), and is given %d"
    refuse(format, kernel.name, #explicit, #explicit == 1 and "" or "s", table.concat(names, ", "), count)
  end
  for i, entry in ipairs(explicit) do
    local label = entry[".name"] or entry[".type_name"]
    local name = ("argument %d%s"):format(i, label and " (" .. label .. ")" or "")
    pieces[i] = { offset = entry[".offset"], bytes = explicit_bytes(plan, entry, plan.args[i], name) }
  end
  local values = hidden_values(plan, fixed_lds)
  for _, entry in ipairs(hidden) do
    local bytes = ("<i8"):pack(values[entry[".value_kind"]] or 0) .. ("\0"):rep(entry[".size"] - 8)
    pieces[#pieces + 1] = { offset = entry[".offset"], bytes = bytes:sub(1, entry[".size"]) }
  end
  return pieces
end

---@param plan tideasm.sim.Plan
---@param count integer
---@return tideasm.sim.Piece[]
local function as_given(plan, count)
  local pieces, offset = {}, 0
  for i = 1, count do
    local value, name = plan.args[i], "argument " .. i
    local bytes = type(value) == "number" and number_bytes(value, name, 4) or bytes_of(plan, value, name)
    offset = round_up(offset, math.max(math.min(#bytes & -#bytes, 8), 1))
    pieces[i], offset = { offset = offset, bytes = bytes }, offset + #bytes
  end
  return pieces
end

---The kernarg segment, with poison wherever there is no argument. The buffers among the arguments are added to the
---plan's regions, and what they take of the LDS to its size.
---@param plan tideasm.sim.Plan
---@param kernel tideasm.check.Kernel
---@param stated { kernarg_size: integer, fixed_lds: integer }  by the descriptor
---@return string
function arguments.lay_out(plan, kernel, stated)
  local count, size = 0, kernel.metadata and kernel.metadata[".kernarg_segment_size"] or stated.kernarg_size
  for key in pairs(plan.args) do
    if math.type(key) ~= "integer" or key < 1 then
      refuse("args must be a list, and has the key '%s'", key)
    end
    count = math.max(count, key)
  end
  if not math.type(size) or size < 0 or size > MOST_BYTES then
    refuse("kernel '%s' asks for more than %d bytes of arguments", kernel.name, MOST_BYTES)
  end
  local is_described = kernel.metadata and kernel.metadata[".args"]
  local pieces = is_described and as_described(plan, kernel, count, stated.fixed_lds) or as_given(plan, count)
  table.sort(pieces, function(a, b)
    return a.offset < b.offset or a.offset == b.offset and #a.bytes < #b.bytes
  end)
  local parts, at = {}, 0
  local function pad(to)
    parts[#parts + 1] = POISON:rep((to - at) // 4 + 2):sub(at % 4 + 1, at % 4 + to - at)
  end
  for _, piece in ipairs(pieces) do
    if piece.offset < at then
      refuse("the metadata is damaged: two arguments of kernel '%s' overlap at byte %d", kernel.name, piece.offset)
    end
    pad(piece.offset)
    parts[#parts + 1], at = piece.bytes, piece.offset + #piece.bytes
  end
  if at > size and (size > 0 or kernel.metadata) then
    refuse("kernel '%s' has %d bytes for its arguments, and these take %d", kernel.name, size, at)
  end
  pad(round_up(math.max(size, at, 1), PADDING))
  return table.concat(parts)
end

return arguments
