-- The passes that finish a kernel, in their order. docs/passes.md says how to add or replace one.

---A kernel's code on its way through the passes. Labels and branches part its stream into blocks.
---@class tideasm.std.Body
---@field stream tideasm.std.Stream  until `lower`, it holds pseudo-operations too
---@field kernel tideasm.std.Kernel
---@field live tideasm.std.Liveness?
---@field firsts table<tideasm.Range, integer>  where `allocate` has put each value
---@field originals table<tideasm.StreamItem, tideasm.StreamItem>  of the copies that it has made
---@field comments table<tideasm.StreamItem, { live: integer, live_before: integer, names: string? }>  for the listing
---@field settle fun(stream: tideasm.std.Stream, cause: string, originals: table?): tideasm.std.Stream
---@field resources tideasm.std.Resources?

---@class tideasm.std.Pass
---@field name string
---@field run fun(body: tideasm.std.Body)

---@type tideasm.std.Pass[]
local passes = {}

-- stylua: ignore
for index, name in ipairs {
  "lower",    -- pseudo-operations become instructions, and the body gets its entry and its end
  "liveness", -- where each register holds something that is still needed
  "flags",    -- VCC and SCC are saved and restored where they are live
  "allocate", -- values and temporaries get their registers
  "waits",
  "nops",
  "encode",   -- the code, the descriptor and the metadata go into the object
} do
  passes[index] = { name = name, run = require("tideasm.std.passes." .. name).run }
end

return passes
