-- The cache policy of loads, stores and atomics, which every memory format has. Until gfx12 it is a few bits; from
-- then on it is a temporal hint and a scope.
local dsl = require "isa.tools.dsl"
local vocabulary = require "isa.tools.vocabulary"

dsl.feature("temporal_hints", { gfx12 = true })
dsl.feature("scope_bits", { gfx94 = true }) -- sc0 and sc1 give a scope, and nt is a bit of its own
dsl.feature("dlc_skips_l1", { gfx10 = true, gfx11 = false })
dsl.feature("dlc_skips_mall", { gfx11 = true, gfx12 = false }) -- the last level of cache

vocabulary.flags "glc slc dlc scc sc0 sc1 nt nv tfe lds"
vocabulary.flag("scale_offset", "scale_offset", 1)

vocabulary.keyword("scope", { syntax = "term", group = "scope" })
vocabulary.group("scope", { { "SCOPE_CU", 0 }, { "SCOPE_SE", 1 }, { "SCOPE_DEV", 2 }, { "SCOPE_SYS", 3 } })

-- A hint's meaning depends on the access, so above its three bits a term says whom it is for, as src/isa/cache.h has
-- it. BYPASS is what hint 3 means at system scope.
local LOAD, STORE, ATOMIC, BYPASS = 0x10, 0x20, 0x30, 0x08
local hints, runs = { { "TH_DEFAULT", 0 } }, {}
for _, family in ipairs {
  { "LOAD", LOAD, { RT = 0, NT = 1, HT = 2, LU = 3, BYPASS = BYPASS | 3, NT_RT = 4, RT_NT = 5, NT_HT = 6 } },
  {
    "STORE",
    STORE,
    { RT = 0, NT = 1, HT = 2, WB = 3, BYPASS = BYPASS | 3, NT_RT = 4, RT_NT = 5, NT_HT = 6, NT_WB = 7 },
  },
  { "ATOMIC", ATOMIC, { RT = 0, RETURN = 1, RT_RETURN = 1, NT = 2, NT_RETURN = 3, CASCADE_RT = 4, CASCADE_NT = 6 } },
} do
  for name, value in pairs(family[3]) do
    table.insert(hints, { "TH_" .. family[1] .. "_" .. name, family[2] | value })
  end
end
table.sort(hints, function(a, b)
  return a[1] < b[1]
end)
for first = 0, ATOMIC, 8 do
  table.insert(runs, { first, first + 7, 0 })
end
vocabulary.group("hint", hints)
vocabulary.keyword("th", { syntax = "hint", group = "hint", values = runs })

-- The options, in the order in which they are printed. gfx94 gives three old bits new names.
local VECTOR = dsl.by {
  gfx6 = { { "glc" }, { "slc" } },
  gfx90a = { { "glc" }, { "slc" }, { "scc" } },
  gfx94 = { { "sc0", "glc" }, { "nt", "slc" }, { "sc1", "scc" } },
  gfx10 = { { "glc" }, { "slc" }, { "dlc" } },
  gfx12 = { { "th" }, { "scope" } },
  gfx125 = { { "th" }, { "scope" }, { "nv" } },
}
local SCALAR = dsl.by { gfx6 = {}, gfx8 = { { "glc" } }, gfx10 = { { "glc" }, { "dlc" } }, gfx12 = VECTOR }

---@class isa.Access
---@field scalar boolean? whether it goes through the scalar cache
---@field scales boolean? whether it takes scale_offset, where the set has that
---@field returns boolean? for an atomic whose operands say so, whether it returns the old value
---@field without string? options that its encoding has no room for

local cache = {}

---Appends the cache policy to a form's options and rules, and returns the form. Its format needs the fields glc, slc,
---dlc and scc, or th, scope, nv and scale_offset, on the sets that have them.
---@param form isa.Form
---@param set isa.Set
---@param kind string which hints it takes: load, store or atomic
---@param access isa.Access?
---@return isa.Form
function cache.policy(form, set, kind, access)
  access = access or {}
  local options, rule = dsl.with(form.options or {}, {}), nil
  if access.scales and dsl.choose({ gfx125 = true }, set) then
    table.insert(options, { "scale_offset" })
  end
  for _, option in ipairs(dsl.resolve(access.scalar and SCALAR or VECTOR, set)) do
    local returns = access.returns and (option[2] or option[1]) == "glc"
    if not (access.without or ""):find(option[1]) then
      table.insert(options, returns and dsl.with(option, { required = true }) or option)
    end
  end
  if set.features.temporal_hints then
    rule = kind .. "_hint" .. (access.returns and " hint_returns" or "")
  elseif access.returns == false then
    rule = "returns_nothing"
  end
  form.options, form.rules = options, rule and (form.rules or "") .. " " .. rule or form.rules
  return form
end

return cache
