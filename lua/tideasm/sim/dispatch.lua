-- What the runtime and the command processor do before a kernel starts: they fill in a dispatch packet, set memory
-- aside, and give the user SGPRs the values that the descriptor asks for.

local arguments = require "tideasm.sim.arguments"
local core = require "tideasm.sim.core"
local limits = require "tideasm.hsa.limits"
local program = require "tideasm.sim.program"
local refuse = require "tideasm.sim.refuse"
local summary = require "tideasm.check.summary"

local dispatch = {}

local KERNARG, PACKET, QUEUE = 1, 2, 3 -- among the plan's regions
local MOST_SCRATCH, DYNAMIC_STACK = 1 << 18, 1 << 14 -- for a lane
local MOST_NAMED_BARRIERS = 16 -- which a descriptor counts in fours

-- Where the descriptor's fields go in the hardware register MODE.
local MODE_BITS = {
  float_round_mode_32 = 0,
  float_round_mode_16_64 = 2,
  float_denorm_mode_32 = 4,
  float_denorm_mode_16_64 = 6,
  dx10_clamp = 8,
  ieee_mode = 9,
  fp16_overflow = 23,
}

---@alias tideasm.sim.Fields fun(name: string): integer  of the descriptor

---The buffer resource for scratch. It interleaves the lanes' dwords and has no bound, so that an access past the end
---is reported and not dropped.
---@param target tideasm.Target
---@param wave_size integer
---@return string
local function scratch_resource(target, wave_size)
  local SWIZZLE, XYZW, ADD_TID = 1 << 63, 0xfac, 1 << 23
  local index_stride = (wave_size == 32 and 2 or 3) << 21
  local UINT, DATA_32, DWORD_ELEMENTS = 4 << 12, 4 << 15, 1 << 19
  local UINT_32, RESOURCE_LEVEL, NO_BOUND = 20 << 12, 1 << 24, 2 << 28
  local format = target.has.oob_select and UINT_32 | RESOURCE_LEVEL | NO_BOUND
    or UINT | (target.has.wide_tid_stride and 0 or DATA_32) | (target.has.element_size_field and DWORD_ELEMENTS or 0)
  return ("<i8I4I4"):pack(core.SCRATCH_ADDRESS | SWIZZLE, 0xffffffff, XYZW | format | index_stride | ADD_TID)
end

---@param plan tideasm.sim.Plan
---@param target tideasm.Target
---@param kernel tideasm.check.Kernel
---@param get tideasm.sim.Fields
---@return string
local function user_sgprs(plan, target, kernel, get)
  -- Until FLAT_SCRATCH became an address, it was an offset into scratch and a lane's size.
  local flat_scratch = target.has.flat_scratch_address and core.SCRATCH_ADDRESS or plan.scratch_size << 32
  local parts = {}
  for _, row in ipairs {
    { "private_segment_buffer", scratch_resource(target, plan.wave_size) },
    { "dispatch_ptr", ("<i8"):pack(arguments.address(PACKET)) },
    { "queue_ptr", ("<i8"):pack(arguments.address(QUEUE)) },
    { "kernarg_segment_ptr", ("<i8"):pack(arguments.address(KERNARG)) },
    { "dispatch_id", ("<i8"):pack(0) },
    { "flat_scratch_init", ("<i8"):pack(flat_scratch) },
    { "private_segment_size", ("<I4"):pack(plan.scratch_size) },
  } do
    parts[#parts + 1] = get("user_sgpr_" .. row[1]) == 1 and row[2] or nil
  end
  local from, size = 4 * get "user_sgpr_kernarg_preload_offset", 4 * get "user_sgpr_kernarg_preload_length"
  parts[#parts + 1] = plan.regions[KERNARG].buffer:string():sub(from + 1, from + size)
  local bytes, count = table.concat(parts), get "user_sgpr_count"
  local most = target.has.user_sgprs_32 and 32 or 16
  if #parts[#parts] < size then
    refuse("kernel '%s' preloads arguments up to byte %d, which is past their end", kernel.name, from + size)
  elseif count > most then
    refuse("the descriptor of kernel '%s' asks for %d user SGPRs, of %d", kernel.name, count, most)
  elseif #bytes > 4 * count then
    refuse("the descriptor of kernel '%s' turns on %d user SGPRs, and counts %d", kernel.name, #bytes // 4, count)
  end
  return bytes .. ("<I4"):pack(core.POISON):rep(count - #bytes // 4)
end

---An hsa_kernel_dispatch_packet_t.
---@param plan tideasm.sim.Plan
---@param kernel tideasm.check.Kernel
---@return string
local function packet(plan, kernel)
  local KERNEL_DISPATCH, size, groups = 2, plan.group_size, plan.groups
  return ("<I2I2 I2I2I2xx"):pack(KERNEL_DISPATCH, plan.dimensions, table.unpack(size))
    .. ("<I4I4I4"):pack(groups[1] * size[1], groups[2] * size[2], groups[3] * size[3])
    .. ("<I4I4"):pack(plan.scratch_size, plan.lds_size)
    .. ("<i8i8c16"):pack(core.CODE_ADDRESS + kernel.section.address + kernel.offset, arguments.address(KERNARG), "")
end

-- An amd_queue_t, of which kernels read the high words of the two apertures.
local QUEUE_BYTES = ("<c64I4I4c184"):pack("", core.SHARED_APERTURE >> 32, core.PRIVATE_APERTURE >> 32, "")

---@param kernel tideasm.check.Kernel
---@return integer[]
function dispatch.own_group_size(kernel)
  local format = "kernel '%s' has no metadata with its workgroup's size, so group_size must be given"
  return program.group_size(kernel) or refuse(format, kernel.name) --[[@as any]]
end

---@param plan { groups: integer[], group_size: integer[] }
---@param target tideasm.Target
---@param kernel tideasm.check.Kernel
function dispatch.check_grid(plan, target, kernel)
  local size, stated = plan.group_size, kernel.metadata or {}
  local items, most = size[1] * size[2] * size[3], stated[".max_flat_workgroup_size"]
  if items > limits.of(target).group_size then
    refuse("a workgroup has at most %d work-items, not %d", limits.of(target).group_size, items)
  elseif math.type(most) and items > most then
    refuse("kernel '%s' takes at most %d work-items in a workgroup, not %d", kernel.name, most, items)
  end
  local required, largest = stated[".reqd_workgroup_size"], limits.of(target).group_size
  for axis, letter in ipairs { "x", "y", "z" } do
    if plan.groups[axis] < 1 or size[axis] < 1 or size[axis] > largest then
      refuse("a grid cannot have %d workgroups of %d work-items in %s", plan.groups[axis], size[axis], letter)
    elseif required and math.type(required[axis]) and required[axis] ~= 0 and required[axis] ~= size[axis] then
      refuse("kernel '%s' requires a group_size of %d in %s, not %d", kernel.name, required[axis], letter, size[axis])
    elseif plan.groups[axis] * size[axis] >> 32 ~= 0 then
      refuse("the grid has %d work-items in %s, which does not fit in 32 bits", plan.groups[axis] * size[axis], letter)
    elseif axis > 1 and target.has.ids_in_ttmps and plan.groups[axis] > 1 << 16 then
      refuse("%s has at most %d workgroups in %s, not %d", target.name, 1 << 16, letter, plan.groups[axis])
    end
  end
end

---Workgroups run one after another, so those of a larger cluster could not wait for each other.
---@param kernel tideasm.check.Kernel
---@return boolean
local function is_cluster(kernel)
  local sizes = (kernel.metadata or {})[".cluster_dims"]
  for _, size in ipairs(type(sizes) == "table" and sizes or {}) do
    if math.type(size) and size > 1 then
      refuse("kernel '%s' asks for clusters of more than one workgroup, which are not simulated", kernel.name)
    end
  end
  return type(sizes) == "table" and sizes[1] == 1
end

---@param plan tideasm.sim.Plan
---@param target tideasm.Target
---@param kernel tideasm.check.Kernel
local function check_memory(plan, target, kernel)
  local most_lds = limits.of(target).lds
  if plan.lds_size > most_lds then
    refuse("kernel '%s' needs %d bytes of LDS, and %s has %d", kernel.name, plan.lds_size, target.name, most_lds)
  elseif plan.scratch_size > MOST_SCRATCH then
    refuse("kernel '%s' needs %d bytes of scratch for a lane, of %d", kernel.name, plan.scratch_size, MOST_SCRATCH)
  end
end

---@param plan tideasm.sim.Plan
---@param get tideasm.sim.Fields
local function set_wave_state(plan, get)
  plan.mode, plan.group_ids = 0, 0
  for name, bit in pairs(MODE_BITS) do
    plan.mode = plan.mode | get(name) << bit
  end
  for axis, letter in ipairs { "x", "y", "z" } do
    plan.group_ids = plan.group_ids | get("system_sgpr_workgroup_id_" .. letter) << (axis - 1)
  end
  plan.wants_group_info = get "system_sgpr_workgroup_info" == 1
  plan.wants_scratch = get "enable_private_segment" + get "system_sgpr_private_segment_wavefront_offset" > 0
  plan.item_ids = math.min(get "system_vgpr_workitem_id" + 1, 3)
end

---The compute unit takes as many of the grid's workgroups as it has room for.
---@param plan tideasm.sim.Plan
---@param loaded tideasm.sim.Program
---@param kernel tideasm.check.Kernel
local function set_occupancy(plan, loaded, kernel)
  local demand, size, grid = summary.demand(loaded.layout, kernel), plan.group_size, plan.groups
  local items = size[1] * size[2] * size[3]
  demand.lds, demand.least_group, demand.most_group = plan.lds_size, items, items
  local groups, simds = limits.resident_groups(loaded.target, demand)
  local _, bound = limits.occupancy(loaded.target, demand)
  plan.group_waves = (items - 1) // plan.wave_size + 1
  local all = math.min(grid[1], groups + 1) * math.min(grid[2], groups + 1) * math.min(grid[3], groups + 1)
  plan.profiled_groups = math.max(math.min(groups, all), 1)
  plan.occupancy = {
    groups = plan.profiled_groups,
    waves = (plan.profiled_groups * plan.group_waves - 1) // simds + 1,
    bound_by = all < groups and "groups" or bound,
    fits = groups > 0,
  }
end

---@param loaded tideasm.sim.Program
---@param kernel tideasm.check.Kernel
---@param request tideasm.sim.Request
---@return tideasm.sim.Plan
function dispatch.plan(loaded, kernel, request)
  local layout, target = loaded.layout, loaded.target
  local function get(name)
    return layout:get(kernel.bytes, name)
  end
  local has_stack = get "uses_dynamic_stack" == 1 or (kernel.metadata or {})[".uses_dynamic_stack"]
  local stack = request.dynamic_stack or has_stack and DYNAMIC_STACK or 0
  local fixed_lds = get "group_segment_fixed_size"
  local own = {
    processor = loaded.file.processor,
    wave_size = layout:wave_size(kernel.bytes),
    has_sramecc = loaded.has_sramecc,
    vgprs = layout:registers(kernel.bytes).vgprs,
    image = loaded.image,
    entry = kernel.code.address + kernel.entry,
    start = kernel.code.address + kernel.entry + layout:prologue_size(kernel.bytes),
    lds_size = fixed_lds + request.dynamic_lds,
    scratch_size = (get "private_segment_fixed_size" + stack + 3) // 4 * 4,
    named_barriers = math.min(4 * get "named_barrier_count", MOST_NAMED_BARRIERS),
    is_cluster = target.has.clusters and is_cluster(kernel),
    is_wgp_mode = get "workgroup_processor_mode" == 1,
    profiled_groups = 0,
    queue_address = arguments.address(QUEUE),
    regions = {
      [KERNARG] = { name = "the kernel's arguments", is_read_only = true },
      [PACKET] = { name = "the dispatch packet", is_read_only = true },
      [QUEUE] = { name = "the queue", is_read_only = true, buffer = core.buffer("u8", QUEUE_BYTES) },
    },
  }
  local plan = setmetatable(own, { __index = request }) --[[@as tideasm.sim.Plan]]
  dispatch.check_grid(plan, target, kernel)
  local stated = { kernarg_size = get "kernarg_size", fixed_lds = fixed_lds }
  plan.regions[KERNARG].buffer = core.buffer("u8", arguments.lay_out(plan, kernel, stated))
  check_memory(plan, target, kernel)
  plan.regions[PACKET].buffer = core.buffer("u8", packet(plan, kernel))
  plan.user_sgprs = user_sgprs(plan, target, kernel, get)
  set_wave_state(plan, get)
  if request.profile then
    set_occupancy(plan, loaded, kernel)
  end
  return plan
end

return dispatch
