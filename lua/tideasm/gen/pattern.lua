-- The pattern of a shape: an ordinary line, and that line with one thing changed. Forms that differ only in their
-- opcodes share one, so it deals in tails: the text after the mnemonic.

local modifiers = require "tideasm.gen.modifiers"
local operands = require "tideasm.gen.operands"
local registers = require "tideasm.gen.registers"

---@alias tideasm.gen.Texts (string|false)[]  one for each operand, or for each modifier; false leaves it out

---@class tideasm.gen.Pattern
---@field catalog tideasm.gen.Catalog
---@field form tideasm.gen.Form  any that has the shape
---@field slots tideasm.Slot[]
---@field modifiers tideasm.gen.Modifier[]
---@field chosen tideasm.gen.Texts  the modifiers of the ordinary line
---@field first_vgpr integer
---@field is_reachable boolean  false if a shorter form takes all its lines, as where no address is long enough
---@field package forced table<integer, string>  operands that a rule keeps from having their usual value
---@field package is_sized boolean  whether modifiers can change the operands' sizes
---@field package usual { texts: tideasm.gen.Texts, sizes: (integer|integer[])[] }?  the ordinary operands
---@field package repeats table<integer, integer>  for an operand that must repeat an earlier one, that one
local Pattern = {}
Pattern.__index = Pattern

---@param texts tideasm.gen.Texts
---@param at integer
---@param text string|false
---@return tideasm.gen.Texts
local function with(texts, at, text)
  local copy = { table.unpack(texts) }
  copy[at] = text
  return copy
end

---@param texts tideasm.gen.Texts
---@return string
local function spell_modifiers(texts)
  local tail = ""
  for _, text in ipairs(texts) do
    tail = text and tail .. " " .. text or tail
  end
  return tail
end
Pattern.spell_modifiers = spell_modifiers

---@param texts tideasm.gen.Texts
---@return string
function Pattern:spell_operands(texts)
  local tail = ""
  for i, text in ipairs(texts) do
    local slot = self.slots[i]
    tail = text and tail .. ((tail == "" or slot and slot.no_comma) and " " or ", ") .. text or tail
  end
  return tail
end

---The ordinary operands that go with some modifiers. The lists are shared.
---@param chosen tideasm.gen.Texts
---@return tideasm.gen.Texts texts
---@return (integer|integer[])[] sizes
function Pattern:operands_for(chosen)
  if self.usual and not self.is_sized then
    return self.usual.texts, self.usual.sizes
  end
  local sizes = self.catalog.unit.trial:operand_sizes(self.form.id, spell_modifiers(chosen))
  local texts, supply = {}, { v = self.first_vgpr, a = 1, s = 1 }
  for i, slot in ipairs(self.slots) do
    texts[i] = texts[self.repeats[i]] or self.forced[i] or operands.ordinary(self.catalog, slot, sizes[i], supply)
  end
  self.usual = { texts = texts, sizes = sizes }
  return texts, sizes
end

---@param at integer
---@return string[]
function Pattern:edges(at)
  local texts, sizes = self:operands_for(self.chosen)
  return operands.edges(self.catalog, self.slots[at], sizes[at], tostring(texts[at]))
end

---@param chosen tideasm.gen.Texts?  other modifiers than the ordinary ones
---@return string
function Pattern:tail(chosen)
  chosen = chosen or self.chosen
  return self:spell_operands((self:operands_for(chosen))) .. spell_modifiers(chosen)
end

---Changes the operands that have to change along with one: those that repeat it, and those that share its file.
---@param texts tideasm.gen.Texts
---@param at integer
---@return tideasm.gen.Texts
function Pattern:follow(texts, at)
  local acc = self.slots[at].bits.acc
  local file = acc and texts[at] and texts[at]:match "^([av])[%d[]"
  for i, slot in ipairs(self.slots) do
    if self.repeats[i] == at then
      texts[i] = texts[at]
    elseif file and slot.bits.acc == acc and texts[i] then
      texts[i] = texts[i]:gsub("^[av]([%d[])", file .. "%1")
    end
  end
  return texts
end

---@param shape tideasm.Shape
---@return table<integer, integer>
local function find_repeats(shape)
  local repeats, owner = {}, {}
  for i, slot in ipairs(shape.operands) do
    local field = slot.field and slot.field.name or i
    local is_second_channel = shape.rules.export_pairs and i > 1 and i % 2 == 1 and slot.accepts.vgpr
    repeats[i], owner[field] = slot.tied and owner[field] or is_second_channel and i - 1 or nil, i
  end
  return repeats
end

---Rules may tie modifiers to each other, so this looks for some that the encoder takes, changing as few as it can.
---@param chosen tideasm.gen.Texts
---@param changes integer
---@param from integer
---@return tideasm.gen.Texts?
function Pattern:settle(chosen, changes, from)
  if changes == 0 then
    local bytes, id = self.catalog.unit.trial:try_line(self.form.name .. self:tail(chosen))
    local taken = bytes and self.catalog.form_with_id[id]
    return taken and taken.shape == self.form.shape and chosen or nil
  end
  for at = from, #chosen do
    for i = 0, #self.modifiers[at].edges do
      local found = self:settle(with(chosen, at, self.modifiers[at].edges[i] or false), changes - 1, at + 1)
      if found then
        return found
      end
    end
  end
end

---Finds an ordinary line that the encoder takes in this very form: with other modifiers, or else with another operand.
---@return boolean
function Pattern:find_ordinary()
  for changes = 0, 2 do
    local found = self:settle(self.chosen, changes, 1)
    if found then
      self.chosen = found
      return true
    end
  end
  for at = #self.slots, 1, -1 do
    for _, text in ipairs(self.slots[at].is_address and {} or self:edges(at)) do
      self.forced, self.usual = { [at] = text }, nil
      if self:settle(self.chosen, 0, 1) then
        return true
      end
    end
  end
  return false
end

---@param catalog tideasm.gen.Catalog
---@param form tideasm.gen.Form
---@param first_vgpr integer?
---@return tideasm.gen.Pattern
function Pattern.new(catalog, form, first_vgpr)
  local shape = catalog:shape(form)
  local self = { catalog = catalog, form = form, slots = shape.operands, modifiers = {}, chosen = {}, forced = {} }
  self.first_vgpr, self.repeats = first_vgpr or 1, find_repeats(shape)
  setmetatable(self, Pattern)
  for i, option in ipairs(shape.options) do
    self.modifiers[i] = modifiers.of(catalog, option)
    self.chosen[i] = self.modifiers[i].ordinary or false
  end
  for _, slot in ipairs(self.slots) do
    self.is_sized = self.is_sized or slot.is_address or slot.sizing ~= nil and slot.sizing ~= "wave"
  end
  self.is_reachable = form.half ~= nil or self:find_ordinary()
  return self
end

---The ordinary tail with some operands and modifiers changed, by name.
---@param changes table<string, string|number|false>
---@return string? tail
---@return any unknown  a name that is neither
function Pattern:changed(changes)
  local chosen, is_known = { table.unpack(self.chosen) }, {}
  local function change(texts, at, name)
    is_known[name] = true
    if changes[name] ~= nil then
      texts[at] = changes[name] and tostring(changes[name])
      return true
    end
  end
  for i, modifier in ipairs(self.modifiers) do
    change(chosen, i, modifier.name)
  end
  local texts = { table.unpack((self:operands_for(chosen))) }
  for i, slot in ipairs(self.slots) do
    if change(texts, i, slot.name) then
      self:follow(texts, i)
    end
  end
  for name in pairs(changes) do
    if not is_known[name] then
      return nil, name
    end
  end
  return self:spell_operands(texts) .. spell_modifiers(chosen)
end

---@alias tideasm.gen.Add fun(tail: string, varied: string, only_if_refused: boolean?)

---@param add tideasm.gen.Add
function Pattern:sweep_operands(add)
  local texts, sizes = self:operands_for(self.chosen)
  local after = spell_modifiers(self.chosen)
  for i, slot in ipairs(self.slots) do
    local stands_alone = not slot.bits.acc and not next(self.repeats)
    local head, rest = (self:spell_operands(with(texts, i, "\n")) .. after):match "(.*)\n(.*)"
    for _, text in ipairs(self:edges(i)) do
      local tail = stands_alone and head .. text .. rest
      add(tail or self:spell_operands(self:follow(with(texts, i, text), i)) .. after, slot.name)
    end
    if slot.bits.acc then
      add(self:spell_operands(with(texts, i, registers.range("a", 64, sizes[i] --[[@as integer]]))) .. after, slot.name)
    elseif slot.optional then
      add(self:spell_operands(with(texts, i, false)) .. after, slot.name)
    end
  end
  add(self:spell_operands(with(texts, #texts + 1, "v0")) .. after, "operands", true)
  if texts[1] then
    add(self:spell_operands(with(texts, #texts, false)) .. after, "operands", true)
  end
end

---Several sources at once as SGPRs or as literals, alike and unlike, for the rules on how many there may be.
---@param add tideasm.gen.Add
function Pattern:sweep_scalars(add)
  local ordinary, sizes = self:operands_for(self.chosen)
  for _, class in ipairs { "sgpr", "literal" } do
    for step = 0, 4, 4 do
      local texts, count = ordinary, 0
      for i, slot in ipairs(self.slots) do
        if slot.role == "read" and slot.accepts.inline and slot.accepts[class] then
          local sgpr = registers.range("s", 20 + step * count, sizes[i] --[[@as integer]])
          texts, count = with(texts, i, class == "sgpr" and sgpr or ("0x%x"):format(0x1230 + step * count)), count + 1
          if count > 1 then
            add(self:spell_operands(texts) .. spell_modifiers(self.chosen), "sources")
          end
        end
      end
    end
  end
end

---@param foreign tideasm.gen.Modifier[]  those of the format's other shapes
---@param add tideasm.gen.Add
function Pattern:sweep_modifiers(foreign, add)
  local before, is_own = self:spell_operands((self:operands_for(self.chosen))), {}
  for i, modifier in ipairs(self.modifiers) do
    is_own[modifier.id] = true
    local head, rest = spell_modifiers(with(self.chosen, i, "\n")):match "(.*) \n(.*)"
    for at = 0, #modifier.edges do
      local text = modifier.edges[at]
      if self.is_sized then
        add(self:tail(with(self.chosen, i, text or false)), modifier.name)
      end
      add(before .. head .. (text and " " .. text or "") .. rest, modifier.name)
    end
  end
  local ordinary = self:tail()
  for _, modifier in ipairs(foreign) do
    if not is_own[modifier.id] then
      add(ordinary .. " " .. modifier.edges[1], modifier.name, true)
    end
  end
end

---@class tideasm.gen.Variation
---@field tail string
---@field varied string?  nil for the ordinary line
---@field only_if_refused boolean?  if the line is taken after all, another form has it among its own

---@param foreign tideasm.gen.Modifier[]
---@return tideasm.gen.Variation[]  the ordinary line first
function Pattern:sweep(foreign)
  local list, seen = {}, {}
  local function add(tail, varied, only_if_refused)
    if not seen[tail] then
      seen[tail], list[#list + 1] = true, { tail = tail, varied = varied, only_if_refused = only_if_refused }
    end
  end
  if self.is_reachable then
    add(self:tail())
    self:sweep_operands(add)
    self:sweep_scalars(add)
    self:sweep_modifiers(foreign, add)
  end
  return list
end

---@param random tideasm.gen.Random
---@return string tail
function Pattern:draw(random)
  local chosen = {}
  for i, modifier in ipairs(self.modifiers) do
    chosen[i] = modifiers.draw(modifier, self.chosen[i], random)
  end
  local usual, sizes = self:operands_for(chosen)
  local texts = { table.unpack(usual) }
  for i, slot in ipairs(self.slots) do
    if not self.repeats[i] then
      texts[i] = operands.draw(self.catalog, slot, sizes[i], texts[i] --[[@as string]], random)
      self:follow(texts, i)
    end
  end
  return self:spell_operands(texts) .. spell_modifiers(chosen)
end

return Pattern
