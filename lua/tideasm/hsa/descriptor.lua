-- The kernel descriptor: 64 bytes that tell the hardware how to start a kernel. One table of its fields serves to
-- make those bytes and to read them back. A field is named as its directive is, without `.amdhsa_`.

local limits = require "tideasm.hsa.limits"

local descriptor = { SIZE = 64, ENTRY_OFFSET = 16, ENTRY_ALIGNMENT = 256 }

---@class tideasm.DescriptorField
---@field name string
---@field word integer?  which of the 32-bit words holds it; nil if it only goes into a count of registers
---@field bit integer
---@field width integer
---@field needs string?  a feature
---@field unless string?  a feature
---@field default integer|string|nil  0 if nil; the name of a mode stands for 1 where the target is in it
---@field required boolean?
---@field sgprs integer?  the user SGPRs that it takes for each 1 of its value
---@field implied integer?  of a switch with one default on all targets: the value that it means nothing to state
---@field variant tideasm.DescriptorField?  the field of this name on other targets

local RSRC3, RSRC1, RSRC2, PROPERTIES = 11, 12, 13, 14
local VGPR_BLOCKS, SGPR_BLOCKS = { word = RSRC1, bit = 0, width = 6 }, { word = RSRC1, bit = 6, width = 4 }
local ACCUM_BLOCKS = { word = RSRC3, bit = 0, width = 6 }
local ARCHITECTED = "architected_flat_scratch"
local SGPRS_WITH_INIT_BUG, most_sgprs, most_vgprs = limits.SGPRS_WITH_INIT_BUG, limits.most_sgprs, limits.most_vgprs

local function may_replay(target)
  return target.xnack == "any" or target.xnack == "on"
end

---@type tideasm.DescriptorField[]
local FIELDS = {}

---@type table<string, tideasm.DescriptorField>
local NAMED = {}

-- The few fields that a descriptor must look at even if they are not given.
local DEFAULTED, REQUIRED = {}, {}

local function field(name, word, bit, width, traits)
  local row = traits or {}
  row.name, row.word, row.bit, row.width, row.variant = name, word, bit, width, NAMED[name]
  row.implied = word and width <= 2 and math.tointeger(row.default or 0) or nil
  FIELDS[#FIELDS + 1], NAMED[name] = row, row
  DEFAULTED[#DEFAULTED + 1] = row.default and row or nil
  REQUIRED[#REQUIRED + 1] = row.required and row or nil
end

-- stylua: ignore start
field("group_segment_fixed_size",         0,          0, 32)
field("private_segment_fixed_size",       1,          0, 32)
field("kernarg_size",                     2,          0, 32)
field("user_sgpr_count",                  RSRC2,      1,  5, { unless = "user_sgprs_32" })
field("user_sgpr_count",                  RSRC2,      1,  6, { needs = "user_sgprs_32" })
field("user_sgpr_private_segment_buffer", PROPERTIES, 0,  1, { sgprs = 4, unless = ARCHITECTED })
field("user_sgpr_dispatch_ptr",           PROPERTIES, 1,  1, { sgprs = 2 })
field("user_sgpr_queue_ptr",              PROPERTIES, 2,  1, { sgprs = 2 })
field("user_sgpr_kernarg_segment_ptr",    PROPERTIES, 3,  1, { sgprs = 2 })
field("user_sgpr_dispatch_id",            PROPERTIES, 4,  1, { sgprs = 2 })
field("user_sgpr_flat_scratch_init",      PROPERTIES, 5,  1, { sgprs = 2, unless = ARCHITECTED })
field("user_sgpr_kernarg_preload_length", PROPERTIES, 16, 7, { sgprs = 1, needs = "kernarg_preload" })
field("user_sgpr_kernarg_preload_offset", PROPERTIES, 23, 9, { needs = "kernarg_preload" })
field("user_sgpr_private_segment_size",   PROPERTIES, 6,  1, { sgprs = 1 })
field("wavefront_size32",                 PROPERTIES, 10, 1, { needs = "wave32", default = "wave32" })
field("uses_dynamic_stack",               PROPERTIES, 11, 1)
field("enable_private_segment",           RSRC2,      0,  1, { needs = ARCHITECTED })
field("system_sgpr_private_segment_wavefront_offset", RSRC2, 0, 1, { unless = ARCHITECTED })
field("system_sgpr_workgroup_id_x",       RSRC2,      7,  1, { default = 1 })
field("system_sgpr_workgroup_id_y",       RSRC2,      8,  1)
field("system_sgpr_workgroup_id_z",       RSRC2,      9,  1)
field("system_sgpr_workgroup_info",       RSRC2,      10, 1)
field("system_vgpr_workitem_id",          RSRC2,      11, 2)
field("next_free_vgpr",                   nil,        0, 32, { required = true })
field("next_free_sgpr",                   nil,        0, 32, { required = true })
field("accum_offset",                     nil,        0, 32, { required = true, needs = "unified_vgprs" })
field("named_barrier_count",              RSRC3,      14, 3, { needs = "named_barriers" })
field("reserve_vcc",                      nil,        0,  1, { default = 1 })
field("reserve_flat_scratch",             nil,        0,  1, { default = 1, needs = "flat_sgprs" })
field("reserve_xnack_mask",               nil,        0,  1, { default = "xnack", needs = "sgprs_apart" })
field("float_round_mode_32",              RSRC1,      12, 2)
field("float_round_mode_16_64",           RSRC1,      14, 2)
field("float_denorm_mode_32",             RSRC1,      16, 2)
field("float_denorm_mode_16_64",          RSRC1,      18, 2, { default = 3 })
field("dx10_clamp",                       RSRC1,      21, 1, { default = 1, needs = "ieee_mode" })
field("ieee_mode",                        RSRC1,      23, 1, { default = 1, needs = "ieee_mode" })
field("fp16_overflow",                    RSRC1,      26, 1, { needs = "fp16_overflow" })
field("tg_split",                         RSRC3,      16, 1, { default = "tgsplit", needs = "unified_vgprs" })
field("workgroup_processor_mode",         RSRC1,      29, 1, { default = "wgp", needs = "wgp_mode" })
field("memory_ordered",                   RSRC1,      30, 1, { default = 1, needs = "wave32" })
field("forward_progress",                 RSRC1,      31, 1, { default = 1, needs = "wave32" })
field("shared_vgpr_count",                RSRC3,      0,  4, { needs = "shared_vgprs" })
field("inst_pref_size",                   RSRC3,      4,  6, { needs = "prefetch", unless = "long_prefetch" })
field("inst_pref_size",                   RSRC3,      4,  8, { needs = "long_prefetch" })
field("round_robin_scheduling",           RSRC1,      21, 1, { needs = "round_robin" })
field("exception_fp_ieee_invalid_op",     RSRC2,      24, 1)
field("exception_fp_denorm_src",          RSRC2,      25, 1)
field("exception_fp_ieee_div_zero",       RSRC2,      26, 1)
field("exception_fp_ieee_overflow",       RSRC2,      27, 1)
field("exception_fp_ieee_underflow",      RSRC2,      28, 1)
field("exception_fp_ieee_inexact",        RSRC2,      29, 1)
field("exception_int_div_zero",           RSRC2,      30, 1)
-- stylua: ignore end

---The fields of all targets, as a list and by name.
descriptor.fields, descriptor.named = FIELDS, NAMED

---@class tideasm.DescriptorLayout  the descriptor of one target
---@field target tideasm.Target
---@field limits tideasm.Limits
---@field rows table<string, tideasm.DescriptorField|false>  by name, as far as they have been asked for
---@field defaults table<string, integer>  of the fields whose default may be other than 0
---@field default_words table<integer, integer>  what those come to
local Layout = {}
Layout.__index = Layout

---Nil if the target has none of that name.
---@param name string
---@return tideasm.DescriptorField?
function Layout:field(name)
  local row = self.rows[name]
  if row == nil and NAMED[name] then
    local has = self.target.has
    row = NAMED[name]
    while row and (row.needs and not has[row.needs] or row.unless and has[row.unless]) do
      row = row.variant
    end
    self.rows[name] = row or false
  end
  return row or nil
end

---In the order of a listing.
---@return tideasm.DescriptorField[]
function Layout:fields()
  local fields = {}
  for _, row in ipairs(FIELDS) do
    fields[#fields + 1] = self:field(row.name) == row and row or nil
  end
  return fields
end

---The last layout that was made, as a host mostly builds many kernels for one target.
---@type tideasm.DescriptorLayout?
local last

---@param a tideasm.Target
---@param b tideasm.Target
---@return boolean
local function is_same(a, b)
  return a.has == b.has
    and a.wave_size == b.wave_size
    and a.xnack == b.xnack
    and a.sramecc == b.sramecc
    and a.tgsplit == b.tgsplit
    and a.cumode == b.cumode
    and a.code_object_version == b.code_object_version
end

---@param target tideasm.Target
---@return tideasm.DescriptorLayout
function descriptor.layout(target)
  if last and is_same(last.target, target) then
    return last
  end
  local defaults, words = {}, { [RSRC3] = 0, [RSRC1] = 0, [RSRC2] = 0, [PROPERTIES] = 0 }
  local layout = { target = target, limits = limits.of(target), rows = {}, defaults = defaults, default_words = words }
  setmetatable(layout, Layout)
  local modes =
    { wave32 = target.wave_size == 32, xnack = may_replay(target), tgsplit = target.tgsplit, wgp = not target.cumode }
  for _, row in ipairs(DEFAULTED) do
    defaults[row.name] = layout:field(row.name) and (modes[row.default] and 1 or tonumber(row.default) or 0)
    if defaults[row.name] and row.word then
      words[row.word] = words[row.word] | defaults[row.name] << row.bit
    end
  end
  last = layout
  return layout
end

-- Registers ----------------------------------------------------------------------------------------------------------

---How many blocks a count takes, less one, which is how the hardware wants it.
local function blocks(count, granule)
  return count > 0 and (count - 1) // granule or 0
end

---@param has table<string, true>
---@param values table<string, integer>
---@return integer
local function vgpr_granule(has, values)
  local granule = (has.unified_vgprs or values.wavefront_size32 == 1) and 8 or 4
  return has.vgpr_banks and granule * 2 or granule
end

---@param has table<string, true>
---@param values table<string, integer>
---@return integer
local function extra_sgprs(has, values)
  local specials = values.reserve_flat_scratch == 1 and 3 or values.reserve_xnack_mask == 1 and 2 or values.reserve_vcc
  return limits.extra_sgprs(has, specials)
end

-- Encoding -----------------------------------------------------------------------------------------------------------

---Why a number cannot be the value of a field, if it cannot.
---@param row tideasm.DescriptorField
---@param value integer
---@return string?
function descriptor.range_error(row, value)
  if value >> row.width ~= 0 then
    local most = (1 << row.width) - 1
    return (".amdhsa_%s is %d, and must be 0 %s %d"):format(row.name, value, most == 1 and "or" or "to", most)
  end
end

---@alias tideasm.Complain fun(name: string, format: string, ...)

---@param self tideasm.DescriptorLayout
---@param values table<string, integer>
---@param says_wave32 boolean  and does not just default to it
---@param complain tideasm.Complain
local function check_vgprs(self, values, says_wave32, complain)
  local target, vgprs, offset = self.target, values.next_free_vgpr or 0, values.accum_offset
  local shared, own = values.shared_vgpr_count or 0, blocks(vgprs, vgpr_granule(target.has, values))
  if vgprs > most_vgprs(target.has) then
    complain("next_free_vgpr", "a wave of %s has at most %d VGPRs", target.name, most_vgprs(target.has))
  elseif own >> VGPR_BLOCKS.width ~= 0 then
    complain("next_free_vgpr", "in wave64 there are at most %d", vgpr_granule(target.has, values) << VGPR_BLOCKS.width)
  elseif offset and (offset < 4 or offset > 256 or offset % 4 ~= 0) then
    complain("accum_offset", "it must be a multiple of 4 from 4 to 256")
  elseif offset and blocks(offset, 4) > blocks(vgprs, 4) then
    complain("accum_offset", "that lies beyond the %d VGPRs of .amdhsa_next_free_vgpr", vgprs)
  elseif shared > 0 and says_wave32 then
    complain("shared_vgpr_count", "only wave64 shares VGPRs")
  elseif shared * 2 + own > 63 then
    complain("shared_vgpr_count", "beside %d VGPRs of the wave's own there is room for %d", vgprs, (63 - own) // 2)
  end
end

---Returns how many user SGPRs there are.
---@param self tideasm.DescriptorLayout
---@param values table<string, integer>
---@param stated integer?
---@param implied integer  by the fields that turn some on
---@param complain tideasm.Complain
---@return integer
local function count_user_sgprs(self, values, stated, implied, complain)
  local preload, most = values.user_sgpr_kernarg_preload_length or 0, self.target.has.user_sgprs_32 and 32 or 16
  local reach = preload > 0 and 4 * (preload + (values.user_sgpr_kernarg_preload_offset or 0)) or 0
  if preload > most then
    complain("user_sgpr_kernarg_preload_length", "%s preloads at most %d SGPRs", self.target.name, most)
  elseif stated and stated < implied then
    complain("user_sgpr_count", "the user SGPRs that are turned on come to %d", implied)
  elseif implied >> self:field("user_sgpr_count").width ~= 0 then
    complain("user_sgpr_kernarg_preload_length", "that makes %d user SGPRs, which is too many", implied)
  elseif (values.kernarg_size or 0) > 0 and reach > values.kernarg_size then
    complain("kernarg_size", "the preloaded arguments reach to byte %d", reach)
  end
  return stated or implied
end

---@param target tideasm.Target
---@param values table<string, integer>
---@param complain tideasm.Complain
---@return integer
local function sgpr_blocks(target, values, complain)
  local sgprs, extra = values.next_free_sgpr or 0, extra_sgprs(target.has, values)
  if (values.user_sgpr_kernarg_preload_length or 0) > 0 then
    sgprs = math.max(sgprs, values.user_sgpr_count)
  end
  if sgprs > most_sgprs(target, extra) then
    complain("next_free_sgpr", "a wave of %s has at most %d SGPRs of its own", target.name, most_sgprs(target, extra))
  elseif values.reserve_xnack_mask and (values.reserve_xnack_mask == 1) ~= may_replay(target) then
    local mode = target.xnack and "is " .. target.xnack or "does not exist"
    complain("reserve_xnack_mask", "it must follow the target, on which xnack %s; leave it out", mode)
  end
  return target.has.fixed_sgprs and 0 or blocks(target.has.sgpr_init_bug and SGPRS_WITH_INIT_BUG or sgprs + extra, 8)
end

-- Where a field has gone from a target, what took its place.
local ADVICE = {
  enable_private_segment = "; use .amdhsa_system_sgpr_private_segment_wavefront_offset",
  system_sgpr_private_segment_wavefront_offset = "; use .amdhsa_enable_private_segment",
  user_sgpr_private_segment_buffer = ", where the hardware sets scratch memory up",
  user_sgpr_flat_scratch_init = ", where the hardware sets scratch memory up",
}

---Says that a field of other targets is none of this one's.
---@param name string
---@return string
function Layout:absence(name)
  return (".amdhsa_%s does not exist on %s%s"):format(name, self.target.name, ADVICE[name] or "")
end

---Says which of the required fields are not given, if any.
---@param given table<string, any>
---@return string?
function Layout:missing(given)
  local names
  for i = 1, #REQUIRED do
    local row = REQUIRED[i]
    if not given[row.name] and self:field(row.name) then
      names = (names and names .. " and" or "this kernel needs") .. " .amdhsa_" .. row.name
    end
  end
  return names
end

---@param words table<integer, integer>
---@param row { word: integer?, bit: integer, width: integer }
---@param value integer
local function put(words, row, value)
  words[row.word] = words[row.word] & ~((1 << row.width) - 1 << row.bit) | value << row.bit
end

---The bytes, with 0 for the offset of the kernel's code; or nil, what is wrong, and the field at fault.
---@param given table<string, integer>  only fields of this layout, with values that fit them
---@return string? bytes
---@return string? problem
---@return string? name
function Layout:encode(given)
  local defaults, usual, user_sgprs = self.defaults, self.default_words, 0
  local words = { [0] = 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, usual[RSRC3], usual[RSRC1], usual[RSRC2], usual[PROPERTIES] }
  local values = setmetatable({}, { __index = defaults })
  for name, value in next, given do
    local row = value ~= (defaults[name] or 0) and self:field(name)
    if row and row.word then
      put(words, row, value)
      user_sgprs = user_sgprs + (row.sgprs or 0) * value
    end
    values[name] = value
  end

  local problem, culprit = self:missing(given), nil
  local function complain(name, format, ...)
    if not problem then
      problem, culprit = (".amdhsa_%s is %d, but " .. format):format(name, values[name] or 0, ...), name
    end
  end
  check_vgprs(self, values, given.wavefront_size32 == 1, complain)
  values.user_sgpr_count = count_user_sgprs(self, values, given.user_sgpr_count, user_sgprs, complain)
  put(words, VGPR_BLOCKS, blocks(values.next_free_vgpr or 0, vgpr_granule(self.target.has, values)))
  put(words, SGPR_BLOCKS, sgpr_blocks(self.target, values, complain))
  if values.accum_offset then
    put(words, ACCUM_BLOCKS, blocks(values.accum_offset, 4))
  end
  put(words, assert(self:field "user_sgpr_count"), values.user_sgpr_count)
  if problem then
    return nil, problem, culprit
  end
  return ("<I4I4I4c32I4I4I4I4xxxx"):pack(words[0], words[1], words[2], "", table.unpack(words, RSRC3, PROPERTIES))
end

-- Decoding -----------------------------------------------------------------------------------------------------------

---@param bytes string
---@param row { word: integer?, bit: integer, width: integer }
---@return integer
local function get(bytes, row)
  return string.unpack("<I4", bytes, row.word * 4 + 1) >> row.bit & (1 << row.width) - 1
end

---A field that has bits of its own. One that the target lacks is 0.
---@param bytes string
---@param name string
---@return integer
function Layout:get(bytes, name)
  local row = self:field(name)
  return row and get(bytes, row) or 0
end

---@param bytes string
---@return integer
function Layout:wave_size(bytes)
  return (self.target.has.wave32_only or self:get(bytes, "wavefront_size32") == 1) and 32 or 64
end

---How far past the entry a wave starts. Firmware that preloads arguments skips the code that would load them.
---@param bytes string
---@return integer
function Layout:prologue_size(bytes)
  return self.target.has.preload_prologue and self:get(bytes, "user_sgpr_kernarg_preload_length") > 0 and 256 or 0
end

---The registers that the blocks hold. `sgprs` includes the extra ones, and is nil where every wave gets all.
---@param bytes string
---@return { vgprs: integer, granule: integer, shared: integer, accum_offset: integer?, sgprs: integer? }
function Layout:registers(bytes)
  local has = self.target.has
  local granule = vgpr_granule(has, { wavefront_size32 = self:get(bytes, "wavefront_size32") })
  return {
    vgprs = (get(bytes, VGPR_BLOCKS) + 1) * granule,
    granule = granule,
    shared = self:get(bytes, "shared_vgpr_count") * 8,
    accum_offset = has.unified_vgprs and (get(bytes, ACCUM_BLOCKS) + 1) * 4 or nil,
    sgprs = not has.fixed_sgprs and (get(bytes, SGPR_BLOCKS) + 1) * 8 or nil,
  }
end

---The value of every field, with as many registers as the blocks hold; and whether encoding them gives these bytes,
---the offset of the code aside. It does not if a reserved bit is set, for example.
---@param bytes string  64 of them
---@return table<string, integer> values
---@return boolean exact
function Layout:decode(bytes)
  local values, has, given = {}, self.target.has, self:registers(bytes)
  for _, row in ipairs(self:fields()) do
    values[row.name] = row.word and get(bytes, row) or self.defaults[row.name] or 0
  end
  values.next_free_vgpr, values.accum_offset = given.vgprs, given.accum_offset

  local entry = descriptor.ENTRY_OFFSET
  local wanted = bytes:sub(1, entry) .. ("\0"):rep(8) .. bytes:sub(entry + 9)
  local function is_exact()
    local extra = extra_sgprs(has, values)
    local most = most_sgprs(self.target, extra)
    values.next_free_sgpr = given.sgprs and math.min(given.sgprs - extra, most) or most
    return self:encode(values) == wanted
  end
  if is_exact() then
    return values, true
  end
  -- Preloaded arguments may leave no room for the special registers.
  values.reserve_vcc, values.reserve_flat_scratch = 0, values.reserve_flat_scratch and 0
  return values, is_exact()
end

---A whole .amdhsa_kernel block.
---@param name string  of the kernel, as source would write it
---@param values table<string, integer|string>
---@return string
function Layout:text(name, values)
  local lines = { "\t.amdhsa_kernel " .. name }
  for _, row in ipairs(self:fields()) do
    lines[#lines + 1] = values[row.name] and ("\t\t.amdhsa_%s %s"):format(row.name, values[row.name])
  end
  return table.concat(lines, "\n") .. "\n\t.end_amdhsa_kernel\n"
end

return descriptor
