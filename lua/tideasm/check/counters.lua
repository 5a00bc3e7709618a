-- The counters of each generation, and which operations they count. src/check/waits.h says what a queue is.

local counters = {}

---An operation's place in a queue. It holds the registers that the operation writes, or else those that it `locks`.
---@class tideasm.check.Event
---@field [1] string  the queue
---@field path string?  results that come by the same path reach their registers in order
---@field locks (fun(use: tideasm.check.Use): boolean)?  which operands it reads some time after its issue

-- In the order in which a wait names them. gfx12 gives each a wait of its own; until then s_waitcnt's fields give the
-- limits. No register depends on vscnt, storecnt, asynccnt or tensorcnt, so what they count is in no queue.
local JOINT = { "vmcnt", "expcnt", "lgkmcnt" }
local SEPARATE = { "loadcnt", "samplecnt", "bvhcnt", "expcnt", "dscnt", "kmcnt" }
local SEPARATE_LIMITS = { loadcnt = 63, samplecnt = 63, bvhcnt = 7, expcnt = 7, dscnt = 63, kmcnt = 31 }

-- stylua: ignore
local QUEUES = {
  -- name          until gfx11  gfx12        ordered
  { "memory",      "vmcnt",     "loadcnt",   true },
  { "flat_memory", "vmcnt",     "loadcnt",   false },
  { "sample",      "vmcnt",     "samplecnt", true },
  { "bvh",         "vmcnt",     "bvhcnt",    true },
  { "lds",         "lgkmcnt",   "dscnt",     true },
  { "flat_lds",    "lgkmcnt",   "dscnt",     false },
  { "gds",         "lgkmcnt",   "dscnt",     true },
  { "scalar",      "lgkmcnt",   "kmcnt",     false },
  { "message",     "lgkmcnt",   "kmcnt",     true },
  { "export",      "expcnt",    "expcnt",    true },
  { "any_export",  "expcnt",    "expcnt",    false },
  { "parameter",   "expcnt",    "expcnt",    true },
  { "gds_data",    "expcnt",    "expcnt",    true },
  { "store_data",  "expcnt",    "expcnt",    true },
}

---What the rules ask of a target.
---@class tideasm.check.Counters
---@field names string[]
---@field limits table<string, integer>
---@field queues { name: string, counter: string, is_ordered: boolean }[]
---@field are_separate boolean
---@field counts_stores_apart boolean  and samples, rays and loads reach their registers by three paths
---@field locks_store_data boolean
---@field flat_is_global boolean  there is no global_load, so a flat address is taken to lie outside the LDS
---@field is_conservative boolean

---@param subject tideasm.check.Subject
---@return tideasm.check.Counters
function counters.of(subject)
  local target, is_conservative = subject.target, subject.is_conservative or false
  local are_separate, queues = target.major >= 12, {}
  for i, row in ipairs(QUEUES) do
    queues[i] = { name = row[1], counter = row[are_separate and 3 or 2], is_ordered = row[4] }
  end
  return {
    names = are_separate and SEPARATE or JOINT,
    limits = are_separate and SEPARATE_LIMITS or subject.code:waitcnt(0xffff),
    queues = queues,
    are_separate = are_separate,
    counts_stores_apart = target.major >= 10,
    locks_store_data = target.major == 6,
    flat_is_global = not target.features.flat_segments and not is_conservative,
    is_conservative = is_conservative,
  }
end

-- ---- Operations

---Whether an instruction writes the operands that it may write: an atomic does so only if it returns the old value.
---@param inst tideasm.check.InstClass
---@return boolean
function counters.returns(inst)
  local modifiers = inst.modifiers
  local bit = inst.row:find "_atomic_" and (modifiers.glc or modifiers.sc0 or modifiers.th)
  return not bit or bit & 1 == 1
end

local function is_vgpr(use)
  return use.file == "vgpr"
end

local function is_data(use)
  return use.field == "vdata"
end

local function is_exported(use)
  return use.file == "vgpr" or use.name ~= nil and use.name:find "^exec" ~= nil
end

---@param inst tideasm.check.InstClass
---@return "memory"|"sample"|"bvh"
local function unit_of(inst)
  for _, use in ipairs(inst.uses) do
    if use.field == "ssamp" then
      return "sample"
    end
  end
  return inst.row == "image_msaa_load" and "sample" or inst.row:find "^image_bvh" and "bvh" or "memory"
end

---@alias tideasm.check.Events fun(inst: tideasm.check.InstClass, on: tideasm.check.Counters): tideasm.check.Event[]

---@type tideasm.check.Events
local function vector_memory(inst, on)
  local row = inst.row
  local is_atomic = row:find "_atomic_"
  local is_load = (row:find "_load" or row:find "^image_") and not row:find "_store" and not is_atomic
  if row:find "_async_" or not (is_load or is_atomic or row:find "_store" or row == "global_inv") then
    return {}
  end
  local places, unit = {}, on.counts_stores_apart and unit_of(inst) or "memory"
  if not (on.counts_stores_apart and (row:find "_store" or not counters.returns(inst))) then
    -- From gfx12 on, even loads of one class may write their registers out of order.
    places[1] = on.are_separate and { unit } or { "memory", path = unit }
  end
  if on.locks_store_data and not is_load then
    table.insert(places, { "store_data", locks = is_data })
  end
  return places
end

---Each lane goes to memory or to the LDS. Until gfx9, the part that has no lanes may be counted off early.
---@type tideasm.check.Events
local function flat(inst, on)
  local places = vector_memory(inst, on)
  if on.flat_is_global or inst.row:find "_prefetch" then
    return places
  elseif on.counts_stores_apart then
    return { { "lds", path = "lds" }, places[1] }
  end
  return { { "flat_lds" }, on.is_conservative and { "flat_memory" } or places[1] }
end

---@type tideasm.check.Events
local function data_share(inst)
  if inst.modifiers.gds == 1 then
    return { { "gds", path = "gds" }, { "gds_data", locks = is_vgpr } }
  end
  return (inst.row == "ds_nop" or inst.row:find "_async_") and {} or { { "lds", path = "lds" } }
end

---Exports keep their order only among the colours, the positions or the parameters.
---@type tideasm.check.Events
local function export(_, on)
  return { { on.is_conservative and "any_export" or "export", locks = is_exported } }
end

local function always(place)
  return function()
    return { place }
  end
end

local scalar, message = always { "scalar" }, always { "message", path = "message" }

-- By an instruction's first name, or else by the first word of its format.
---@type table<string, tideasm.check.Events>
local PLACINGS = {
  MUBUF = vector_memory,
  MTBUF = vector_memory,
  VBUFFER = vector_memory,
  GLOBAL = vector_memory,
  SCRATCH = vector_memory,
  MIMG = vector_memory,
  VIMAGE = vector_memory,
  VSAMPLE = vector_memory,
  FLAT = flat,
  DS = data_share,
  EXP = export,
  LDSDIR = always { "parameter", path = "parameter" },
  SMRD = scalar,
  SMEM = scalar,
  s_get_barrier_state = scalar,
  s_sendmsg_rtn_b32 = message,
  s_sendmsg_rtn_b64 = message,
}

---The queues that an instruction joins.
---@param inst tideasm.check.InstClass
---@param on tideasm.check.Counters
---@return tideasm.check.Event[]?
function counters.places(inst, on)
  local placing = PLACINGS[inst.row] or PLACINGS[inst.format:match "^[^_]*"]
  return placing and not inst.row:find "^tensor_" and placing(inst, on) or nil
end

-- ---- Waits

---What an instruction waits for before it starts.
---@param inst tideasm.check.InstClass
---@param on tideasm.check.Counters
---@param code tideasm.check.Code
---@return table<string, integer>?  by counter
function counters.awaited(inst, on, code)
  local row, immediate = inst.row, inst.immediate or 0
  if inst.modifiers.wait_exp then
    return { expcnt = inst.modifiers.wait_exp }
  elseif row == "s_wait_idle" or row == "s_waitcnt" and on.are_separate then
    local counts = {}
    for _, name in ipairs(on.names) do
      counts[name] = 0
    end
    return counts
  elseif row == "s_waitcnt" then
    return code:waitcnt(immediate)
  end
  local high, low = row:match "^s_wait_(%l+cnt)_(%l+cnt)$"
  if high then
    return { [high] = immediate >> 8, [low] = immediate & 0xff }
  end
  local name = row:match "^s_waitcnt_(%l+cnt)$" or row:match "^s_wait_(%l+cnt)$"
  return name and { [name] = immediate }
end

---The instructions that wait for some counts.
---@param counts table<string, integer>
---@param on tideasm.check.Counters
---@return string[]
function counters.spell(counts, on)
  local parts, is_paired = {}, counts.loadcnt and counts.dscnt
  for _, name in ipairs(on.names) do
    if is_paired and name == "loadcnt" then
      table.insert(parts, ("s_wait_loadcnt_dscnt 0x%x"):format(counts.loadcnt << 8 | counts.dscnt))
    elseif counts[name] and not (is_paired and name == "dscnt") then
      table.insert(parts, (on.are_separate and "s_wait_%s 0x%x" or "%s(%d)"):format(name, counts[name]))
    end
  end
  return on.are_separate and parts or { "s_waitcnt " .. table.concat(parts, " ") }
end

return counters
