-- A kernel: its arguments and ids, and its body.
--
-- The body is captured, and the passes finish it once all that it needs is known.

local barriers = require "tideasm.std.barriers"
local blocks = require "tideasm.std.blocks"
local descriptors = require "tideasm.std.descriptors"
local entry = require "tideasm.std.entry"
local machine = require "tideasm.std.machine"
local passes = require "tideasm.std.passes"
local registers = require "tideasm.std.registers"
local types = require "tideasm.std.ops.types"
local fail = machine.fail

local kernel = {}

---@class tideasm.std.Argument
---@field name string
---@field type string  of its elements, if it is a pointer
---@field is_pointer boolean
---@field offset integer
---@field size integer
---@field registers tideasm.Range  without its lease, as the body may free it

---@class tideasm.std.Kernel: tideasm.std.Block
---@field name string
---@field origin tideasm.Origin  of its entry
---@field group_size integer[]
---@field values table<string, tideasm.Range>  its arguments and ids
---@field arguments tideasm.std.Argument[]
---@field arguments_size integer
---@field pool tideasm.std.Pool
---@field items integer  in a workgroup
---@field auto_waits boolean
---@field descriptor table<string, any>

local TYPE_NAMES = "u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32 and f64"
local AXES = { "x", "y", "z" }

---@param self tideasm.std.Kernel
---@param stream tideasm.std.Stream
---@return tideasm.std.Resources?
local function finish(self, stream)
  local body = { stream = stream, kernel = self, firsts = {}, originals = {}, comments = {} }
  for index, pass in ipairs(passes) do
    if type(pass) ~= "table" or type(pass.run) ~= "function" then
      fail("a pass is a table with a name and a function `run`, and item %d of std.passes is %s", index, pass)
    end
    pass.run(body)
  end
  return body.resources
end

---@param name any
---@param sizes any
---@return tideasm.std.Kernel
function kernel.begin(name, sizes)
  if type(name) ~= "string" or name == "" then
    fail("a kernel needs a name, not %s", name)
  elseif blocks.open[1] then
    fail("a kernel cannot begin inside a %s", blocks.open[#blocks.open].kind)
  elseif target.features.generic and target.code_object_version < 6 then
    fail("%s needs version 6 of the code object, not %d", target.name, target.code_object_version)
  end
  sizes = type(sizes) == "table" and sizes or { sizes }
  local group_size, items = {}, 1
  for axis = 1, math.min(math.max(#sizes, 1), 3) do
    group_size[axis] = machine.whole("a workgroup's size", sizes[axis], 1, target.limits.group_size)
    items = items * group_size[axis]
  end
  if #sizes > 3 or items > target.limits.group_size then
    fail("a workgroup has up to 3 dimensions and %d work-items, not %d and %d", target.limits.group_size, #sizes, items)
  end

  local pool, restore_pool = registers.new_pool(items)
  local end_capture = begin_capture() ---@type function?
  pool.stream = ir.open_stream()
  ---@type tideasm.std.Kernel
  local self = {
    kind = "kernel",
    name = name,
    origin = ir.origin(nil, "scc vcc"),
    group_size = group_size,
    items = items,
    auto_waits = true,
    pool = pool,
    values = {},
    arguments = {},
    arguments_size = 0,
    descriptor = {},
  }
  local function take_body()
    local ending = end_capture
    end_capture = nil
    return ending and ending()
  end
  function self.finish()
    return finish(self, take_body())
  end
  function self.restore()
    take_body()
    restore_pool()
    barriers.reset(false)
  end
  blocks.enter(self)
  barriers.reset(true)

  self.values.kernarg = registers.fix("kernarg", entry.ARGUMENTS_ADDRESS)
  for axis = 1, #group_size do
    for prefix, register in pairs { group_id_ = s[entry.FIRST_GROUP_ID + axis - 1], item_id_ = v[axis - 1] } do
      self.values[prefix .. AXES[axis]] = registers.fix(prefix .. AXES[axis], register)
      types.give(register, prefix == "item_id_" and "item_id" or "group_id")
    end
  end
  -- The arguments start where the widest load can put them.
  pool.peak.s = pool.peak.s + -pool.peak.s % 4
  return self
end

---@param name any
---@param type_name any  with a * before it for a pointer
---@return tideasm.Range
function kernel.argument(name, type_name)
  local self = blocks.innermost("kernel", "an argument") ---@cast self tideasm.std.Kernel
  local star, element = tostring(type_name):match "^(%*?)(.*)$"
  if not descriptors.C_NAMES[element] then
    fail("the type of '%s' is %s; the types are %s, with a * before one for a pointer", name, type_name, TYPE_NAMES)
  elseif self.values[name] then
    fail("the kernel has a '%s' already", name)
  end
  local size = star == "*" and 8 or tonumber(element:match "%d+") // 8
  local range = registers.named("s", name, (size + 3) // 4, 1, true)
  local offset = self.arguments_size + -self.arguments_size % size
  self.values[name], self.arguments_size = range, offset + size
  types.give(range, star == "*" and "u64" or element)
  table.insert(self.arguments, {
    name = name,
    type = element,
    is_pointer = star == "*",
    offset = offset,
    size = size,
    registers = s(range.first, range.first + #range - 1),
  })
  return range
end

-- The fields on which the entry's code and the metadata rest.
-- stylua: ignore
local OWN_FIELDS = {
  "^user_sgpr_", "^system_", "^next_free_", "^reserve_", "^accum_offset$", "^kernarg_size$", "_segment", "_stack$",
  "^wavefront_size32$",
}

---@param name any
---@param value any
function kernel.field(name, value)
  local self = blocks.innermost("kernel", "descriptor_field") ---@cast self tideasm.std.Kernel
  if type(name) ~= "string" or value == nil then
    fail("a descriptor's field takes a name and a value, not %s and %s", name, value)
  end
  for _, pattern in ipairs(OWN_FIELDS) do
    if name:find(pattern) then
      fail("the kernel sets the descriptor's %s itself", name)
    end
  end
  self.descriptor[name] = value
end

---@param is_on any
function kernel.auto_waits(is_on)
  local self = blocks.innermost("kernel", "auto_waits") ---@cast self tideasm.std.Kernel
  if is_on ~= true and is_on ~= false and is_on ~= 1 and is_on ~= 0 then
    fail("auto_waits is true or false, or in text 1 or 0, not %s", is_on)
  end
  self.auto_waits = is_on == true or is_on == 1
end

---@param options table
---@param key string
---@return table
local function table_option(options, key)
  local value = options[key] or {}
  if type(value) ~= "table" then
    fail("a kernel's %s must be a table, not %s", key, value)
  end
  return value
end

local OPTIONS = { name = true, group_size = true, args = true, auto_waits = true, descriptor = true }

---Begins a kernel from the table that Lua describes it with.
---@param options any
---@return table<string, tideasm.Range>
function kernel.declare(options)
  for key in pairs(type(options) == "table" and options or fail("kernel takes a table, not %s", options)) do
    if not OPTIONS[key] then
      fail("a kernel has a name, group_size, args, auto_waits and descriptor, not '%s'", key)
    end
  end
  local self = kernel.begin(options.name, options.group_size)
  kernel.auto_waits(options.auto_waits == nil or options.auto_waits)
  for name, value in pairs(table_option(options, "descriptor")) do
    kernel.field(name, value)
  end
  for index, text in pairs(table_option(options, "args")) do
    if index ~= #self.arguments + 1 then
      fail('args is a list of "name: type" in the order of the call, and cannot have the key %s', index)
    end
    local name, type_name = tostring(text):match "^%s*([%a_][%w_]*)%s*:%s*(.-)%s*$"
    kernel.argument(name or fail('an argument is declared as "name: type", not as "%s"', text), type_name)
  end
  return setmetatable({}, {
    __index = function(_, key)
      local names = {}
      for name in pairs(self.values[key] and {} or self.values) do
        names[#names + 1] = name
      end
      return self.values[key] or fail("the kernel has no '%s'; it has %s", key, table.concat(names, ", "))
    end,
  })
end

return kernel
