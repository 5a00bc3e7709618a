-- Draws lines from the ISA description: for each form of each row an ordinary line, and that line with one operand
-- or one modifier changed.
local description = require "isa"
local dsl = require "isa.tools.dsl"
local layout = require "isa.tools.layout"
local values = require "tests.conformance.values"

local function text(name, operands, modifiers)
  return (("%s %s %s"):format(name, table.concat(operands, ", "), table.concat(modifiers, " ")):gsub("%s+", " "))
end

-- Every option that the format has on any form, so that lines also try those that this form must refuse.
local function options_of(format, set)
  local options, seen = {}, {}
  for _, row in ipairs(description.rows) do
    if row.format == format and description.standing(row, set) then
      for _, form in ipairs(format.derive(dsl.resolve(row.shape, set), set)) do
        for _, option in ipairs(form.options or {}) do
          options[#options + 1] = not seen[option[1]] and option or nil
          seen[option[1]] = true
        end
      end
    end
  end
  return options
end

local function variations(name, form, fields, foreign)
  local function width(field)
    return field and #fields:positions(field)
  end
  local written, operands, required, own = {}, {}, {}, {}
  for _, operand in ipairs(form.operands) do
    if not operand.implicit then
      written[#written + 1] = operand
      operands[#written] = values.ordinary(operand, #written)
    end
  end
  for _, option in ipairs(form.options or {}) do
    own[option[1]] = true
    required[#required + 1] = option.required and values.option(option, width(option[2] or option[1]))[1] or nil
  end

  local lines = { text(name, operands, required), text(name, { table.unpack(operands, 2) }, required) }
  for i, operand in ipairs(written) do
    for _, value in ipairs(values.operand(operand, width(operand.field))) do
      local changed = { table.unpack(operands) }
      changed[i] = value
      lines[#lines + 1] = text(name, changed, required)
    end
  end
  for _, option in ipairs(form.options or {}) do
    for _, value in ipairs(option.required and {} or values.option(option, width(option[2] or option[1]))) do
      lines[#lines + 1] = text(name, operands, { value, table.unpack(required) })
    end
  end
  for _, option in ipairs(foreign) do
    lines[#lines + 1] = not own[option[1]] and text(name, operands, { values.option(option, 1)[1] }) or nil
  end
  return lines
end

---The lines for one instruction set: of each form the ordinary one and `samples` others, drawn by math.random.
return function(set, pattern, samples)
  local lines, foreign = {}, {}
  for _, row in ipairs(description.rows) do
    local opcode, names = description.standing(row, set)
    if opcode and names[1]:find(pattern) then
      foreign[row.format] = foreign[row.format] or options_of(row.format, set)
      for _, form in ipairs(row.format.derive(dsl.resolve(row.shape, set), set)) do
        local suffix = form.suffix and "_" .. form.suffix or ""
        local all = variations(names[1] .. suffix, form, layout.of(form.format or row.format, set), foreign[row.format])
        for _, name in ipairs(names) do
          lines[#lines + 1] = name .. all[1]:sub(#names[1] + #suffix + 1)
        end
        for i = 2, math.min(#all, samples + 1) do
          local drawn = math.random(i, #all)
          lines[#lines + 1], all[drawn] = all[drawn], all[i]
        end
      end
    end
  end
  return lines
end
