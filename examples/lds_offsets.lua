-- A sweep that `tideasm gen` does not have: each bit of each offset of the LDS instructions, set alone. It finds a tool
-- that drops or misplaces one bit of a field. The output is a lit test.
--
--   lua5.4 examples/lds_offsets.lua gfx1100 'ds_load_*' > offsets.s

local gen = require "tideasm.gen"

local options = { cpu = arg[1] or "gfx900", format = "ds", match = arg[2] }
local encode = gen.encoder(options)

print(("// RUN: llvm-mc -triple=amdgcn -mcpu=%s -show-encoding %%s | FileCheck %%s"):format(options.cpu))
for form in gen.forms(options) do
  for _, modifier in ipairs(form.modifiers) do
    for bit = 0, modifier.name:find "^offset" and 31 or -1 do
      local text = form.line { [modifier.name] = ("%s:%d"):format(modifier.name, 1 << bit) }
      local bytes = encode(text)
      if not bytes then
        break -- The field ends here.
      end
      print(("\n%s\n// CHECK: [%s]"):format(text, ("0x%02x"):rep(#bytes, ","):format(bytes:byte(1, -1))))
    end
  end
end
