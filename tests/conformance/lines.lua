-- Draws lines from the ISA description: for each form of each row an ordinary line, and that line with one or two
-- of its operands and modifiers changed.
local description = require "isa"
local dsl = require "isa.tools.dsl"
local layout = require "isa.tools.layout"
local values = require "tests.conformance.values"

local derived = setmetatable({}, { __mode = "k" })

-- The forms of a row that exist in the set's modes.
local function forms_of(row, set)
  derived[set] = derived[set] or {}
  local format = select(3, description.standing(row, set))
  local key = ("%p %p"):format(format, row.shape)
  if not derived[set][key] then
    derived[set][key] = {}
    for _, form in ipairs(format.derive(dsl.resolve(row.shape, set), set)) do
      if not (form.modes or ""):find(set.wave_size == 32 and "wave64" or "wave32") then
        table.insert(derived[set][key], form)
      end
    end
  end
  return derived[set][key]
end

-- Every option that the format has on any form, so that lines also try those that this form must refuse.
local function options_of(format, set)
  local options, seen = {}, {}
  for _, row in ipairs(description.rows) do
    for _, form in ipairs(row.format == format and description.standing(row, set) and forms_of(row, set) or {}) do
      for _, option in ipairs(form.options or {}) do
        options[#options + 1] = not seen[option[1]] and values.option(option, 1)[1] or nil
        seen[option[1]] = true
      end
    end
  end
  return options
end

-- The parts of a form's line in order, each with its ordinary text and a pool of others.
local function parts_of(form, fields, set)
  local function width(field)
    return field and #fields:positions(field)
  end
  local parts = {}
  for _, operand in ipairs(form.operands) do
    if not operand.implicit then
      local ordinary = values.ordinary(operand, #parts + 1, set)
      local pool = values.operand(operand, width(operand.field), ordinary, set)
      local joint = (#parts == 0 or operand.no_comma) and " " or ", "
      parts[#parts + 1] = { joint = joint, ordinary = ordinary, pool = pool }
    end
  end
  for _, option in ipairs(form.options or {}) do
    local pool = values.option(option, width(option[2] or option[1]))
    parts[#parts + 1] = { joint = " ", ordinary = option.required and pool[1], pool = pool, is_option = true }
  end
  return parts
end

local function spell(name, parts, changes)
  local line = { name }
  for i, part in ipairs(parts) do
    local text = changes[i] or part.ordinary
    line[#line + 1] = text and part.joint .. text or nil
  end
  return table.concat(line)
end

local function draw(list)
  return list[math.random(#list)]
end

-- A foreign modifier stands alone after the operands, since llvm-mc minds the order of modifiers.
local function variation(name, parts, foreign)
  local changes, roll = {}, math.random(10)
  if roll == 1 and foreign[1] or not parts[1] then
    local operands = {}
    for i, part in ipairs(parts) do
      operands[i] = not part.is_option and part or nil
    end
    return spell(name, operands, changes) .. " " .. (foreign[1] and draw(foreign) or "v0")
  end
  for _ = 1, roll > 8 and 2 or 1 do
    local at = math.random(#parts)
    changes[at] = draw(parts[at].pool)
  end
  return spell(name, parts, changes)
end

---The lines for one instruction set, which has a `wave_size`: of each form the ordinary line under each name and
---suffix, and `samples` others, drawn by math.random.
return function(set, pattern, samples)
  local lines, foreign, prepared = {}, {}, {}
  for _, row in ipairs(description.rows) do
    local opcode, names = description.standing(row, set)
    for _, form in
      ipairs(opcode and (names[1]:find(pattern) or row.format.name:find(pattern)) and forms_of(row, set) or {})
    do
      foreign[row.format] = foreign[row.format] or options_of(row.format, set)
      prepared[form] = prepared[form] or parts_of(form, layout.of(form.format or row.format, set.base), set)
      local parts, suffixed = prepared[form], names[1] .. (form.suffix and "_" .. form.suffix or "")
      for _, name in ipairs { suffixed, table.unpack(names) } do
        lines[#lines + 1] = spell(name, parts, {})
      end
      for i = 1, samples do
        lines[#lines + 1] = variation(i % 3 == 0 and names[1] or suffixed, parts, foreign[row.format])
      end
    end
  end
  for _, family in ipairs(values.families) do
    for _, line in ipairs(family.lines and family.lines(set) or {}) do
      lines[#lines + 1] = line:match("%S+"):find(pattern) and line or nil
    end
  end
  return lines
end
