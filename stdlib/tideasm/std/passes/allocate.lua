-- Gives each value and temporary the lowest registers that are dead wherever it is live. The widest go first, and then
-- the others in the order of the code. Nothing is spilled or moved.

local annotate = require "tideasm.std.annotate"
local in_flight = require "tideasm.std.in_flight"
local liveness = require "tideasm.std.passes.liveness"
local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"
local spans = require "tideasm.std.spans"

local allocate = {}

---For each register, a bit for each slot in which it is in use.
---@alias tideasm.std.Calendar table<integer, table<integer, integer>>

---@param calendar tideasm.std.Calendar
---@param number integer
---@param list integer[]?  spans
local function book(calendar, number, list)
  local words = calendar[number]
  for index = 1, list and #list or 0, 2 do
    local from, to = list[index], list[index + 1] ---@diagnostic disable-line: need-check-nil
    for word = from >> 6, to >> 6 do
      local bits = (word == from >> 6 and -1 << (from & 63) or -1) & (word == to >> 6 and -1 >> 63 - (to & 63) or -1)
      words[word] = (words[word] or 0) | bits
    end
  end
end

---@param words table<integer, integer>  of one register
---@param list integer[]?  spans
---@return boolean
local function is_booked(words, list)
  for index = 1, list and #list or 0, 2 do
    local from, to = list[index], list[index + 1] ---@diagnostic disable-line: need-check-nil
    for word = from >> 6, to >> 6 do
      local bits = words[word] or 0
      bits = word == from >> 6 and bits & -1 << (from & 63) or bits
      if bits ~= 0 and (word < to >> 6 or bits << 63 - (to & 63) ~= 0) then
        return true
      end
    end
  end
  return false
end

---@return tideasm.std.Calendar
local function new_calendar()
  return setmetatable({}, {
    __index = function(calendar, number)
      calendar[number] = {}
      return calendar[number]
    end,
  })
end

---The allocation of one file.
---@class tideasm.std.Job
---@field body tideasm.std.Body
---@field live tideasm.std.Liveness
---@field file "v"|"s"
---@field limit integer
---@field tracks tideasm.std.Track[]
---@field values tideasm.std.Value[]

local HAS_DUALS = target.has "v_dual_mov_b32" and machine.wave_size == 32

---Whether the dual instructions that name a value can be encoded with it there, as their halves need different banks.
---@param job tideasm.std.Job
---@param value tideasm.std.Value
---@param first integer
---@return boolean
local function suits_duals(job, value, first)
  local firsts, suits = job.body.firsts, true
  firsts[value.range] = first
  for _, position in ipairs(value.positions) do
    local item = job.live.stream[position]
    suits = suits and (not item.is.dual or item:fits(firsts))
  end
  firsts[value.range] = nil
  return suits
end

---@param job tideasm.std.Job
---@param value tideasm.std.Value
---@param calendar tideasm.std.Calendar
---@param limit integer
---@param more table<tideasm.std.Track, integer[]>?  further spans
---@return integer?
local function lowest_fit(job, value, calendar, limit, more)
  local starts, lead = value.starts, value[1]
  local offset, slot = lead.offset, lead.spans[1]
  local word, bit = slot >> 6, 1 << (slot & 63)
  for first = 0, limit - #value.range do
    -- Most fail in the first slot.
    local fits = (calendar[first + offset][word] or 0) & bit == 0 and starts >> (first & 7) & 1 == 1
    for index = 1, fits and #value or 0 do
      local track = value[index]
      local words = calendar[first + track.offset]
      fits = fits and not (is_booked(words, track.spans) or more and is_booked(words, more[track]))
    end
    if fits and not (HAS_DUALS and job.file == "v" and not suits_duals(job, value, first)) then
      return first
    end
  end
end

---@param job tideasm.std.Job
---@param more table<tideasm.std.Track, integer[]>?  spans in which a register is better left alone
---@param spare integer?  how many registers may be used to that end
---@return integer? count  of the registers that it takes; nil if a value has no room
local function place_all(job, more, spare)
  local taken, shunned, firsts, count = new_calendar(), more and new_calendar(), job.body.firsts, 0
  local function take(track, number)
    book(taken, number, track.spans)
    if more and shunned then
      book(shunned, number, track.spans)
      book(shunned, number, more[track])
    end
    count = math.max(count, number + 1)
  end
  for _, track in ipairs(job.tracks) do
    if track.number then
      take(track, track.number)
    end
  end
  for number = 0, job.live.is_opaque and job.body.kernel.pool.peak[job.file] - 1 or -1 do
    take({ spans = { 0, 2 * #job.live.stream + 1 } }, number)
  end
  for _, value in ipairs(job.values) do
    firsts[value.range] = nil
  end
  for _, value in ipairs(job.values) do
    local first = shunned and lowest_fit(job, value, shunned, spare or 0, more)
      or lowest_fit(job, value, taken, job.limit)
    if not first then
      return nil
    end
    firsts[value.range] = first
    for _, track in ipairs(value) do
      take(track, first + track.offset)
    end
    for offset = 0, job.live.is_opaque and value.name and #value.range > 1 and #value.range - 1 or -1 do
      take(value[1], first + offset) -- An index may reach those that no operand names.
    end
  end
  return count
end

local MOST_LISTED = 40

---Fails at the line where the most registers are live.
---@param job tideasm.std.Job
local function refuse(job)
  local counts, worst = job.live:pressure(job.tracks), 1
  for slot, count in ipairs(counts) do
    worst = count > counts[worst] and slot or worst
  end
  local position, names, sizes = math.max(worst // 2, 1), {}, {}
  while not job.live.stream[position].mnemonic do
    position = position + 1
  end
  local item = job.live.stream[position]
  for _, track in ipairs(job.tracks) do
    if spans.cover(track.spans, worst) then
      local name = annotate.name_of(job.body, track, item)
      name = name and machine.quoted(name) or track.value and "temporaries" or "numbered registers"
      names[#names + 1], sizes[name] = not sizes[name] and name or nil, (sizes[name] or 0) + 1
    end
  end
  for index, name in ipairs(names) do
    names[index] = sizes[name] > 1 and ("%s (%d)"):format(name, sizes[name]) or name
  end
  local listed = table.concat(names, ", ", 1, math.min(#names, MOST_LISTED))
    .. (#names > MOST_LISTED and (" and %d more"):format(#names - MOST_LISTED) or "")
  local room = ("%s has %d"):format(registers.limiter(job.file), job.limit)
  room = counts[worst] <= job.limit and room .. ", but no place where each range fits with its alignment" or room
  ir.from(
    item,
    machine.fail,
    "%d %sGPRs are live here, and %s; live are %s",
    counts[worst],
    job.file:upper(),
    room,
    listed
  )
end

---Finds the spans of a file's registers, and stops once so many are live together that the rest cannot matter.
---@param job tideasm.std.Job
---@return boolean is_whole
local function gather(job)
  local slots, most = 0, 4 * job.limit * 2 * #job.live.stream
  for _, track in ipairs(job.live.tracks) do
    if track.file == job.file then
      local list = job.live:spans(track)
      job.tracks[#job.tracks + 1] = track
      for index = 1, #list, 2 do
        slots = slots + list[index + 1] - list[index]
      end
      if slots > most then
        return false
      end
    end
  end
  return true
end

---@param body tideasm.std.Body
---@param file "v"|"s"
local function allocate_file(body, file)
  local live, pool, by_size = liveness.run(body), body.kernel.pool, {}
  local job = { body = body, live = live, file = file, limit = pool.limits[file], tracks = {}, values = {} }
  for _, value in ipairs(live.values) do
    if value[1].file == file then
      by_size[#value.range] = by_size[#value.range] or {}
      table.insert(by_size[#value.range], value)
    end
  end
  for size = 256, 1, -1 do
    table.move(by_size[size] or {}, 1, #(by_size[size] or ""), #job.values + 1, job.values)
  end
  if not job.values[1] then
    return
  end
  local count = gather(job) and place_all(job) or refuse(job)
  local more = in_flight(live, job.tracks)
  if more then
    local spare = registers.most_at_same_occupancy(file, math.max(count --[[@as integer]], pool.peak[file]))
    if (place_all(job, more, spare) or math.maxinteger) > spare then
      place_all(job)
    end
  end
  for _, value in ipairs(job.values) do
    pool.peak[file] = math.max(pool.peak[file], live.is_opaque and body.firsts[value.range] + #value.range or 0)
  end
end

---@param body tideasm.std.Body
function allocate.run(body)
  allocate_file(body, "v")
  allocate_file(body, "s")
  local live = liveness.run(body)
  local stream = table.move(live.stream, 1, #live.stream, 1, {})
  for _, value in ipairs(live.values) do
    for _, position in ipairs(value.positions) do
      if stream[position] == live.stream[position] then
        stream[position] = stream[position]:placed(body.firsts)
        body.originals[stream[position]] = live.stream[position]
      end
    end
  end
  body.stream = stream
  if ir.annotates then
    annotate.add(body)
  end
end

return allocate
