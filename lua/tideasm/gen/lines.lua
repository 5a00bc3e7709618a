-- The lines to try for a list of forms, right and wrong alike: all of the sweep, or random ones without end.

local Pattern = require "tideasm.gen.pattern"
local modifiers = require "tideasm.gen.modifiers"

local lines = {}

---@alias tideasm.gen.Visit fun(text: string, form: tideasm.gen.Form, varied: string?, only_if_refused: boolean?)

---The modifiers that any shape of a format has, each once.
---@param catalog tideasm.gen.Catalog
---@param format string
---@return tideasm.gen.Modifier[]
local function modifiers_in(catalog, format)
  local list, seen = {}, {}
  for _, form in ipairs(catalog.forms) do
    for _, option in ipairs(form.format == format and catalog:shape(form).options or {}) do
      list[#list + 1] = not seen[option.id] and modifiers.of(catalog, option) or nil
      seen[option.id] = true
    end
  end
  return list
end

---The halves that can stand beside one in a dual instruction.
---@param catalog tideasm.gen.Catalog
---@param half tideasm.gen.Form
---@return tideasm.gen.Form[]
local function partners_of(catalog, half)
  local partners = {}
  for _, form in ipairs(catalog.forms) do
    partners[#partners + 1] = form.format == half.format and form.half ~= half.half and form or nil
  end
  return partners
end

---@param half tideasm.gen.Form
---@param own string
---@param other string
---@return string
local function pair(half, own, other)
  return half.half == "X" and own .. " :: " .. other or other .. " :: " .. own
end

---A partner's operands, with its registers starting in each bank in turn.
---@param catalog tideasm.gen.Catalog
---@param partner tideasm.gen.Form
---@return string[]
local function partner_tails(catalog, partner)
  local tails = {}
  for bank = 0, 3 do
    tails[bank + 1] = Pattern.new(catalog, partner, 10 + bank):tail()
  end
  return tails
end

---A half beside each partner. Then its own sweep, beside one that fitted.
---@param catalog tideasm.gen.Catalog
---@param half tideasm.gen.Form
---@param variations tideasm.gen.Variation[]
---@param visit tideasm.gen.Visit
local function sweep_half(catalog, half, variations, visit)
  local ordinary, fitting = half.name .. variations[1].tail, nil
  for _, partner in ipairs(partners_of(catalog, half)) do
    for _, tail in ipairs(catalog:once("partner " .. partner.shape, partner_tails, partner)) do
      local text = partner.name .. tail
      local _, x_form, y_form = catalog.unit.trial:try_line(pair(half, ordinary, text))
      local is_this_form = catalog.form_with_id[half.half == "X" and x_form or y_form] == half
      fitting = fitting or is_this_form and text or nil
      if half.half == "X" then
        visit(pair(half, ordinary, text), half, "pair")
      end
    end
  end
  for _, variation in ipairs(fitting and variations or {}) do
    visit(pair(half, half.name .. variation.tail, fitting), half, variation.varied, variation.only_if_refused)
  end
end

---@param catalog tideasm.gen.Catalog
---@param forms tideasm.gen.Form[]
---@param visit tideasm.gen.Visit
function lines.sweep(catalog, forms, visit)
  -- A shape's variations are kept only up to its last form.
  local last_with, variations_of = {}, {}
  for _, form in ipairs(forms) do
    last_with[form.shape] = form
  end
  for _, form in ipairs(forms) do
    local foreign = catalog:once("modifiers of " .. form.format, modifiers_in, form.format)
    local variations = variations_of[form.shape] or Pattern.new(catalog, form):sweep(foreign)
    variations_of[form.shape] = last_with[form.shape] ~= form and variations or nil
    if form.half then
      sweep_half(catalog, form, variations, visit)
    else
      for _, variation in ipairs(variations) do
        visit(form.name .. variation.tail, form, variation.varied, variation.only_if_refused)
      end
      for i = 2, variations[1] and #form.mnemonics or 0 do
        visit(form.mnemonics[i] .. variations[1].tail, form, "mnemonic")
      end
    end
  end
end

---@param catalog tideasm.gen.Catalog
---@param forms tideasm.gen.Form[]
---@param seed integer
---@param visit tideasm.gen.Visit
function lines.draw(catalog, forms, seed, visit)
  local random = require "tideasm.gen.random"(seed)
  local function draw(form)
    local shaped = catalog:once("pattern " .. form.shape, Pattern.new, form)
    return (random:one_in(3) and random:pick(form.mnemonics) or form.name) .. shaped:draw(random)
  end
  while true do
    local form = random:pick(forms)
    local text = draw(form)
    if form.half then
      text = pair(form, text, draw(random:pick(catalog:once(form, partners_of, form))))
    end
    visit(text, form, "random")
  end
end

return lines
