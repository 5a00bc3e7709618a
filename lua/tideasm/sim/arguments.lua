-- Lays out a kernel's arguments: where its metadata says, each at its natural alignment, or as one packed block.

local core = require "tideasm.sim.core"
local memory = require "tideasm.driver.memory"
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

---@alias tideasm.sim.Piece { offset: integer, bytes: string }

---A number with a type, as `sim.f32` makes it.
---@class tideasm.sim.Scalar
---@field type string
---@field value number
---@field bytes string
local Scalar = {}

function Scalar:__tostring()
  return ("sim.%s(%s)"):format(self.type, self.value)
end

---Bytes with values laid over them, as `sim.packed` makes it.
---@class tideasm.sim.Packed
---@field bytes string
---@field fields { offset: integer, size: integer, value: any }[]  in order, and none overlaps the next
local Packed = {}

function Packed:__tostring()
  return ("a packed block of %d bytes"):format(#self.bytes)
end

---@param value any
---@return boolean
local function is_packed(value)
  return getmetatable(value) == Packed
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
  local is_plain = value == nil or type(value) == "number" or getmetatable(value) == Scalar or is_packed(value)
  return is_plain and tostring(value) or "a " .. type(value)
end
local show = arguments.show

---@param type string
---@param value any
---@return tideasm.sim.Scalar?  nil if it is none of that type
function arguments.scalar(type, value)
  local fits, buffer = memory.try(core.buffer, type, { value or false })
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
  if #buffer >> core.REGION_BITS - 1 > 0 then
    refuse("%s has more than the %d GiB of a buffer", name, 1 << core.REGION_BITS - 31)
  end
  regions[#regions + 1] = { name = name, buffer = buffer }
  return arguments.address(#regions)
end

---@param bytes string
---@param pieces tideasm.sim.Piece[]  in order, and apart
---@return string
local function overlay(bytes, pieces)
  local parts, at = {}, 0
  for i, piece in ipairs(pieces) do
    parts[i], at = bytes:sub(at + 1, piece.offset) .. piece.bytes, piece.offset + #piece.bytes
  end
  return table.concat(parts) .. bytes:sub(at + 1)
end

---The bytes of any value but a plain number.
---@param plan tideasm.sim.Plan
---@param value any
---@param name string
---@return string
local function bytes_of(plan, value, name)
  if getmetatable(value) == core.Buffer then
    return ("<i8"):pack(plan.addresses and plan.addresses[value] or address_of(plan, value, name))
  elseif getmetatable(value) == Scalar then
    return value.bytes
  elseif is_packed(value) then
    local pieces = {}
    for i, field in ipairs(value.fields) do
      local label = ("the buffer at byte %d of %s"):format(field.offset, name)
      pieces[i] = { offset = field.offset, bytes = bytes_of(plan, field.value, label) }
    end
    return overlay(value.bytes, pieces)
  elseif type(value) ~= "string" then
    refuse("%s is %s; an argument is a buffer, a number, a typed number, a string or a packed block", name, show(value))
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

---Adds a value to the fields of a packed block. Kernels load their arguments by dwords, so no value needs to be
---aligned to more than 4 bytes.
---@param fields table[]
---@param offset any
---@param value any
---@param room integer  the block's size
local function add_field(fields, offset, value, room)
  if math.type(offset) ~= "integer" or offset < 0 then
    refuse("the keys of a packed block are offsets from 0, and '%s' is none", offset)
  end
  local name, size, alignment = "the value at byte " .. offset, 8, 4
  if type(value) == "number" then
    value, size = number_bytes(value, name, 4), 4
  elseif type(value) == "string" then
    size, alignment = #value, 1
  elseif getmetatable(value) == Scalar then
    size, alignment = #value.bytes, math.min(#value.bytes, 4)
  elseif getmetatable(value) ~= core.Buffer then
    refuse("%s is %s; a packed block takes buffers, numbers, typed numbers and strings", name, show(value))
  end
  if offset % alignment ~= 0 then
    refuse("%s has %d bytes, and must start at a multiple of %d; offsets count from 0", name, size, alignment)
  elseif size > room - offset then
    refuse("%s has %d bytes, and ends past the block's %d", name, size, room)
  end
  fields[#fields + 1] = size > 0 and { offset = offset, size = size, value = value } or nil
end

---@param contents any  the bytes, or their number
---@param values any  by offset
---@return tideasm.sim.Packed
function arguments.packed(contents, values)
  local size = type(contents) == "string" and #contents or math.type(contents) and math.tointeger(contents)
  if not size or size < 0 or size > MOST_BYTES then
    refuse("sim.packed takes a string or a size of at most %d bytes first, not %s", MOST_BYTES, show(contents))
  elseif values ~= nil and (type(values) ~= "table" or getmetatable(values) == Scalar or is_packed(values)) then
    refuse("sim.packed takes a table of values by their offsets second, not %s", show(values))
  end
  local fields = {}
  for offset, value in pairs(values or {}) do
    add_field(fields, offset, value, size --[[@as integer]])
  end
  table.sort(fields, function(a, b)
    return a.offset < b.offset
  end)
  for i = 2, #fields do
    local last, offset = fields[i - 1], fields[i].offset
    if offset < last.offset + last.size then
      refuse("the value at byte %d overlaps the one of %d bytes at byte %d", offset, last.size, last.offset)
    end
  end
  local bytes = type(contents) == "string" and contents or ("\0"):rep(size --[[@as integer]])
  return setmetatable({ bytes = bytes, fields = fields }, Packed)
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
function arguments.entries(kernel)
  local explicit, hidden, total = {}, {}, 0
  for i, entry in ipairs(kernel.metadata and kernel.metadata[".args"] or {}) do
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

---@param kernel tideasm.check.Kernel
---@param explicit table[]
---@param count integer  of the values that are given
function arguments.check_count(kernel, explicit, count)
  if count ~= #explicit then
    local names = {}
    for i, entry in ipairs(explicit) do
      names[i] = entry[".name"] or entry[".type_name"] or entry[".value_kind"]
    end
    local format = "kernel '%s' takes %d argument%s (%s), and is given %d"
    refuse(format, kernel.name, #explicit, #explicit == 1 and "" or "s", table.concat(names, ", "), count)
  end
end

---An argument as messages call it.
---@param index integer
---@param entry table?  of the metadata
---@return string
function arguments.name(index, entry)
  local label = entry and (entry[".name"] or entry[".type_name"])
  return ("argument %d%s"):format(index, label and " (" .. label .. ")" or "")
end

---@param plan tideasm.sim.Plan
---@param kernel tideasm.check.Kernel
---@param count integer
---@param explicit table[]
---@return tideasm.sim.Piece[]
local function as_described(plan, kernel, count, explicit)
  arguments.check_count(kernel, explicit, count)
  local pieces = {}
  for i, entry in ipairs(explicit) do
    pieces[i] =
      { offset = entry[".offset"], bytes = explicit_bytes(plan, entry, plan.args[i], arguments.name(i, entry)) }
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

---A packed block may run on over the hidden arguments, which replace its bytes there. Its values must keep off them.
---@param plan tideasm.sim.Plan
---@param hidden table[]
---@return string
local function block_bytes(plan, hidden)
  local block = plan.args --[[@as tideasm.sim.Packed]]
  local taken = {}
  for _, entry in ipairs(hidden) do
    for at = entry[".offset"], math.min(entry[".offset"] + entry[".size"], #block.bytes) - 1 do
      taken[at] = entry
    end
  end
  for _, field in ipairs(block.fields) do
    for at = field.offset, field.offset + field.size - 1 do
      if taken[at] then
        local format = "the value at byte %d overlaps the argument %s at byte %d, which is filled in for you"
        refuse(format, field.offset, taken[at][".value_kind"], taken[at][".offset"])
      end
    end
  end
  return bytes_of(plan, block, "the arguments")
end

---@param args table
---@return integer
local function length_of(args)
  local count = 0
  for key in pairs(args) do
    if math.type(key) ~= "integer" or key < 1 then
      refuse("args must be a list, or a block from sim.packed, and has the key '%s'", key)
    end
    count = math.max(count, key)
  end
  return count
end

---Sorts the pieces, and gives the end of the last.
---@param kernel tideasm.check.Kernel
---@param pieces tideasm.sim.Piece[]
---@return integer
local function put_in_order(kernel, pieces)
  table.sort(pieces, function(a, b)
    return a.offset < b.offset or a.offset == b.offset and #a.bytes < #b.bytes
  end)
  local at = 0
  for _, piece in ipairs(pieces) do
    if piece.offset < at then
      refuse("the metadata is damaged: two arguments of kernel '%s' overlap at byte %d", kernel.name, piece.offset)
    end
    at = piece.offset + #piece.bytes
  end
  return at
end

---The kernarg segment, with poison wherever there is no argument. The buffers among the arguments are added to the
---plan's regions, and what they take of the LDS to its size.
---@param plan tideasm.sim.Plan
---@param kernel tideasm.check.Kernel
---@param stated { kernarg_size: integer, fixed_lds: integer }  by the descriptor
---@return string
function arguments.lay_out(plan, kernel, stated)
  local size = kernel.metadata and kernel.metadata[".kernarg_segment_size"] or stated.kernarg_size
  if not math.type(size) or size < 0 or size > MOST_BYTES then
    refuse("kernel '%s' asks for more than %d bytes of arguments", kernel.name, MOST_BYTES)
  end
  local explicit, hidden = arguments.entries(kernel)
  local block, pieces = "", {}
  if is_packed(plan.args) then
    block = block_bytes(plan, hidden)
  elseif kernel.metadata and kernel.metadata[".args"] then
    pieces = as_described(plan, kernel, length_of(plan.args), explicit)
  else
    pieces = as_given(plan, length_of(plan.args))
  end
  local values = hidden_values(plan, stated.fixed_lds)
  for _, entry in ipairs(hidden) do
    local bytes = ("<i8"):pack(values[entry[".value_kind"]] or 0) .. ("\0"):rep(entry[".size"] - 8)
    pieces[#pieces + 1] = { offset = entry[".offset"], bytes = bytes:sub(1, entry[".size"]) }
  end
  local used = math.max(put_in_order(kernel, pieces), #block)
  if used > size and (size > 0 or kernel.metadata) then
    refuse("kernel '%s' has %d bytes for its arguments, and these take %d", kernel.name, size, used)
  end
  return overlay(block .. POISON:rep(round_up(math.max(size, used, 1), PADDING) // 4):sub(#block + 1), pieces)
end

return arguments
