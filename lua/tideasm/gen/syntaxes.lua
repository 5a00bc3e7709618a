-- The values of each syntax that is more than a number, such as hwreg(...). The first of each is an ordinary one. Names
-- come from the description, and those of other targets are among them, to be refused.

local description = require "tideasm.description"

local syntaxes = {}

---@alias tideasm.gen.Listing fun(catalog: tideasm.gen.Catalog, list: string[])  adds values to the list

---Each name of a group in each of the templates: first those that the target has.
---@param group string
---@param ... string
---@return tideasm.gen.Listing
local function named(group, ...)
  local templates = { ... }
  return function(catalog, list)
    for _, exists in ipairs { true, false } do
      for _, term in ipairs(description.terms(group)) do
        for _, template in ipairs(catalog:has(term) == exists and templates or {}) do
          list[#list + 1] = template:format(term.name)
        end
      end
    end
  end
end

---Each counter at its least, at its greatest and past that; and then all of them at once.
---@param group string
---@return tideasm.gen.Listing
local function counters(group)
  return function(catalog, list)
    local all = {}
    for _, counter in ipairs(description.terms(group)) do
      for _, count in ipairs(catalog:has(counter) and { 0, counter.most, counter.most + 1 } or {}) do
        list[#list + 1] = ("%s(%d)"):format(counter.name, count)
      end
      all[#all + 1] = catalog:has(counter) and ("%s(%d)"):format(counter.name, counter.most // 2) or nil
    end
    list[#list + 1] = table.concat(all, " ")
    list[#list + 1] = table.concat(all, " & ")
  end
end

-- stylua: ignore
---@type table<string, (string|tideasm.gen.Listing)[]>
local VALUES = {
  attribute = { "attr3.y", "attr0.x", "attr32.w", "attr33.x", "attr1.q", "attr1" },
  buffer_format = {
    named("data_format", "[%s]", "[%s,BUF_NUM_FORMAT_UINT]"),
    named("number_format", "[%s]", "[BUF_DATA_FORMAT_32,%s]"),
    named("unified_format", "[%s]"),
  },
  delay = {
    named("instid", "instid0(%s)", "instid0(VALU_DEP_1) | instskip(NEXT) | instid1(%s)"),
    named("instskip", "instskip(%s)"),
  },
  depctr = { counters "depctr" },
  dim = { named("dim", "SQ_RSRC_IMG_%s"), "2D", "4D" },
  dmask = { "0x1", "0x0", "0x2", "0x3", "0x7", "0x8", "0xf", "0x10" },
  eight_lanes = { "[7,6,5,4,3,2,1,0]", "[0,0,0,0,0,0,0,0]", "[7,7,7,7,7,7,7,7]", "[0,1,2,3,4,5,6,8]", "[0,1,2,3]" },
  export_target = { named("export_target", "%s") },
  gpr_idx = { named("gpr_idx", "gpr_idx(%s)"), "gpr_idx()", "gpr_idx(SRC0,SRC1,SRC2,DST)", "gpr_idx(DST,DST)" },
  hwreg = {
    "hwreg(HW_REG_MODE, 2, 3)", named("hwreg", "hwreg(%s)"),
    "hwreg(0, 0, 1)", "hwreg(63, 31, 32)", "hwreg(64)", "hwreg(1, 32, 1)", "hwreg(1, 0, 0)", "hwreg(1, 0, 33)",
    "{id: 2, offset: 1, size: 3}",
  },
  parameter = { named("parameter", "%s"), "p1" },
  quad_lanes = { "[3,2,1,0]", "[0,0,0,0]", "[3,3,3,3]", "[0,1,2,4]", "[0,1,2]" },
  sendmsg = {
    named("message", "sendmsg(%s)", "sendmsg(%s, 0)"),
    named("gs_op", "sendmsg(MSG_GS, %s)", "sendmsg(MSG_GS_DONE, %s, 3)"),
    named("sysmsg_op", "sendmsg(MSG_SYSMSG, %s)"),
    "sendmsg(0)", "sendmsg(15, 7)", "sendmsg(16)", "sendmsg(256)", "sendmsg(1, 8)", "sendmsg(1, 1, 4)",
  },
  swizzle = {
    "swizzle(QUAD_PERM,0,1,2,3)", "swizzle(QUAD_PERM,0,1,2,4)", 'swizzle(BITMASK_PERM,"01pip")',
    "swizzle(BROADCAST,2,0)", "swizzle(BROADCAST,32,31)", "swizzle(BROADCAST,8,8)", "swizzle(SWAP,1)",
    "swizzle(SWAP,16)", "swizzle(SWAP,3)", "swizzle(REVERSE,2)", "swizzle(REVERSE,32)", "swizzle(FFT,0)",
    "swizzle(FFT,31)", "swizzle(ROTATE,0,0)", "swizzle(ROTATE,1,31)", "swizzle(ROTATE,2,0)",
  },
  waitcnt = { counters "waitcnt", "vmcnt_sat(99)" },
}

---@param catalog tideasm.gen.Catalog
---@param syntax string
---@return string[]
local function expand(catalog, syntax)
  local list = {}
  for _, value in ipairs(VALUES[syntax]) do
    if type(value) == "string" then
      list[#list + 1] = value
    else
      value(catalog, list)
    end
  end
  return list
end

---@param catalog tideasm.gen.Catalog
---@param syntax string?
---@return string[]  empty for a syntax that has only numbers
function syntaxes.of(catalog, syntax)
  return VALUES[syntax] and catalog:once(syntax, expand, syntax) or {}
end

return syntaxes
