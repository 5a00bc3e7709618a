-- Draws an instruction's bit fields: a box for each word, from bit 31 down to bit 0 as in the manuals.

local BIT = 3 -- columns, with the border

---@class tideasm.Cell a run of bits in one word that have the same label
---@field high integer
---@field low integer
---@field label string|false the field's name; "" for constant bits, and false for bits that are not the form's

---The label of each bit. A field that the form leaves alone is constant.
---@param form tideasm.Form
---@param fields tideasm.Field[] of its format
---@return table<integer, string>
local function label_bits(form, fields)
  local labels, names = {}, {}
  local function label(field, text)
    for _, at in ipairs(field or {}) do
      labels[at] = text or names[at] or field.name
    end
  end
  for _, field in ipairs(fields) do
    label(field, "")
    for _, at in ipairs(field) do
      names[at] = names[at] == nil and field.name -- false where fields share the bit
    end
  end
  for _, option in ipairs(form.options) do
    label(option.field)
  end
  for _, slot in ipairs(form.operands) do
    for name, at in pairs(slot.bits) do
      label { at, name = name }
    end
  end
  for _, slot in ipairs(form.operands) do
    label(slot.field)
    for _, field in ipairs(slot.list) do
      label(field)
    end
  end
  label(form.op, "op")
  return labels
end

---@param labels table<integer, string>
---@param first integer the word's lowest bit
---@return tideasm.Cell[]
local function cells_of(labels, first)
  local cells = {}
  for at = first + 31, first, -1 do
    local label, last = labels[at] or false, cells[#cells]
    if last and last.label == label then
      last.low = at
    else
      table.insert(cells, { high = at, low = at, label = label })
    end
  end
  return cells
end

---@param text string
---@param width integer
---@return string
local function centre(text, width)
  local spare = width - #text
  return (" "):rep(spare // 2) .. text .. (" "):rep(spare - spare // 2)
end

---What stands in a cell; nil if its label does not fit.
---@param cell tideasm.Cell
---@param form tideasm.Form
---@param width integer
---@return string?
local function contents(cell, form, width)
  if cell.label == "" then
    local digits = {}
    for at = cell.high, cell.low, -1 do
      table.insert(digits, (" %d"):format(form.fixed[at // 32 + 1] >> at % 32 & 1))
    end
    return table.concat(digits, " ")
  end
  local text = cell.label or ""
  if text == "op" and cell.high - cell.low + 1 == #form.op and #form.op > 3 then
    text = ("op = 0x%02x"):format(form.opcode)
  end
  return #text <= width and centre(text, width) or nil
end

---Names the cells that are too narrow for their labels, on lines below the box.
---@param lines string[]
---@param narrow { column: integer, label: string }[] from left to right
local function add_callouts(lines, narrow)
  for last = #narrow, 1, -1 do
    local line, column = "", 0
    for i = 1, last do
      line = line .. (" "):rep(narrow[i].column - column) .. (i < last and "│" or "└ " .. narrow[i].label)
      column = narrow[i].column + 1
    end
    table.insert(lines, line)
  end
end

---@param lines string[]
---@param cells tideasm.Cell[]
---@param form tideasm.Form
local function add_word(lines, cells, form)
  local numbers, rules, texts, narrow, column = {}, {}, {}, {}, 1
  for i, cell in ipairs(cells) do
    local width = BIT * (cell.high - cell.low + 1) - 1
    local high, low = cell.high > cell.low and tostring(cell.high) or "", tostring(cell.low)
    local gap = width - #high - #low
    numbers[i] = gap >= 0 and " " .. high .. (" "):rep(gap) .. low or (" "):rep(width + 1 - #low) .. low
    rules[i] = ("─"):rep(width)
    local text = contents(cell, form, width)
    texts[i] = text or (" "):rep(width)
    narrow[#narrow + 1] = not text and { column = column + width // 2, label = cell.label } or nil
    column = column + width + 1
  end
  table.insert(lines, table.concat(numbers))
  table.insert(lines, "┌" .. table.concat(rules, "┬") .. "┐")
  table.insert(lines, "│" .. table.concat(texts, "│") .. "│")
  table.insert(lines, "└" .. table.concat(rules, "┴") .. "┘")
  add_callouts(lines, narrow)
end

---@param form tideasm.Form
---@param fields tideasm.Field[] of its format
---@return string[] lines
return function(form, fields)
  local lines, labels = {}, label_bits(form, fields)
  for word = 0, #form.fixed - 1 do
    add_word(lines, cells_of(labels, 32 * word), form)
  end
  return lines
end
