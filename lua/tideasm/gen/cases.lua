-- Makes cases of lines: the encoder sorts them into encodings and refusals.

local description = require "tideasm.description"
local disputes = require "tideasm.gen.disputes"
local lines = require "tideasm.gen.lines"

local cases = {}

---@class tideasm.gen.Case
---@field text string
---@field mnemonic string  as it is printed
---@field format string
---@field varied string?  what sets it apart from the ordinary line
---@field bytes string?  nil for a refusal
---@field encoding string?  the bytes as llvm-mc lists them, without the brackets
---@field fields table<string, integer>?
---@field reason string?  for a refusal
---@field dispute string?  how llvm-mc 22 differs on it

---@class tideasm.gen.Request
---@field kind "encodings"|"refusals"|"disassembly"
---@field forms tideasm.gen.Form[]
---@field random integer?  how many to draw, in place of the sweep
---@field seed integer?
---@field disputed boolean?  with the lines on which llvm-mc differs

-- So many draws in a row without a case mean that there is none to find, as for refusals of s_barrier.
local FRUITLESS_DRAWS = 10000

local HEX = {}
for byte = 0, 255 do
  HEX[byte] = ("0x%02x"):format(byte)
end

---The bytes as llvm-mc lists them. An instruction is whole words, and one concatenation serves two of them.
---@param bytes string
---@param from integer
---@return string
local function spell_bytes(bytes, from)
  local a, b, c, d, e, f, g, h, more = bytes:byte(from, from + 8)
  if not e then
    return HEX[a] .. "," .. HEX[b] .. "," .. HEX[c] .. "," .. HEX[d]
  end
  -- stylua: ignore
  local text = HEX[a] .. "," .. HEX[b] .. "," .. HEX[c] .. "," .. HEX[d] .. ","
    .. HEX[e] .. "," .. HEX[f] .. "," .. HEX[g] .. "," .. HEX[h]
  return more and text .. "," .. spell_bytes(bytes, from + 8) or text
end

---@param field tideasm.Field
---@param bytes string
---@return integer
local function read_field(field, bytes)
  local value = 0
  for i, bit in ipairs(field) do
    value = value | (bytes:byte(bit // 8 + 1) >> bit % 8 & 1) << i - 1
  end
  return value
end

---The fields that a form uses, and those others of its format that have their bits to themselves.
---@param catalog tideasm.gen.Catalog
---@param form tideasm.gen.Form
---@return { size: integer, [integer]: tideasm.Field }
local function fields_of(catalog, form)
  local shape = catalog:shape(form)
  local fields, taken = { size = shape.size }, {}
  local function add(field)
    for _, bit in ipairs(field or {}) do
      taken[bit] = true
    end
    fields[#fields + 1] = field
  end
  add(shape.op)
  for _, places in ipairs { shape.operands, shape.options } do
    for _, place in ipairs(places) do
      add(place.field)
      for _, field in ipairs(place.list or {}) do
        add(field)
      end
    end
  end
  for _, field in ipairs(description.fields(shape.format, catalog.target.name)) do
    local is_free = true
    for _, bit in ipairs(field) do
      is_free = is_free and not taken[bit] and bit < 8 * shape.size
    end
    add(is_free and field or nil)
  end
  return fields
end

---The metatable of cases, which works out the fields only for a reader who asks.
---@param catalog tideasm.gen.Catalog
---@return table
local function case_metatable(catalog)
  local layouts = {}
  local function read_fields(bytes, text)
    local values, size = {}, nil
    for _, id in ipairs { select(2, catalog.unit.trial:try_line(text)) } do
      local form = catalog.form_with_id[id]
      layouts[form.shape] = layouts[form.shape] or fields_of(catalog, form)
      for _, field in ipairs(layouts[form.shape]) do
        local half = form.half and field.name ~= "encoding" and form.half:lower() or ""
        values[field.name .. half] = read_field(field, bytes)
      end
      size = layouts[form.shape].size
    end
    values.literal = #bytes > size and string.unpack("<I" .. #bytes - size, bytes, size + 1) or nil
    return values
  end
  return {
    __metatable = false,
    __index = function(case, key)
      return key == "fields" and rawget(case, "bytes") and read_fields(case.bytes, case.text) or nil
    end,
  }
end

---@param catalog tideasm.gen.Catalog
---@param request tideasm.gen.Request
---@return fun(text: string, form: tideasm.gen.Form, varied: string?, only_if_refused: boolean?): tideasm.gen.Case?
local function judge(catalog, request)
  local unit, form_with_id, is_disassembly = catalog.unit, catalog.form_with_id, request.kind == "disassembly"
  if request.kind == "refusals" then
    return function(text, form, varied)
      local reason = not unit.trial:try_line(text) and catalog:refusal(text)
      return reason and { text = text, mnemonic = form.name, format = form.format, varied = varied, reason = reason }
        or nil
    end
  end
  local is_wanted = {}
  for _, form in ipairs(request.forms) do
    is_wanted[form] = true
  end
  return function(text, form, varied, only_if_refused)
    if only_if_refused then
      return nil
    end
    local bytes, id, y_id = unit.trial:try_line(text)
    local taken = bytes and form_with_id[form.half == "Y" and y_id or id]
    local shown = bytes and is_wanted[taken] and (not is_disassembly and text or unit.trial:decode(bytes))
    if bytes and taken and shown then
      return {
        text = shown,
        mnemonic = taken.name,
        format = taken.format,
        varied = varied,
        bytes = bytes,
        encoding = spell_bytes(bytes, 1),
      }
    end
  end
end

---Hands each case to `take`, until that returns true. It runs in a coroutine, which it leaves for good to stop.
---@param catalog tideasm.gen.Catalog
---@param request tideasm.gen.Request
---@param take fun(case: tideasm.gen.Case): boolean?
local function produce(catalog, request, take)
  local make, metatable = judge(catalog, request), case_metatable(catalog)
  local find_dispute = disputes.finder(catalog.target, request.kind)
  local left, keeps_disputed = request.random, request.disputed
  local seen, seen_for, fruitless = {}, nil, 0
  local function visit(text, form, varied, only_if_refused)
    local case = make(text, form, varied, only_if_refused)
    if case then
      if form.name ~= seen_for or left then
        seen, seen_for = {}, form.name
      end
      local dispute = find_dispute(case)
      if not seen[case.text] and (keeps_disputed or not dispute) then
        case.dispute, seen[case.text], fruitless, left = dispute, true, 0, left and left - 1
        if take(setmetatable(case, metatable)) or left == 0 then
          coroutine.yield()
        end
        return
      end
    end
    fruitless = fruitless + 1
    if left and fruitless > FRUITLESS_DRAWS then
      coroutine.yield()
    end
  end
  if not left then
    lines.sweep(catalog, request.forms, visit)
  elseif left > 0 then
    lines.draw(catalog, request.forms, request.seed or 1, visit)
  end
end

---Hands each case to `take`, until that returns true.
---@param catalog tideasm.gen.Catalog
---@param request tideasm.gen.Request
---@param take fun(case: tideasm.gen.Case): boolean?
function cases.each(catalog, request, take)
  coroutine.wrap(produce)(catalog, request, take)
end

---@param catalog tideasm.gen.Catalog
---@param request tideasm.gen.Request
---@return fun(): tideasm.gen.Case?
function cases.iterate(catalog, request)
  local is_going = true
  local resume = coroutine.wrap(function()
    produce(catalog, request, coroutine.yield)
  end)
  return function()
    local case = is_going and resume() or nil
    is_going = case ~= nil
    return case
  end
end

return cases
