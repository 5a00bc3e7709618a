-- Checks each kernel's descriptor against its code and its target.

local descriptor = require "tideasm.hsa.descriptor"
local limits = require "tideasm.hsa.limits"

local descriptors = {}

-- The offset in a descriptor that stands for all of it. A source blames offset 0 on the line that gives the LDS.
local WHOLE = descriptor.ENTRY_OFFSET
local SPECIALS = { "vcc", "xnack_mask", "flat_scratch" }
local PREFETCH_LINE = 128
-- For user_sgpr_init16_bug. The offset into scratch does not count, as the hardware sets that up without an SGPR.
local LEAST_INITIAL_SGPRS, SYSTEM_SGPRS = 16, { "id_x", "id_y", "id_z", "info" }

---@alias tideasm.check.Report fun(name: string, at: integer|tideasm.check.Peak, format: string, ...)

---@param file tideasm.ElfFile
---@param section tideasm.ElfSection
---@param offset integer
---@param alignment integer
---@return string?
local function misalignment(file, section, offset, alignment)
  local past = (section.address + offset) % alignment
  if past ~= 0 then
    return ("lies %d bytes past a multiple of %d"):format(past, alignment)
  elseif not file.is_linked and section.alignment < alignment then
    return ("must be aligned to %d bytes, but %s is only to %d"):format(alignment, section.name, section.alignment)
  end
end

---@param file tideasm.ElfFile
---@param kernel tideasm.check.Kernel
---@param report tideasm.check.Report
local function check_locations(file, kernel, report)
  local format = "the %s of '%s' %s; put .p2align %d before the %s"
  local fault = misalignment(file, kernel.section, kernel.offset, descriptor.SIZE)
  if fault then
    report("kernel-entry", WHOLE, format, "descriptor", kernel.name, fault, math.log(descriptor.SIZE, 2), "descriptor")
  end
  fault = kernel.code and misalignment(file, kernel.code, kernel.entry, descriptor.ENTRY_ALIGNMENT)
  if kernel.code and kernel.entry == kernel.code.size then
    report("kernel-end", WHOLE, "'%s' has no instructions; it needs at least s_endpgm", kernel.name)
  elseif fault then
    report("kernel-entry", WHOLE, format, "entry", kernel.name, fault, math.log(descriptor.ENTRY_ALIGNMENT, 2), "entry")
  elseif not kernel.code and not kernel.is_elsewhere then
    report("kernel-entry", WHOLE, "the entry of '%s' lies in no section of code", kernel.name)
  end
end

---@param layout tideasm.DescriptorLayout
---@param kernel tideasm.check.Kernel  one that has code
---@param report tideasm.check.Report
local function check_start(layout, kernel, report)
  local skipped = layout:prologue_size(kernel.bytes)
  if skipped > 0 and not kernel.preload_entry then
    local fault = kernel.entry + skipped >= kernel.limit and "past its end" or "in the middle of its work"
    local format = "'%s' preloads arguments, so a wave starts %d bytes in, %s; begin it with loads of those "
      .. "arguments, a wait, a branch to the rest and .p2align 8"
    report("kernel-preload", WHOLE, format, kernel.name, skipped, fault)
  end
  local lines, size = layout:get(kernel.bytes, "inst_pref_size"), kernel.code.size - kernel.entry
  local most = (size + PREFETCH_LINE - 1) // PREFETCH_LINE
  if lines > most then
    local format =
      "'%s' has %d bytes prefetched, but the code ends after %d; it needs .amdhsa_inst_pref_size %d or less"
    report("kernel-prefetch", WHOLE, format, kernel.name, lines * PREFETCH_LINE, size, most)
  end
end

---@param layout tideasm.DescriptorLayout
---@param kernel tideasm.check.Kernel
---@param report tideasm.check.Report
local function check_initial_sgprs(layout, kernel, report)
  local user, system = layout:get(kernel.bytes, "user_sgpr_count"), 0
  for _, name in ipairs(SYSTEM_SGPRS) do
    system = system + layout:get(kernel.bytes, "system_sgpr_workgroup_" .. name)
  end
  if user + system < LEAST_INITIAL_SGPRS then
    local format = "'%s' starts with %d user and system SGPRs, but a wave32 of %s must have %d; it needs "
      .. ".amdhsa_user_sgpr_count %d, which moves the system SGPRs up"
    local least = LEAST_INITIAL_SGPRS
    report("kernel-user-sgprs", WHOLE, format, kernel.name, user + system, layout.target.name, least, least - system)
  end
end

---@param kernel tideasm.check.Kernel
---@param report tideasm.check.Report
---@param file "v"|"a"|"s"
---@param count integer  how many of them it has
---@param fixit string
local function check_count(kernel, report, file, count, fixit)
  local peak = kernel.reach[file .. "gprs"]
  if peak.value > count then
    local declared = ("%d %sGPR%s"):format(count, file:upper(), count == 1 and "" or "s")
    local format = "'%s' uses %s%d, but its descriptor gives it %s; it needs %s"
    report("kernel-registers", peak, format, kernel.name, file, peak.value - 1, declared, fixit)
  end
end

---@param layout tideasm.DescriptorLayout
---@param kernel tideasm.check.Kernel
---@param report tideasm.check.Report
local function check_vector_registers(layout, kernel, report)
  local has, reach = layout.target.has, kernel.reach --[[@as tideasm.check.Reach]]
  local given = kernel.given
  local total = given.shared > 0 and given.vgprs + given.shared or kernel.stated and kernel.stated.vgprs or given.vgprs
  local vgprs, agprs = reach.vgprs.value, reach.agprs.value
  -- From accum_offset on, a VGPR is an AGPR by another name, which does no harm to a kernel that names no AGPR.
  local offset = agprs > 0 and given.accum_offset or nil
  local least_offset = offset and math.max(offset, vgprs + 3 & ~3)
  local most_vgprs, most_agprs = math.min(total, offset or total), math.max(total - (offset or 0), 0)
  if vgprs <= most_vgprs and agprs <= most_agprs then
    return
  end
  local needed, fixits = limits.vector_total(has, least_offset or vgprs, agprs), {}
  fixits[#fixits + 1] = needed > total and ".amdhsa_next_free_vgpr " .. needed or nil
  fixits[#fixits + 1] = least_offset ~= offset and ".amdhsa_accum_offset " .. least_offset or nil
  check_count(kernel, report, "v", most_vgprs, table.concat(fixits, " and "))
  check_count(kernel, report, "a", most_agprs, table.concat(fixits, " and "))
end

---@param layout tideasm.DescriptorLayout
---@param kernel tideasm.check.Kernel
---@param report tideasm.check.Report
local function check_scalar_registers(layout, kernel, report)
  local reach = kernel.reach --[[@as tideasm.check.Reach]]
  local given = kernel.given.sgprs
  if not given then
    return
  end
  -- A source is held to what it asks for, and an object to what a wave gets.
  given = not kernel.stated and layout.target.has.sgprs_by_16 and given + 15 & ~15 or given
  local used, special = reach.sgprs.value, SPECIALS[reach.specials.value]
  local room = given - limits.extra_sgprs(layout.target.has, reach.specials.value)
  local count = kernel.stated and kernel.stated.sgprs or room
  if used > count then
    check_count(kernel, report, "s", count, ".amdhsa_next_free_sgpr " .. used)
  elseif special and used > room then
    local format = "'%s' uses %s, for which its descriptor leaves no room above s%d; it needs .amdhsa_reserve_%s 1"
    report("kernel-registers", reach.specials, format, kernel.name, special, used - 1, special)
  end
end

---@param file tideasm.ElfFile
---@param layout tideasm.DescriptorLayout
---@param kernels tideasm.check.Kernel[]
---@param findings tideasm.check.Finding[]  is added to
function descriptors.check(file, layout, kernels, findings)
  local most_lds = layout.limits.lds
  for _, kernel in ipairs(kernels) do
    -- At an offset in the descriptor, or at an instruction.
    local function report(name, at, format, ...)
      local finding = { name = name, message = format:format(...), kernel = kernel.name }
      if type(at) == "number" then
        finding.section, finding.offset = kernel.section.index, kernel.offset + at
      else
        finding.section, finding.offset = kernel.code.index, at.offset
        finding.is_from_reach = true
        finding.descriptor = { section = kernel.section.index, offset = kernel.offset + WHOLE }
      end
      if name == "kernel-registers" then
        finding.note, finding.cause = "the descriptor is here", kernel.offset + WHOLE
        finding.cause_section = kernel.section.index
      end
      findings[#findings + 1] = finding
    end
    check_locations(file, kernel, report)
    if kernel.code then
      check_start(layout, kernel, report)
    end
    if layout.target.has.user_sgpr_init16_bug and layout:wave_size(kernel.bytes) == 32 then
      check_initial_sgprs(layout, kernel, report)
    end
    local lds = layout:get(kernel.bytes, "group_segment_fixed_size")
    if lds > most_lds then
      local format = "'%s' asks for %d bytes of LDS, but a workgroup of %s has at most %d"
      report("kernel-lds", 0, format, kernel.name, lds, layout.target.name, most_lds)
    end
    if kernel.reach then
      check_vector_registers(layout, kernel, report)
      check_scalar_registers(layout, kernel, report)
      if kernel.reach.overrun.value > 0 then
        local format = "a path runs off the end of '%s'; end it with s_endpgm"
        report("kernel-end", kernel.reach.overrun, format, kernel.name)
      end
    end
  end
end

return descriptors
