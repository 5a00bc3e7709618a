-- tideasm.gen: the cases of `tideasm gen` as iterators, and the ISA description to write other sweeps with.

if not package.preload["tideasm.core"] then
  require "tideasm.native"
end

local Pattern = require "tideasm.gen.pattern"
local cases = require "tideasm.gen.cases"
local command = require "tideasm.cli.command"
local description = require "tideasm.description"
local registers = require "tideasm.gen.registers"

local gen = {}

---@class tideasm.gen.Options
---@field cpu string  a processor or a target id
---@field attributes string[]?  such as { "+wavefrontsize64" }
---@field format string|string[]|nil
---@field match string|string[]|nil  patterns for mnemonics, with * and ?
---@field random integer?  how many cases to draw, in place of the sweep
---@field seed integer?
---@field disputed boolean?  keep the lines on which llvm-mc 22 differs

-- Each option, with the types that it takes.
local OPTIONS = {
  cpu = "string",
  attributes = "list",
  format = "string or list",
  match = "string or list",
  random = "integer",
  seed = "integer",
  disputed = "boolean",
}

---A list is copied, since the iterators go on using it after the caller may have changed it.
---@param value any
---@return any copy
---@return string type
local function take(value)
  if type(value) ~= "table" then
    return value, math.type(value) or type(value)
  end
  local list = {}
  for _ in pairs(value) do
    local item = value[#list + 1]
    if type(item) ~= "string" then
      return nil, "table of other things"
    end
    list[#list + 1] = item
  end
  return list, "list"
end

---@param options tideasm.gen.Options
---@return tideasm.gen.Catalog, tideasm.gen.Request
local function read(options)
  local checked = {}
  for name, value in pairs(type(options) == "table" and options or {}) do
    local copy, given_type = take(value)
    if not OPTIONS[name] then
      command.fail(command.BAD_USAGE, "unknown option '%s'", name)
    elseif not OPTIONS[name]:find(given_type, 1, true) then
      command.fail(command.BAD_USAGE, "the option %s takes: %s; it was given: %s", name, OPTIONS[name], given_type)
    elseif given_type == "integer" and copy < 0 then
      command.fail(command.BAD_USAGE, "the option %s takes a whole number from 0 up, not %d", name, copy)
    end
    checked[name] = given_type == "string" and name ~= "cpu" and { copy } or copy
  end
  if not checked.cpu then
    command.fail(command.BAD_USAGE, 'the options must name a processor, as in { cpu = "gfx900" }')
  end
  local catalog = require("tideasm.gen.catalog").new { mcpu = checked.cpu, mattr = checked.attributes }
  checked.forms = catalog:select(checked.format or {}, checked.match or {})
  return catalog, checked
end

---What is wrong with the options is an error at the line that called the module.
---@param options tideasm.gen.Options
---@return tideasm.gen.Catalog, tideasm.gen.Request
local function open(options)
  local finished, catalog, request = pcall(read, options)
  if not finished then
    error(command.failure(catalog).message, 3)
  end
  return catalog, request
end

---@param kind "encodings"|"refusals"|"disassembly"|"invalid"
---@return fun(options: tideasm.gen.Options): fun(): tideasm.gen.Case?
local function iterator_of(kind)
  return function(options)
    local catalog, request = open(options)
    request.kind = kind
    return cases.iterate(catalog, request)
  end
end

gen.encodings = iterator_of "encodings"
gen.refusals = iterator_of "refusals"
gen.disassembly = iterator_of "disassembly"
gen.invalid = iterator_of "invalid"

---@param options tideasm.gen.Options
---@return string[]
function gen.formats(options)
  return (open(options):formats())
end

---@class tideasm.gen.Operand
---@field name string
---@field type string
---@field role "read"|"write"|"update"
---@field registers integer
---@field accepts table<string, true>
---@field ordinary string
---@field edges string[]

---@class tideasm.gen.PublicForm: tideasm.Semantics
---@field name string
---@field mnemonics string[]
---@field format string
---@field half "X"|"Y"|nil
---@field opcode integer
---@field size integer
---@field operands tideasm.gen.Operand[]
---@field implicit { name: string, role: "read"|"write"|"update" }[]
---@field modifiers { name: string, ordinary: string?, edges: string[] }[]
---@field line fun(changes: table<string, string|number|false>?): string

---@param shaped tideasm.gen.Pattern
---@return tideasm.gen.Operand[]
local function operands_of(shaped)
  local list, texts, sizes = {}, shaped:operands_for(shaped.chosen)
  for i, slot in ipairs(shaped.slots) do
    local size, accepts = sizes[i], {}
    for class in pairs(slot.accepts) do
      accepts[class] = true
    end
    list[i] = {
      name = slot.name,
      type = slot.type,
      role = slot.role,
      registers = accepts.immediate and 0 or type(size) == "table" and registers.total(size) or size,
      accepts = accepts,
      ordinary = tostring(texts[i]),
      edges = shaped:edges(i),
    }
  end
  return list
end

---The caller may change what it gets, so no table is shared with the catalog.
---@param catalog tideasm.gen.Catalog
---@param form tideasm.gen.Form
---@param shaped tideasm.gen.Pattern
---@return tideasm.gen.PublicForm
local function describe(catalog, form, shaped)
  local shape = catalog:shape(form)
  local public = description.semantics(form.id, catalog.unit) --[[@as tideasm.gen.PublicForm]]
  public.name, public.mnemonics, public.operands = form.name, { table.unpack(form.mnemonics) }, operands_of(shaped)
  public.format, public.half, public.opcode, public.size = form.format, form.half, form.opcode, shape.size
  public.implicit, public.modifiers = {}, {}
  for i, slot in ipairs(shape.implicit) do
    public.implicit[i] = { name = slot.name:gsub("^src_", ""), role = slot.role }
  end
  for i, modifier in ipairs(shaped.modifiers) do
    public.modifiers[i] =
      { name = modifier.name, ordinary = shaped.chosen[i] or nil, edges = { table.unpack(modifier.edges) } }
  end
  function public.line(changes)
    if changes ~= nil and type(changes) ~= "table" then
      error('the changes are a table by name, as in form.line { sdst = "m0" }', 2)
    end
    local tail, unknown = shaped:changed(changes or {})
    return form.name .. (tail or error(("%s has no operand or modifier '%s'"):format(form.name, unknown), 2))
  end
  return public
end

---@param options tideasm.gen.Options
---@return fun(): tideasm.gen.PublicForm?
function gen.forms(options)
  local catalog, request = open(options)
  local forms, index = request.forms, 0
  return function()
    while forms[index + 1] do
      index = index + 1
      local form = forms[index]
      local shaped = catalog:once("pattern " .. form.shape, Pattern.new, form)
      if shaped.is_reachable then
        return describe(catalog, form, shaped)
      end
    end
  end
end

---A function that gives the bytes of one instruction, or nil and why it is refused.
---@param options tideasm.gen.Options
---@return fun(text: string): string?, string?
function gen.encoder(options)
  local catalog = open(options)
  return function(text)
    if type(text) ~= "string" or text:find "[\r\n\0]" then
      error("an instruction is a string of one line", 2)
    end
    text = text:match "^%s*(.*)"
    local bytes = catalog.unit.trial:try_line(text)
    return bytes, not bytes and (catalog:refusal(text) or "an operand has no value") or nil
  end
end

return gen
