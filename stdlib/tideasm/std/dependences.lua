-- The dependence graph of a list of instructions: which must stay before which, for the list to keep its meaning.
--
-- A resource is a register, a part of memory or a state of the wave. A write of one comes after all earlier accesses to
-- it, and a read after the earlier writes. Most edges that follow from others are left out, to keep them few.

local machine = require "tideasm.std.machine"
local marks = require "tideasm.std.marks"

local dependences = {}

---@class tideasm.std.Node
---@field item tideasm.StreamItem
---@field chain any  neighbours with the same one keep their order anyway, and get no edges between them
---@field is table<string, true>
---@field reads tideasm.Range[]
---@field writes tideasm.Range[]
---@field words table<string, true>  of its mark
---@field memory table<string, any>|false|nil
---@field is_coherent boolean?  it is a load that sees what other waves write meanwhile
---@field block string?  of the LDS, if it is known to stay in one
---@field ignored table<tideasm.Range, true>?  registers for which it needs no order
---@field after tideasm.std.Node[]?  the nodes that must come before it

---@class tideasm.std.Assumptions
---@field registers table<tideasm.Range, true>?  the only ones that need an order; by default all
---@field is_disjoint boolean?  different chains touch different memory
---@field has_auto_waits boolean?  the waits that registers need are put in later

---The registers that an operand tests.
local TESTED = { [src_vccz] = machine.vcc, [src_execz] = machine.exec }

---A node whose registers are not followed.
---@param item tideasm.StreamItem
---@param chain any
---@return tideasm.std.Node
function dependences.effect(item, chain)
  local is = item.is
  return { item = item, chain = chain, is = is, memory = not is.valu and item.memory }
end

---@param item tideasm.StreamItem
---@param chain any
---@return tideasm.std.Node
function dependences.node(item, chain)
  local node, reads = dependences.effect(item, chain), item.reads
  for index = 1, #reads do
    local mask = TESTED[reads[index]]
    if mask then
      reads[index], reads[#reads + 1] = mask[0], mask[#mask - 1]
    end
  end
  node.reads, node.writes, node.words = reads, item.writes, marks[item.mark or false]
  return node
end

---@param first tideasm.std.Node?
---@param second tideasm.std.Node
local function order(first, second)
  if first and first.chain ~= second.chain then
    local after = second.after or {}
    second.after, after[#after + 1] = after, after[#after] ~= first and first or nil
  end
end
dependences.order = order

---@param list tideasm.std.Node[]
---@param node tideasm.std.Node
local function order_all(list, node)
  for index = 1, #list do
    order(list[index], node)
  end
end

---Adds a node to a list, in which the last of a chain stands for all of it.
---@param list tideasm.std.Node[]
---@param node tideasm.std.Node
local function remember(list, node)
  local last = #list
  list[last > 0 and list[last].chain == node.chain and last or last + 1] = node
end

---@class tideasm.std.Resource
---@field writer tideasm.std.Node?  the last
---@field [integer] tideasm.std.Node  the readers since

---@param resource tideasm.std.Resource
---@param node tideasm.std.Node
---@param is_write boolean?
local function access(resource, node, is_write)
  order(resource.writer, node)
  if not is_write then
    return remember(resource, node)
  end
  for index = #resource, 1, -1 do
    order(resource[index], node)
    resource[index] = nil
  end
  resource.writer = node
end

---What a counter has counted since the last wait for 0.
---@class tideasm.std.Pending
---@field [integer] tideasm.std.Node
---@field count integer
---@field touched tideasm.std.Resource[]
---@field is_written table<tideasm.std.Resource, boolean>
---@field has_stores boolean?
---@field is_drained boolean?  there was such a wait, so nothing from before the list is left

---@class tideasm.std.Builder
---@field assumed tideasm.std.Assumptions
---@field state table<string|tideasm.Range, tideasm.std.Resource>  registers, global memory, the GDS and states
---@field blocks tideasm.std.Resource[]|table<string, tideasm.std.Resource>  of the LDS; the first is all the rest of it
---@field pending table<string, tideasm.std.Pending>  by counter
---@field gates table<"all"|"accesses"|"stores", tideasm.std.Node[]>  the waits that those must not pass
local Builder = {}
Builder.__index = Builder

---@param make fun(): table
---@return table  whose values are made when they are first asked for
local function on_demand(make)
  return setmetatable({}, {
    __index = function(known, key)
      known[key] = make()
      return known[key]
    end,
  })
end

---@param node tideasm.std.Node
---@param list tideasm.Range[]
---@param is_write boolean
function Builder:registers(node, list, is_write)
  local followed, ignored = self.assumed.registers, node.ignored
  for index = 1, #list do
    local register = list[index]
    if (not followed or followed[register]) and not (ignored and ignored[register]) then
      access(self.state[register], node, is_write)
    end
  end
end

---@param node tideasm.std.Node
---@param counters string[]
---@param resource tideasm.std.Resource
---@param is_write boolean
function Builder:touch(node, counters, resource, is_write)
  if self.assumed.is_disjoint then
    return
  end
  access(resource, node, is_write)
  order_all(self.gates.accesses, node)
  if is_write then
    order_all(self.gates.stores, node)
  end
  for _, counter in ipairs(counters) do
    local pending = self.pending[counter]
    pending.touched[#pending.touched + 1] = pending.is_written[resource] == nil and resource or nil
    pending.is_written[resource] = pending.is_written[resource] or is_write
    pending.has_stores = pending.has_stores or is_write
  end
end

---@param node tideasm.std.Node
---@param counters string[]
---@param is_write boolean
function Builder:lds(node, counters, is_write)
  access(self.state.lds_fence, node)
  for _, block in ipairs(node.block and { self.blocks[node.block] } or self.blocks) do
    self:touch(node, counters, block, is_write)
  end
end

---@param memory table<string, any>
---@return "load"|"store"|nil  what an access does to the LDS
function dependences.in_lds(memory)
  if memory.lds then
    return memory.direction == "load" and "store" or "load"
  end
  return (memory.space == "lds" or memory.space == "flat") and (memory.direction == "load" and "load" or "store") or nil
end

---Global, buffer, image, scalar and scratch accesses may all reach the same bytes, and flat ones the LDS too.
---@param node tideasm.std.Node
---@param counters string[]
function Builder:memory(node, counters)
  local memory = node.memory --[[@as table]]
  local in_lds = dependences.in_lds(memory)
  if in_lds then
    self:lds(node, counters, in_lds == "store")
  end
  if memory.space ~= "lds" then
    access(self.state.global_fence, node)
    self:touch(node, counters, self.state[memory.space == "gds" and "gds" or "global"], memory.direction ~= "load")
  end
  if node.is_coherent and not self.assumed.is_disjoint then
    access(self.state.coherent_loads, node, true)
  end
end

---Volatile and coherent loads show their order, as other waves write between them. `glc slc` is only the hint `nt`.
---@param node tideasm.std.Node  that accesses memory
---@return boolean
function dependences.is_coherent_load(node)
  if node.is.ds or node.memory.direction ~= "load" then
    return false
  end
  local bits = node.item.modifiers
  return (bits.glc and not bits.slc or bits.sc0 or bits.sc1 or bits.scope) and true or false
end

local LIMITS = {}
for _, counter in pairs(target.counters) do
  LIMITS[counter.name] = counter.limit
end
dependences.LIMITS = LIMITS

---A wait comes after what it counts, and stands for the end of those accesses.
---@param node tideasm.std.Node
---@param counter string
---@param count integer
function Builder:wait_for(node, counter, count)
  local pending = self.pending[counter]
  -- A count above 0 picks the accesses by their order.
  for index = 2, count > 0 and #pending or 0 do
    order(pending[index - 1], pending[index])
  end
  order_all(pending, node)
  for _, resource in ipairs(pending.touched) do
    access(resource, node, pending.is_written[resource])
  end
  if pending.has_stores then
    remember(self.gates.stores, node) -- A later store may tell another wave that these are done.
  end
  if count == 0 then
    self.pending[counter] = nil
    self.pending[counter].is_drained = true
  else
    -- They are in order now, so the last stands for all.
    for index = #pending, 2, -1 do
      pending[index - 1], pending[index] = pending[index], nil
    end
  end
end

---@param node tideasm.std.Node
---@param waits table<string, integer>
function Builder:wait(node, waits)
  local is_for_these, is_for_earlier = false, false
  for counter, count in pairs(waits) do
    if count < (LIMITS[counter] or math.maxinteger) then
      local pending = self.pending[counter]
      is_for_these, is_for_earlier = is_for_these or pending.count > count, is_for_earlier or not pending.is_drained
      self:wait_for(node, counter, count)
    end
  end
  access(self.state.lds_fence, node)
  access(self.state.global_fence, node)
  -- Nothing shows what was in flight before the list, so anything may rely on a wait for that.
  if is_for_earlier and not is_for_these then
    remember(self.assumed.has_auto_waits and self.gates.accesses or self.gates.all, node)
  end
end

local MODE, VSKIP = 1, 28 -- the number of a hardware register, and its bit that turns vector instructions off

-- The states that instructions without an access write. Every instruction reads `wave`, arithmetic reads `mode`, and
-- accesses and waits read the fences. `outside` keeps exports and readings of the clock in order.
local WAVE, FLOAT_MODE, OUTSIDE, CACHE = { "wave" }, { "mode" }, { "outside" }, { "global_fence" }
local FENCE = { "lds_fence", "global_fence", "outside" }

-- stylua: ignore
local WRITTEN_BY = {
  s_round_mode = FLOAT_MODE, s_denorm_mode = FLOAT_MODE, s_icache_inv = CACHE,
  s_set_gpr_idx_idx = WAVE, s_set_gpr_idx_mode = WAVE, s_set_gpr_idx_off = WAVE, s_setvskip = WAVE, s_setkill = WAVE,
  s_barrier_init = FENCE, s_barrier_join = FENCE, s_barrier_leave = FENCE, s_get_barrier_state = FENCE,
  s_wakeup = FENCE, s_wakeup_barrier = FENCE, s_sendmsg_rtn_b32 = FENCE, s_sendmsg_rtn_b64 = FENCE,
}

---Whether an instruction of the scalar ALU writes a state of the wave, or reads one that may change by itself.
---@param item tideasm.StreamItem
---@return boolean
function dependences.has_state(item)
  local is, name = item.is, item.mnemonic
  return is.setreg
    or is.indexed
    or is.message
    or WRITTEN_BY[name] ~= nil
    or name == "s_getreg_b32"
    or not item.writes[1]
end

---@param node tideasm.std.Node  with no access to memory
---@return string[]?
local function states_written(node)
  local is = node.is
  if is.setreg then
    local field = math.tointeger(node.item.operands[1]) or 0
    return field & 63 == MODE and (field >> 6 & 31) + (field >> 11 & 31) < VSKIP and FLOAT_MODE or WAVE
  elseif is.indexed or is.vgpr_msb then
    return WAVE
  elseif is.barrier or is.barrier_wait or is.message or is.ds and not is.cross_lane then
    return FENCE
  elseif is.export or is.smem and node.item.writes[1] then
    return OUTSIDE
  elseif (is.vmem or is.smem) and not (node.item.writes[1] or is.prefetch) then
    return CACHE
  end
  return WRITTEN_BY[node.item.mnemonic]
end

---@param node tideasm.std.Node  that is not of the vector ALU
---@param states string[]?  that it writes
---@param waits table<string, integer>?
function Builder:effects(node, states, waits)
  local memory, counters = node.memory, node.item.counters
  if memory then
    self:memory(node, counters)
  elseif waits then
    self:wait(node, waits)
  elseif states then
    for _, state in ipairs(states) do
      access(self.state[state], node, true)
    end
  end
  if memory and memory.atomic or node.is.salu then
    access(self.state.mode, node)
  end
  for _, counter in ipairs(counters) do
    local pending = self.pending[counter]
    pending[#pending + 1], pending.count = node, pending.count + 1
  end
end

---@param node tideasm.std.Node
---@return boolean  whether an instruction of the vector ALU takes a source from the LDS
local function sources_lds(node)
  for _, register in ipairs(node.reads or node.item.reads) do
    if rawequal(register, src_lds_direct) then
      return true
    end
  end
  return node.is.interpolation == true
end

---Gives each node its edges.
---@param nodes tideasm.std.Node[]
---@param assumed tideasm.std.Assumptions
function dependences.link(nodes, assumed)
  local self = setmetatable({ assumed = assumed, blocks = { {} } }, Builder)
  self.gates = { all = {}, accesses = {}, stores = {} }
  self.state = on_demand(function()
    return {}
  end)
  self.pending = on_demand(function()
    return { count = 0, touched = {}, is_written = {} }
  end)
  local blocks, states, waits, writes_lds = self.blocks, {}, {}, false
  local has_registers = not assumed.registers or next(assumed.registers) ~= nil
  local has_edges = has_registers
  for index = 1, #nodes do
    local node = nodes[index]
    local is, memory = node.is, node.memory
    if memory then
      if node.block and not blocks[node.block] then
        blocks[node.block] = {}
        blocks[#blocks + 1] = blocks[node.block]
      end
      writes_lds = writes_lds or dependences.in_lds(memory) == "store"
      node.is_coherent = dependences.is_coherent_load(node) or nil
      has_edges = has_edges or writes_lds or node.is_coherent or memory.direction ~= "load"
    elseif not is.valu or is.indexed then
      local counts = node.item.waits
      states[index], waits[index] = states_written(node), next(counts) and counts or nil
      has_edges = has_edges or states[index] ~= nil or waits[index] ~= nil
    end
  end
  local wave, mode, gates = self.state.wave, self.state.mode, self.gates.all
  for index = 1, has_edges and #nodes or 0 do
    local node = nodes[index]
    if has_registers then
      self:registers(node, node.reads, false)
      self:registers(node, node.writes, true)
    end
    if gates[1] then
      order_all(gates, node)
    end
    access(wave, node, node.is.indexed)
    if not node.is.valu then
      self:effects(node, states[index], waits[index])
    else
      access(mode, node)
      if writes_lds and sources_lds(node) then
        self:lds(node, {}, false)
      end
    end
  end
end

return dependences
