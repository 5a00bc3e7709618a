-- tideasm info: the targets, or all about one instruction.

local command = require "tideasm.cli.command"
local core = require "tideasm.core"
local description = require "tideasm.description"
local diagram = require "tideasm.cli.info.diagram"
local effects = require "tideasm.cli.info.effects"
local layouts = require "tideasm.cli.info.layouts"
local simulator = require "tideasm.sim.core"
local suggest = core.suggest
local wording = require "tideasm.cli.info.wording"

local fail, BAD_INPUT = command.fail, command.BAD_INPUT

local WIDTH = 100

local USAGE = [[
usage: tideasm info [OPTIONS] [MNEMONIC]

Shows an instruction's forms, opcodes, operands and bit fields, what it does, and whether it is simulated.
For a matrix product it draws which lane holds each element.
Without a MNEMONIC it lists the targets, or with -mcpu that target's mnemonics.
]]

local ROLES = { read = "read", write = "written", update = "read and written" }

---Prints rows with their columns aligned.
---@param indent string
---@param rows string[][]
local function print_table(indent, rows)
  local widths = {}
  for _, row in ipairs(rows) do
    for i, cell in ipairs(row) do
      widths[i] = math.max(widths[i] or 0, #cell)
    end
  end
  for _, row in ipairs(rows) do
    local line = indent
    for i, cell in ipairs(row) do
      line = line .. cell .. (" "):rep(widths[i] - #cell + 2)
    end
    command.print((line:gsub(" +$", "")))
  end
end

---Prints words after a heading, in as many lines as they need.
---@param heading string
---@param words string[]
local function print_words(heading, words)
  local line = heading
  for i, word in ipairs(words) do
    if i > 1 and #line + 2 + #word > WIDTH then
      command.print(line)
      line = (" "):rep(#heading)
    end
    line = line .. "  " .. word
  end
  command.print(line)
end

---Each processor once, in order, and the other names of each.
---@return tideasm.TargetInfo[], table<string, string[]>
local function processors()
  local targets, other_names = {}, {}
  for _, name in ipairs(core.processors()) do
    local target = assert(description.target(name))
    if target.name == name then
      table.insert(targets, target)
      other_names[name] = {}
    else
      table.insert(other_names[target.name], name)
    end
  end
  return targets, other_names
end

local function print_targets()
  local rows = { { "Processor", "Version", "Wave sizes", "SGPRs", "Has", "Other names" } }
  local targets, other_names = processors()
  for _, target in ipairs(targets) do
    local features, has = target.features, {}
    for _, feature in ipairs { "xnack", "sramecc", "agprs", "true16" } do
      has[#has + 1] = features[feature] and feature or nil
    end
    has[#has + 1] = target.timing and "timing"
    table.insert(rows, {
      target.name,
      ("%d.%d.%d"):format(target.major, target.minor, target.stepping),
      features.wave32_only and "32" or features.wave32 and "32, 64" or "64",
      tostring(target.sgprs),
      table.concat(has, " "),
      table.concat(other_names[target.name], " "),
    })
  end
  print_table("", rows)
end

---One line for each name, format and opcode, with the targets that have it.
---@param forms tideasm.Form[]
---@param chips tideasm.TargetInfo[]
local function print_opcodes(forms, chips)
  local groups, known = {}, {}
  for _, form in ipairs(forms) do
    local key = form.name .. " " .. form.format
    if not known[key] then
      known[key] = { form = form, sets = {} }
      table.insert(groups, known[key])
    end
    local group = known[key]
    group[#group + 1] = not group.sets[form.opcode] and form.opcode or nil
    group.sets[form.opcode] = group.sets[form.opcode] or {}
    for set in pairs(form.sets) do
      group.sets[form.opcode][set] = true
    end
  end
  local rows = { { "Form", "Format", "Opcode", "Targets" } }
  for _, group in ipairs(groups) do
    for i, opcode in ipairs(group) do
      table.insert(rows, {
        i == 1 and group.form.name or "",
        i == 1 and group.form.format or "",
        group.form.op and ("0x%02x"):format(opcode) or "none",
        wording.targets(group.sets[opcode], chips),
      })
    end
  end
  print_table("", rows)
end

---@param form tideasm.Form
---@param target tideasm.TargetInfo
---@param drawn table<string, true> the diagrams so far, none of which is repeated
---@param does tideasm.Semantics
---@param is_simulated boolean
local function print_form(form, target, drawn, does, is_simulated)
  local names, rows, modifiers, required = {}, {}, {}, {}
  for i, slot in ipairs(form.operands) do
    names[i] = slot.name
    rows[i] = { names[i], wording.type(slot), ROLES[slot.role], wording.operand(slot) }
  end
  for _, slot in ipairs(form.implicit) do
    table.insert(rows, { (slot.name:gsub("^src_", "")), "", ROLES[slot.role], "implicit" })
  end
  for _, option in ipairs(form.options) do
    local ways = wording.modifier(option, target)
    if option.required then
      table.insert(required, ways)
    else
      table.move(ways, 1, #ways, #modifiers + 1, modifiers)
    end
  end

  local syntax = table.concat({ form.name, names[1] and table.concat(names, ", ") }, " ")
  local where = ("%s, %d bytes, on %s"):format(form.format, form.size, target.name)
  where = where .. (is_simulated and "; simulated" or "; not simulated")
  command.print(("\n%s%s%s\n"):format(syntax, (" "):rep(math.max(WIDTH - 1 - #syntax - #where, 2)), where))
  print_table("  ", rows)
  for _, ways in ipairs(required) do
    print_words(ways[2] and "  needs one of" or "  needs", ways)
  end
  if modifiers[1] then
    print_words("  modifiers", modifiers)
  end
  if rows[1] or required[1] or modifiers[1] then
    command.print ""
  end
  print_table("  ", effects(does))
  local function draw(lines)
    local picture = table.concat(lines, "\n  ")
    if not drawn[picture] then
      drawn[picture] = true
      command.print("\n  " .. picture)
    end
  end
  for _, side in ipairs(does.matrix and layouts.sides(does.matrix) or {}) do
    draw { layouts.caption(side), table.unpack(layouts.picture(side)) }
  end
  draw(diagram(form, description.fields(form.format, target.name)))
end

---@param mnemonic string
---@param processor string?
---@param attributes table<string, boolean>
local function print_instruction(mnemonic, processor, attributes)
  local forms = description.forms(mnemonic)
  if not forms then
    fail(BAD_INPUT, "unknown instruction '%s'%s", mnemonic, suggest(mnemonic, description.mnemonics(processor)))
  end
  ---@cast forms tideasm.Form[]
  local function has_a_form(target)
    for _, form in ipairs(forms) do
      if wording.is_on(form, target) then
        return true
      end
    end
  end
  local chips, target, sets = {}, processor and description.target(processor, attributes), {}
  for _, chip in ipairs((processors())) do
    if not chip.features.generic then
      table.insert(chips, chip)
      local in_modes = description.target(chip.name, attributes)
      target = not processor and has_a_form(in_modes) and in_modes or target
    end
  end
  if not (target and has_a_form(target)) then
    for _, form in ipairs(forms) do
      for set in pairs(form.sets) do
        sets[set] = true
      end
    end
    if target and not sets[target.set] then
      fail(BAD_INPUT, "%s has no %s; it is on %s", target.name, mnemonic, wording.targets(sets, chips))
    end
    fail(BAD_INPUT, "%s needs another wave size or true16 mode; choose it with -mattr", mnemonic)
  end
  ---@cast target tideasm.TargetInfo
  print_opcodes(forms, chips)
  local drawn = {}
  for _, form in ipairs(forms) do
    if wording.is_on(form, target) then
      local does = description.semantics(form.id, target.name, attributes)
      print_form(form, target, drawn, does, simulator.simulates(target.name, form.id))
    end
  end
end

---@param given table
---@return integer status
local function run(given)
  if given[2] then
    fail(command.BAD_USAGE, "there are two mnemonics, '%s' and '%s'; give one", given[1], given[2])
  end
  -- Making a unit checks the names of the processor and the attributes.
  command.new_unit({ mcpu = given.mcpu or core.processors()[1], mattr = given.mattr }, false)
  local attributes = {}
  for sign, name in table.concat(given.mattr, ","):gmatch "([+-]?)([^,]+)" do
    attributes[name] = sign ~= "-"
  end
  if given[1] then
    print_instruction(given[1], given.mcpu, attributes)
  elseif given.mcpu then
    command.print(table.concat(description.mnemonics(given.mcpu, attributes), "\n"))
  else
    print_targets()
  end
  return command.DONE
end

---@type tideasm.Command
return { usage = USAGE, flags = { command.flags.mcpu, command.flags.mattr }, run = run }
