-- Holds each kernel's descriptor against its code and its target.

local descriptor = require "tideasm.hsa.descriptor"
local limits = require "tideasm.hsa.limits"

local descriptors = {}

local ENTRY_ALIGNMENT = 256
local SPECIALS = { "vcc", "xnack_mask", "flat_scratch" }

---@alias tideasm.check.Report fun(name: string, at: integer|tideasm.check.Peak, format: string, ...)

---@param file tideasm.ElfFile
---@param kernel tideasm.check.Kernel
---@param report tideasm.check.Report
local function check_places(file, kernel, report)
  local function check_alignment(what, section, offset, alignment)
    local mend, past =
      ("put .p2align %d before it"):format(math.log(alignment, 2)), (section.address + offset) % alignment
    if past ~= 0 then
      local format = "the %s of '%s' lies %d bytes past a multiple of %d; %s"
      report("kernel-entry", descriptor.ENTRY_OFFSET, format, what, kernel.name, past, alignment, mend)
    elseif not file.is_linked and section.alignment < alignment then
      local format = "the %s of '%s' must lie at a multiple of %d bytes, but %s is aligned to %d; %s"
      report(
        "kernel-entry",
        descriptor.ENTRY_OFFSET,
        format,
        what,
        kernel.name,
        alignment,
        section.name,
        section.alignment,
        mend
      )
    end
  end
  check_alignment("descriptor", kernel.section, kernel.offset, descriptor.SIZE)
  if kernel.code and kernel.entry == #kernel.code.bytes then
    report(
      "kernel-end",
      descriptor.ENTRY_OFFSET,
      "kernel '%s' has no instructions; it needs at least s_endpgm",
      kernel.name
    )
  elseif kernel.code then
    check_alignment("entry", kernel.code, kernel.entry, ENTRY_ALIGNMENT)
  elseif not kernel.is_elsewhere then
    report("kernel-entry", descriptor.ENTRY_OFFSET, "the entry of '%s' lies in no section of code", kernel.name)
  end
end

---@param layout tideasm.DescriptorLayout
---@param kernel tideasm.check.Kernel
---@param report tideasm.check.Report
local function check_vector_registers(layout, kernel, report)
  local has, reach = layout.target.has, kernel.reach --[[@as tideasm.check.Reach]]
  local given = layout:registers(kernel.bytes)
  local total = given.shared > 0 and given.vgprs + given.shared or kernel.stated and kernel.stated.vgprs or given.vgprs
  local vgprs, agprs, offset = reach.vgprs.value, reach.agprs.value, given.accum_offset
  local function too_few(peak, letter, count, mend)
    local format = "'%s' uses %s%d, but its descriptor gives it %d %sGPR%s; %s"
    report(
      "kernel-registers",
      peak,
      format,
      kernel.name,
      letter,
      peak.value - 1,
      count,
      letter:upper(),
      count == 1 and "" or "s",
      mend
    )
  end
  local arch = offset and math.max(offset, vgprs + 3 & ~3)
  local needed = limits.vector_total(has, agprs > 0 and arch or vgprs, agprs)
  local mends = {}
  mends[#mends + 1] = needed > total and ".amdhsa_next_free_vgpr " .. needed or nil
  mends[#mends + 1] = arch ~= offset and ".amdhsa_accum_offset " .. arch or nil
  local mend = "it needs " .. table.concat(mends, " and ")
  if vgprs > math.min(total, offset or total) then
    too_few(reach.vgprs, "v", math.min(total, offset or total), mend)
  end
  if agprs > math.max(total - (offset or 0), 0) then
    too_few(reach.agprs, "a", math.max(total - (offset or 0), 0), mend)
  end
end

---@param layout tideasm.DescriptorLayout
---@param kernel tideasm.check.Kernel
---@param report tideasm.check.Report
local function check_scalar_registers(layout, kernel, report)
  local reach, given =
    kernel.reach, --[[@as tideasm.check.Reach]]
    layout:registers(kernel.bytes).sgprs
  if not given then
    return
  end
  local used, special = reach.sgprs.value, SPECIALS[reach.specials.value]
  local room = given - limits.extra_sgprs(layout.target.has, reach.specials.value)
  local count = kernel.stated and kernel.stated.sgprs or room
  if used > count then
    local format = "'%s' uses s%d, but its descriptor gives it %d SGPR%s; it needs .amdhsa_next_free_sgpr %d"
    report("kernel-registers", reach.sgprs, format, kernel.name, used - 1, count, count == 1 and "" or "s", used)
  elseif used > room and special then
    local format = "'%s' uses %s, for which its descriptor leaves no room above s%d; it needs .amdhsa_reserve_%s 1"
    report("kernel-registers", reach.specials, format, kernel.name, special, used - 1, special)
  end
end

---@param file tideasm.ElfFile
---@param layout tideasm.DescriptorLayout
---@param kernels tideasm.check.Kernel[]
---@param findings tideasm.check.Finding[]  is added to
function descriptors.check(file, layout, kernels, findings)
  local most_lds = limits.of(layout.target).lds
  for _, kernel in ipairs(kernels) do
    -- At an offset in the descriptor, or at an instruction.
    local function report(name, at, format, ...)
      local finding = { name = name, message = format:format(...) }
      if type(at) == "number" then
        finding.section, finding.offset = kernel.section.index, kernel.offset + at
      else
        finding.section, finding.offset = kernel.code.index, at.offset
      end
      if name == "kernel-registers" then
        finding.note, finding.cause = "the descriptor is here", kernel.offset + descriptor.ENTRY_OFFSET
        finding.cause_section = kernel.section.index
      end
      findings[#findings + 1] = finding
    end
    check_places(file, kernel, report)
    local lds = layout:get(kernel.bytes, "group_segment_fixed_size")
    if lds > most_lds then
      local format = "'%s' asks for %d bytes of LDS, but a work-group of %s has at most %d"
      report("kernel-lds", 0, format, kernel.name, lds, layout.target.name, most_lds)
    end
    if kernel.reach then
      check_vector_registers(layout, kernel, report)
      check_scalar_registers(layout, kernel, report)
      if kernel.reach.overrun.value > 0 then
        report(
          "kernel-end",
          kernel.reach.overrun,
          "a path runs off the end of '%s' from here; end it with s_endpgm",
          kernel.name
        )
      end
    end
  end
end

return descriptors
