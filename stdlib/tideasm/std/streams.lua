-- Capturing streams, and merging them.

local distances = require "tideasm.std.distances"
local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"
local fail = machine.fail

local streams = {}

---@alias tideasm.std.Stream tideasm.StreamItem[]

---@param body function
---@return tideasm.std.Stream
function streams.capture(body, ...)
  if type(body) ~= "function" then
    fail("capture takes a function, not %s", body)
  end
  return registers.retaining(capture, body, ...)
end

---@class tideasm.std.Survey
---@field written table<tideasm.Range, true>
---@field needed table<tideasm.Range, true>  read before the stream writes it
---@field glued table<integer, true>  the items from which the next must not be parted

local BRANCHES = { branch = true, jump = true }
local EXEC = { [exec[0]] = true, [exec[1]] = true }

---What changes EXEC for good, or jumps away, would take the other streams' instructions with it.
---@param stream tideasm.std.Stream
---@param number integer
local function expect_closed(stream, number)
  local labels, changes = {}, {}
  for _, item in ipairs(stream) do
    labels[item.name or false] = true
  end
  for _, item in ipairs(stream) do
    local flow, operands = item.flow, item.operands
    if BRANCHES[flow] and not labels[tostring(operands[#operands])] or flow == "end" then
      fail("stream %d is left by '%s', so it cannot be interleaved", number, item)
    end
    for _, register in ipairs(item.writes) do
      changes[#changes + 1] = EXEC[register] and changes[#changes] ~= item and item or nil
    end
  end
  if #changes == 1 then
    fail("stream %d does not restore EXEC after '%s', so it cannot be interleaved", number, changes[1])
  end
end

---VCC, SCC and M0 carry values within a stream, and EXEC and labels hold for a stretch of it. Those stay in one piece.
---So does an address from s_getpc_b64 with the sums that it goes into.
---@param stream tideasm.std.Stream
---@return tideasm.std.Survey
local function survey(stream)
  local written, needed, glued, set_at, region = {}, {}, {}, {}, nil
  local function glue(from, to)
    for index = to - 1, from, -1 do
      glued[index] = true
    end
    return to
  end
  for index, item in ipairs(stream) do
    local bounds, is = item.flow ~= "next", item.is
    for _, register in ipairs(item.reads) do
      needed[register] = needed[register] or not (written[register] or EXEC[register]) or nil
      set_at[register] = set_at[register] and glue(set_at[register], index)
    end
    for _, register in ipairs(item.writes) do
      bounds, written[register] = bounds or EXEC[register], true
      local is_carried = is.getpc or not (register.first or EXEC[register])
      set_at[register] = is_carried and index or nil
    end
    local followers = is.clause and (item.operands[1] & 63) + 1 or is.delay and 1 or 0
    glue(index, math.min(index + followers, #stream))
    region = bounds and glue(region or index, index) or region
  end
  return { written = written, needed = needed, glued = glued }
end

---@param surveys tideasm.std.Survey[]
local function expect_independent(surveys)
  for one, writer in ipairs(surveys) do
    for register in pairs(writer.written) do
      for other, user in ipairs(surveys) do
        local use = user.needed[register] and "reads" or register.first and user.written[register] and "writes"
        if other ~= one and use then
          local hint = use == "writes" and "; std.capture keeps their temporaries apart" or ""
          fail(
            "stream %d writes %s and stream %d %s it, so they cannot be interleaved%s",
            one,
            register,
            other,
            use,
            hint
          )
        end
      end
    end
  end
end

---@param list tideasm.std.Stream[]
---@param ratio integer[]?  how many items of each make one round; by default they end together
---@return tideasm.std.Stream
function streams.interleave(list, ratio)
  if type(list) ~= "table" or ratio ~= nil and (type(ratio) ~= "table" or #ratio ~= #list) then
    fail "interleave takes a list of streams, and may take a list with a count for each"
  end
  local pinned, settles, surveys, taken, result = {}, {}, {}, {}, {}
  for index, stream in ipairs(list) do
    if type(stream) ~= "table" then
      fail("interleave takes a list of streams, and item %d is %s", index, stream)
    elseif ratio then
      machine.whole("a count of the ratio", ratio[index], 1, math.maxinteger)
    end
    for _, item in ipairs(stream) do
      if type(item) ~= "userdata" then
        fail("interleave takes captured streams, and stream %d holds %s", index, item)
      end
    end
    pinned[index], settles[index] = distances.pin(stream)
    expect_closed(pinned[index], index)
    surveys[index], taken[index] = survey(pinned[index]), 0
  end
  expect_independent(surveys)
  while true do
    local chosen, earliest
    for index, stream in ipairs(pinned) do
      local due = ratio and taken[index] // ratio[index] or taken[index] / #stream
      if taken[index] < #stream and (not chosen or due < earliest) then
        chosen, earliest = index, due
      end
    end
    if not chosen then
      break
    end
    repeat
      taken[chosen] = taken[chosen] + 1
      result[#result + 1] = pinned[chosen][taken[chosen]]
    until not surveys[chosen].glued[taken[chosen]]
  end
  for _, settle in ipairs(settles) do
    result = settle(result, "interleave")
  end
  return result
end

return streams
