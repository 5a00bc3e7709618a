// The functions of tideasm.lds, as the macros lds_read and lds_write.
.ifndef .Ltideasm_lds
.Ltideasm_lds = 1
.lua
local lds = require "tideasm.lds"
for _, direction in ipairs { "read", "write" } do
  macro("lds_" .. direction, function(to, from, offset, align)
    lds[direction](to, from, { offset = offset, align = align })
  end)
end
.endlua
.endif
