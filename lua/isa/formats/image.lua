-- MIMG: loads, stores, atomics and samples of images, and ray tracing. gfx12 splits it into VIMAGE and VSAMPLE, and
-- gfx125 keeps VIMAGE for its tensor transfers alone.
local cache = require "isa.cache"
local dsl = require "isa.tools.dsl"
local semantics = require "isa.semantics"
local vocabulary = require "isa.tools.vocabulary"
local bits, by, renamed, with = dsl.bits, dsl.by, dsl.renamed, dsl.with
local src, dst, acc, reads = dsl.src, dsl.dst, dsl.acc, dsl.reads

-- stylua: ignore start
dsl.feature("images",           { gfx6 = true, gfx94 = false, gfx125 = false })
dsl.feature("image_filters",    { gfx6 = true, gfx90a = false, gfx125 = false }) -- more samples than the plain one
dsl.feature("image_packed_d16", { gfx810 = true, gfx9 = true })                  -- two 16-bit channels in a register
dsl.feature("nsa",              { gfx10 = true })                                -- an address may be a list
dsl.feature("partial_nsa",      { gfx11 = true })                                -- and the list may hold ranges
-- stylua: ignore end

vocabulary.flags "unorm da r128 a16 lwe"
vocabulary.flag("d16", "d16", 1, { gfx8 = true })
vocabulary.flag("nod16", "d16", 0)
vocabulary.numbers("dmask", "dmask")
vocabulary.keyword("dim", { syntax = "dim", group = "dim" })
vocabulary.group("dim", vocabulary.counted "1D 2D 3D CUBE 1D_ARRAY 2D_ARRAY 2D_MSAA 2D_MSAA_ARRAY")

-- stylua: ignore start
local mimg_fields = {
  opm      = by { gfx9 = bits(0), gfx10 = false }, -- above the opcode
  nsa      = by { gfx10 = bits(1, 2), gfx11 = bits(0) },
  dim      = by { gfx10 = bits(3, 5), gfx11 = bits(2, 4) },
  scc      = by { gfx90a = bits(7) },
  dlc      = by { gfx10 = bits(7), gfx11 = bits(13) },
  dmask    = bits(8, 11),
  unorm    = by { gfx6 = bits(12), gfx11 = bits(7) },
  glc      = by { gfx6 = bits(13), gfx11 = bits(14) },
  da       = by { gfx6 = bits(14), gfx10 = false },
  r128     = by { gfx6 = bits(15), gfx9 = false, gfx10 = bits(15) },
  a16      = by { gfx9 = bits(15), gfx10 = bits(62), gfx11 = bits(16) },
  tfe      = by { gfx6 = bits(16), gfx90a = false, gfx11 = bits(53) },
  acc      = by { gfx90a = bits(16) },
  lwe      = by { gfx6 = bits(17), gfx11 = bits(54) },
  op       = by { gfx6 = bits(18, 24), gfx10 = bits(18, 24) .. bits(0), gfx11 = bits(18, 25) },
  slc      = by { gfx6 = bits(25), gfx11 = bits(12) },
  encoding = bits(26, 31):is(0x3c),
  vaddr    = bits(32, 39),
  vdata    = bits(40, 47),
  srsrc    = bits(48, 52),
  ssamp    = by { gfx6 = bits(53, 57), gfx11 = bits(58, 62) },
  d16      = by { gfx6 = bits(63), gfx11 = bits(17) },
}

local gfx12_fields = {
  dim = bits(0, 2), r128 = bits(4), d16 = bits(5), a16 = bits(6), nv = by { gfx125 = bits(7) },
  op = bits(14, 21), dmask = bits(22, 25),
  vdata = bits(32, 39), srsrc = bits(41, 49), scope = bits(50, 51), th = bits(52, 54),
  vaddr = bits(64, 71), vaddr1 = bits(72, 79), vaddr2 = bits(80, 87), vaddr3 = bits(88, 95),
}
local vimage_fields = with(gfx12_fields, { encoding = bits(26, 31):is(0x34), tfe = bits(55), vaddr4 = bits(56, 63) })
local vsample_fields = with(gfx12_fields, {
  tfe = bits(3), unorm = bits(13), encoding = bits(26, 31):is(0x39), lwe = bits(40), ssamp = bits(55, 63),
})
-- stylua: ignore end

-- The rows of this format are the tensor transfers, whose shapes are whole forms.
local vimage = dsl.format("VIMAGE", vimage_fields, function(shape, set)
  local function form(count)
    local fixed = { dim = 1, dmask = 1 }
    for unused = count, 4 do
      fixed["vaddr" .. unused] = 0x7c -- null
    end
    return cache.policy({ operands = { table.unpack(shape, 1, count) }, fixed = fixed }, set, shape.access)
  end
  return { form(2), form(4) }
end)
local vsample = dsl.format("VSAMPLE", vsample_fields)

-- NSA, the non-sequential address: each word after the instruction names four more registers.
local nsa = {}
for words = 1, 3 do
  local fields = with(mimg_fields, { nsa = by { gfx10 = bits(1, 2):is(words), gfx11 = bits(0):is(1) } })
  for i = 1, 4 * words do
    fields["vaddr" .. i] = bits(56 + 8 * i, 63 + 8 * i)
  end
  nsa[words] = dsl.format("MIMG_NSA" .. words, fields)
end

---One encoding of a shape, with the fields and the modifiers that the format has on the set.
---@param shape table
---@param set isa.Set
---@param format isa.Format
---@return isa.Form
local function image_form(shape, set, format)
  local function has(field)
    return dsl.resolve(format.fields[field], set)
  end
  local function options(names, list)
    for name in names:gmatch "%S+" do
      if has(name) and (shape.only or name):find(name) and (name ~= "d16" or shape.d16) then
        table.insert(list, { name, required = name == "dim" })
      end
    end
    return list
  end

  local places = { "vaddr" }
  while has("vaddr" .. #places) do
    table.insert(places, "vaddr" .. #places)
  end
  local data = has "acc" and { accepts = "vgpr agpr", acc = "acc" } or { accepts = "vgpr" }
  local descriptor = { accepts = "sgpr", shift = not has "th" and 2 or nil }
  local operands = {
    with(with(data, { field = "vdata" }), shape[1]),
    with(shape[2], { field = "vaddr", accepts = "vgpr", list = places }),
    with(with(descriptor, { field = "srsrc" }), shape[3]),
    shape[4] and with(with(descriptor, { field = "ssamp" }), shape[4]),
  }
  table.insert(operands, reads "exec")

  local form = { format = format, operands = operands, options = options("dmask dim unorm", {}), rules = shape.rules }
  if shape.access then
    cache.policy(form, set, shape.access)
  else
    form.fixed = { dmask = 0xf, r128 = 1, unorm = has "unorm" and 1 or nil }
  end
  options("r128 a16 tfe lwe da d16", form.options)
  return form
end

-- A shape lists the data, the address, the image's descriptor and perhaps the sampler's. Beside them it has `access`,
-- for the cache policy, and may say: `d16`, if the data can be 16-bit; `only`, the modifiers if it has not all;
-- `sampled`, if gfx12 has it in VSAMPLE though it takes no sampler; and `discards`, if the data can be `off`.
local mimg
mimg = dsl.format("MIMG", mimg_fields, function(shape, set)
  local formats = dsl.choose({
    gfx6 = { mimg },
    gfx10 = { mimg, table.unpack(nsa) },
    gfx11 = { mimg, nsa[1] },
    gfx12 = { (shape[4] or shape.sampled) and vsample or vimage },
  }, set)
  local shapes, forms = { shape }, {}
  if shape.discards and set.features.nsa then
    shapes[2] = with(shape, { rules = "whole_dmask" })
    shapes[2][1] = dst("b32", { accepts = "off" })
  end
  for _, variant in ipairs(shapes) do
    for _, format in ipairs(formats) do
      table.insert(forms, image_form(variant, set, format))
    end
  end
  return forms
end)

---An address, by the parts that it is made of: AddressPart in src/isa/tables.h.
---@param parts string
---@param role function?
---@return isa.Operand
local function address(parts, role)
  return (role or src)("b32", { parts = parts })
end

local channels, texels = { sizing = "channels" }, { sizing = "texels", count = 4 }
local image, sampler = src "b256", src "b128"

---An access whose size the descriptor and the modifiers decide.
---@param operation string
---@param flags string?
---@return isa.MemoryAccess
local function access(operation, flags)
  return semantics.access(operation, "b0", flags)
end

---@param name string
---@param shape table
---@param opcodes table
local function row(name, shape, opcodes)
  mimg(name, shape, with({ needs = "images", memory = shape.memory or access(shape.access or "load") }, opcodes))
end

-- stylua: ignore start
local function load(parts, d16)
  return { dst("b32", channels), address(parts), image, access = "load", d16 = d16 }
end
local function store(parts, d16)
  return { src("b32", channels), address(parts), image, access = "store", d16 = d16 }
end

local plain, mip = "coordinates", "coordinates lod"
row("image_load",             load(plain, true),  { gfx6 = 0x00 })
row("image_load_mip",         load(mip, true),    { gfx6 = 0x01 })
row("image_load_pck",         load(plain),        { gfx6 = 0x02 })
row("image_load_pck_sgn",     load(plain),        { gfx6 = 0x03 })
row("image_load_mip_pck",     load(mip),          { gfx6 = 0x04 })
row("image_load_mip_pck_sgn", load(mip),          { gfx6 = 0x05 })
row("image_store",            store(plain, true), { gfx6 = 0x08, gfx11 = 0x06 })
row("image_store_mip",        store(mip, true),   { gfx6 = 0x09, gfx11 = 0x07 })
row("image_store_pck",        store(plain),       { gfx6 = 0x0a, gfx11 = 0x08 })
row("image_store_mip_pck",    store(mip),         { gfx6 = 0x0b, gfx11 = 0x09 })
row("image_get_resinfo",      load "lod",         { gfx6 = 0x0e, gfx11 = 0x17 })
row("image_get_lod",          with(load(plain), { sampler }),
                              { gfx6 = 0x60, gfx11 = 0x38, needs = "image_filters", events = "sample" })

-- From gfx11 on it reads one channel of four samples.
row("image_msaa_load", by {
  gfx10 = with(load(plain, true), { rules = "msaa_dim" }),
  gfx11 = { dst("b32", texels), address(plain), image, access = "load", d16 = true, sampled = true,
            rules = "msaa_dim one_channel" },
}, { gfx1013 = 0x80, gfx103 = 0x80, gfx11 = 0x18, events = "sample" })

-- An atomic returns the old value in its data, if the cache policy asks for it.
local function atomic(type)
  return function(operation)
    local rules = operation == "compare_swap" and "pair_dmask" or "atomic_dmask"
    local memory = semantics.access(operation, (type:gsub("%d+$", "0")))
    return { acc(type, channels), address(plain), image, access = "atomic", rules = rules, memory = memory }
  end
end
local b32, u32, i32, f32 = atomic "b32", atomic "u32", atomic "i32", atomic "f32"

row("image_atomic_swap",    b32 "swap", { gfx6 = 0x0f, gfx8 = 0x10, gfx10 = 0x0f, gfx11 = 0x0a })
row("image_atomic_cmpswap", b32 "compare_swap", { gfx6 = 0x10, gfx8 = 0x11, gfx10 = 0x10, gfx11 = 0x0b })
row("image_atomic_add",     u32 "add",  { gfx6 = 0x11, gfx8 = 0x12, gfx10 = 0x11, gfx11 = 0x0c,
                                          gfx12 = renamed "image_atomic_add_uint" })
row("image_atomic_sub",     u32 "sub",  { gfx6 = 0x12, gfx8 = 0x13, gfx10 = 0x12, gfx11 = 0x0d,
                                          gfx12 = renamed "image_atomic_sub_uint" })
row("image_atomic_rsub",    u32 "reverse_sub", { gfx6 = 0x13, gfx8 = false })
row("image_atomic_smin",    i32 "min",  { gfx6 = 0x14, gfx11 = 0x0e, gfx12 = renamed "image_atomic_min_int" })
row("image_atomic_umin",    u32 "min",  { gfx6 = 0x15, gfx11 = 0x0f, gfx12 = renamed "image_atomic_min_uint" })
row("image_atomic_smax",    i32 "max",  { gfx6 = 0x16, gfx11 = 0x10, gfx12 = renamed "image_atomic_max_int" })
row("image_atomic_umax",    u32 "max",  { gfx6 = 0x17, gfx11 = 0x11, gfx12 = renamed "image_atomic_max_uint" })
row("image_atomic_and",     b32 "and",  { gfx6 = 0x18, gfx11 = 0x12 })
row("image_atomic_or",      b32 "or",   { gfx6 = 0x19, gfx11 = 0x13 })
row("image_atomic_xor",     b32 "xor",  { gfx6 = 0x1a, gfx11 = 0x14 })
row("image_atomic_inc",     u32 "inc",  { gfx6 = 0x1b, gfx11 = 0x15, gfx12 = renamed "image_atomic_inc_uint" })
row("image_atomic_dec",     u32 "dec",  { gfx6 = 0x1c, gfx11 = 0x16, gfx12 = renamed "image_atomic_dec_uint" })
row("image_atomic_fcmpswap", f32 "compare_swap", { gfx6 = 0x1d, gfx8 = false, gfx10 = 0x1d, gfx11 = false })
row("image_atomic_fmin",    f32 "min",  { gfx6 = 0x1e, gfx8 = false, gfx10 = 0x1e, gfx11 = false })
row("image_atomic_fmax",    f32 "max",  { gfx6 = 0x1f, gfx8 = false, gfx10 = 0x1f, gfx11 = false })
row("image_atomic_add_flt", f32 "add",  { gfx12 = 0x83 })
row("image_atomic_min_flt", f32 "min",  { gfx12 = 0x84, alias = "image_atomic_fmin image_atomic_min_num_flt" })
row("image_atomic_max_flt", f32 "max",  { gfx12 = 0x85, alias = "image_atomic_fmax image_atomic_max_num_flt" })
row("image_atomic_pk_add_f16",  atomic "v2f16" "add",  { gfx12 = 0x86 })
row("image_atomic_pk_add_bf16", atomic "v2bf16" "add", { gfx12 = 0x87 })

-- Each suffix of a sample or a gather adds a part to its address. _lz, level zero, adds none.
local PARTS = {
  o = "offset", b = "bias", c = "compare", d = "gradients", cd = "gradients", g16 = "g16", l = "lod", cl = "lod",
}
-- stylua: ignore end

---@param name string
---@param opcodes table
local function filter(name, opcodes)
  local parts, gathers = plain, name:find "^image_gather"
  for suffix in name:gmatch "_(%w+)" do
    parts = parts .. " " .. (PARTS[suffix] or "")
  end
  local shape = { dst("b32", gathers and texels or channels), address(parts), image, sampler }
  shape.access, shape.d16, shape.discards, shape.rules = "load", true, not gathers, gathers and "one_channel gather_tfe"
  row(name, shape, with({ needs = name ~= "image_sample" and "image_filters" or nil, events = "sample" }, opcodes))
end

---A filter in its four variants: plain, with a depth comparison, with an offset, and with both. Their names are
---image_sample[_c]PARTS[_o][_g16] and image_gather4[_c]PARTS[_o], so image_sample_c_d_cl_o is on the row of
---image_sample_d_cl. Until gfx11 their opcodes lie at fixed distances, which are shorter for _cd.
---@param name string of the plain one
---@param opcodes table with the four opcodes of gfx11; those that are left out end there
local function variants(name, opcodes)
  local verb, parts = name:gsub("_g16$", ""):match "^(image_%w+)(.*)$"
  local g16 = name:match "_g16$" or ""
  local first, is_coarse = opcodes.gfx6 and "gfx6" or "gfx10", parts:find "^_cd"
  for i = 0, 3 do
    local compares, offsets = i & 1, i >> 1
    filter(verb .. ("_c"):rep(compares) .. parts .. ("_o"):rep(offsets) .. g16, {
      [first] = opcodes[first] + compares * (is_coarse and 2 or 8) + offsets * (is_coarse and 4 or 0x10),
      gfx11 = opcodes.gfx11 and opcodes.gfx11[i + 1] or false,
    })
  end
end

-- stylua: ignore start
variants("image_sample",           { gfx6 = 0x20,  gfx11 = { 0x1b, 0x20, 0x25, 0x2a } })
variants("image_sample_cl",        { gfx6 = 0x21,  gfx11 = { 0x40, 0x43, 0x46, 0x49 } })
variants("image_sample_d",         { gfx6 = 0x22,  gfx11 = { 0x1c, 0x21, 0x26, 0x2b } })
variants("image_sample_d_cl",      { gfx6 = 0x23,  gfx11 = { 0x41, 0x44, 0x47, 0x4a } })
variants("image_sample_l",         { gfx6 = 0x24,  gfx11 = { 0x1d, 0x22, 0x27, 0x2c } })
variants("image_sample_b",         { gfx6 = 0x25,  gfx11 = { 0x1e, 0x23, 0x28, 0x2d } })
variants("image_sample_b_cl",      { gfx6 = 0x26,  gfx11 = { 0x42, 0x45, 0x48, 0x4b } })
variants("image_sample_lz",        { gfx6 = 0x27,  gfx11 = { 0x1f, 0x24, 0x29, 0x2e } })
variants("image_sample_cd",        { gfx6 = 0x68 })
variants("image_sample_cd_cl",     { gfx6 = 0x69 })
variants("image_sample_d_g16",     { gfx10 = 0xa2, gfx11 = { 0x39, 0x3a, 0x3b, 0x3c } })
variants("image_sample_d_cl_g16",  { gfx10 = 0xa3, gfx11 = { 0x5f, 0x54, 0x55, 0x56 } })
variants("image_sample_cd_g16",    { gfx10 = 0xe8 })
variants("image_sample_cd_cl_g16", { gfx10 = 0xe9 })

variants("image_gather4",          { gfx6 = 0x40,  gfx11 = { 0x2f, 0x33, 0x35 } })
variants("image_gather4_cl",       { gfx6 = 0x41,  gfx11 = { 0x60, 0x62 } })
variants("image_gather4_l",        { gfx6 = 0x44,  gfx11 = { 0x30, 0x63 } })
variants("image_gather4_b",        { gfx6 = 0x45,  gfx11 = { 0x31, 0x64 } })
variants("image_gather4_b_cl",     { gfx6 = 0x46,  gfx11 = { 0x61, 0x65 } })
variants("image_gather4_lz",       { gfx6 = 0x47,  gfx11 = { 0x32, 0x34, 0x36, 0x37 } })
filter("image_gather4h", { gfx9 = 0x42, gfx10 = 0x61, gfx11 = 0x90 })

-- Ray tracing. The instructions that enter an instance's node give back the ray in that instance's space.
local function intersect(parts) return { dst "b128", address(parts), src "b128", only = "a16", events = "bvh" } end
local function traverse(parts)  return { dst "b320", address(parts, acc), src "b128", only = "", events = "bvh" } end

row("image_bvh_intersect_ray",      intersect "ray",
    { gfx1013 = 0xe6, gfx103 = 0xe6, gfx11 = 0x19, alias = by { gfx12 = "bvh_intersect_ray" } })
row("image_bvh64_intersect_ray",    intersect "ray node64",
    { gfx1013 = 0xe7, gfx103 = 0xe7, gfx11 = 0x1a, alias = by { gfx12 = "bvh64_intersect_ray" } })
row("image_bvh_dual_intersect_ray", traverse "ray node64 instance two_nodes",
    { gfx12 = 0x80, alias = "bvh_dual_intersect_ray" })
row("image_bvh8_intersect_ray",     traverse "ray node64 instance", { gfx12 = 0x81, alias = "bvh8_intersect_ray" })

-- A tensor's descriptor comes in groups of SGPRs: two for up to two dimensions, four for more.
local function group(type, field) return src(type, { field = field, accepts = "sgpr" }) end
local groups = { group("b128", "vaddr"), group("b256", "vaddr1"), group("b128", "vaddr2"), group("b128", "vaddr3") }

local function tensor(direction)
  local memory = with(access(direction, "lds async"), { space = "global" })
  return with(groups, { access = direction, memory = memory, events = "tensor" })
end
vimage("tensor_load_to_lds",    tensor "load",  { gfx125 = 0xc4 })
vimage("tensor_store_from_lds", tensor "store", { gfx125 = 0xc5 })
-- stylua: ignore end
