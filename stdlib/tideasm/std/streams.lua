-- Work on captured streams: merging them, and putting in the waits and nops that they lack.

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

-- Mending ------------------------------------------------------------------------------------------------------------

---@type table<string, tideasm.std.Stream>
local assembled = {}

---@param stream tideasm.std.Stream
---@param wants_waits boolean  and not nops
---@return tideasm.std.Stream
local function mended(stream, wants_waits)
  local result, copied = {}, 0
  for _, found in ipairs(check(stream, wants_waits and "missing-wait" or { "hazard", "possible-hazard" })) do
    table.move(stream, copied + 1, found.index - 1, #result + 1, result)
    copied = found.index - 1
    assembled[found.mend] = assembled[found.mend] or capture(asm, found.mend)
    table.move(assembled[found.mend], 1, #assembled[found.mend], #result + 1, result)
  end
  return table.move(stream, copied + 1, #stream, #result + 1, result)
end

---@param stream tideasm.std.Stream
---@return tideasm.std.Stream
function streams.with_waits(stream)
  return mended(stream, true)
end

---@param stream tideasm.std.Stream
---@return tideasm.std.Stream
function streams.with_nops(stream)
  return mended(stream, false)
end

---A wait is a wait state too, so the nops come second.
---@param stream tideasm.std.Stream
---@return tideasm.std.Stream
function streams.mend(stream)
  return streams.with_nops(streams.with_waits(stream))
end

-- Interleaving -------------------------------------------------------------------------------------------------------

---@class tideasm.std.Survey
---@field written table<tideasm.Range, true>
---@field needed table<tideasm.Range, true>  read before the stream writes it
---@field glued table<integer, true>  the items from which the next must not be parted

local EXEC = { [exec[0]] = true, [exec[1]] = true }

---@param item tideasm.StreamItem
---@return integer  how many of the next instructions it counts on being next
local function followers(item)
  if item.mnemonic == "s_clause" then
    return (item.operands[1] & 63) + 1
  end
  return (item.mnemonic == "s_getpc_b64" or item.mnemonic == "s_delay_alu") and 1 or 0
end

---What changes EXEC for good, or jumps away, would take the other streams' instructions with it.
---@param stream tideasm.std.Stream
---@param number integer
local function expect_closed(stream, number)
  local labels, changes = {}, {}
  for _, item in ipairs(stream) do
    if type(item) ~= "userdata" then
      fail("interleave takes captured streams, and stream %d holds %s", number, item)
    end
    labels[item.name or false] = true
  end
  for _, item in ipairs(stream) do
    local mnemonic = item.mnemonic or ""
    if mnemonic:find "^s_c?branch" and not labels[tostring(item.operands[1])] or mnemonic:find "^s_endpgm" then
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
    local bounds = not item.mnemonic or item.mnemonic:find "^s_c?branch"
    for _, register in ipairs(item.reads) do
      needed[register] = needed[register] or not (written[register] or EXEC[register]) or nil
      set_at[register] = set_at[register] and glue(set_at[register], index)
    end
    for _, register in ipairs(item.writes) do
      bounds, written[register] = bounds or EXEC[register], true
      set_at[register] = not (register.first or EXEC[register]) and index or nil
    end
    glue(index, math.min(index + followers(item), #stream))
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
  local surveys, taken, result = {}, {}, {}
  for index, stream in ipairs(list) do
    if type(stream) ~= "table" then
      fail("interleave takes a list of streams, and item %d is %s", index, stream)
    elseif ratio then
      machine.whole("a count of the ratio", ratio[index], 1, math.maxinteger)
    end
    expect_closed(stream, index)
    surveys[index], taken[index] = survey(stream), 0
  end
  expect_independent(surveys)
  while true do
    local chosen, earliest
    for index, stream in ipairs(list) do
      local due = ratio and taken[index] // ratio[index] or taken[index] / #stream
      if taken[index] < #stream and (not chosen or due < earliest) then
        chosen, earliest = index, due
      end
    end
    if not chosen then
      return result
    end
    repeat
      taken[chosen] = taken[chosen] + 1
      result[#result + 1] = list[chosen][taken[chosen]]
    until not surveys[chosen].glued[taken[chosen]]
  end
end

return streams
