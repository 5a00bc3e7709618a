-- The value, binding, visibility, type and size of symbols; .weakref; .comm, .lcomm and .amdgpu_lds;
-- .ident and .addrsig

local Operands = require "tideasm.directives.operands"
local elf = require "tideasm.object.elf"
local symbols = require "tideasm.object.symbols"

local ASSIGNMENTS = { [".set"] = "variable", [".equ"] = "variable", [".equiv"] = "constant", [".eqv"] = "formula" }

local TYPE_ALIASES = {
  STT_NOTYPE = "notype",
  STT_OBJECT = "object",
  STT_COMMON = "common",
  STT_FUNC = "function",
  STT_GNU_IFUNC = "gnu_indirect_function",
  STT_TLS = "tls_object",
}

---Makes the handler of a directive that takes a list of names.
---@param action fun(unit: tideasm.Unit, name: string, attribute: any)
---@param attribute string?
---@param kind string?  under which the core reads its plain form
---@return tideasm.Handler
local function for_each_name(action, attribute, kind)
  return function(driver, operands)
    if kind and driver.unit.statement:read_directive(kind) then
      return
    end
    local reader = Operands.new(driver.unit, operands, "the names of symbols, with commas between them")
    reader:each(Operands.name, function(name)
      action(driver.unit, name, attribute)
    end)
  end
end

---@type table<string, tideasm.Handler>
local handlers = {
  [".globl"] = for_each_name(symbols.set_binding, "global", "globl"),
  [".weak"] = for_each_name(symbols.set_binding, "weak"),
  [".local"] = for_each_name(symbols.set_binding, "local"),
  [".hidden"] = for_each_name(symbols.set_visibility, "hidden", "hidden"),
  [".protected"] = for_each_name(symbols.set_visibility, "protected", "protected"),
  [".internal"] = for_each_name(symbols.set_visibility, "internal"),
  [".extern"] = function() end, -- whatever is not defined is external
  [".addrsig_sym"] = for_each_name(function(unit, name)
    symbols.list(unit, ".addrsig_sym", name)
  end),
}

for word, kind in pairs(ASSIGNMENTS) do
  handlers[word] = function(driver)
    driver.unit.statement:read_assignment(kind)
  end
end

handlers[".type"] = function(driver, operands)
  if driver.unit.statement:read_directive "type" then
    return
  end
  local reader = Operands.new(driver.unit, operands, ".type NAME, @function or .type NAME, @object")
  local name = reader:name()
  reader:comma()
  local word = reader:take "^[@%%#]?%s*([%w_]+)%s*()" or reader:string()
  local type = TYPE_ALIASES[word] or word
  if not symbols.types[type] then
    reader:fail(("unknown type '%s'; expected @function, @object or @notype"):format(word))
  elseif reader:finish() then
    symbols.set_type(driver.unit, name, type)
  end
end

handlers[".weakref"] = function(driver, operands)
  local reader = Operands.new(driver.unit, operands, ".weakref ALIAS, NAME")
  local alias, target = reader:name(), reader:next():name()
  if reader:finish() and driver.unit.symbols:refer_weakly(alias, target) then
    symbols.list(driver.unit, ".weakref", alias, ", ", symbols.spelling(target))
  end
end

handlers[".size"] = function(driver)
  driver.unit.statement:read_directive "size"
end

handlers[".comm"] = function(driver, operands)
  local reader = Operands.new(driver.unit, operands, ".comm NAME, SIZE or .comm NAME, SIZE, POWER")
  local name, size = reader:name(), reader:next():number_in("the size", 0, math.maxinteger)
  local power = reader:comma() and reader:number_in("the alignment, as a power of two,", 0, 62) or 0
  if reader:finish() then
    symbols.make_common(driver.unit, name, size, power)
  end
end

handlers[".lcomm"] = function(driver, operands)
  local reader = Operands.new(driver.unit, operands, ".lcomm NAME, SIZE; to align it, use .local and .comm")
  local name, size = reader:name(), reader:next():number_in("the size", 0, math.maxinteger)
  if reader:finish() then
    symbols.set_binding(driver.unit, name, "local")
    symbols.make_common(driver.unit, name, size, 0)
  end
end

-- A variable in the LDS, to which a linker gives room.
handlers[".amdgpu_lds"] = function(driver, operands)
  local unit, target = driver.unit, driver.unit:target()
  local reader = Operands.new(unit, operands, ".amdgpu_lds NAME, SIZE or .amdgpu_lds NAME, SIZE, ALIGNMENT")
  local written = reader:take "^([%a_.$][%w_.$?@]*)%s*()" or reader:take '^("[^"]+")%s*()' or reader:fail() or ""
  local size, alignment = reader:next():number(), reader:comma() and reader:number() or 4
  local most = require("tideasm.hsa.limits").of(target).lds * (target.has.wgp_mode and not target.cumode and 2 or 1)
  if not reader:finish() then
    return
  elseif size < 0 or size > most then
    unit:error(("the size is %d, and the LDS of %s holds 0 to %d bytes"):format(size, target.name, most))
  elseif alignment < 1 or alignment >= 1 << 31 or alignment & alignment - 1 ~= 0 then
    unit:error(("the alignment is %d, and must be a power of two below 2^31"):format(alignment))
  elseif unit.symbols:set_common(written:match '^"(.*)"$' or written, size, alignment, elf.SHN_AMDGPU_LDS) then
    unit.listing:add("\t.amdgpu_lds ", written, ", ", size, ", ", alignment, "\n")
  end
end

handlers[".ident"] = function(driver, operands)
  local unit = driver.unit
  local reader = Operands.new(unit, operands, '.ident "TEXT"')
  local text = reader:string()
  if reader:finish() then
    -- The section begins with an empty string.
    local comment = unit.sections:get(".comment", { flags = elf.SHF_MERGE | elf.SHF_STRINGS, entry_size = 1 })
    require("tideasm.object.sections").append(unit, comment, function()
      unit.sections:emit_bytes((unit.sections:position() == 0 and "\0" or "") .. text .. "\0")
    end)
    unit.listing:add("\t.ident\t", operands, "\n")
  end
end

-- Without the table that this asks for, a linker takes every address as significant, which is always safe.
handlers[".addrsig"] = function(driver, operands)
  driver:expect_no_operands(".addrsig", operands)
  driver.unit.listing:add "\t.addrsig\n"
end

handlers[".global"], handlers[".common"] = handlers[".globl"], handlers[".comm"]

return handlers
