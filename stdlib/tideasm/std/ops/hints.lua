-- The cache hints of a load or a store: portable ones, which become the bits that LLVM's memory model gives the target,
-- and the target's own modifiers.

local barriers = require "tideasm.std.barriers"
local machine = require "tideasm.std.machine"
local sync = require "tideasm.std.ops.sync"
local fail, features = machine.fail, target.features

local hints = {}

---@class tideasm.std.Policy
---@field modifiers table<string, any>?
---@field before fun()?  the wait that goes before the access
---@field after fun()?

local PORTABLE = { nt = true, volatile = true, coherent = true }
local OWN =
  { glc = true, slc = true, dlc = true, scc = true, sc0 = true, sc1 = true, nv = true, th = true, scope = true }

-- The modifiers of each hint and scope, for a load and then for a store. `workgroup` is for one whose waves may run on
-- several compute units, and `unit` for one that shares a single cache.
-- stylua: ignore
local BITS = features.temporal_hints and {
  nt        = { "th:TH_LOAD_NT",   "th:TH_STORE_NT" },
  volatile  = { "scope:SCOPE_SYS", "scope:SCOPE_SYS" },
  workgroup = { "scope:SCOPE_SE",  "scope:SCOPE_SE" },
  device    = { "scope:SCOPE_DEV", "scope:SCOPE_DEV" },
  system    = { "scope:SCOPE_SYS", "scope:SCOPE_SYS" },
} or features.scope_bits and {
  nt        = { "nt",      "nt" },
  volatile  = { "sc0 sc1", "sc0 sc1" },
  unit      = { "sc0",     "sc0" },
  workgroup = { "sc0",     "sc0" },
  device    = { "sc1",     "sc1" },
  system    = { "sc0 sc1", "sc0 sc1" },
} or features.dlc_skips_mall and {
  nt        = { "slc dlc", "glc slc dlc" },
  volatile  = { "glc dlc", "dlc" },
  workgroup = { "glc" },
  device    = { "glc" },
  system    = { "glc" },
} or features.dlc_skips_l1 and {
  nt        = { "slc", "glc slc" },
  volatile  = { "glc dlc" },
  workgroup = { "glc" },
  device    = { "glc dlc" },
  system    = { "glc dlc" },
} or {
  nt        = { "glc slc", "glc slc" },
  volatile  = { "glc" },
  workgroup = { "glc" },
  device    = { "glc" },
  system    = { "glc" },
}

local SCOPES = { [true] = "device", workgroup = "workgroup", device = "device", agent = "device", system = "system" }

---@param word string  a modifier as text has it
---@return string name
---@return string|true value
local function split(word)
  local name, value = word:match "^([^:]*):(.*)$"
  return name or word, value or true
end

---Takes the hints off the end of an access's operands: a table, or words as text gives them.
---@param name string  of the operation
---@param operands table  as table.pack gives them
---@return table<string, any>
local function take(name, operands)
  local given = {}
  while true do
    local last = operands[operands.n]
    if type(last) == "table" and not getmetatable(last) then
      for key, value in pairs(last) do
        given[key] = value or nil
      end
    elseif type(last) == "string" and not sym[last] or rawequal(last, scc) then -- In text, scc is a register too.
      local key, value = split(type(last) == "string" and last or "scc")
      given[key] = value
    else
      break
    end
    operands.n = operands.n - 1
  end
  for key, value in pairs(given) do
    if not (PORTABLE[key] or OWN[key]) then
      fail("%s takes registers, integers and the hints nt, volatile, coherent or the target's own, not '%s'", name, key)
    elseif key == "coherent" and not SCOPES[value] then
      fail("coherent takes the scope workgroup, device or system, not %s", value)
    elseif key ~= "coherent" and PORTABLE[key] and value ~= true then
      fail("%s is true or false, or in text a bare word, not %s", key, value)
    end
  end
  return given
end

---@param name string  of the operation
---@param access "load"|"store"|"scalar"
---@param operands table  as table.pack gives them; the hints are taken off
---@return tideasm.std.Policy
function hints.policy(name, access, operands)
  local given, modifiers = take(name, operands), {}
  local scope = given.volatile and "volatile" or SCOPES[given.coherent]
  if scope and access == "scalar" then
    fail("the scalar cache is not coherent, so a %s load goes into VGPRs", given.volatile and "volatile" or "coherent")
  end
  local function add(hint)
    for word in (BITS[hint] and BITS[hint][access == "load" and 1 or 2] or ""):gmatch "%S+" do
      local key, value = split(word)
      modifiers[key] = value
    end
  end
  add(scope == "workgroup" and not barriers.spans_units() and "unit" or scope)
  -- Until gfx12 the two share bits, and volatile wins.
  add(given.nt and access ~= "scalar" and (features.temporal_hints or not given.volatile) and "nt")
  for key, value in pairs(given) do
    if OWN[key] and modifiers[key] and modifiers[key] ~= value then
      fail("%s cannot have %s:%s beside a hint that means %s:%s", name, key, value, key, modifiers[key])
    end
    modifiers[key] = OWN[key] and value or modifiers[key]
  end

  local policy = { modifiers = modifiers }
  -- A replay of an earlier access would repeat this one, which others can see.
  if features.replay_mode and (given.volatile or access == "store" and scope and scope ~= "workgroup") then
    function policy.before()
      s_wait_xcnt(0)
    end
  end
  -- Volatile accesses are seen in the order of the program.
  if given.volatile then
    function policy.after()
      sync.wait(access == "load" and "loads" or "stores")
    end
  end
  return policy
end

return hints
