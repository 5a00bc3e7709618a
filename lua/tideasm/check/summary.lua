-- What each kernel takes, and the table of that which `tideasm check` prints.

local descriptor = require "tideasm.hsa.descriptor"
local limits = require "tideasm.hsa.limits"
local number = require("tideasm.check.metadata").number

local summary = {}

local HEADINGS = { "VGPRs", "AGPRs", "SGPRs", "LDS", "Scratch", "Occupancy", "Bound by" }
local BOUNDS = { vgprs = "VGPRs", sgprs = "SGPRs", lds = "LDS", group_size = "group size" }

---A descriptor rounds its counts up. The source or the metadata may have the count that it came from.
---@param rounded integer
---@param granule integer
---@param count integer?
---@return integer
local function unrounded(rounded, granule, count)
  return count and count <= rounded and math.max(count, 1) > rounded - granule and count or rounded
end

---@param entry table
---@param most integer
---@return integer least
---@return integer most
local function group_sizes(entry, most)
  local function clamp(size)
    return math.max(math.min(number(size), most), 1)
  end
  local required = entry[".reqd_workgroup_size"]
  if required then
    local size = clamp(clamp(required[1]) * clamp(required[2]) * clamp(required[3]))
    return size, size
  end
  return 1, clamp(entry[".max_flat_workgroup_size"] or most)
end

---@class tideasm.check.Usage
---@field name string
---@field vgprs { used: integer?, given: integer }  what is used is unknown if another object has the code
---@field agprs { used: integer?, given: integer }?
---@field sgprs { used: integer?, given: integer }
---@field lds integer
---@field scratch integer
---@field occupancy { waves: integer, most: integer, bound_by: string? }

---@param layout tideasm.DescriptorLayout
---@param kernel tideasm.check.Kernel
---@return tideasm.Demand
function summary.demand(layout, kernel)
  local bytes, entry, stated = kernel.bytes, kernel.metadata or {}, kernel.stated
  local given = layout:registers(bytes)
  local function count(key)
    return entry[key] and number(entry[key])
  end
  local least_group, most_group = group_sizes(entry, layout.limits.group_size)
  return {
    vgprs = unrounded(given.vgprs, given.granule, stated and stated.vgprs or count ".vgpr_count"),
    sgprs = given.sgprs and unrounded(given.sgprs, 8, count ".sgpr_count") or 0,
    lds = layout:get(bytes, "group_segment_fixed_size"),
    wave_size = layout:wave_size(bytes),
    is_wgp_mode = layout:get(bytes, "workgroup_processor_mode") == 1,
    least_group = least_group,
    most_group = most_group,
  }
end

---@param layout tideasm.DescriptorLayout
---@param kernel tideasm.check.Kernel
---@return tideasm.check.Usage
function summary.usage(layout, kernel)
  local target, bytes, demand = layout.target, kernel.bytes, summary.demand(layout, kernel)
  local given, most, total = layout:registers(bytes), limits.of(target), demand.vgprs
  local waves, bound = limits.occupancy(target, demand)
  local function used(name, of)
    return { used = kernel.reach and kernel.reach[name].value, given = of }
  end
  local has_no_agprs = kernel.reach and kernel.reach.agprs.value == 0
  local vgprs = math.min(total, has_no_agprs and most.vgprs or given.accum_offset or total)
  return {
    name = kernel.name,
    vgprs = used("vgprs", vgprs + given.shared),
    agprs = target.has.agprs and used("agprs", given.accum_offset and total - vgprs or total) or nil,
    sgprs = used("sgprs", given.sgprs and demand.sgprs or most.sgprs),
    lds = demand.lds,
    scratch = layout:get(bytes, "private_segment_fixed_size"),
    occupancy = { waves = waves, most = most.waves, bound_by = BOUNDS[bound] and bound },
  }
end

---@param target tideasm.Target
---@param kernels tideasm.check.Kernel[]
---@return tideasm.check.Usage[]
function summary.usages(target, kernels)
  local layout, usages = descriptor.layout(target), {}
  for i, kernel in ipairs(kernels) do
    usages[i] = summary.usage(layout, kernel)
  end
  return usages
end

---@param usage tideasm.check.Usage
---@return (string|integer)[]
local function row_of(usage)
  local function share(registers)
    return registers and ("%s/%d"):format(registers.used or "?", registers.given) or "-"
  end
  local occupancy = usage.occupancy
  local waves, bound = ("%d/%d"):format(occupancy.waves, occupancy.most), BOUNDS[occupancy.bound_by] or "-"
  return { share(usage.vgprs), share(usage.agprs), share(usage.sgprs), usage.lds, usage.scratch, waves, bound }
end

---@param kernels tideasm.check.Usage[]
---@return string
function summary.table(kernels)
  local rows, names, widths = { HEADINGS }, { "Kernel" }, {}
  for i, kernel in ipairs(kernels) do
    rows[i + 1], names[i + 1] = row_of(kernel), kernel.name:gsub("%c", "?")
  end
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, #tostring(cell))
    end
  end
  -- The name comes last, as it may be hundreds of characters long.
  local format, lines = "%" .. table.concat(widths, "s  %") .. "s  ", {}
  for i, row in ipairs(kernels[1] and rows or {}) do
    lines[i] = format:format(table.unpack(row)) .. names[i] .. "\n"
  end
  return table.concat(lines)
end

return summary
