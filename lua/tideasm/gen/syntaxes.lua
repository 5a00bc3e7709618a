-- The values of each syntax that is more than a number, such as hwreg(...). The first of each is an ordinary one. Names
-- come from the description, and those of other targets are among them, to be refused.

local description = require "tideasm.description"

local syntaxes = {}

---Each name of a group in each of the templates: first those that the target has.
---@param catalog tideasm.gen.Catalog
---@param group string
---@param ... string
---@return string[]
local function named(catalog, group, ...)
  local list = {}
  for _, exists in ipairs { true, false } do
    for _, term in ipairs(description.terms(group)) do
      for _, template in ipairs(catalog:has(term) == exists and { ... } or {}) do
        list[#list + 1] = template:format(term.name)
      end
    end
  end
  return list
end

---Each counter at its least, at its greatest and past that; and then all of them at once.
---@param catalog tideasm.gen.Catalog
---@param group string
---@return string[]
local function counters(catalog, group)
  local list, all = {}, {}
  for _, counter in ipairs(description.terms(group)) do
    for _, count in ipairs(catalog:has(counter) and { 0, counter.most, counter.most + 1 } or {}) do
      list[#list + 1] = ("%s(%d)"):format(counter.name, count)
    end
    all[#all + 1] = catalog:has(counter) and ("%s(%d)"):format(counter.name, counter.most // 2) or nil
  end
  list[#list + 1] = table.concat(all, " ")
  list[#list + 1] = table.concat(all, " & ")
  return list
end

---@param ... string[]
---@return string[]
local function joined(...)
  local all = {}
  for _, list in ipairs { ... } do
    table.move(list, 1, #list, #all + 1, all)
  end
  return all
end

---@type table<string, string[]|fun(catalog: tideasm.gen.Catalog): string[]>
local VALUES = {
  attribute = { "attr3.y", "attr0.x", "attr32.w", "attr33.x", "attr1.q", "attr1" },
  dmask = { "0x1", "0x0", "0x2", "0x3", "0x7", "0x8", "0xf", "0x10" },
  eight_lanes = { "[7,6,5,4,3,2,1,0]", "[0,0,0,0,0,0,0,0]", "[7,7,7,7,7,7,7,7]", "[0,1,2,3,4,5,6,8]", "[0,1,2,3]" },
  quad_lanes = { "[3,2,1,0]", "[0,0,0,0]", "[3,3,3,3]", "[0,1,2,4]", "[0,1,2]" },
  -- stylua: ignore
  swizzle = {
    "swizzle(QUAD_PERM,0,1,2,3)", "swizzle(QUAD_PERM,0,1,2,4)", 'swizzle(BITMASK_PERM,"01pip")',
    "swizzle(BROADCAST,2,0)", "swizzle(BROADCAST,32,31)", "swizzle(BROADCAST,8,8)", "swizzle(SWAP,1)",
    "swizzle(SWAP,16)", "swizzle(SWAP,3)", "swizzle(REVERSE,2)", "swizzle(REVERSE,32)", "swizzle(FFT,0)",
    "swizzle(FFT,31)", "swizzle(ROTATE,0,0)", "swizzle(ROTATE,1,31)", "swizzle(ROTATE,2,0)",
  },
}

function VALUES.buffer_format(catalog)
  return joined(
    named(catalog, "data_format", "[%s]", "[%s,BUF_NUM_FORMAT_UINT]"),
    named(catalog, "number_format", "[%s]", "[BUF_DATA_FORMAT_32,%s]"),
    named(catalog, "unified_format", "[%s]")
  )
end

function VALUES.delay(catalog)
  return joined(
    named(catalog, "instid", "instid0(%s)", "instid0(VALU_DEP_1) | instskip(NEXT) | instid1(%s)"),
    named(catalog, "instskip", "instskip(%s)")
  )
end

function VALUES.depctr(catalog)
  return counters(catalog, "depctr")
end

function VALUES.dim(catalog)
  return joined(named(catalog, "dim", "SQ_RSRC_IMG_%s"), { "2D", "4D" })
end

function VALUES.export_target(catalog)
  return named(catalog, "export_target", "%s")
end

function VALUES.gpr_idx(catalog)
  local several = { "gpr_idx()", "gpr_idx(SRC0,SRC1,SRC2,DST)", "gpr_idx(DST,DST)" }
  return joined(named(catalog, "gpr_idx", "gpr_idx(%s)"), several)
end

function VALUES.hwreg(catalog)
  -- stylua: ignore
  return joined({ "hwreg(HW_REG_MODE, 2, 3)" }, named(catalog, "hwreg", "hwreg(%s)"), {
    "hwreg(0, 0, 1)", "hwreg(63, 31, 32)", "hwreg(64)", "hwreg(1, 32, 1)", "hwreg(1, 0, 0)", "hwreg(1, 0, 33)",
    "{id: 2, offset: 1, size: 3}",
  })
end

function VALUES.parameter(catalog)
  return joined(named(catalog, "parameter", "%s"), { "p1" })
end

function VALUES.sendmsg(catalog)
  return joined(
    named(catalog, "message", "sendmsg(%s)", "sendmsg(%s, 0)"),
    named(catalog, "gs_op", "sendmsg(MSG_GS, %s)", "sendmsg(MSG_GS_DONE, %s, 3)"),
    named(catalog, "sysmsg_op", "sendmsg(MSG_SYSMSG, %s)"),
    { "sendmsg(0)", "sendmsg(15, 7)", "sendmsg(16)", "sendmsg(256)", "sendmsg(1, 8)", "sendmsg(1, 1, 4)" }
  )
end

function VALUES.waitcnt(catalog)
  return joined(counters(catalog, "waitcnt"), { "vmcnt_sat(99)" })
end

---@param catalog tideasm.gen.Catalog
---@param syntax string?
---@return string[]  empty for a syntax that has only numbers
function syntaxes.of(catalog, syntax)
  local values = VALUES[syntax] or {}
  return type(values) == "function" and catalog:once(syntax, values) or values --[[@as string[] ]]
end

return syntaxes
