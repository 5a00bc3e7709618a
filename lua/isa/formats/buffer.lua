-- MUBUF and MTBUF: access through a buffer resource. gfx12 encodes both as VBUFFER. The rows are in memory.lua.
local cache = require "isa.cache"
local dsl = require "isa.tools.dsl"
local operands = require "isa.operands"
local vocabulary = require "isa.tools.vocabulary"
local bits, by, with, src, reads = dsl.bits, dsl.by, dsl.with, dsl.src, dsl.reads

require "isa.buffer_formats"
for name in ("offen idxen addr64"):gmatch "%S+" do
  vocabulary.flag(name, name, 1)
end

local common = {
  offset = bits(0, 11),
  offen = by { gfx6 = bits(12), gfx11 = bits(54) },
  idxen = by { gfx6 = bits(13), gfx11 = bits(55) },
  glc = bits(14),
  addr64 = by { gfx6 = bits(15), gfx8 = false },
  dlc = by { gfx10 = bits(15), gfx11 = bits(13) },
  vaddr = bits(32, 39),
  vdata = bits(40, 47),
  srsrc = bits(48, 52),
  acc = by { gfx90a = bits(55) },
  soffset = bits(56, 63),
}

local mubuf_fields = with(common, {
  scc = by { gfx90a = bits(15) },
  lds = by { gfx6 = bits(16), gfx11 = false },
  slc = by { gfx6 = bits(54), gfx8 = bits(17), gfx10 = bits(54), gfx11 = bits(12) },
  op = by { gfx6 = bits(18, 24), gfx10 = bits(18, 25) },
  encoding = bits(26, 31):is(0x38),
  tfe = by { gfx6 = bits(55), gfx90a = false, gfx11 = bits(53) },
})

local mtbuf_fields = with(common, {
  op = by { gfx6 = bits(16, 18), gfx8 = bits(15, 18), gfx10 = bits(16, 18) .. bits(53), gfx11 = bits(15, 18) },
  format = bits(19, 25),
  encoding = bits(26, 31):is(0x3a),
  scc = by { gfx90a = bits(53) },
  slc = by { gfx6 = bits(54), gfx11 = bits(12) },
  tfe = mubuf_fields.tfe,
})

local vbuffer = dsl.format("VBUFFER", {
  soffset = bits(0, 6),
  nv = by { gfx125 = bits(7) },
  op = bits(14, 21),
  tfe = bits(22),
  encoding = bits(26, 31):is(0x31),
  vdata = bits(32, 39),
  srsrc = bits(41, 49),
  scope = bits(50, 51),
  th = bits(52, 54),
  format = bits(55, 61),
  offen = bits(62),
  idxen = bits(63),
  vaddr = bits(64, 71),
  offset = bits(72, 94),
  sign = bits(95), -- of the offset, which must not be negative
})

local vaddr = src("u32", { field = "vaddr", accepts = "vgpr off", sizing = "buffer_address" })
local srsrc = src("b128", { field = "srsrc", accepts = "sgpr" })
local soffset = src("u32", { field = "soffset", accepts = operands.accepts.sreg .. " inline" })

---The form with that data operand, or with none. `first` is an option that precedes the usual ones.
---@param shape isa.MemoryShape
---@param set isa.Set
---@param data isa.Operand?
---@param access isa.Access?
---@param first isa.Option?
---@return isa.Form
local function form_with(shape, set, data, access, first)
  local form = { operands = {}, options = { first } }
  if data then
    local either = set.features.memory_agprs and { accepts = "vgpr agpr", acc = "acc" } or { accepts = "vgpr" }
    form.operands[1] = with(with(data, either), { field = "vdata" })
  end
  if shape.vaddr ~= false then
    form.operands, form.options = with(form.operands, { vaddr }), with(form.options, { { "idxen" }, { "offen" } })
    if dsl.resolve(common.addr64, set) then
      form.options, form.rules = with(form.options, { { "addr64" } }), "addr64"
    end
  end
  local resource = { with(srsrc, { shift = 2 }), soffset, reads "exec" }
  if set.features.temporal_hints then
    resource = { srsrc, with(soffset, { accepts = operands.accepts.sdst }), reads "exec" }
    form.format, form.fixed, form.unused = vbuffer, { format = 1 }, "format"
  end
  form.operands, form.options = with(form.operands, resource), with(form.options, { { "offset" } })
  return cache.policy(form, set, shape.kind, access)
end

---@param form isa.Form
---@param name string
---@return isa.Form
local function requiring(form, name)
  table.insert(form.options, { name, required = true })
  return form
end

---The form whose data goes to or comes from the LDS, at the address in M0.
---@param shape isa.MemoryShape
---@param set isa.Set
---@return isa.Form
local function lds_form(shape, set)
  local form = form_with(shape, set)
  table.insert(form.operands, reads "m0")
  table.insert(form.options, shape.vaddr == false and 2 or #form.options + 1, { "lds", required = true })
  return form
end

local mubuf = dsl.format("MUBUF", mubuf_fields, function(shape, set)
  local data = dsl.resolve(shape[1], set)
  if shape.kind == "control" then
    return { { operands = {}, options = dsl.choose({ gfx94 = { { "sc0", "glc" }, { "sc1", "scc" } } }, set) } }
  elseif shape.kind == "atomic" then
    -- The old value replaces the data.
    local without = dsl.choose({ gfx10 = "dlc", gfx11 = false }, set) or dsl.resolve(shape.without, set)
    local forms = { form_with(shape, set, data, { returns = false, without = without }) }
    if dsl.resolve(shape.returns, set) then
      local updated = with(data, { role = "update" })
      table.insert(forms, 1, form_with(shape, set, updated, { returns = true, without = without }))
    end
    return forms
  end
  local forms = { data and form_with(shape, set, data) }
  if data and shape.kind == "load" and dsl.resolve(mubuf_fields.tfe, set) then
    -- tfe adds a register, which says whether the access failed.
    local wider = with(data, { type = "b" .. 32 * (operands.count(data) + 1) })
    table.insert(forms, requiring(form_with(shape, set, wider), "tfe"))
  end
  if dsl.resolve(shape.lds, set) and dsl.resolve(mubuf_fields.lds, set) then
    table.insert(forms, lds_form(shape, set))
  end
  return forms
end)

local mtbuf = dsl.format("MTBUF", mtbuf_fields, function(shape, set)
  local form = form_with(shape, set, dsl.resolve(shape[1], set), nil, { "format", initial = 1 })
  -- In VBUFFER, the top bit of the opcode says that the instruction gives the format.
  return { with(form, { opcode_offset = form.format == vbuffer and 0x80 or nil }) }
end)

return { mubuf = mubuf, mtbuf = mtbuf }
