-- Where the hardware does not keep instructions apart itself. Each feature turns on a group of rules in
-- lua/tideasm/check/hazards/.
local feature = require("isa.tools.dsl").feature

-- stylua: ignore start
-- Those that wait states end.
feature("wait_states",            { gfx6 = true, gfx10 = false }) -- software owes them at all
feature("smrd_hazard",            { gfx6 = true, gfx7 = false })  -- a scalar load reads its SGPRs early
feature("store_data_hazard",      { gfx7 = true, gfx10 = false }) -- a wide store reads its data late
feature("slow_setreg",            { gfx8 = true, gfx10 = false }) -- s_setreg takes two wait states, and not one
feature("early_read_hazard",      { gfx8 = true, gfx10 = false }) -- vector memory, DPP and messages read early
feature("m0_hazard",              { gfx9 = true, gfx10 = false }) -- so does all else that reads M0
feature("valu_forwarding_hazard", { gfx94 = true })               -- some vector results are not forwarded
feature("permlane_hazard",        { gfx950 = true })
feature("late_mfma_results",      { gfx950 = true })              -- a product's result needs more wait states
feature("dgemm_hides_hazard",     { gfx90a = true, gfx94 = false }) -- a DGEMM hides a VALU write from a memory read
feature("vmem_clause_replay",     { gfx8 = true, gfx10 = false }) -- XNACK replays clauses of vector memory too

-- Those that only other registers end.
feature("shift64_hazard",         { gfx90a = true, gfx94 = false }) -- a 64-bit shift's count is checked as a pair

-- Those that a certain instruction ends.
feature("scalar_write_hazard",    { gfx10 = true, gfx103 = false }) -- a write overtakes another unit's read of an SGPR
feature("lds_branch_vmem_hazard", { gfx10 = true, gfx103 = false })
feature("nsa_hazard",             { gfx10 = true, gfx103 = false }) -- of an image with a list of addresses
feature("inst_prefetch_bug",      { gfx10 = true, gfx103 = false }) -- s_inst_prefetch may hang the wave
feature("denorm_mode_hazard",     { gfx10 = true, gfx11 = false })
feature("strict_clauses",         { gfx103 = true })                -- before, a stray instruction ends the clause
feature("clauses_by_direction",   { gfx11 = true, gfx125 = false }) -- loads, stores and atomics do not share one
feature("narrow_clauses",         { gfx11 = true, gfx12 = false })  -- nor do buffers, images, samples, rays and waits
feature("partial_forwarding_hazard", { gfx11 = true, gfx12 = false })
feature("mask_write_hazard",      { gfx11 = true, gfx12 = false })
feature("cmpx_permlane_hazard",   { gfx10 = true, gfx103 = false, gfx11 = true })
feature("trans_use_hazard",       { gfx11 = true, gfx115 = false })
feature("wmma_factor_hazard",     { gfx11 = true, gfx125 = false })
feature("lds_load_valu_hazard",   { gfx11 = true, gfx125 = false })
feature("lds_load_vmem_hazard",   { gfx11 = true, gfx125 = false })
feature("dealloc_hazard",         { gfx11 = true, gfx125 = false })
feature("sgpr_read_hazard",       { gfx12 = true, gfx125 = false })

-- Those of gfx1250.
feature("coexecution_hazard",     { gfx125 = true }) -- products and transcendental instructions run beside the VALU
feature("hwreg_idle_hazard",      { gfx125 = true }) -- s_getreg does not wait for the wave to be idle
feature("setreg_mode_hazard",     { gfx125 = true })
feature("barrier_arrive_hazard",  { gfx125 = true })
feature("scratch_base_hazard",    { gfx125 = true })
-- stylua: ignore end
