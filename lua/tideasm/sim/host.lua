-- The kernels of a code object as a host program sees them: what each takes, and a launch with the host's own memory.

local arguments = require "tideasm.sim.arguments"
local core = require "tideasm.sim.core"
local disasm = require "tideasm.disasm"
local dispatch = require "tideasm.sim.dispatch"
local number = require("tideasm.check.metadata").number
local program = require "tideasm.sim.program"
local refuse = require "tideasm.sim.refuse"
local summary = require "tideasm.check.summary"

local host = {}

---As TideasmKernel of tideasm.h.
---@class tideasm.KernelInfo
---@field name string
---@field target string
---@field code_object_version integer
---@field arguments { name: string?, type: string?, kind: string, offset: integer, size: integer }[]
---@field group_size integer[]?
---@field wave_size integer
---@field vgprs integer
---@field agprs integer
---@field sgprs integer
---@field lds integer
---@field scratch integer
---@field occupancy integer
---@field bound_by string?

---As TideasmValue.
---@class tideasm.sim.HostValue
---@field value tideasm.sim.Buffer|string|number|nil  nil if it is malformed
---@field type string?
---@field address integer?  of memory
---@field is_read_only boolean?

---As TideasmLaunch.
---@class tideasm.sim.Launch
---@field kernel string?
---@field groups integer[]
---@field group_size integer[]?
---@field dynamic_lds integer
---@field values tideasm.sim.HostValue[]

-- By the names that metadata has for them.
-- stylua: ignore
local TYPES = {
  uchar = "u8", char = "i8", ushort = "u16", short = "i16", uint = "u32", int = "i32", ulong = "u64", long = "i64",
  half = "f16", __bf16 = "bf16", float = "f32", double = "f64",
}
-- A pointer to pairs takes complex numbers.
local PARTS = { complex64 = "f32", complex128 = "f64" }
local IS_TYPE = {}
for _, type in ipairs(core.types) do
  IS_TYPE[type] = true
end

---@param kernel tideasm.check.Kernel
---@return table[]
local function list_arguments(kernel)
  local list = {}
  for i, entry in ipairs((arguments.entries(kernel))) do
    list[i] = { name = entry[".name"], type = entry[".type_name"] or entry[".value_type"], kind = entry[".value_kind"] }
    list[i].offset, list[i].size = entry[".offset"], entry[".size"]
  end
  return list
end

---@param loaded tideasm.sim.Program
---@return tideasm.KernelInfo[]
function host.kernels(loaded)
  local list = {}
  for i, name in ipairs(loaded.names) do
    local kernel = loaded.kernels[name]
    local usage, entry = summary.usage(loaded.layout, kernel), kernel.metadata or {}
    -- Where every wave gets all of a file, only the metadata tells how much the code uses.
    local function count(registers, key)
      return registers and math.max(math.min(registers.given, number(entry[key] or registers.given)), 0) or 0
    end
    list[i] = {
      name = name,
      target = disasm.target_id(loaded.file),
      code_object_version = disasm.version_of(loaded.file),
      arguments = list_arguments(kernel),
      group_size = program.group_size(kernel),
      wave_size = loaded.layout:wave_size(kernel.bytes),
      vgprs = usage.vgprs.given,
      agprs = count(usage.agprs, ".agpr_count"),
      sgprs = count(usage.sgprs, ".sgpr_count"),
      lds = usage.lds,
      scratch = usage.scratch,
      occupancy = usage.occupancy.waves,
      bound_by = usage.occupancy.bound_by,
    }
  end
  return list
end

---A pointer to bytes takes any array, and integers of one size serve for each other. So do floats of 16 bits and their
---bits, since C and NumPy each lack one of those.
---@param wanted string
---@param given string
---@return boolean
local function suits(wanted, given)
  local a, b = wanted:gsub("^i", "u"), given:gsub("^i", "u")
  return a == b or a == "u8" or (a == "u16" or b == "u16") and a:find "16$" ~= nil and b:find "16$" ~= nil
end

---@param given tideasm.sim.HostValue
---@param entry table
---@param name string
local function check_memory(given, entry, name)
  local type_name = entry[".type_name"] or ""
  local element = TYPES[type_name:match "^(__bf16)%s*%*$" or type_name:match "^(%a+)%d*%s*%*$"]
  local given_type = type_name:find "2%s*%*$" and PARTS[given.type] or given.type
  if entry[".value_kind"] and entry[".value_kind"] ~= "global_buffer" and not type_name:find "%*$" then
    refuse("%s is no pointer, and is given one", name)
  elseif element and given_type and not suits(element, given_type) then
    refuse("%s points to %s, and is given an array of %s", name, element, given.type)
  elseif given.is_read_only and not (entry[".is_const"] or entry[".actual_access"] == "read_only") then
    refuse("%s is given a read-only array, and the metadata lets the kernel write it; pass a copy", name)
  end
end

---@param given tideasm.sim.HostValue  an integer
---@param type string  of integers
---@return boolean
local function fits(given, type)
  local value = given.value --[[@as integer]]
  local bits = tonumber(type:match "%d+")
  if given.type == "u64" and value < 0 then
    return type == "u64"
  end
  local rest = value >> (type:find "^u" and bits or bits - 1)
  return rest == 0 and value >= 0 or type:find "^i" ~= nil and rest == -1 >> bits - 1
end

---A number takes the type that the metadata names, or else its own.
---@param given tideasm.sim.HostValue
---@param entry table
---@param name string
---@return tideasm.sim.Scalar|number
local function typed_number(given, entry, name)
  local value, size, stated = given.value, entry[".size"], entry[".type_name"] or entry[".value_type"] or ""
  ---@cast value number
  local is_float, type = math.type(value) == "float", TYPES[stated] or IS_TYPE[stated] and stated
  if not type and TYPES[stated:match "^(%a+)%d+$"] then
    refuse("%s is the vector %s, and takes its bytes, not a number", name, stated)
  elseif not type and (is_float or not size or given.type == "u64" and value < 0) then
    type = given.type
  end
  if is_float and not type then
    refuse("the metadata has no type for %s, so the float %s needs one, as np.float32 gives it", name, value)
  elseif not type then
    return value
  end
  ---@cast type string
  local is_integral = type:find "^[iu]"
  local scalar = not (is_integral and (is_float or not fits(given, type))) and arguments.scalar(type, value)
  if not scalar then
    refuse("%s is a %s, and is given %s", name, type, given.type == "u64" and value < 0 and "2^63 or more" or value)
  elseif size and #scalar.bytes ~= size then
    refuse("%s takes %d bytes, and is given a %s", name, size, type)
  end
  return scalar --[[@as tideasm.sim.Scalar]]
end

---The values of a launch as `sim.run` takes them, once they are found to suit the metadata.
---@param kernel tideasm.check.Kernel
---@param values tideasm.sim.HostValue[]
---@return any[]
function host.arguments(kernel, values)
  local explicit, list, buffers = arguments.entries(kernel), {}, {}
  if kernel.metadata and kernel.metadata[".args"] then
    arguments.check_count(kernel, explicit, #values)
  end
  for i, given in ipairs(values) do
    local entry, value = explicit[i] or { [".is_const"] = true }, given.value --[[@as any]]
    local name, is_pointer = arguments.name(i, entry), entry[".value_kind"] == "global_buffer"
    if value == nil then
      refuse("%s has no known kind, or a size and no data", name)
    elseif given.address then
      check_memory(given, entry, name)
      -- An array that is passed twice has one address.
      local key = ("%d %d %s"):format(given.address, #value, given.is_read_only)
      buffers[key] = buffers[key] or value
      value = given.address ~= 0 and buffers[key] or is_pointer and 0 or ("\0"):rep(8)
    elseif is_pointer and not (math.type(value) == "integer" and value == 0) then
      refuse("%s is a pointer, and takes an array, not %s", name, type(value) == "string" and "bytes" or value)
    elseif type(value) == "string" and entry[".size"] and #value ~= entry[".size"] then
      refuse("%s takes %d bytes, and is given %d", name, entry[".size"], #value)
    elseif type(value) == "number" and not is_pointer and entry[".value_kind"] ~= "dynamic_shared_pointer" then
      value = typed_number(given, entry, name)
    end
    list[i] = value
  end
  return list
end

---The kernarg segment of a launch on a GPU, whose runtime fills in the hidden arguments.
---@param loaded tideasm.sim.Program
---@param launch tideasm.sim.Launch
---@return string
function host.pack(loaded, launch)
  local kernel = program.kernel(loaded, launch.kernel)
  if not kernel.metadata then
    refuse("kernel '%s' has no metadata, and a GPU's runtime cannot launch it without", kernel.name)
  end
  local plan = { args = host.arguments(kernel, launch.values), addresses = {}, lds_size = 0, dimensions = 3 }
  plan.groups, plan.group_size = launch.groups, launch.group_size or dispatch.own_group_size(kernel)
  dispatch.check_grid(plan, loaded.target, kernel)
  for i, entry in ipairs((arguments.entries(kernel))) do
    if entry[".value_kind"] == "dynamic_shared_pointer" then
      refuse("%s points into the LDS, which only OpenCL's runtime provides for", arguments.name(i, entry))
    end
  end
  for i, given in ipairs(launch.values) do
    if given.address then
      plan.addresses[plan.args[i]] = given.address
    end
  end
  local bytes = arguments.lay_out(plan --[[@as tideasm.sim.Plan]], kernel, { kernarg_size = 0, fixed_lds = 0 })
  return bytes:sub(1, kernel.metadata[".kernarg_segment_size"])
end

return host
