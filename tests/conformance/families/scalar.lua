local groups = require("isa.tools.vocabulary").groups

local function lines()
  local all = {}
  local function each(group, ...)
    for _, term in ipairs(groups[group]) do
      for _, template in ipairs { ... } do
        all[#all + 1] = template:format(term[1])
      end
    end
  end
  each("hwreg", "s_getreg_b32 s0, hwreg(%s)")
  each("message", "s_sendmsg sendmsg(%s)", "s_sendmsg sendmsg(%s, 0)", "s_sendmsg sendmsg(%s, 2, 1)")
  each("gs_op", "s_sendmsg sendmsg(MSG_GS, %s)", "s_sendmsg sendmsg(MSG_GS_DONE, %s, 3)", "s_sendmsg sendmsg(2, %s)")
  each("sysmsg_op", "s_sendmsg sendmsg(MSG_SYSMSG, %s)", "s_sendmsg sendmsg(3, %s)")
  each("depctr", "s_waitcnt_depctr %s(0)", "s_waitcnt_depctr %s(7)", "s_waitcnt_depctr depctr_va_vcc(0) & %s(1)")
  each("instid", "s_delay_alu instid0(%s)", "s_delay_alu instskip(NEXT) | instid1(%s)")
  each("instskip", "s_delay_alu instskip(%s)", "s_delay_alu instid0(%s)")
  each("constant", "s_version %s | 1", "s_mov_b32 s0, %s")
  for _, offset in ipairs { "0x100", "0xfffff", "0x100000", "-0x100000", "0x7fffff", "0x800000", "0xffffffff" } do
    for _, start in ipairs { "s_load_dword s0, s[2:3], ", "s_buffer_load_dword s0, s[4:7], " } do
      all[#all + 1] = start .. offset
      all[#all + 1] = start .. "s1 offset:" .. offset
    end
  end
  return all
end

return {
  syntaxes = {
    hwreg = { "hwreg(1, 2, 3)", "hwreg(63)", "hwreg(64)", "hwreg(1, 31, 32)", "hwreg(1, 0, 0)", "{size: 3, id: 2}" },
    sendmsg = { "sendmsg(MSG_INTERRUPT)", "sendmsg(15, 7)", "sendmsg(16)", "sendmsg(1, 8)", "sendmsg(1, 1, 4)" },
    gpr_idx = { "gpr_idx(DST,SRC0)", "gpr_idx()", "gpr_idx(SRC1,SRC2)", "gpr_idx(DST,DST)", "gpr_idx(DST,)" },
  },
  lines = lines,
}
