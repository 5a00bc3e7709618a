-- Missing waits: registers that are read or overwritten while an operation on them is outstanding. This tells the
-- dataflow of src/check/waits.c what each class of instruction does, and words what it finds.

local counters = require "tideasm.check.counters"

local NEITHER, LOW, HIGH, WHOLE = 0, 1, 2, 3
local HALVES = { l = LOW, h = HIGH }
local DATA_FIELDS = { vdst = true, vdata = true, data0 = true }
local TAKEN_IF = { s_cbranch_scc0 = false, s_cbranch_scc1 = true }

---The half of its data register that a memory instruction moves, if it is only one.
---@param row string
---@return integer?
local function half_moved(row)
  if row:find "_d16_hi" then
    return HIGH
  end
  local is_narrow_store = row:find "_store_byte$" or row:find "_store_short$" or row:find "^ds_write_b[18]6?$"
  return (is_narrow_store or row:find "_d16$" or row:find "_d16_x$") and LOW or nil
end

---The halves of each operand that an instruction reads, and those that it writes.
---@param inst tideasm.check.InstClass
---@param is_operation boolean
---@param is_conservative boolean
---@return integer[] reads
---@return integer[] writes
local function halves_of(inst, is_operation, is_conservative)
  local reads, writes = {}, {}
  local moved, returns = is_operation and half_moved(inst.row), not is_operation or counters.returns(inst)
  if inst.row:find "_block$" and not is_conservative then
    moved = NEITHER -- only M0 says which registers of a block take part
  end
  for i, use in ipairs(inst.uses) do
    local half = DATA_FIELDS[use.field] and moved
    local halves = half or HALVES[use.half] or WHOLE
    -- A load of one half keeps the other, but does not need it.
    reads[i] = use.reads and not (half and use.writes) and halves or NEITHER
    writes[i] = use.writes and returns and halves or NEITHER
  end
  return reads, writes
end

-- The LDS is held as two registers would be: by loads that will write to it, and by all other accesses.
local LDS_LOADS, LDS_ACCESSES = 1, 2
local BARRIERS = { s_barrier = true, s_barrier_signal = true, s_barrier_signal_isfirst = true }
local CROSS_LANE = { ds_swizzle_b32 = true, ds_permute_b32 = true, ds_bpermute_b32 = true, ds_bpermute_fi_b32 = true }
local LDS_QUEUES = { lds = true, flat_lds = true }

---Accesses to the LDS run in order, but a load into it comes by another way. Only addresses could tell that two
---do not meet.
---@param inst tideasm.check.InstClass
---@param places tideasm.check.Event[]
---@return integer? awaited
---@return integer? held  by its first place
local function lds_order(inst, places)
  if BARRIERS[inst.row] then
    return LDS_LOADS | LDS_ACCESSES
  elseif inst.row == "buffer_store_lds_dword" then
    return LDS_LOADS | LDS_ACCESSES, LDS_LOADS
  elseif inst.modifiers.lds == 1 or inst.row:find "_load_lds_" then
    return LDS_ACCESSES, LDS_LOADS
  elseif places[1] and LDS_QUEUES[places[1][1]] and not CROSS_LANE[inst.row] then
    return LDS_LOADS, LDS_ACCESSES
  end
  for _, use in ipairs(inst.uses) do
    if use.name == "src_lds_direct" then
      return LDS_LOADS
    end
  end
end

---@param inst tideasm.check.InstClass
---@return boolean
local function may_use_all(inst)
  return inst.flow == "leave"
    or inst.flow == "call"
    or inst.row == "s_set_gpr_idx_on"
    or inst.row:find "^._movrel" ~= nil
    or inst.row == "v_swaprel_b32"
end

---Numbers names from 1, as they are first asked for.
---@return table<string, integer>
local function numbering()
  local count = 0
  return setmetatable({}, {
    __index = function(numbers, name)
      count = count + 1
      numbers[name] = count
      return count
    end,
  })
end

---@param subject tideasm.check.Subject
---@param on tideasm.check.Counters
---@return tideasm.check.WaitQueue[]
---@return tideasm.check.WaitEffects[]
local function rules_of(subject, on)
  local counter_numbers, queue_numbers, path_numbers = {}, {}, numbering()
  for i, name in ipairs(on.names) do
    counter_numbers[name] = i
  end
  local queues, meanings = {}, {}
  for i, queue in ipairs(on.queues) do
    queue_numbers[queue.name] = i
    local counter = queue.counter
    queues[i] = { counter = counter_numbers[counter], limit = on.limits[counter], is_ordered = queue.is_ordered }
  end

  for k, inst in ipairs(subject.classes) do
    local meaning, places = {}, counters.places(inst, on)
    meaning.reads, meaning.writes = halves_of(inst, places ~= nil, on.is_conservative)
    for p, place in ipairs(places or {}) do
      local uses = 0
      for i, use in ipairs(inst.uses) do
        if place.locks and place.locks(use) or not place.locks and meaning.writes[i] ~= NEITHER then
          uses = uses | 1 << i - 1
        end
      end
      local path = place.path and path_numbers[place.path]
      meaning[p] = { queue = queue_numbers[place[1]], uses = uses, path = path, is_source = place.locks ~= nil }
    end
    if on.is_conservative then
      local awaited, held = lds_order(inst, places or {})
      meaning.memories, meaning.may_use_all = awaited, may_use_all(inst)
      if held then
        meaning[1].memories = held
      end
    end
    for name, count in pairs(counters.awaited(inst, on, subject.code) or {}) do
      if counter_numbers[name] then
        meaning.wait = meaning.wait or {}
        meaning.wait[counter_numbers[name]] = count & on.limits[name]
      end
    end
    if inst.row == "s_set_vgpr_msb" then
      meaning.is_banked = inst.immediate & 0xff ~= 0
    end
    meaning.compares = not on.is_conservative
      and (inst.row:find "^s_cmpk?_.*_[iu]%d+$" or inst.row:find "^s_bitcmp") ~= nil
    meaning.is_taken_if = TAKEN_IF[inst.row]
    meanings[k] = meaning
  end
  return queues, meanings
end

---@param subject tideasm.check.Subject
---@param on tideasm.check.Counters
---@param missing tideasm.check.MissingWait
---@return tideasm.check.Finding
local function finding_of(subject, on, missing)
  local code, counts = subject.code, {}
  for i, name in ipairs(on.names) do
    counts[name] = missing[i]
  end
  local mend = counters.spell(counts, on)
  local register = missing.is_memory and "the LDS" or code:register(missing.first, missing.count)
  local operation = subject.classes[select(2, code:node(missing.cause))].name
  local use = missing.is_precaution and "may be used, on one of too many paths to follow,"
    or missing.is_memory and "may be used"
    or missing.is_read and "is read"
    or "is overwritten"
  return {
    name = "missing-wait",
    node = missing.node,
    message = ("%s %s before %s has %s it; put '%s' before this"):format(
      register,
      use,
      operation,
      missing.is_memory and "reached" or missing.is_source and "read" or "written",
      table.concat(mend, "' and '")
    ),
    mend = table.concat(mend, "\n"),
    cause = missing.cause,
    note = ("the %s that %s %s is here"):format(operation, missing.is_source and "reads" or "writes", register),
  }
end

---@type tideasm.check.Analysis
return function(subject)
  local on = counters.of(subject)
  local findings, queues, meanings = {}, rules_of(subject, on)
  for i, missing in ipairs(subject.code:missing_waits(queues, meanings, on.is_conservative)) do
    findings[i] = finding_of(subject, on, missing)
  end
  return findings
end
