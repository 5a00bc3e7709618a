-- Checks the metadata of each kernel against itself, its descriptor and its code.

local bytes_of = require("tideasm.check.kernels").bytes
local elf = require "tideasm.object.elf"
local hsa = require "tideasm.hsa"
local limits = require "tideasm.hsa.limits"
local msgpack = require "tideasm.hsa.msgpack"
local schema = require "tideasm.hsa.metadata"

local metadata = {}

local MOST = 1 << 61

---One note of a file, or one block or call of a source.
---@class tideasm.check.Document
---@field kernels table[]
---@field section integer?  where the note is
---@field offset integer?
---@field site tideasm.Location?  where the source has it
---@field line_of tideasm.LineFinder?
---@field first_line integer?  from which that counts

---@alias tideasm.check.Complain fun(name: string, key: string, item: integer?, format: string, ...): table

---The metadata in a file's notes; or what is wrong with it, in words that follow the file's name.
---@param file tideasm.ElfFile
---@return tideasm.check.Document[]
---@return string? problem
function metadata.read(file)
  local documents = {}
  for _, section in ipairs(file.sections) do
    local bytes = section.type == elf.SHT_NOTE and (section.bytes or section.own and bytes_of(section, 0, section.size))
    for _, note in ipairs(bytes and hsa.notes(bytes) or {}) do
      if note.owner == schema.NOTE_OWNER and note.type == schema.NOTE_TYPE then
        local root, problem = msgpack.decode(note.contents)
        for _, fault in ipairs(problem and {} or schema.check(root)) do
          problem = problem and problem < fault.message and problem or fault.message
        end
        if problem then
          return {}, "has damaged metadata: " .. problem
        end
        documents[#documents + 1] = { kernels = root["amdhsa.kernels"], section = section.index, offset = note.offset }
      end
    end
  end
  return documents
end

---An integer of the metadata, as a number that can be added to another. The cut leaves it far too large for any use.
---@param value integer|{ bits: integer }
---@return integer
local function number(value)
  return value < MOST and (
      value < -MOST and -MOST or value --[[@as integer]]
    ) or MOST
end
metadata.number = number

---@param arguments table[]
---@param index integer
---@return string
local function describe(arguments, index)
  local argument = arguments[index]
  local name, offset, size = argument[".name"], number(argument[".offset"]), number(argument[".size"])
  return ("argument %s (bytes %d to %d)"):format(name and "'" .. name .. "'" or index, offset, offset + size - 1)
end

---@param entry table
---@param complain tideasm.check.Complain
local function check_arguments(entry, complain)
  local arguments, segment = entry[".args"] or {}, number(entry[".kernarg_segment_size"])
  local last_offset, last_end = 0, 0
  for index = 1, #arguments do
    local offset, size = arguments[index][".offset"], arguments[index][".size"]
    if not (offset < MOST and size < MOST and offset >= 0 and size >= 0) then
      offset, size = number(offset), number(size)
    end
    if offset < 0 or size < 0 or offset + size > segment then
      local format = "%s of '%s' lies outside the %d bytes of .kernarg_segment_size"
      complain("kernel-arguments", ".args", index, format, describe(arguments, index), entry[".name"], segment)
    elseif offset < last_end and math.max(offset, last_offset) < math.min(offset + size, last_end) then
      local this, last = describe(arguments, index), describe(arguments, index - 1)
      complain("kernel-arguments", ".args", index, "%s of '%s' overlaps %s", this, entry[".name"], last)
    end
    last_offset, last_end = offset, offset + size
  end
end

-- The keys that repeat a field of the descriptor.
local REPEATED = {
  { ".group_segment_fixed_size", "group_segment_fixed_size" },
  { ".private_segment_fixed_size", "private_segment_fixed_size" },
  { ".kernarg_segment_size", "kernarg_size", may_be_unsaid = true },
}

---@param layout tideasm.DescriptorLayout
---@param kernel tideasm.check.Kernel
---@param entry table
---@param complain tideasm.check.Complain
local function check_agreement(layout, kernel, entry, complain)
  local function differs(key, format, ...)
    format = "%s of '%s' is %d, but " .. format
    return complain("kernel-metadata", key, nil, format, key, kernel.name, number(entry[key]), ...)
  end
  for _, row in ipairs(REPEATED) do
    local key, name = row[1], row[2]
    local value = layout:get(kernel.bytes, name)
    local is_same = value == entry[key] or row.may_be_unsaid and value == 0
    if not is_same and not kernel.relocated[kernel.offset + 4 * layout:field(name).word] then
      differs(key, "its descriptor has .amdhsa_%s %d", name, value)
    end
  end
  if entry[".wavefront_size"] ~= layout:wave_size(kernel.bytes) then
    differs(".wavefront_size", "its descriptor starts waves of %d", layout:wave_size(kernel.bytes))
  end
  local given = kernel.given
  if number(entry[".vgpr_count"]) > given.vgprs + given.shared then
    differs(".vgpr_count", "its descriptor gives it only %d", given.vgprs + given.shared)
  end
  -- A count of 0 is a way to give none. What the descriptor lacks too is reported against that.
  local function check_use(key, used, room)
    if entry[key] ~= 0 and used > number(entry[key]) and used <= (room or used) then
      differs(key, "its code uses %d", used).is_from_reach = true
    end
  end
  local reach, stated = kernel.reach, kernel.stated or given
  if reach then
    check_use(".vgpr_count", math.max(reach.vgprs.value, reach.agprs.value), stated.vgprs)
    check_use(".sgpr_count", reach.sgprs.value, stated.sgprs)
  end
  -- A count may include special registers that the descriptor has no need to reserve.
  if given.sgprs and number(entry[".sgpr_count"]) > given.sgprs + limits.usual_extra_sgprs(layout.target.has) then
    differs(".sgpr_count", "its descriptor gives it only %d", given.sgprs)
  end
end

---Also gives each kernel its `metadata`.
---@param layout tideasm.DescriptorLayout
---@param documents tideasm.check.Document[]
---@param kernels tideasm.check.Kernel[]
---@param symbols tideasm.ElfSymbol[]
---@param findings tideasm.check.Finding[]  is added to
function metadata.check(layout, documents, kernels, symbols, findings)
  local by_symbol, most_group = {}, layout.limits.group_size
  for _, kernel in ipairs(kernels) do
    by_symbol[kernel.name .. ".kd"] = kernel
  end
  local imported
  local function is_imported(name)
    if not imported then
      imported = {}
      for _, symbol in ipairs(symbols) do
        imported[symbol.name] = symbol.index == 0 or nil
      end
    end
    return imported[name]
  end
  for _, document in ipairs(documents) do
    for _, entry in ipairs(document.kernels) do
      local symbol = entry[".symbol"]
      local kernel = by_symbol[symbol]
      local function complain(name, key, item, format, ...)
        findings[#findings + 1] = {
          name = name,
          message = format:format(...),
          section = document.section or math.maxinteger,
          offset = document.offset or 0,
          kernel = kernel and kernel.name or entry[".name"],
          site = document.site,
          line = document.line_of and document.first_line + document.line_of(item and entry[key] or entry, item or key),
        }
        return findings[#findings]
      end
      if not kernel and not is_imported(symbol) then
        local meant = by_symbol[symbol .. ".kd"] or by_symbol[entry[".name"] .. ".kd"] or not kernels[2] and kernels[1]
        local hint = meant and ("; did you mean '%s.kd'?"):format(meant.name) or ""
        local format = ".symbol is '%s', which is no kernel descriptor in this file%s"
        complain("kernel-metadata", ".symbol", nil, format, symbol, hint)
      elseif kernel and kernel.metadata and kernel.metadata[".name"] ~= entry[".name"] then
        local format = ".symbol of '%s' is '%s', which is the descriptor of '%s' already"
        complain("kernel-metadata", ".symbol", nil, format, entry[".name"], symbol, kernel.metadata[".name"])
      elseif kernel then
        kernel.metadata = entry
        check_agreement(layout, kernel, entry, complain)
      end
      local group = number(entry[".max_flat_workgroup_size"])
      if group > most_group then
        local format = ".max_flat_workgroup_size of '%s' is %d, but a workgroup has at most %d work-items"
        complain("kernel-metadata", ".max_flat_workgroup_size", nil, format, entry[".name"], group, most_group)
      end
      check_arguments(entry, complain)
    end
  end
end

return metadata
