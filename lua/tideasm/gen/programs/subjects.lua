-- The instructions that a program can try: those that are simulated, and whose effect stands alone and is the same in
-- every run.

local simulator = require "tideasm.sim.core"

-- stylua: ignore start
local UNFIT_TRAITS = {
  "indexed", "getpc", "message", "vskip", "clause", "delay", "vgpr_msb", "prefetch", "prefix", "interpolation",
}
local UNFIT_FLAGS = { "async", "block", "monitor" }
local UNFIT_SYNTAXES = { sendmsg = true, gpr_idx = true }

-- Clocks, the state of barriers and of the wave, and what is undefined or harmful with operands that are random.
local UNFIT_ROWS = {
  s_memtime = true, s_memrealtime = true, s_get_shader_cycles_u64 = true, s_get_waveid_in_workgroup = true,
  s_barrier_init = true, s_barrier_join = true, s_barrier_leave = true, s_barrier_signal = true, s_barrier_wait = true,
  s_barrier_signal_isfirst = true, s_get_barrier_state = true, s_wakeup_barrier = true,
  s_setkill = true, s_sleep_var = true, s_monitor_sleep = true, s_wait_event = true, s_inst_prefetch = true,
  s_subvector_loop_begin = true, s_subvector_loop_end = true, s_cbranch_i_fork = true,
  s_dcache_discard = true, s_dcache_discard_x2 = true, s_atc_probe = true, s_atc_probe_buffer = true,
  v_illegal = true, v_permlane_bcast_b32 = true, v_permlane_down_b32 = true, v_permlane_up_b32 = true,
  v_permlane_xor_b32 = true, v_permlane_idx_gen_b32 = true,
}
-- stylua: ignore end

---@param access tideasm.MemoryAccess
---@param class string
---@return boolean
local function is_fit_access(access, class)
  for _, flag in ipairs(UNFIT_FLAGS) do
    if access[flag] then
      return false
    end
  end
  local is_scalar_scratch = class == "smem" and access.space == "scratch"
  return access.size ~= nil and not is_scalar_scratch and not (access.lds and access.direction ~= "load")
end

---@param catalog tideasm.gen.Catalog
---@param form tideasm.gen.Form
---@return boolean
local function is_fit(catalog, form)
  if UNFIT_ROWS[form.row] or not simulator.simulates(catalog.target.name, form.id) then
    return false
  end
  local does, shape = catalog:semantics(form), catalog:shape(form)
  local slots, has_address = shape.operands, does.class ~= "vmem"
  for _, option in ipairs(shape.options) do
    if option.required and option.keywords[1].name == "tfe" then
      return false
    end
  end
  for _, trait in ipairs(UNFIT_TRAITS) do
    if does.is[trait] then
      return false
    end
  end
  for _, slot in ipairs(slots) do
    if UNFIT_SYNTAXES[slot.syntax] then
      return false
    end
    has_address = has_address or slot.name == "vaddr" or slot.accepts.sgpr
  end
  if does.memory then
    return (has_address or does.memory.space == "scratch") and is_fit_access(does.memory, does.class)
  elseif does.class == "vmem" and slots[1] then -- an address of no known use
    return false
  end
  return does.flow == "next" or does.flow == "branch" or does.flow == "jump"
end

---@param catalog tideasm.gen.Catalog
---@param forms tideasm.gen.Form[]
---@return tideasm.gen.Form[][]  for each instruction, its forms
return function(catalog, forms)
  local subjects, of_row = {}, {}
  for _, form in ipairs(forms) do
    if is_fit(catalog, form) then
      if not of_row[form.row] then
        of_row[form.row] = {}
        table.insert(subjects, of_row[form.row])
      end
      table.insert(of_row[form.row], form)
    end
  end
  return subjects
end
