-- tideasm.gen: the cases of `tideasm gen` as iterators, and the ISA description to write other sweeps with.

if not package.preload["tideasm.core"] then
  require "tideasm.native"
end

local cases = require "tideasm.gen.cases"
local command = require "tideasm.command"
local operands = require "tideasm.gen.operands"
local pattern = require "tideasm.gen.pattern"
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

---@param value any
---@return string
local function type_of(value)
  for key, item in pairs(type(value) == "table" and value or {}) do
    if math.type(key) ~= "integer" or type(item) ~= "string" then
      return "table of other things"
    end
  end
  return math.type(value) or type(value) == "table" and "list" or type(value)
end

---@param value string|string[]|nil
---@return string[]
local function to_list(value)
  return type(value) == "table" and value or { value }
end

---@param options tideasm.gen.Options
---@return tideasm.gen.Catalog, tideasm.gen.Form[]
local function read(options)
  if type(options) ~= "table" or options.cpu == nil then
    command.fail(command.BAD_USAGE, 'the options must name a processor, as in { cpu = "gfx900" }')
  end
  for name, value in pairs(options) do
    if not OPTIONS[name] then
      command.fail(command.BAD_USAGE, "unknown option '%s'", name)
    elseif not OPTIONS[name]:find(type_of(value), 1, true) then
      command.fail(command.BAD_USAGE, "the option %s takes: %s; it was given: %s", name, OPTIONS[name], type_of(value))
    end
  end
  local catalog = require("tideasm.gen.catalog").new { mcpu = options.cpu, mattr = options.attributes }
  return catalog, catalog:select(to_list(options.format), to_list(options.match))
end

---What is wrong with the options is an error at the line that called the module.
---@param options tideasm.gen.Options
---@return tideasm.gen.Catalog, tideasm.gen.Form[]
local function open(options)
  local finished, catalog, forms = pcall(read, options)
  if not finished then
    error(command.failure(catalog).message, 3)
  end
  return catalog, forms
end

---@param kind "encodings"|"refusals"|"disassembly"
---@return fun(options: tideasm.gen.Options): fun(): tideasm.gen.Case?
local function iterator_of(kind)
  return function(options)
    local catalog, forms = open(options)
    local request = { kind = kind, forms = forms, random = options.random, seed = options.seed }
    request.disputed = options.disputed
    return cases.iterate(catalog, request)
  end
end

gen.encodings = iterator_of "encodings"
gen.refusals = iterator_of "refusals"
gen.disassembly = iterator_of "disassembly"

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

---@class tideasm.gen.PublicForm
---@field name string
---@field mnemonics string[]
---@field format string
---@field half "X"|"Y"|nil
---@field opcode integer
---@field size integer
---@field operands tideasm.gen.Operand[]
---@field modifiers { name: string, ordinary: string?, edges: string[] }[]
---@field line fun(changes: table<string, string|number|false>?): string

---@param catalog tideasm.gen.Catalog
---@param form tideasm.gen.Form
---@return tideasm.gen.PublicForm
local function describe(catalog, form)
  local shaped = pattern.new(catalog, form)
  local public = { name = form.name, mnemonics = { table.unpack(form.mnemonics) }, operands = {}, modifiers = {} }
  public.format, public.half, public.opcode, public.size = form.format, form.half, form.opcode, catalog:shape(form).size
  local texts, sizes = shaped:operands_for(shaped.chosen)
  for i, slot in ipairs(shaped.slots) do
    local size, ordinary, accepts =
      sizes[i],
      texts[i], --[[@as string]]
      {}
    for class in pairs(slot.accepts) do
      accepts[class] = true
    end
    public.operands[i] = {
      name = pattern.operand_name(slot),
      type = slot.type,
      role = slot.role,
      registers = slot.accepts.immediate and 0 or type(size) == "table" and registers.total(size) or size,
      accepts = accepts,
      ordinary = ordinary,
      edges = operands.edges(catalog, slot, size, ordinary),
    }
  end
  for i, modifier in ipairs(shaped.modifiers) do
    public.modifiers[i] =
      { name = modifier.name, ordinary = shaped.chosen[i] or nil, edges = { table.unpack(modifier.edges) } }
  end
  function public.line(changes)
    local tail, unknown = shaped:changed(changes or {})
    return form.name .. (tail or error(("%s has no operand or modifier '%s'"):format(form.name, unknown), 2))
  end
  return public
end

---@param options tideasm.gen.Options
---@return fun(): tideasm.gen.PublicForm?
function gen.forms(options)
  local catalog, forms = open(options)
  local index = 0
  return function()
    index = index + 1
    return forms[index] and describe(catalog, forms[index])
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
    local bytes = catalog.unit:try_line(text)
    return bytes, not bytes and (catalog:refusal(text) or "an operand has no value") or nil
  end
end

return gen
