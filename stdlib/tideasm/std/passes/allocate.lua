-- Gives each value and temporary the lowest registers that are dead wherever it is live. The widest go first, and then
-- the others in the order of the code. Nothing is spilled or moved.

local liveness = require "tideasm.std.passes.liveness"
local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"

local allocate = {}

-- A value that is refused at so many free places lacks a bank, and not room.
local ENOUGH_MISFITS = 8
local LOW_VGPRS = 128

---The allocation of one file.
---@class tideasm.std.Job
---@field body tideasm.std.Body
---@field live tideasm.Liveness
---@field file "v"|"s"
---@field values tideasm.Range[]  in the order in which they are placed
---@field duals table<tideasm.Range, tideasm.StreamItem[]>  the dual instructions that name each
---@field misfit tideasm.StreamItem?  the one of those for which a value has found no bank

---@param list tideasm.Range[]
---@return tideasm.Range[]
local function widest_first(list)
  local by_size, most, sorted = {}, 0, {}
  for _, value in ipairs(list) do
    local size = #value
    by_size[size], most = by_size[size] or {}, math.max(most, size)
    table.insert(by_size[size], value)
  end
  for size = most, 1, -1 do
    local alike = by_size[size] or {}
    table.move(alike, 1, #alike, #sorted + 1, sorted)
  end
  return sorted
end

---@param stream tideasm.std.Stream
---@return table<tideasm.Range, tideasm.StreamItem[]>
local function duals_by_value(stream)
  local duals = {}
  for _, position in ipairs(ir.find(stream, "dual")) do
    for _, use in ipairs(stream[position].uses) do
      local value = use[1].virtual
      if value then
        duals[value] = duals[value] or {}
        table.insert(duals[value], stream[position])
      end
    end
  end
  return duals
end

---One result of a dual instruction is even and the other odd, so each value is followed by those that it settles.
---@param list tideasm.Range[]
---@param duals table<tideasm.Range, tideasm.StreamItem[]>
---@return tideasm.Range[]
local function with_partners(list, duals)
  if not next(duals) then
    return list
  end
  local sorted, is_listed, done = {}, {}, 0
  local function add(value)
    if value and not is_listed[value] then
      sorted[#sorted + 1], is_listed[value] = value, true
    end
  end
  for _, first in ipairs(list) do
    add(first)
    while done < #sorted do
      done = done + 1
      for _, item in ipairs(duals[sorted[done]] or {}) do
        local x, y = item.writes[1].virtual, item.writes[#item.writes].virtual
        add(x == sorted[done] and y or y == sorted[done] and x)
      end
    end
  end
  return sorted
end

---The halves of a dual instruction need their VGPRs in different banks, so each place is tried on those.
---@param job tideasm.std.Job
---@param value tideasm.Range
---@param limit integer
---@param is_wary boolean?  of registers in flight
---@return integer?  its first register
local function place_dual(job, value, limit, is_wary)
  local firsts, first, misfits = job.body.firsts, -1, 0 ---@type table, integer?, integer
  repeat
    first = job.live:find(value, first + 1, limit, is_wary)
    firsts[value] = first
    local suits = true
    for _, dual in ipairs(first and job.duals[value] or {}) do
      if suits and not dual:fits(firsts) then
        suits, job.misfit, misfits = false, dual, misfits + 1
      end
    end
  until suits
  job.misfit = not first and misfits >= ENOUGH_MISFITS and job.misfit or nil
  return first
end

---@param job tideasm.std.Job
---@param spare integer?  how many registers it may take in all, to avoid those in flight
---@return integer? count  of the registers that it takes; nil if a value has no room
---@return boolean? has_in_flight
local function place_all(job, spare)
  local pool, firsts, live, values = job.body.kernel.pool, job.body.firsts, job.live, job.values
  local find, take, limit = live.find, live.take, spare or pool.limits[job.file]
  local count, has_in_flight = live:begin(job.file, pool.peak[job.file])
  job.misfit = nil
  for index = 1, #values do
    firsts[values[index]] = nil
  end
  for index = 1, #values do
    local value = values[index]
    local first
    if job.duals[value] then
      first = spare and place_dual(job, value, spare, true) or place_dual(job, value, limit)
    else
      first = spare and find(live, value, 0, spare, true) or find(live, value, 0, limit)
    end
    if not first then
      return nil
    end
    take(live, value, first)
    local past = first + #value
    firsts[value], count = first, past > count and past or count
  end
  return count, has_in_flight
end

---The short forms of 16-bit instructions reach only the lower half of the VGPRs. If one is left with a value above
---that, all values that such forms name go first.
---@param job tideasm.std.Job
---@return boolean has_changed
local function prefer_low(job)
  local stream, is_met = job.body.stream, true
  local positions = ir.find(stream, "virtual")
  local fits = stream[positions[1]].fits
  for index = 1, #positions do
    is_met = is_met and fits(stream[positions[index]], job.body.firsts)
  end
  if is_met then
    return false
  end
  local low, rest, is_low = {}, {}, {}
  for _, position in ipairs(positions) do
    for _, use in ipairs(stream[position].uses) do
      local value = use[1].file == "v" and use[1].virtual
      if value and not stream[position]:fits { [value] = (2 * LOW_VGPRS - #value) & ~3 } then
        is_low[value] = true
      end
    end
  end
  for _, value in ipairs(job.values) do
    table.insert(is_low[value] and low or rest, value)
  end
  job.values = with_partners(table.move(rest, 1, #rest, #low + 1, low), job.duals)
  return true
end

---@param job tideasm.std.Job
---@return integer? count  of the registers that it takes; nil if a value has no room
local function allocate_file(job)
  local peak = job.body.kernel.pool.peak
  local count, has_in_flight = place_all(job)
  if count and has_in_flight then
    local least = math.max(count, peak[job.file])
    local spare = registers.most_at_same_occupancy(job.file, least)
    count = place_all(job, spare)
    -- AGPRs that are named by number count too, but it takes time to find them.
    if count and count > least and job.file == "v" and target.limits.agprs > 0 then
      peak.a = registers.agprs_of(job.body.stream)
      local most = registers.most_at_same_occupancy(job.file, least)
      count = most == spare and count or place_all(job, most)
    end
    count = count or place_all(job)
  end
  return count
end

---@param job tideasm.std.Job
---@param count integer?
local function conclude(job, count)
  if not count and job.misfit then
    local message = "no banks were found for the values of this dual instruction that suit their others too; split one"
    return ir.from(job.misfit, machine.fail, message)
  elseif not count then
    return require("tideasm.std.pressure")(job.body, job.file)
  end
  -- Otherwise the instructions show all that are used.
  if job.live.is_opaque then
    job.body.kernel.pool.peak[job.file] = count
  end
end

---@param body tideasm.std.Body
---@return tideasm.std.Stream  its stream with the values in their places
---@return boolean  whether all are sure to fit
local function with_registers(body)
  local stream, firsts, originals = body.stream, body.firsts, body.originals
  local result, positions, all_fit = table.move(stream, 1, #stream, 1, {}), ir.find(stream, "virtual"), true
  local copy_of = positions[1] and stream[positions[1]].placed
  for index = 1, #positions do
    local item = stream[positions[index]]
    local placed, fits = copy_of(item, firsts)
    result[positions[index]], originals[placed], all_fit = placed, item, all_fit and fits == true
  end
  return result, all_fit
end

---@param body tideasm.std.Body
function allocate.run(body)
  local live, stream = liveness.run(body), body.stream
  local duals = machine.wave_size == 32 and duals_by_value(stream) or {}
  local jobs, counts = {}, {}
  for _, file in ipairs { "v", "s" } do
    local values = with_partners(widest_first(live:values(file)), duals)
    if values[1] then
      jobs[file] = { body = body, live = live, file = file, values = values, duals = duals }
      counts[file] = allocate_file(jobs[file])
      conclude(jobs[file], counts[file])
    end
  end
  local placed, all_fit = with_registers(body)
  if not all_fit and (counts.v or 0) > LOW_VGPRS and target.features.true16 and prefer_low(jobs.v) then
    conclude(jobs.v, (place_all(jobs.v)))
    placed = with_registers(body)
  end
  body.stream = placed
  if ir.annotates then
    require("tideasm.std.annotate").add(body)
  end
end

return allocate
