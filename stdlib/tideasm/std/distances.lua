-- Distances in code that are written as numbers: a branch's offset, and what is added to the result of s_getpc_b64.
-- They must keep their meaning when instructions are put in or moved.
--
-- A number that leads to an instruction of the stream becomes labels. An operand that counts from its own literal, as
-- `x@rel32@lo+4` does, or from a label, gets the bytes that have come between that place and its s_getpc_b64.

local machine = require "tideasm.std.machine"

local distances = {}

---The distance from the end of one item to the start of another, on which an instruction counts.
---@class tideasm.std.Span
---@field user tideasm.StreamItem
---@field from tideasm.StreamItem|"start"
---@field to tideasm.StreamItem|"end"
---@field bytes integer
---@field operand integer?  the position of the operand to change; without one, the distance must stay
---@field base string?  the label that the operand subtracts, if it does not count from its own literal
---@field address string?  a name in the operand that is taken for an address, and may yet be defined as a number

local NAME = "[%a_.$][%w_.$]*"

---@param stream tideasm.std.Stream
---@return table<tideasm.StreamItem|string, integer>
local function offsets_in(stream)
  local offsets, offset = { start = 0 }, 0
  for _, item in ipairs(stream) do
    offsets[item], offset = offset, offset + item.size
  end
  offsets["end"] = offset
  return offsets
end

---@param offsets table<tideasm.StreamItem|string, integer>
---@param span { from: any, to: any }
---@return integer
local function length(offsets, span)
  return offsets[span.to] - offsets[span.from] - (span.from ~= "start" and span.from.size or 0)
end

---One stream while it is searched.
---@class tideasm.std.Pinning
---@field items tideasm.std.Stream  each a value of its own, even where the stream repeats one
---@field offsets table<tideasm.StreamItem|string, integer>
---@field at table<integer, tideasm.StreamItem|"end">  the first item at each offset
---@field named table<string, tideasm.StreamItem>  the labels
---@field labels table<tideasm.StreamItem|string, tideasm.Label>  to put before an item
---@field replaced table<tideasm.StreamItem, tideasm.StreamItem>
---@field spans tideasm.std.Span[]
local Pinning = {}
Pinning.__index = Pinning

---@param span table
---@return tideasm.std.Span
function Pinning:keep(span)
  span.bytes = length(self.offsets, span)
  table.insert(self.spans, span)
  return span
end

---A label for what lies some bytes behind the end of an item. If no instruction starts there, that stretch must stay.
---@param user tideasm.StreamItem
---@param origin tideasm.StreamItem
---@param bytes integer
---@return tideasm.Label?
function Pinning:label(user, origin, bytes)
  local offset = self.offsets[origin] + origin.size + bytes
  local there = self.at[offset]
  if there then
    self.labels[there] = self.labels[there] or label()
    return self.labels[there]
  end
  self:keep { user = user, from = bytes < 0 and "start" or origin, to = bytes < 0 and origin or "end" }
end

---@param item tideasm.StreamItem
function Pinning:branch(item)
  local operands = item.operands
  local words = operands[#operands]
  if math.type(words) == "integer" then
    local there = self:label(item, item, 4 * ((words + 0x8000 & 0xffff) - 0x8000))
    self.replaced[item] = there and item:with(#operands, there)
  elseif not machine.is_range(words) and not self.named[tostring(words)] then
    self:keep { user = item, from = "start", to = "end", address = tostring(words) }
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
      list[#list].from = is_relocated and (getpc or "start") or nil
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
      local from, to = is_labelled and getpc or "start", is_labelled and reference.user or "end"
      self:keep { user = reference.user, from = from, to = to, address = reference.address }
    end
  end
  if references[1] then
    return nil
  elseif not address.is_low or #item.operands < 3 then
    return address
  elseif not address.is_sum and self:sum(item, getpc) then
    return { getpc = getpc, is_low = true, is_sum = true }
  elseif not is_labelled then
    self:keep { user = item, from = "start", to = getpc }
    self:keep { user = item, from = getpc, to = "end" }
  end
end

---Follows the result of each s_getpc_b64 through the registers, in the order of the stream.
function Pinning:addresses()
  local held, labelled, all, getpc = {}, {}, {}, nil
  for index, item in ipairs(self.items) do
    local result, address = item.flow == "next" and self:references(item, getpc) or {}, nil ---@type any, any
    table.move(result, 1, #result, #all + 1, all)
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
      getpc, labelled[item] = item, (self.items[index + 1] or item).name ~= nil
    end
  end
  for _, reference in ipairs(all) do
    if reference.from and reference.to then
      self:keep(reference)
    end
  end
end

---@param span tideasm.std.Span
---@param growth integer  of its distance
---@return tideasm.StreamItem
local function adjusted(span, growth)
  local text = symbolic(span.user.operands[span.operand]) --[[@as string]]
  if span.base then
    text = text:gsub(NAME, { [span.base] = ("(%s%+d)"):format(span.base, -growth) })
  else
    local front, addend = text:match "^(.-)([+-]%d+)$"
    text = ("%s+%d"):format(front or text, tonumber(addend or 0) + growth)
  end
  return span.user:with(span.operand, text)
end

local STAYS = "this counts on a distance in bytes, and %s would change it; "
  .. "write a label for a branch, and label@rel32@lo or a difference of labels for an address"

---@param spans tideasm.std.Span[]
---@param stream tideasm.std.Stream
---@param cause string
---@return tideasm.std.Stream
local function settle(spans, stream, cause)
  local offsets, replaced = offsets_in(stream), {}
  for _, span in ipairs(spans) do
    local growth = length(offsets, span) - span.bytes
    if growth ~= 0 and span.operand then
      replaced[span.user] = adjusted(span, growth)
    elseif growth ~= 0 and span.address then
      at_end(function()
        if type(sym[span.address]) == "number" then
          error_at(span.user, STAYS:format(cause))
        end
      end)
    elseif growth ~= 0 and not replaced[span.user] then
      replaced[span.user] = span.user
      error_at(span.user, STAYS:format(cause))
    end
  end
  for index, item in ipairs(stream) do
    stream[index] = replaced[item] or item
  end
  return stream
end

---@param stream tideasm.std.Stream
---@param is_whole boolean?
---@return boolean  whether it may count on a distance
local function has_distances(stream, is_whole)
  local placed, targets = {}, {}
  for _, item in ipairs(stream) do
    local flow = item.flow
    if not flow then
      placed[item] = true
    elseif flow == "next" then
      if item.is.getpc or not is_whole and item.size > 4 and tostring(item):find "@" then
        return true
      end
    elseif flow == "branch" or flow == "jump" or flow == "call" then
      local operands = item.operands
      targets[#targets + 1] = operands[#operands]
    end
  end
  for _, there in ipairs(targets) do
    if not placed[there] then
      return true
    end
  end
  return false
end

local function unchanged(stream)
  return stream
end

---Gives a stream with the same meaning, into which instructions can be put, and a function to call on the outcome.
---That corrects the distances, and reports one that it cannot.
---@param stream tideasm.std.Stream
---@param is_whole boolean?  no s_getpc_b64 has run before it
---@return tideasm.std.Stream
---@return fun(changed: tideasm.std.Stream, cause: string): tideasm.std.Stream
function distances.pin(stream, is_whole)
  if not has_distances(stream, is_whole) then
    return stream, unchanged
  end
  local self = setmetatable({ items = {}, at = {}, named = {}, labels = {}, replaced = {}, spans = {} }, Pinning)
  local seen = {}
  for index, item in ipairs(stream) do
    self.items[index], seen[item] = seen[item] and item.mnemonic and capture(emit, { item })[1] or item, true
    self.named[item.name or false] = item
  end
  self.offsets = offsets_in(self.items)
  self.at[self.offsets["end"]] = "end"
  for index = #self.items, 1, -1 do
    self.at[self.offsets[self.items[index]]] = self.items[index]
  end
  for _, item in ipairs(self.items) do
    if item.flow == "branch" or item.flow == "jump" or item.flow == "call" then
      self:branch(item)
    end
  end
  self:addresses()

  local pinned = {}
  for _, item in ipairs(self.items) do
    pinned[#pinned + 1] = self.labels[item]
    pinned[#pinned + 1] = self.replaced[item] or item
  end
  pinned[#pinned + 1] = self.labels["end"]
  for _, span in ipairs(self.spans) do
    for _, key in ipairs { "user", "from", "to" } do
      span[key] = self.replaced[span[key]] or span[key]
    end
  end
  return pinned, function(changed, cause)
    return settle(self.spans, changed, cause)
  end
end

return distances
