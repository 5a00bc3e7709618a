// The functions of tideasm.scalar64, as the macros add64, sub64 and mul_wide.
.ifndef .Ltideasm_scalar64
.Ltideasm_scalar64 = 1
.lua
local scalar64 = require "tideasm.scalar64"
macro("add64", scalar64.add)
macro("sub64", scalar64.sub)
macro("mul_wide", scalar64.mul_wide)
.endlua
.endif
