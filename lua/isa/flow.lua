-- The rows after which control does not simply go on, each with its Flow of src/isa/tables.h. Any other with a label is
-- a conditional branch.

---@type table<string, string>
return {
  s_branch = "jump",

  s_call_b64 = "call",
  s_swappc_b64 = "call",

  s_setpc_b64 = "leave",
  s_add_pc_i64 = "leave",
  s_rfe_b64 = "leave",
  s_rfe_restore_b64 = "leave",
  s_cbranch_g_fork = "leave",
  s_cbranch_join = "leave",

  s_endpgm = "end",
  s_endpgm_saved = "end",
  s_endpgm_ordered_ps_done = "end",
  s_code_end = "end",

  s_trap = "trap",
  s_sethalt = "trap",
}
