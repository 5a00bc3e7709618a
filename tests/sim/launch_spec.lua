local sim = require "tests.support.sim"

local POISON = 0x7ffbffad
local ALL_IDS = { system_vgpr_workitem_id = 2, system_sgpr_workgroup_id_y = 1, system_sgpr_workgroup_id_z = 1 }

describe("a wave at its start", function()
  it("has its work-items' ids, and only their lanes on", function()
    local result = sim.lines("gfx900", "", { group_size = 70 })
    assert.same({ 0x3f, 69, 2 }, { result.exec, result.v(0, 5), result.steps })
    assert.equal(1, sim.lines("gfx1030", "", { group_size = 33 }).exec)
    assert.equal((1 << 33) - 1, sim.lines("gfx1030", "", { group_size = 33, wave64 = true }).exec)
  end)

  it("has three ids in three VGPRs, or packed into one", function()
    local options = { group_size = { 5, 3, 2 }, fields = ALL_IDS }
    for _, cpu in ipairs { "gfx704", "gfx908", "gfx1030" } do
      local result = sim.lines(cpu, "", options)
      assert.same({ 3, 2, 1 }, { result.v(0, 28), result.v(1, 28), result.v(2, 28) })
    end
    for _, cpu in ipairs { "gfx90a", "gfx1100", "gfx12-generic" } do
      local result = sim.lines(cpu, "", options)
      assert.same({ 3 | 2 << 10 | 1 << 20, POISON }, { result.v(0, 28), result.v(1, 28) })
    end
  end)

  it("has its workgroup's ids after the user SGPRs, or on gfx12 in TTMPs", function()
    local options = { groups = { 4, 3, 2 }, group_size = 128, fields = ALL_IDS }
    local result = sim.lines("gfx1100", "", options)
    assert.same({ 3, 2, 1, POISON, 24 * 4 }, { result.s(2), result.s(3), result.s(4), result.s(5), result.steps })
    result = sim.lines("gfx1201", "s_mov_b32 s4, ttmp9\ns_mov_b32 s5, ttmp7\ns_bfe_u32 s6, ttmp8, 0x50019", options)
    assert.same({ POISON, 3, 1 << 16 | 2, 3 }, { result.s(2), result.s(4), result.s(5), result.s(6) })
  end)

  it("is told of its workgroup as its generation has it", function()
    local options = { group_size = 192, fields = { system_sgpr_workgroup_info = 1 } }
    assert.equal(3, sim.lines("gfx900", "", options).s(3))
    assert.equal(2 << 20 | 3, sim.lines("gfx942", "", options).s(3))
    options.group_size = 1
    assert.equal(1 << 31 | 1, sim.lines("gfx1030", "", options).s(3))
    assert.equal(1, sim.lines("gfx1200", "", options).s(2))
  end)

  it("finds the grid in the dispatch packet, and the apertures in the queue", function()
    local lines = [[
      s_load_dwordx8 s[16:23], s[0:1], 0
      s_load_dwordx2 s[24:25], s[0:1], 40
      s_load_dwordx2 s[26:27], s[2:3], 0x40
      s_mov_b64 s[28:29], src_shared_base
      s_mov_b64 s[30:31], src_private_base
    ]]
    local fields = { user_sgpr_dispatch_ptr = 1, user_sgpr_queue_ptr = 1, group_segment_fixed_size = 16 }
    fields.user_sgpr_private_segment_size, fields.private_segment_fixed_size = 1, 6
    local s =
      sim.lines("gfx900", lines, { groups = { 2, 5 }, group_size = { 4, 3 }, dynamic_lds = 8, fields = fields }).s
    assert.same(
      { 2, 3 << 16 | 4, 1, 8, 15, 1, 8, 24 },
      { s(16) >> 16, s(17), s(18), s(19), s(20), s(21), s(22), s(23) }
    )
    assert.same({ s(4, "u64"), 8, s(29), s(31) }, { s(24, "u64"), s(6), s(26), s(27) })
  end)

  it("has its preloaded arguments, and skips the code that would load them", function()
    local fields = { user_sgpr_kernarg_preload_length = 2, user_sgpr_kernarg_preload_offset = 1 }
    local s = sim.lines("gfx942", "s_trap 2\n.p2align 8", { args = { 7, 8, 9 }, groups = 2, fields = fields }).s
    assert.same({ 8, 9, 1 }, { s(2), s(3), s(4) })
  end)

  it("has the descriptor's MODE", function()
    local fields = { float_denorm_mode_32 = 1, float_round_mode_16_64 = 2, ieee_mode = 0, fp16_overflow = 1 }
    local result = sim.lines("gfx900", "s_getreg_b32 s4, hwreg(HW_REG_MODE)", { fields = fields })
    assert.equal(2 << 2 | 1 << 4 | 3 << 6 | 1 << 8 | 1 << 23, result.s(4))
  end)

  it("finds poison where the workgroup before it wrote", function()
    local lines = [[
      v_mov_b32 v1, 0
      v_mov_b32 v2, v3
      s_mov_b32 s4, s5
      v_accvgpr_read_b32 v4, a0
      ds_read_b32 v5, v1
      scratch_load_dword v6, v1, off
      v_mov_b32 v3, 0
      s_mov_b32 s5, 0
      v_accvgpr_write_b32 a0, 0
      ds_write_b32 v1, v1
      scratch_store_dword v1, v1, off
    ]]
    local fields = { group_segment_fixed_size = 4, private_segment_fixed_size = 4, enable_private_segment = 1 }
    local result = sim.lines("gfx942", lines, { groups = 2, fields = fields })
    for _, value in ipairs { result.v(2), result.s(4), result.v(4), result.v(5), result.v(6, 63) } do
      assert.equal(POISON, value)
    end
  end)
end)

describe("a lane's scratch", function()
  -- s[0:3] is the resource, s[4:5] what FLAT_SCRATCH starts from, and s7 the wave's offset.
  local FLAT_SCRATCH = {
    gfx704 = "s_add_u32 s4, s4, s7\ns_lshr_b32 flat_scratch_hi, s4, 8\ns_mov_b32 flat_scratch_lo, s5",
    gfx900 = "s_add_u32 flat_scratch_lo, s4, s7\ns_addc_u32 flat_scratch_hi, s5, 0",
    gfx1030 = "s_add_u32 s4, s4, s7\ns_addc_u32 s5, s5, 0\ns_setreg_b32 hwreg(20), s4\ns_setreg_b32 hwreg(21), s5",
  }
  FLAT_SCRATCH.gfx803 = FLAT_SCRATCH.gfx704

  for cpu, set_up in pairs(FLAT_SCRATCH) do
    it("is the same through the resource and through a flat address on " .. cpu, function()
      local lines = [[

        buffer_store_dword v0, off, s[0:3], s7 offset:8
        s_barrier
        v_mov_b32 v2, 8
        v_mov_b32 v3, 0x20000
        flat_load_dword v1, v[2:3]
      ]]
      local fields = { user_sgpr_private_segment_buffer = 1, user_sgpr_kernarg_segment_ptr = 0 }
      fields.user_sgpr_flat_scratch_init, fields.system_sgpr_private_segment_wavefront_offset = 1, 1
      fields.private_segment_fixed_size = 4
      local seen = 0
      local function trace(wave)
        for lane = 0, wave.text == "s_endpgm" and wave.lanes - 1 or -1 do
          seen = seen + (wave:vgpr(1, lane) == wave.index * wave.lanes + lane and 1 or 0)
        end
      end
      sim.lines(cpu, set_up .. lines, { group_size = 128, dynamic_stack = 8, fields = fields, trace = trace })
      assert.equal(128, seen)
    end)
  end

  it("has a stack beyond the descriptor's size only if the kernel says that it uses one", function()
    local line, fields = "scratch_store_b32 off, v0, off offset:4000", { enable_private_segment = 1 }
    assert.matches("which has 0 bytes", sim.failure(sim.lines, "gfx1100", line, { fields = fields }))
    fields.uses_dynamic_stack = 1
    assert.equal(4 * 32, sim.lines("gfx1100", line, { fields = fields }).written.scratch)
  end)
end)
