-- Distances in code that are written as numbers: a branch's offset, and what is added to the result of s_getpc_b64.
-- They must keep their meaning when instructions are put in or moved.
--
-- A number that leads to an instruction of the stream becomes labels. An operand that counts from its own literal, as
-- `x@rel32@lo+4` does, or from a label, gets the bytes that have come between there and its s_getpc_b64.

local machine = require "tideasm.std.machine"

local distances = {}

---The distance from the end of one item to the start of another, on which an instruction counts.
---@class tideasm.std.Span
---@field user tideasm.StreamItem
---@field from tideasm.std.Point?  nil until it is known to count from an s_getpc_b64
---@field to tideasm.std.Point?
---@field operand integer?  the position of the operand to change; without one, the distance must stay
---@field base string?  the label that the operand subtracts, if it does not count from its own literal
---@field address string?  a name in the operand that is taken for an address, and may yet be defined as a number

---@alias tideasm.std.Point tideasm.StreamItem|{ size: 0 }  an item, START or END

local START, END = { size = 0 }, { size = 0 }
local NAME = "[%a_.$][%w_.$]*"
local HAS_TARGET = { branch = true, jump = true, call = true }

---@param stream tideasm.std.Stream
---@return table<tideasm.std.Point, integer>
local function offsets_in(stream)
  local offsets, offset = { [START] = 0 }, 0
  for _, item in ipairs(stream) do
    offsets[item], offset = offset, offset + item.size
  end
  offsets[END] = offset
  return offsets
end

---One stream while it is searched. No span names an item that is replaced.
---@class tideasm.std.Pinning
---@field offsets table<tideasm.std.Point, integer>
---@field at table<integer, tideasm.std.Point>  the first item at each offset
---@field named table<string, tideasm.StreamItem>  the labels
---@field labels table<tideasm.std.Point, tideasm.Label>  to put before an item
---@field replaced table<tideasm.StreamItem, tideasm.StreamItem>
---@field spans tideasm.std.Span[]
local Pinning = {}
Pinning.__index = Pinning

---A label for what lies some bytes behind the end of an item. If no instruction starts there, that stretch must stay.
---@param user tideasm.StreamItem
---@param origin tideasm.StreamItem
---@param bytes integer
---@return tideasm.Label?
function Pinning:label(user, origin, bytes)
  local there = self.at[self.offsets[origin] + origin.size + bytes]
  if there then
    self.labels[there] = self.labels[there] or label()
    return self.labels[there]
  end
  table.insert(self.spans, { user = user, from = bytes < 0 and START or origin, to = bytes < 0 and origin or END })
end

---@param item tideasm.StreamItem
function Pinning:branch(item)
  local operands = item.operands
  local words = operands[#operands]
  if math.type(words) == "integer" then
    local there = self:label(item, item, 4 * ((words + 0x8000 & 0xffff) - 0x8000))
    self.replaced[item] = there and item:with(#operands, there)
  elseif not machine.is_range(words) and not self.named[tostring(words)] then
    table.insert(self.spans, { user = item, from = START, to = END, address = tostring(words) })
  end
end

---@param operand any
---@return string?  its text, if it names a symbol
local function symbolic(operand)
  if type(operand) == "number" or type(operand) == "table" or machine.is_range(operand) then
    return nil
  end
  local text = tostring(operand)
  text = text:match "^lit%((.*)%)$" or text
  return not tonumber(text) and text or nil
end

---The spans of an instruction's operands that name symbols, each from `getpc` until it is known to have another.
---@param item tideasm.StreamItem
---@param getpc tideasm.StreamItem?
---@return table[]
function Pinning:references(item, getpc)
  local list = {}
  for position, operand in ipairs(item.operands) do
    local text = symbolic(operand)
    local is_relocated = text and (text:find "@rel" or text:find "@gotpcrel")
    local base = text and not is_relocated and text:match("%-[%s(]*(" .. NAME .. ")")
    if base then
      list[#list + 1] = { user = item, operand = position, base = base, to = self.named[base] }
    elseif text then
      local is_address = is_relocated or not text:find "[@-]"
      list[#list + 1] = { user = item, operand = position, to = is_address and item or nil }
      list[#list].from = is_relocated and (getpc or START) or nil
      list[#list].address = not is_relocated and text:match(NAME) or nil
    end
  end
  return list
end

---Adds a number to the result of s_getpc_b64 by way of labels.
---@param item tideasm.StreamItem
---@param getpc tideasm.StreamItem
---@return boolean  whether that is what the instruction does
function Pinning:sum(item, getpc)
  local operands, sign = item.operands, item.is.add and 1 or item.is.subtract and -1
  local position = sign and (math.type(operands[3]) and 3 or sign > 0 and math.type(operands[2]) and 2)
  if not position then
    return false
  end
  local bytes = sign * machine.wrapped(operands[position])
  local there = self:label(item, getpc, bytes)
  if there then
    local here = self:label(item, getpc, 0)
    self.replaced[item] = item:with(position, sign > 0 and there .. "-" .. here or here .. "-" .. there)
  end
  return true
end

---What a register holds: a word of an address from s_getpc_b64, or references that are yet to be added to one.
---@alias tideasm.std.Contents { getpc: tideasm.StreamItem?, is_low: boolean?, is_sum: boolean?, [integer]: table }

---What an instruction makes of such an address.
---@param item tideasm.StreamItem
---@param address tideasm.std.Contents
---@param references table[]
---@param is_labelled boolean  a label follows the s_getpc_b64, so its distances may be differences of labels
---@return tideasm.std.Contents?
function Pinning:combine(item, address, references, is_labelled)
  local getpc = address.getpc --[[@as tideasm.StreamItem]]
  for _, reference in ipairs(references) do
    reference.from = getpc
    if reference.address and not self.named[reference.address] then
      -- As a difference of labels, the name is wrong only if it has been adjusted as an address.
      local from, to = is_labelled and getpc or START, is_labelled and reference.user or END
      table.insert(self.spans, { user = reference.user, from = from, to = to, address = reference.address })
    end
  end
  if references[1] then
    return nil
  elseif not address.is_low or #item.operands < 3 then
    return address
  elseif not address.is_sum and self:sum(item, getpc) then
    return { getpc = getpc, is_low = true, is_sum = true }
  elseif not is_labelled then
    table.insert(self.spans, { user = item, from = START, to = getpc })
    table.insert(self.spans, { user = item, from = getpc, to = END })
  end
end

---Follows the result of each s_getpc_b64 through the registers, in the order of the stream.
---@param items tideasm.std.Stream
function Pinning:addresses(items)
  local held, labelled, references, getpc = {}, {}, {}, nil
  for index, item in ipairs(items) do
    local result, address = item.flow == "next" and self:references(item, getpc) or {}, nil ---@type any, any
    table.move(result, 1, #result, #references + 1, references)
    for _, register in ipairs(item.reads) do
      local value = held[register] or {}
      address = value.getpc and (value.is_low or not address) and value or address
      table.move(value, 1, math.min(#value, 2), #result + 1, result)
    end
    if address and item.flow == "next" then
      result = self:combine(item, address, result, labelled[address.getpc])
    end
    local writes = item.writes
    for position, register in ipairs(writes) do
      local is_result = result and register.first and (result[1] or result.getpc)
      held[register] = is_result and (position > 1 and result.getpc and { getpc = result.getpc } or result) or nil
    end
    if item.is.getpc then
      held[writes[1]], held[writes[2]] = { getpc = item, is_low = true }, { getpc = item }
      getpc, labelled[item] = item, (items[index + 1] or item).name ~= nil
    end
  end
  for _, reference in ipairs(references) do
    self.spans[#self.spans + 1] = reference.from and reference.to and reference or nil
  end
end

---@param span tideasm.std.Span
---@param user tideasm.StreamItem  as it is now
---@param growth integer  of its distance
---@return tideasm.StreamItem
local function adjusted(span, user, growth)
  local text = symbolic(span.user.operands[span.operand]) --[[@as string]]
  if span.base then
    text = text:gsub(NAME, { [span.base] = ("(%s%+d)"):format(span.base, -growth) })
  else
    local front, addend = text:match "^(.-)([+-]%d+)$"
    text = ("%s+%d"):format(front or text, tonumber(addend or 0) + growth)
  end
  return user:with(span.operand, text)
end

local STAYS = "this counts on a distance in bytes, and %s would change it; "
  .. "write a label for a branch, and label@rel32@lo or a difference of labels for an address"

---@param stream tideasm.std.Stream
---@param cause string
---@param originals table<tideasm.StreamItem, tideasm.StreamItem>  of the items that have been replaced by copies
---@return tideasm.std.Stream
function Pinning:settle(stream, cause, originals)
  local before, after, replaced, copies = self.offsets, offsets_in(stream), {}, {}
  for _, item in ipairs(stream) do
    copies[originals[item] or item], after[originals[item] or item] = item, after[item]
  end
  for _, span in ipairs(self.spans) do
    local is_there = after[span.to] and after[span.from] and copies[span.user]
    local growth = is_there and after[span.to] - after[span.from] - (before[span.to] - before[span.from])
    if not growth then
      error_at(span.user, STAYS:format "a pass that replaces instructions")
    elseif growth ~= 0 and span.operand then
      replaced[span.user] = adjusted(span, copies[span.user], growth)
    elseif growth ~= 0 and span.address then
      at_end(function()
        if type(sym[span.address]) == "number" then
          error_at(span.user, STAYS:format(cause))
        end
      end)
    elseif growth ~= 0 and not replaced[span.user] then
      replaced[span.user] = copies[span.user]
      error_at(span.user, STAYS:format(cause))
    end
  end
  for index, item in ipairs(stream) do
    stream[index] = replaced[originals[item] or item] or item
  end
  return stream
end

---@param stream tideasm.std.Stream
---@param is_whole boolean?
---@return boolean  whether it may count on a distance
local function has_distances(stream, is_whole)
  local placed = {}
  for _, index in ipairs(ir.find(stream, "label")) do
    placed[stream[index]] = true
  end
  for _, index in ipairs(ir.find(stream, "getpc", "branch", "jump", "call")) do
    local operands = stream[index].operands
    if not placed[operands[#operands]] then
      return true
    end
  end
  for _, index in ipairs(is_whole and {} or ir.find(stream, "symbolic")) do
    if tostring(stream[index]):find "@" then
      return true
    end
  end
  return false
end

---Gives a stream with the same meaning, into which instructions can be put, and a function to call on the outcome.
---That corrects the distances, and reports one that it cannot.
---@param stream tideasm.std.Stream
---@param is_whole boolean?  no s_getpc_b64 has run before it
---@return tideasm.std.Stream
---@return fun(changed: tideasm.std.Stream, cause: string, originals: table?): tideasm.std.Stream
function distances.pin(stream, is_whole)
  if not has_distances(stream, is_whole) then
    return stream, function(changed)
      return changed
    end
  end
  local self = setmetatable({ at = {}, named = {}, labels = {}, replaced = {}, spans = {} }, Pinning)
  -- Items are keys, so one that the stream repeats is copied.
  local items, seen, pinned = {}, {}, {}
  for index, item in ipairs(stream) do
    items[index], seen[item] = seen[item] and item.mnemonic and capture(emit, { item })[1] or item, true
    self.named[item.name or false] = item
  end
  self.offsets = offsets_in(items)
  for index = #items + 1, 1, -1 do
    self.at[self.offsets[items[index] or END]] = items[index] or END
  end
  for _, item in ipairs(items) do
    if HAS_TARGET[item.flow] then
      self:branch(item)
    end
  end
  self:addresses(items)
  for _, item in ipairs(items) do
    pinned[#pinned + 1] = self.labels[item]
    pinned[#pinned + 1] = self.replaced[item] or item
  end
  pinned[#pinned + 1] = self.labels[END]
  return pinned, function(changed, cause, originals)
    return self:settle(changed, cause, originals or {})
  end
end

return distances
