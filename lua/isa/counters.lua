-- The counters of outstanding operations, and the events that they count. A row has its `events`, which mostly follow
-- from its format and its memory access, and a wait has the counters that it `waits` for.
local dsl = require "isa.tools.dsl"
local bits, by = dsl.bits, dsl.by

dsl.feature("split_counters", { gfx12 = true }) -- each counter has a wait of its own, and s_waitcnt waits for all
dsl.feature("block_accesses", { gfx12 = true }) -- M0 says which of 32 registers a load or a store moves
dsl.feature("smem_spoils_vccz", { gfx6 = true, gfx8 = false }) -- LLVM's ReadVCCZBug
dsl.feature("point_samples", { gfx115 = true, gfx12 = false }) -- a sample may come back by the path of a load
dsl.feature("system_store_waits", { gfx12 = true, gfx125 = false }) -- a store of system scope follows all accesses
dsl.feature("prefetch_waits", { gfx125 = true }) -- a scalar prefetch follows all translations

-- stylua: ignore start
local vmcnt   = { gfx6 = bits(0, 3), gfx9 = bits(0, 3) .. bits(14, 15), gfx11 = bits(10, 15) }
local expcnt  = { gfx6 = bits(4, 6), gfx11 = bits(0, 2) }
local lgkmcnt = { gfx6 = bits(8, 11), gfx10 = bits(8, 13), gfx11 = bits(4, 9) }
require("isa.tools.vocabulary").group("waitcnt", { { "vmcnt", vmcnt }, { "expcnt", expcnt }, { "lgkmcnt", lgkmcnt } })

-- In the order in which waits name them. Each has its width, or the field of s_waitcnt that is as wide.
local counters = {
  { "vmcnt",     by { gfx6 = by(vmcnt), gfx12 = false } },
  { "loadcnt",   by { gfx12 = 6 } },
  { "samplecnt", by { gfx12 = 6, gfx125 = false } },
  { "bvhcnt",    by { gfx12 = 3, gfx125 = false } },
  { "expcnt",    by { gfx6 = by(expcnt), gfx125 = false } },
  { "lgkmcnt",   by { gfx6 = by(lgkmcnt), gfx12 = false } },
  { "dscnt",     by { gfx12 = 6 } },
  { "kmcnt",     by { gfx12 = 5 } },
  { "vscnt",     by { gfx10 = 6, gfx12 = false } },
  { "storecnt",  by { gfx12 = 6 } },
  { "asynccnt",  by { gfx125 = 6 } },
  { "tensorcnt", by { gfx125 = 6 } },
  { "xcnt",      by { gfx125 = 6 } },
}

---@class isa.Event something that raises a counter when an instruction issues, and lowers it when it is done
---@field [1] string
---@field [2] any its counter; the event does not happen on a set that lacks that
---@field queue any the event among which it is counted off, if not itself; false if nothing checked depends on it
---@field unordered any whether the events of its queue are counted off in any order
---@field path any results that come by the same path, which is named for an event, reach their registers in order
---@field locks boolean? whether it stands for the late read of the instruction's sources, and not for its result

local function split(joint, own) return by { gfx6 = joint, gfx12 = own } end
local ds, km = split("lgkmcnt", "dscnt"), split("lgkmcnt", "kmcnt")

---@type isa.Event[]
local events = {
  { "lds",        ds, path = "lds" },
  -- Until gfx10, the part of a flat access that has no lanes may be counted off early.
  { "flat_lds",   ds, queue = by { gfx10 = "lds" }, path = by { gfx10 = "lds" },
                      unordered = by { gfx6 = true, gfx10 = false } },
  { "gds",        split("lgkmcnt", false), path = "gds" },
  -- From gfx12 on, even loads of one sort may write their registers out of order.
  { "load",       split("vmcnt", "loadcnt"), path = split("load", false) },
  { "sample",     split("vmcnt", "samplecnt"), queue = split("load", "sample"),
                  path = by { gfx6 = "load", gfx10 = "sample", gfx12 = false } },
  { "bvh",        split("vmcnt", "bvhcnt"), queue = split("load", "bvh"), path = split("bvh", false) },
  { "store",      by { gfx6 = "vmcnt", gfx10 = "vscnt", gfx12 = "storecnt" },
                  queue = by { gfx6 = "load", gfx10 = false, gfx12 = "store" },
                  path = by { gfx6 = "load", gfx10 = false } },
  { "scalar",     km, unordered = true },
  { "message",    km, path = "message" }, -- one that has an answer
  { "send",       km, queue = false },
  { "export",     "expcnt", locks = true }, -- in order only among the colours, the positions or the parameters
  { "parameter",  "expcnt", path = "parameter" },
  { "gds_data",   split("expcnt", false), locks = true },
  { "store_data", by { gfx6 = "expcnt", gfx7 = false }, locks = true },
  { "async",      "asynccnt" },
  { "async_store", "asynccnt" },
  { "tensor",     "tensorcnt", path = "tensor" },
  { "barrier_scc", km, unordered = true }, -- the answer of the barrier unit
  -- Until its address is translated, an access may be replayed, and then reads its sources again.
  { "translation",        "xcnt", locks = true },
  { "scalar_translation", "xcnt", locks = true, unordered = true },
}
-- stylua: ignore end

return { counters = counters, events = events, nop_states = by { gfx6 = 8, gfx8 = 16 } }
