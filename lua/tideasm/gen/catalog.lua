-- The forms of one target, and the choice among them by format and by name.

local command = require "tideasm.cli.command"
local description = require "tideasm.description"
local glob_matches = require "tideasm.glob"
local sorted_keys = require "tideasm.sorted_keys"

---@class tideasm.gen.Form: tideasm.Outline
---@field mnemonics string[]  all that lead to it, with its own name first
---@field half "X"|"Y"|nil  of a dual instruction

---@class tideasm.gen.Catalog
---@field unit tideasm.Unit
---@field target tideasm.TargetInfo
---@field specials tideasm.Special[]
---@field forms tideasm.gen.Form[]  by format, and then by name
---@field form_with_id table<integer, tideasm.gen.Form>
---@field package given table
---@field package refusals integer  how many have been explained
---@field package explainer tideasm.Unit?
---@field package shapes table<integer, tideasm.Shape>
---@field package known table<any, any>
local Catalog = {}
Catalog.__index = Catalog

-- A unit keeps a little of each error, so another takes over after this many.
local REFUSALS_FOR_A_UNIT = 10000

---@param a tideasm.gen.Form
---@param b tideasm.gen.Form
---@return boolean
local function comes_before(a, b)
  if a.format ~= b.format then
    return a.format < b.format
  end
  return a.name < b.name or a.name == b.name and a.id < b.id
end

---@param given table  with mcpu and mattr
---@return tideasm.gen.Catalog
function Catalog.new(given)
  local unit, forms, form_with_id, known = command.new_unit(given, false), {}, {}, {}
  for _, outline in ipairs(description.outlines(unit)) do
    local key = outline.name .. " " .. (outline.shape << 16 | outline.opcode)
    local form = known[key]
    if not form then
      form = outline --[[@as tideasm.gen.Form]]
      form.format, form.mnemonics = form.format:lower(), { form.name }
      local pair, half = form.format:match "^(.*)_([xy])$"
      form.format, form.half = pair or form.format, half and half:upper()
      known[key], forms[#forms + 1] = form, form
    end
    form.mnemonics[#form.mnemonics + 1] = outline.mnemonic ~= form.name and outline.mnemonic or nil
    form_with_id[outline.id] = form
  end
  table.sort(forms, comes_before)
  return setmetatable({
    unit = unit,
    given = given,
    refusals = 0,
    target = description.target(unit),
    specials = description.specials(unit),
    forms = forms,
    form_with_id = form_with_id,
    shapes = {},
    known = {},
  }, Catalog)
end

---@param form tideasm.gen.Form
---@return tideasm.Shape
function Catalog:shape(form)
  local shape = self.shapes[form.shape] or description.shape(form.id)
  self.shapes[form.shape] = shape
  return shape
end

---@param form tideasm.gen.Form
---@return tideasm.Semantics
function Catalog:semantics(form)
  return self:once("semantics " .. form.id, function()
    return description.semantics(form.id, self.unit)
  end)
end

---What `make(catalog, ...)` gave the first time that the key was asked for.
---@param key any
---@param make function
---@return any
function Catalog:once(key, make, ...)
  self.known[key] = self.known[key] or make(self, ...)
  return self.known[key]
end

---Why a line is refused.
---@param text string
---@return string?
function Catalog:refusal(text)
  if self.refusals % REFUSALS_FOR_A_UNIT == 0 then
    if self.explainer then
      self.explainer:free()
    end
    self.explainer = command.new_unit(self.given, false)
  end
  self.refusals = self.refusals + 1
  return self.explainer.trial:refusal(text)
end

---Whether the target has a thing of the description.
---@param selector tideasm.Selector
---@return boolean
function Catalog:has(selector)
  return selector.sets[self.target.set] or false
end

---@return string[]
function Catalog:formats()
  local formats = {}
  for _, form in ipairs(self.forms) do
    formats[form.format] = true
  end
  return sorted_keys(formats)
end

---@param glob string
---@param forms tideasm.gen.Form[]
---@param where string
local function refuse_glob(glob, forms, where)
  local mnemonics, stems = {}, {}
  for _, form in ipairs(forms) do
    stems[form.name:gsub("^(%a_%a+)%A.*", "%1*"):gsub("^(%a%a+_).+", "%1*")] = true
    for _, name in ipairs(form.mnemonics) do
      mnemonics[name] = true
    end
  end
  mnemonics, stems = sorted_keys(mnemonics), sorted_keys(stems)
  local hint = require("tideasm.core").suggest(glob, mnemonics)
  local format = "no instruction %s matches '%s'%s\nThe choices are: %s"
  command.fail(command.BAD_USAGE, format, where, glob, hint, table.concat(#mnemonics < 200 and mnemonics or stems, " "))
end

---@param forms tideasm.gen.Form[]
---@param wishes string[]
---@param fulfils fun(form: tideasm.gen.Form, wish: string): boolean
---@param refuse fun(wish: string)  for a wish that no form fulfils
---@return tideasm.gen.Form[]
local function narrow(forms, wishes, fulfils, refuse)
  local is_kept, kept = {}, {}
  for _, wish in ipairs(wishes) do
    local any = false
    for _, form in ipairs(forms) do
      if fulfils(form, wish) then
        is_kept[form], any = true, true
      end
    end
    if not any then
      refuse(wish)
    end
  end
  for _, form in ipairs(forms) do
    kept[#kept + 1] = (is_kept[form] or not wishes[1]) and form or nil
  end
  return kept
end

---@param form tideasm.gen.Form
---@param glob string
---@return boolean
local function has_mnemonic(form, glob)
  for _, name in ipairs(glob:find "[^%w_*?]" and {} or form.mnemonics) do
    if glob_matches(glob:lower(), name) then
      return true
    end
  end
  return false
end

---The forms that are in any of the formats and match any of the patterns. An empty list asks for nothing.
---@param formats string[]
---@param globs string[]
---@return tideasm.gen.Form[]
function Catalog:select(formats, globs)
  local cpu = self.target.name
  -- A format answers to its name and to each part of it, so vop2 and sdwa both take in vop2_sdwa.
  local in_formats = narrow(self.forms, formats, function(form, format)
    return ("_" .. form.format .. "_"):find("_" .. format:lower() .. "_", 1, true) ~= nil
  end, function(format)
    local names = {}
    for _, known in ipairs(self:formats()) do
      for part in known:gmatch "[^_]+" do
        names[known], names[part] = true, true
      end
    end
    local choices = table.concat(sorted_keys(names), ", ")
    command.fail(command.BAD_USAGE, "%s has no format '%s'; it has %s", cpu, format, choices)
  end)
  return narrow(in_formats, globs, has_mnemonic, function(glob)
    refuse_glob(glob, in_formats, (formats[1] and "of " .. table.concat(formats, " or ") .. " " or "") .. "on " .. cpu)
  end)
end

return Catalog
