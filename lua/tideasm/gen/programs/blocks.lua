-- The control flow around a few steps: a loop of up to three trips, or a branch on data that may skip them.

local blocks = {}

---Opens a block, and gives what closes it.
---@alias tideasm.programs.Block fun(kernel: tideasm.programs.Kernel, random: tideasm.gen.Random): fun()

---@type tideasm.programs.Block
local function loop(kernel, random)
  local top, count, trips = kernel:new_label(), kernel.LOOP_COUNT, random:integer(2, 3)
  kernel:add_line ""
  kernel:add("s_mov_b32", "%s, 0", count)
  kernel:add_line(top .. ":")
  return function()
    kernel:add_line ""
    kernel:add("s_add_u32", "%s, %s, 1", count, count)
    kernel:add("s_cmp_lt_u32", "%s, %d", count, trips)
    kernel:add("s_cbranch_scc1", top)
    kernel.instruction = "s_cbranch_scc1 " .. top
    kernel:keep(count, "the trips")
  end
end

---It skips unless some lane of the first few has the lesser of two values.
---@type tideasm.programs.Block
local function skip(kernel, random)
  local after = kernel:new_label()
  kernel:begin(random)
  kernel:load("v4", kernel:next_row "b32")
  kernel:load("v5", kernel:next_row "b32")
  kernel:set_mask("exec", random:integer(1, 15), kernel.lanes)
  kernel:add("v_cmp_lt_u32", "%s, v4, v5", kernel.lanes == 32 and "vcc_lo" or "vcc")
  kernel:enable_all_lanes()
  kernel:add("s_cbranch_vccz", after)
  return function()
    kernel:add_line(after .. ":")
  end
end

---@param random tideasm.gen.Random
---@return tideasm.programs.Block
function blocks.draw(random)
  return random:pick { loop, skip }
end

return blocks
