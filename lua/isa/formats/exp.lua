-- EXP: exports of colours, depths, positions and parameters from a graphics shader.
local dsl = require "isa.tools.dsl"
local vocabulary = require "isa.tools.vocabulary"
local bits, by, src, reads = dsl.bits, dsl.by, dsl.src, dsl.reads

vocabulary.flags "vm"
vocabulary.flag("compr", "compr", 1)
vocabulary.flag("done", "done", 1)
vocabulary.flag("row_en", "row_en", 1)

local targets = {
  { "mrtz", 8 },
  { "null", { gfx6 = 9, gfx11 = false } },
  { "pos4", { gfx10 = 16 } },
  { "prim", { gfx10 = 20 } },
}
-- stylua: ignore start
for i = 0, 7  do table.insert(targets, { "mrt" .. i, i }) end
for i = 0, 3  do table.insert(targets, { "pos" .. i, 12 + i }) end
for i = 0, 1  do table.insert(targets, { "dual_src_blend" .. i, { gfx11 = 21 + i } }) end
for i = 0, 31 do table.insert(targets, { "param" .. i, { gfx6 = 32 + i, gfx11 = false } }) end
-- stylua: ignore end
vocabulary.group("export_target", targets)

local fields = {
  en = bits(0, 3),
  target = bits(4, 9),
  compr = by { gfx6 = bits(10), gfx11 = false },
  done = bits(11),
  vm = by { gfx6 = bits(12), gfx11 = false },
  row_en = by { gfx11 = bits(13) },
  encoding = by { gfx6 = bits(26, 31):is(0x3e), gfx8 = bits(26, 31):is(0x31), gfx10 = bits(26, 31):is(0x3e) },
  vsrc0 = bits(32, 39),
  vsrc1 = bits(40, 47),
  vsrc2 = bits(48, 55),
  vsrc3 = bits(56, 63),
}

---The target and the four channels. A channel's bit of `en` lies above its register's number, just where a source's
---code says "VGPR", so that `off` leaves it clear.
---@param per_register integer how many channels a register holds
---@return isa.Operand[]
local function operands(per_register)
  local list = { src("u32", { field = "target", accepts = "immediate", syntax = "export_target" }) }
  for i = 0, 3 do
    local field = ("vsrc%d en.%d"):format(i // per_register, i)
    table.insert(list, src("b32", { field = field, accepts = "vgpr off", no_comma = i == 0 }))
  end
  table.insert(list, reads "exec")
  return list
end

local exp = dsl.format("EXP", fields, function(_, set)
  if not dsl.resolve(fields.compr, set) then
    local by_row = dsl.with(operands(1), { reads "m0" })
    return {
      { operands = operands(1), options = { { "done" } }, rules = "export_target" },
      { operands = by_row, options = { { "done" }, { "row_en", required = true } }, rules = "export_target" },
    }
  end
  local compressed = { { "done" }, { "compr", required = true }, { "vm" } }
  return {
    { operands = operands(2), options = compressed, rules = "export_target export_pairs" },
    { operands = operands(1), options = { { "done" }, { "vm" } }, rules = "export_target" },
  }
end)

exp("exp", {}, { gfx6 = 0, gfx90a = false, gfx12 = dsl.renamed "export", gfx125 = false })
