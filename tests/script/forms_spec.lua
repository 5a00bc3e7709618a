-- Calls against text, on lines that are drawn from every row and form of the ISA description.
package.path = "lua/?.lua;lua/?/init.lua;" .. package.path
local command = require "tests.support.command"
local installed = require "tests.support.installed"
local targets = require "isa.targets"

-- Where there are also lines with odd operands and modifiers, and how many.
local VARIED = { gfx900 = 2000, gfx1100 = 3000, gfx1250 = 3000 }

-- Prints the ordinary line of each form under each of its mnemonics, and random lines, some of them dual.
local LINES = [[
  local gen, cpu, random = require "tideasm.gen", %q, %d
  local dual = {}
  for form in gen.forms { cpu = cpu } do
    for _, mnemonic in ipairs(form.mnemonics) do
      print(mnemonic .. form.line():sub(#form.name + 1))
    end
    dual[1] = form.half and "v_dual_*" or dual[1]
  end
  for case in gen.encodings { cpu = cpu, random = random, disputed = true } do
    print(case.text)
  end
  for case in gen.encodings { cpu = cpu, match = dual, random = dual[1] and 200 or 0, disputed = true } do
    print(case.text)
  end
]]

local function lines_for(cpu)
  local lines = {}
  for line in installed.lua(LINES:format(cpu, VARIED[cpu] or 0)):gmatch "[^\n]+" do
    lines[#lines + 1] = line
  end
  return lines
end

local SPECIALS = { vcc = true, vcc_lo = true, exec = true, exec_lo = true, m0 = true, off = true }

local function register(text)
  local file, first, last = text:match "^([vsa])%[(%d+):(%d+)%]$"
  if file then
    return tonumber(last) < 100 and ("%s(%s, %s)"):format(file, first, last) or nil
  end
  return SPECIALS[text] and text or text:find "^[vsa]%d%d?$" and text:gsub("%d+", "[%0]") or nil
end

local function integer(text)
  return (text:find "^%-?[1-9]%d*$" or text:find "^0x%x+$" or text == "0") and text or nil
end

local function list(text, item)
  local items = {}
  for part in (text:match "^%[(.*)%]$" or ""):gmatch "[^, ]+" do
    items[#items + 1] = item(part) or ("%q"):format(part)
  end
  return items[1] and "{" .. table.concat(items, ",") .. "}"
end

-- A register with its modifiers, as Lua writes it.
local function source(text)
  for pattern, spelling in pairs { ["^%-(.+)"] = "-%s", ["^|(.+)|$"] = "abs(%s)", ["^sext%((.+)%)$"] = "sext(%s)" } do
    local inner = text:match(pattern)
    if inner then
      return source(inner) and spelling:format(source(inner))
    end
  end
  local whole, half = text:match "^(v%d%d?)(%.[lh])$"
  return whole and register(whole) .. half or register(text)
end

-- A Lua integer is refused for a float operand, so where there may be one, a number stays text.
local function operand(text, name)
  local registers = list(text, register)
  return source(text)
    or registers and not registers:find '"' and registers
    or not name:find "f%d" and not name:find "^v_[^_]*mad" and integer(text)
    or ("%q"):format(text)
end

local function call(line)
  local x, y = line:match "^(.-) :: (.*)"
  if x then
    return ("dual(%s, %s)"):format(call(x), call(y))
  end
  local name, rest = line:match "^(%S+)(.*)"
  if name:find "^s_wait" and rest ~= "" or name == "s_delay_alu" or rest:find " [-+&|*] " then
    return ("%s(%q)"):format(name, rest)
  end
  local function hide(group)
    return (group:gsub(" ", "\1"))
  end
  local arguments, modifiers = {}, {}
  for word, comma in rest:gsub("%b()", hide):gsub("%b[]", hide):gsub(", ", "\2 "):gmatch "([^ \2]+)(\2?)" do
    word = word:gsub("\1", " ")
    local key, value = word:match "^([%w_]+):(.*)"
    local is_due = arguments.is_due ~= false
      or name == "exp" and #arguments == 1
      or name == "export" and #arguments == 1
    if key then
      modifiers[#modifiers + 1] = key .. "=" .. (integer(value) or list(value, integer) or ("%q"):format(value))
    elseif word:find "^%a[%w_]*$" and (not is_due or #arguments == 0 and (word == "gds" or word == "glc")) then
      modifiers[#modifiers + 1] = word .. "=true"
    else
      arguments[#arguments + 1] = operand(word, name)
    end
    arguments.is_due = comma ~= ""
  end
  arguments[#arguments + 1] = modifiers[1] and "{" .. table.concat(modifiers, ",") .. "}"
  return ("%s(%s)"):format(name, table.concat(arguments, ","))
end

-- The lines that assemble on the processor.
local function accepted(lines, flags)
  local run = command.run(flags .. " in.s", { ["in.s"] = table.concat(lines, "\n") })
  local refused, good = {}, {}
  for number in run.stderr:gmatch "in%.s:(%d+):%d+: error" do
    refused[tonumber(number)] = true
  end
  for i, line in ipairs(lines) do
    good[#good + 1] = not refused[i] and line or nil
  end
  return good
end

describe("a call", function()
  local done, seen = {}, {}

  -- Which bytes a line gets is the encoder's matter, so each is tried only on the first processor that takes it.
  local function unseen(lines)
    local new, drawn = {}, {}
    for _, line in ipairs(lines) do
      new[#new + 1] = not seen[line] and not drawn[line] and line or nil
      drawn[line] = true
    end
    return new
  end

  local function compare(processor)
    local flags = "-w -filetype=bin -mcpu=" .. processor.name
    local lines, calls = accepted(unseen(lines_for(processor.name)), flags), {}
    for i, line in ipairs(lines) do
      calls[i], seen[line] = call(line), true
    end
    local files = { ["in.s"] = table.concat(lines, "\n"), ["in.lua"] = table.concat(calls, "\n") }
    local run = command.shell(("tideasm %s in.s -o a && tideasm %s in.lua -o b && cmp a b"):format(flags, flags), files)
    assert.equal("", run.stderr:sub(1, 700) .. run.stdout, processor.name)
    assert.is_true(#run.files.b >= 4 * #lines)
    return #lines
  end

  it("gives the bytes of its text, for every row and form", function()
    local count = 0
    for _, processor in ipairs(targets.processors) do
      count = count + (done[processor.set] and 0 or compare(processor))
      done[processor.set] = true
    end
    assert.is_true(count > 10000)
  end)
end)
