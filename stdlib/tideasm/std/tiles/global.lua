-- Copies between a matrix and fragments. Where they may reach past its columns, those are clipped element by element.

local arithmetic = require "tideasm.std.ops.arithmetic"
local layout = require "tideasm.std.tiles.layout"
local machine = require "tideasm.std.machine"
local matrices = require "tideasm.std.tiles.matrix"
local operation = require "tideasm.std.ops.operation"
local pack = require "tideasm.std.tiles.pack"
local setup = require "tideasm.std.tiles.setup"
local values = require "tideasm.std.values"
local ROW, VCC = layout.ROW, machine.vcc

local global = {}

---The columns from each work-item's first on.
---@param matrix tideasm.std.GlobalMatrix
---@param tile tideasm.std.Fragments
---@return tideasm.Range
local function room_of(matrix, tile)
  local room = values.temporary "v"
  setup.combine(room, setup.id(), layout.map(tile.threads, layout.column))
  arithmetic.sub(room, matrix.width, room)
  return room
end

---@param to tideasm.std.Fragments
---@param matrix tideasm.std.GlobalMatrix
---@param is_inside boolean?
function global.load(to, matrix, is_inside)
  pack.expect_type(matrix, to)
  local offset_of = matrix:addresser(to.threads)
  local function wide()
    local plan = matrix:plan(to, 16)
    setup.together(pack.give, to, plan, function(data, place)
      matrix:access("load", plan.size, data, offset_of(place))
    end)
  end
  local function narrow()
    local plan, room, nowhere = pack.by_columns(matrix:plan(to)), room_of(matrix, to), matrices.nowhere()
    local column
    pack.give(to, plan, function(data, place)
      local clipped, offset, immediate = values.temporary "v", offset_of(place)
      if column ~= place % ROW then
        column = place % ROW
        v_cmp_lt_i32(VCC, column, room)
      end
      v_cndmask_b32(clipped, nowhere, offset, VCC)
      matrix:access("load", plan.size, data, clipped, immediate)
    end)
  end
  matrix:choose(to.columns, is_inside, wide, function()
    operation.now("scc vcc", narrow)
  end)
end

---@param matrix tideasm.std.GlobalMatrix
---@param from tideasm.std.Fragments
---@param is_inside boolean?
function global.store(matrix, from, is_inside)
  pack.expect_type(from, matrix, true)
  local offset_of = matrix:addresser(from.threads)
  ---@param plan tideasm.std.Plan
  ---@param room tideasm.Range?  if lanes are to be turned off as the columns leave the matrix
  local function store(plan, room)
    local selectors, column = {}, nil
    for index = 0, #plan.firsts do
      local place = plan.places[index]
      if room and column ~= place % ROW then
        column = place % ROW
        if target.features.wave32 then
          v_cmpx_lt_i32(column, room)
        else
          v_cmpx_lt_i32(VCC, column, room)
        end
      end
      local data = pack.take(from, plan, plan.firsts[index], matrix.type, selectors)
      matrix:access("store", plan.size, data, offset_of(place))
    end
  end
  local function narrow()
    local saved = values.temporary("s", machine.mask_size)
    machine.on_masks.mov(saved, machine.exec)
    store(pack.by_columns(matrix:plan(from)), room_of(matrix, from))
    machine.on_masks.mov(machine.exec, saved)
  end
  matrix:choose(from.columns, is_inside, function()
    setup.together(store, matrix:plan(from, 16))
  end, function()
    operation.now("scc vcc exec", narrow)
  end)
end

return global
