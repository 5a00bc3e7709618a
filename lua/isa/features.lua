-- What an instruction set can do, where that is more than having an instruction. C asks for these as FEATURE_NAME.
-- A feature that concerns one format alone is declared in that format's file.
local feature = require("isa.tools.dsl").feature

-- stylua: ignore start
feature("inv_2pi",       { gfx8 = true })                       -- 1/(2 pi) is an inline constant
feature("literal64",     { gfx125 = true })
feature("xnack_mask",    { gfx801 = true, gfx9 = true, gfx10 = false })
feature("lds_direct",    { gfx6 = true, gfx90a = false, gfx11 = false }) -- a first source may come from the LDS
feature("agprs",         { gfx908 = true })
feature("memory_agprs",  { gfx90a = true })                     -- loads and stores reach AGPRs
feature("architected_flat_scratch", { gfx94 = true, gfx11 = true }) -- the hardware sets flat_scratch up
feature("aligned_vgprs", { gfx90a = true, gfx125 = true })      -- a range of VGPRs starts at an even one
feature("wide_bus",      { gfx10 = true })                      -- the constant bus carries two values
feature("vop3_literal",  { gfx10 = true })
feature("vgpr_banks",    { gfx125 = true })                     -- a range may run past v255, into the next bank
feature("wave32",        { gfx10 = true })
feature("wave32_only",   { gfx125 = true })
feature("true16",        { gfx11 = true })                      -- v1.l and v1.h, given -mattr=+real-true16
feature("true16_on",     { gfx11 = true, gfx12 = false })       -- and without it
-- stylua: ignore end
