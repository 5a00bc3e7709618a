-- A kernel: its arguments and ids, and its body.
--
-- The body is captured, and the passes finish it once all that it needs is known.

local arguments = require "tideasm.std.arguments"
local barriers = require "tideasm.std.barriers"
local blocks = require "tideasm.std.blocks"
local entry = require "tideasm.std.entry"
local machine = require "tideasm.std.machine"
local passes = require "tideasm.std.passes"
local registers = require "tideasm.std.registers"
local types = require "tideasm.std.ops.types"
local fail = machine.fail

local kernel = {}

---@class tideasm.std.Kernel: tideasm.std.Block
---@field name string
---@field origin tideasm.Origin  of its entry
---@field group_size integer[]
---@field values table<string, any>  its ids, its arguments and their parts
---@field arguments tideasm.std.Argument[]
---@field arguments_size integer
---@field preload integer  how many arguments are preloaded, if they fit
---@field preloaded integer  the dwords of those
---@field dynamic_lds_align integer?  if it has the option dynamic_lds
---@field dynamic_lds_size tideasm.Range?
---@field pool tideasm.std.Pool
---@field items integer  in a workgroup
---@field auto_waits boolean
---@field descriptor table<string, any>
---@field after_entry fun()?  adds to the entry, where the ids are as the launch gave them
---@field wave_slot tideasm.Range?  for reduce_group
---@field totals { offset: integer, bytes: integer }?  the LDS of reduce_group
---@field assumes_one_unit boolean?  its code is right only if a workgroup runs on one compute unit

local ITEM_IDS = { "item_id_x", "item_id_y", "item_id_z" }

---Lua's names for the dynamic LDS are made when they are first read, as the fixed blocks must come before that.
---@param self tideasm.std.Kernel
---@param key any
---@return any
local function on_demand(self, key)
  if self.dynamic_lds_align and key == "dynamic_lds" then
    self.values[key] = require("tideasm.std.dynamic_lds").begin(self, key, self.dynamic_lds_align)
  elseif self.dynamic_lds_align and key == "dynamic_lds_size" then
    self.values[key] = require("tideasm.std.dynamic_lds").size(self, key)
  end
  return self.values[key]
end

---@param self tideasm.std.Kernel
---@param stream tideasm.std.Stream
---@return tideasm.std.Resources?
local function finish(self, stream)
  if not self.pool.dynamic_lds then
    on_demand(self, "dynamic_lds")
  end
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
    preload = 0,
    preloaded = 0,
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
    self.values[ITEM_IDS[axis]] = registers.fix(ITEM_IDS[axis], v[axis - 1])
    types.give(v[axis - 1], "item_id")
  end
  arguments.place(self)
  return self
end

---@param name string  of what asks
---@return tideasm.std.Kernel
function kernel.open(name)
  return blocks.innermost("kernel", name) --[[@as tideasm.std.Kernel]]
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
  local self = kernel.open "descriptor_field"
  if type(name) ~= "string" or value == nil then
    fail("a descriptor's field takes a name and a value, not %s and %s", name, value)
  end
  for _, pattern in ipairs(OWN_FIELDS) do
    if name:find(pattern) then
      fail("the kernel sets the descriptor's %s itself", name)
    end
  end
  if self.assumes_one_unit and (name == "tg_split" or name == "workgroup_processor_mode") and value and value ~= 0 then
    fail("%s changes what a global barrier or a coherent access needs, so it comes before the first of those", name)
  end
  self.descriptor[name] = value
end

---@param is_on any
function kernel.auto_waits(is_on)
  local self = kernel.open "auto_waits"
  if is_on ~= true and is_on ~= false and is_on ~= 1 and is_on ~= 0 then
    fail("auto_waits is true or false, or in text 1 or 0, not %s", is_on)
  end
  local has_auto_waits = is_on == true or is_on == 1
  if self.is_scheduled and self.auto_waits and not has_auto_waits then
    fail "auto_waits must be turned off before the kernel's first schedule, which has left waits to the kernel"
  end
  self.auto_waits = has_auto_waits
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

-- stylua: ignore
local OPTIONS = {
  name = true, group_size = true, args = true, preload = true, dynamic_lds = true, auto_waits = true, descriptor = true,
}

---Begins a kernel from the table that Lua describes it with.
---@param options any
---@return table<string, any>
function kernel.declare(options)
  for key in pairs(type(options) == "table" and options or fail("kernel takes a table, not %s", options)) do
    if not OPTIONS[key] then
      fail("a kernel has a name, group_size, args, preload, dynamic_lds, auto_waits and descriptor, not '%s'", key)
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
    arguments.add(self, name or fail('an argument is declared as "name: type", not as "%s"', text), type_name)
  end
  if options.preload then
    arguments.preload(self, options.preload)
  end
  if options.dynamic_lds then
    local align = options.dynamic_lds == true and 16 or options.dynamic_lds
    self.dynamic_lds_align = require("tideasm.std.dynamic_lds").alignment(align)
    if self.values.dynamic_lds or self.values.dynamic_lds_size then
      fail "with the option dynamic_lds, no argument can be named dynamic_lds or dynamic_lds_size"
    end
  end
  return setmetatable({}, {
    __index = function(_, key)
      local value, names = self.values[key] or on_demand(self, key), {}
      for name in pairs(value and {} or self.values) do
        names[#names + 1] = not name:find "%." and name or nil
      end
      return value or fail("the kernel has no '%s'; it has %s", key, table.concat(names, ", "))
    end,
  })
end

return kernel
