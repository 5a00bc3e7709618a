-- Code object metadata: what a runtime needs to know of each kernel. It is checked as llvm-mc checks it, so keys that
-- are not named here pass as they are.

local core = require "tideasm.hsa.core"
local msgpack = require "tideasm.hsa.msgpack"
local yaml = require "tideasm.hsa.yaml"

local kind_of = msgpack.kind

local metadata = { NOTE_OWNER = "AMDGPU", NOTE_TYPE = 32 }

---@class tideasm.Schema
---@field kind string?  as msgpack.kind names it; nil for any
---@field choices table<string|integer, string|true>?  as a list and as a set
---@field item tideasm.Schema?
---@field length integer?
---@field what string?  what a map stands for
---@field required string[]?
---@field entries table<string, tideasm.Schema>?

local INTEGER, STRING, BOOLEAN = { kind = "integer" }, { kind = "string" }, { kind = "boolean" }
local ANY = {} -- for a key that runtimes know, and llvm-mc does not check

local function one_of(choices)
  for _, choice in ipairs(choices) do
    choices[choice] = true
  end
  return { kind = "string", choices = choices }
end

local function list(item, length)
  return { kind = "list", item = item, length = length }
end

local function map(what, required, entries)
  local names = msgpack.keys(required)
  for _, name in ipairs(names) do
    entries[name] = required[name]
  end
  return { kind = "map", what = what, required = names, entries = entries }
end

-- stylua: ignore
local VALUE_KIND = one_of {
  "by_value", "global_buffer", "dynamic_shared_pointer", "sampler", "image", "pipe", "queue",
  "hidden_block_count_x", "hidden_block_count_y", "hidden_block_count_z",
  "hidden_group_size_x", "hidden_group_size_y", "hidden_group_size_z",
  "hidden_remainder_x", "hidden_remainder_y", "hidden_remainder_z",
  "hidden_global_offset_x", "hidden_global_offset_y", "hidden_global_offset_z",
  "hidden_grid_dims", "hidden_none", "hidden_printf_buffer", "hidden_hostcall_buffer", "hidden_heap_v1",
  "hidden_default_queue", "hidden_completion_action", "hidden_multigrid_sync_arg", "hidden_dynamic_lds_size",
  "hidden_private_base", "hidden_shared_base", "hidden_queue_ptr",
}
local ACCESS = one_of { "read_only", "write_only", "read_write" }

local ARGUMENT = map("this argument", { [".size"] = INTEGER, [".offset"] = INTEGER, [".value_kind"] = VALUE_KIND }, {
  [".name"] = STRING,
  [".type_name"] = STRING,
  [".pointee_align"] = INTEGER,
  [".address_space"] = one_of { "private", "global", "constant", "local", "generic", "region" },
  [".access"] = ACCESS,
  [".actual_access"] = ACCESS,
  [".is_const"] = BOOLEAN,
  [".is_restrict"] = BOOLEAN,
  [".is_volatile"] = BOOLEAN,
  [".is_pipe"] = BOOLEAN,
  [".value_type"] = ANY,
})

local KERNEL = map("this kernel", {
  [".name"] = STRING,
  [".symbol"] = STRING,
  [".kernarg_segment_size"] = INTEGER,
  [".kernarg_segment_align"] = INTEGER,
  [".group_segment_fixed_size"] = INTEGER,
  [".private_segment_fixed_size"] = INTEGER,
  [".wavefront_size"] = INTEGER,
  [".sgpr_count"] = INTEGER,
  [".vgpr_count"] = INTEGER,
  [".max_flat_workgroup_size"] = INTEGER,
}, {
  [".language"] = one_of { "OpenCL C", "OpenCL C++", "HCC", "HIP", "OpenMP", "Assembler" },
  [".language_version"] = list(INTEGER, 2),
  [".args"] = list(ARGUMENT),
  [".reqd_workgroup_size"] = list(INTEGER, 3),
  [".workgroup_size_hint"] = list(INTEGER, 3),
  [".vec_type_hint"] = STRING,
  [".device_enqueue_symbol"] = STRING,
  [".uses_dynamic_stack"] = BOOLEAN,
  [".workgroup_processor_mode"] = INTEGER,
  [".sgpr_spill_count"] = INTEGER,
  [".vgpr_spill_count"] = INTEGER,
  [".uniform_work_group_size"] = INTEGER,
  [".agpr_count"] = ANY,
  [".kind"] = ANY,
  [".cluster_dims"] = ANY,
  [".max_num_workgroups_x"] = ANY,
  [".max_num_workgroups_y"] = ANY,
  [".max_num_workgroups_z"] = ANY,
})

local ROOT = map(
  "the metadata",
  { ["amdhsa.version"] = list(INTEGER, 2), ["amdhsa.kernels"] = list(KERNEL) },
  { ["amdhsa.printf"] = list(STRING), ["amdhsa.target"] = ANY }
)
metadata.schema = ROOT

local DEMAND = core.demand(ROOT)

local KIND_NAMES = { integer = "an integer", boolean = "true or false", string = "a string", list = "a list" }

---@param value any
---@return string
local function describe(value)
  local kind = kind_of(value)
  if kind == "list" then
    return value[1] == nil and "empty" or ("a list of %d"):format(#value)
  elseif kind == "string" then
    return ("'%s'"):format(value)
  end
  return type(value) == "table" and "a " .. kind or tostring(value)
end

---@param schema tideasm.Schema
---@param value any
---@return string
local function expectation(schema, value)
  if schema.choices then
    local choices = table.move(schema.choices, 1, #schema.choices, 1, {})
    local hint = type(value) == "string" and require("tideasm.core").suggest(value, choices) or ""
    return hint ~= "" and "one of the known words" .. hint or "one of " .. table.concat(choices, ", ")
  elseif schema.length then
    return ("a list of %d"):format(schema.length)
  end
  return (KIND_NAMES[schema.kind] or "a map") .. (schema.kind == "string" and "; !str before it makes it one" or "")
end

---@class tideasm.MetadataFault
---@field message string
---@field holder table  the list or map, and
---@field key any  its entry, at which the fault stands

---All that is wrong with a document, in no particular order.
---@param document any
---@return tideasm.MetadataFault[]
function metadata.check(document)
  local faults = {}
  core.check(DEMAND, { [ROOT.what] = document }, ROOT.what, yaml.scalar, function(schema, holder, key, name, missing)
    local subject, value = name == key and name or "an item of " .. name, holder[key]
    local message = missing and ("%s needs %s"):format(schema.what, missing)
      or ("%s is %s, and must be %s"):format(subject, describe(value), expectation(schema, value))
    faults[#faults + 1] = { message = message, holder = holder, key = key }
  end)
  return faults
end

return metadata
