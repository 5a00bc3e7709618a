-- Runs the lit tests that `tideasm gen` writes and updates, under llvm-mc and FileCheck.

local command = require "tests.support.command"

local LLVM = os.getenv "LLVM_BIN" or "/usr/lib/llvm-22/bin"
local SEVERAL = "-mcpu=gfx900 -mcpu=gfx90a:xnack- -mcpu=gfx1030 -mcpu=gfx1201 's_add*' v_fma_f32 'ds_add*'"
local LIT = [[
sed -n 's/^[/#]* RUN: //p' t.s | sed 's/%%s/t.s/g' >runs && test -s runs && PATH=%s:$PATH bash -e -o pipefail runs]]

local function stripped(flags)
  return ("tideasm gen %s | grep -v ' [A-Z0-9_]*: [^ ]*\\[\\|CHECK:' | sed 's/ --allow-unused-prefixes//' >t.s"):format(
    flags
  )
end

local makers = {}
for cpu in ("gfx803 gfx900 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1201 gfx1250"):gmatch "%S+" do
  makers[#makers + 1] = ("tideasm gen -mcpu=%s -kind=invalid -o t.s"):format(cpu)
end
for kind in ("encodings refusals disassembly invalid"):gmatch "%S+" do
  makers[#makers + 1] = ("tideasm gen -kind=%s %s -o t.s"):format(kind, SEVERAL)
  makers[#makers + 1] = stripped(("-mcpu=gfx1100 -kind=%s 's_and*' 'v_add_f32*' ds_load_b32"):format(kind))
    .. " && tideasm gen -update -sort t.s && grep -q 'CHECK: [^{]' t.s"
end
makers[#makers + 1] = "tideasm gen -mcpu=gfx950 -random=20000 'v_cmp*_class_f16*' -o t.s"
makers[#makers + 1] = stripped "-mcpu=gfx942 -format=sop2" .. " && tideasm gen -update -unique -round-trip t.s"

local failed = 0
for _, maker in ipairs(makers) do
  local run = command.shell(maker .. " && " .. LIT:format(LLVM), {})
  if run.status ~= 0 then
    failed = failed + 1
    print(maker .. "\n" .. (run.stderr:match "[^\n]*error: [^\n]*expected.*" or run.stderr):sub(1, 600))
  end
end
print(("%d tests, of which %d failed"):format(#makers, failed))
os.exit(failed == 0)
