-- A kernel: its entry, its arguments and ids, and a descriptor and metadata that agree with its code.
--
-- The body is captured, so that the code before it can be written once all that it needs is known.

local blocks = require "tideasm.std.blocks"
local machine = require "tideasm.std.machine"
local memory = require "tideasm.std.memory"
local operation = require "tideasm.std.operation"
local registers = require "tideasm.std.registers"
local streams = require "tideasm.std.streams"
local sync = require "tideasm.std.sync"
local fail, generation = machine.fail, machine.generation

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
---@field group_size integer[]
---@field values table<string, tideasm.Range>  its arguments and ids
---@field arguments tideasm.std.Argument[]
---@field arguments_size integer
---@field pool tideasm.std.Pool
---@field auto_waits boolean?
---@field descriptor table<string, any>

---What a finished kernel takes.
---@class tideasm.std.Resources
---@field vgprs integer
---@field agprs integer
---@field sgprs integer
---@field lds integer
---@field occupancy integer

-- As OpenCL names them, which is what readers of the metadata know.
-- stylua: ignore
local C_NAMES = {
  u8 = "uchar", i8 = "char", u16 = "ushort", i16 = "short", u32 = "uint", i32 = "int", u64 = "ulong", i64 = "long",
  f16 = "half", bf16 = "__bf16", f32 = "float", f64 = "double",
}
local TYPE_NAMES = "u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32 and f64"
local AXES = { "x", "y", "z" }
local ARGUMENTS_ADDRESS, FIRST_GROUP_ID = s(0, 1), 2
local NEXT_FREE = { v = ".amdgcn.next_free_vgpr", s = ".amdgcn.next_free_sgpr" }

-- The start --------------------------------------------------------------------------------------------------------

---@param self tideasm.std.Kernel
local function load_arguments(self)
  local index = 1
  while self.arguments[index] do
    -- Those that follow each other both in memory and in registers are loaded as one.
    local first = self.arguments[index]
    local start, count = first.offset // 4 * 4, 0
    repeat
      count, index = count + #self.arguments[index].registers, index + 1
      local after = self.arguments[index]
    until not (
        after
        and after.offset // 4 * 4 == start + 4 * count
        and after.registers.first == first.registers.first + count
      )
    memory.load(s(first.registers.first, first.registers.first + count - 1), ARGUMENTS_ADDRESS, start)
  end
end

---@param self tideasm.std.Kernel
local function unpack_ids(self)
  local dimensions = #self.group_size
  if generation >= 12 then
    s_mov_b32(s[FIRST_GROUP_ID], ttmp[9])
    for axis = 2, dimensions do
      s_bfe_u32(s[FIRST_GROUP_ID + axis - 1], ttmp[7], 16 << 16 | 16 * (axis - 2))
    end
  end
  for axis = machine.packs_item_ids and dimensions > 1 and dimensions or 0, 1, -1 do
    v_bfe_u32(v[axis - 1], v[0], 10 * (axis - 1), 10)
  end
end

---@param self tideasm.std.Kernel
local function prologue(self)
  load_arguments(self)
  unpack_ids(self)
  if generation < 9 and self.pool.lds_size > 0 then
    s_mov_b32(m0, -1) -- It bounds every LDS address.
  end
  if self.arguments[1] and not self.auto_waits then
    sync.wait "scalar"
  end
  for _, argument in ipairs(self.arguments) do
    if argument.size < 4 then
      local extract = argument.type:find "^i" and s_bfe_i32 or s_bfe_u32
      extract(argument.registers, argument.registers, 8 * argument.size << 16 | 8 * (argument.offset % 4))
    end
  end
end

-- The end ------------------------------------------------------------------------------------------------------------

---@param stream tideasm.std.Stream
---@return integer  one past the highest AGPR that it writes
local function agprs_in(stream)
  local count = 0
  for _, item in ipairs(target.limits.agprs > 0 and stream or {}) do
    local first = item.mnemonic and item.operands[1]
    if type(first) == "userdata" and tostring(first):find "^a%[?[%d:]+%]?$" then
      count = math.max(count, first.first + #first)
    end
  end
  return count
end

---@param self tideasm.std.Kernel
---@param used tideasm.std.Resources
---@param items integer
local function describe(self, used, items)
  local dimensions, accum_offset = #self.group_size, used.vgprs + -used.vgprs % 4
  local vector = machine.has_one_file and used.agprs > 0 and accum_offset + used.agprs
    or math.max(used.vgprs, used.agprs)
  local arguments_size = self.arguments_size + -self.arguments_size % 4
  local fields = {
    group_segment_fixed_size = used.lds,
    kernarg_size = arguments_size,
    user_sgpr_kernarg_segment_ptr = true,
    system_sgpr_workgroup_id_y = dimensions > 1,
    system_sgpr_workgroup_id_z = dimensions > 2,
    system_vgpr_workitem_id = dimensions - 1,
    next_free_vgpr = vector,
    next_free_sgpr = used.sgprs,
    accum_offset = machine.has_one_file and accum_offset or nil,
    float_denorm_mode_32 = 3,
  }
  for name, value in pairs(self.descriptor) do
    fields[name] = value
  end
  section(".rodata", function()
    align(64)
    descriptor(self.name, fields)
  end)

  local args = {}
  for index, argument in ipairs(self.arguments) do
    args[index] = { name = argument.name, offset = argument.offset, size = argument.size }
    args[index].type_name = C_NAMES[argument.type] .. (argument.is_pointer and "*" or "")
    args[index].value_kind = argument.is_pointer and "global_buffer" or "by_value"
    args[index].address_space = argument.is_pointer and "global" or nil
  end
  -- stylua: ignore
  metadata { kernels = { {
    name = self.name, symbol = self.name .. ".kd", args = args,
    kernarg_segment_size = arguments_size, kernarg_segment_align = 8,
    group_segment_fixed_size = used.lds, private_segment_fixed_size = 0,
    reqd_workgroup_size = { self.group_size[1], self.group_size[2] or 1, self.group_size[3] or 1 },
    max_flat_workgroup_size = items, wavefront_size = machine.wave_size,
    vgpr_count = vector, agpr_count = target.limits.agprs > 0 and used.agprs or nil,
    sgpr_count = used.sgprs + (generation < 10 and 6 or 2), -- With VCC, and before gfx10 XNACK_MASK and FLAT_SCRATCH.
  } } }
end

---The allocator does not see registers that are named by number, nor that VGPRs and AGPRs may share a file.
---@param self tideasm.std.Kernel
---@param used tideasm.std.Resources
---@param items integer
local function expect_room(self, used, items)
  local limits = self.pool.limits
  local wave = ("a wave in a workgroup of %d on %s"):format(items, target.name)
  for file, word in pairs { v = "vgprs", s = "sgprs", a = "agprs" } do
    if used[word] > limits[file] then
      fail("the kernel uses %d %sGPRs, and %s has %d", used[word], file:upper(), wave, limits[file])
    end
  end
  local agprs = used.agprs
  while not registers.fit({ vgprs = used.vgprs, agprs = agprs }, items) do
    agprs = agprs - 1
  end
  if agprs < used.agprs then
    fail("the kernel uses %d AGPRs, and beside its %d VGPRs %s has room for %d", used.agprs, used.vgprs, wave, agprs)
  end
end

-- Instructions are fetched ahead, so some must follow the last: s_code_end on RDNA, and s_nop on later CDNA.
local PADDING = generation >= 10 and ".fill 96, 4, 0xbf9f0000" or machine.has_one_file and ".fill 256, 4, 0xbf800000"

---@param self tideasm.std.Kernel
---@param body tideasm.std.Stream
---@param items integer
---@return tideasm.std.Resources
local function finish(self, body, items)
  local stream = capture(prologue, self)
  table.move(body, 1, #body, #stream + 1, stream)
  if not body[1] or body[#body].mnemonic ~= "s_endpgm" then
    stream[#stream + 1] = capture(s_endpgm)[1]
  end
  stream = streams.with_nops(self.auto_waits and streams.with_waits(stream) or stream)

  local peak = self.pool.peak
  section(".text", function()
    sym[NEXT_FREE.v], sym[NEXT_FREE.s] = peak.v, peak.s
    align(256)
    local entry = place(label(self.name))
    emit(stream)
    symbol(entry, { binding = "global", visibility = "protected", type = "function", size = place(label()) })
    asm(PADDING or "")
  end)

  local used = { vgprs = sym[NEXT_FREE.v], sgprs = sym[NEXT_FREE.s], lds = self.pool.lds_size, group_size = items }
  used.agprs = math.max(peak.a, agprs_in(stream))
  expect_room(self, used, items)
  used.occupancy, used.group_size = target.occupancy(used), nil
  describe(self, used, items)
  return used
end

-- Declaring ----------------------------------------------------------------------------------------------------------

---@param name any
---@param sizes any
---@return tideasm.std.Kernel
function kernel.begin(name, sizes)
  if type(name) ~= "string" or name == "" then
    fail("a kernel needs a name, not %s", name)
  elseif blocks.open[1] then
    fail("a kernel cannot begin inside a %s", blocks.open[#blocks.open].kind)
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
  ---@type tideasm.std.Kernel
  local self = {
    kind = "kernel",
    name = name,
    group_size = group_size,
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
    return finish(self, take_body(), items)
  end
  function self.restore()
    take_body()
    restore_pool()
    operation.is_mended_later = false
  end
  blocks.enter(self)
  operation.is_mended_later = true

  self.values.kernarg = registers.fix("kernarg", ARGUMENTS_ADDRESS)
  for axis = 1, #group_size do
    for prefix, register in pairs { group_id_ = s[FIRST_GROUP_ID + axis - 1], item_id_ = v[axis - 1] } do
      self.values[prefix .. AXES[axis]] = registers.fix(prefix .. AXES[axis], register)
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
  if not C_NAMES[element] then
    fail("the type of '%s' is %s; the types are %s, with a * before one for a pointer", name, type_name, TYPE_NAMES)
  elseif self.values[name] then
    fail("the kernel has a '%s' already", name)
  end
  local size = star == "*" and 8 or tonumber(element:match "%d+") // 8
  local range = registers.named("s", name, (size + 3) // 4, 1, true)
  local offset = self.arguments_size + -self.arguments_size % size
  self.values[name], self.arguments_size = range, offset + size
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
  self.auto_waits = options.auto_waits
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
