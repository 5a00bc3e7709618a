-- Holds tideasm against llvm-mc on lines drawn from the ISA description, on one processor of each instruction set.
-- The two must refuse the same lines, and give the others the same bytes.
-- usage: make conformance ARGS='[-cpu=NAME] [-only=LUA_PATTERN] [-samples=N] [-seed=N] [-show=N]'
-- The pattern picks mnemonics, or formats by their names in capitals.
package.path = "lua/?.lua;lua/?/init.lua;" .. package.path
local is_deliberate = require "tests.conformance.deliberate"
local lines_for = require "tests.conformance.lines"
local targets = require "isa.targets"

local settings = { only = "", samples = "12", seed = "1", show = "10" }
for _, argument in ipairs(arg) do
  local name, value = argument:match "^%-(%w+)=(.*)"
  assert(settings[name] or name == "cpu", "unknown argument " .. argument)
  settings[name] = value
end

local TIDEASM = os.getenv "TIDEASM" or "build/tideasm"

-- llvm-mc reports these two modifiers where they do not belong, and then encodes the line all the same.
-- tideasm lists a line before it turns out that its symbol is never defined.
local function is_emitted_anyway(message)
  return message:find "^error: nv is not supported"
    or message:find "^error: scale_offset is not supported"
    or message:find "is never defined"
end

---Starts a tool on the source, and returns a function that waits for its answer to each line: bytes, or an error.
local function start(tool, flags, source, count)
  local out, err = os.tmpname(), os.tmpname()
  local process = assert(io.popen(("%s %s -show-encoding %s >%s 2>%s"):format(tool, flags, source, out, err)))
  return function()
    local _, _, status = process:close()
    local answers, at = {}, 1
    for line in io.lines(err) do
      local number, message = line:match "^[^:]*:(%d+):%d+: (error: .*)"
      answers[tonumber(number) or 0] = message
    end
    for line in io.lines(out) do
      local bytes = line:match "; encoding: %[(.*)%]"
      while bytes and answers[at] and not is_emitted_anyway(answers[at]) do
        at = at + 1
      end
      if bytes then
        answers[at], at = answers[at] or bytes:gsub("0x", ""), at + 1
      end
    end
    os.remove(out)
    os.remove(err)
    assert(status <= 1 and #answers == count, ("%s %s: status %d, on %s"):format(tool, flags, status, source))
    return answers
  end
end

local function agree(line, got, want)
  return got == want or got:find "^error" and want:find "^error" or is_deliberate(line, got, want)
end

-- LLVM 22 has dropped gfx940, so LLVM 19 judges it. What 22 has since changed for its sibling gfx942 holds for it too.
local function judges(cpu, set)
  return set.name == "gfx940" and { "llvm-mc-19 -mcpu=" .. cpu, "llvm-mc-22 -mcpu=gfx942" }
    or { "llvm-mc-22 -mcpu=" .. cpu }
end

local function compare(cpu, set, attribute)
  local wave_size = (attribute == "+wavefrontsize64" or not set.features.wave32) and 64 or 32
  set = setmetatable({ base = set, wave_size = wave_size }, { __index = set })
  math.randomseed(tonumber(settings.seed))
  local lines, source = lines_for(set, settings.only, tonumber(settings.samples)), os.tmpname()
  assert(assert(io.open(source, "w")):write(table.concat(lines, "\n"), "\n")):close()
  local flags, first, second =
    "-triple=amdgcn-amd-amdhsa" .. (attribute and " -mattr=" .. attribute or ""), table.unpack(judges(cpu, set))
  local oracle = start(first, flags, source, #lines)
  local got, want = start(TIDEASM .. " -mcpu=" .. cpu, flags, source, #lines)(), oracle()
  local newer = second and start(second, flags, source, #lines)() or want
  os.remove(source)
  local different = 0
  for i, line in ipairs(lines) do
    if not (agree(line, got[i], want[i]) or agree(line, got[i], newer[i])) then
      different = different + 1
      if different <= tonumber(settings.show) then
        print(("  %s\n      llvm-mc: %s\n      tideasm: %s"):format(line, want[i], got[i]))
      end
    end
  end
  print(("%s%s: %d lines, %d differ"):format(cpu, attribute and " " .. attribute or "", #lines, different))
  return #lines, different
end

-- The modes that change which forms exist, each on the first processors that have it.
local ATTRIBUTES = {
  gfx1010 = { "+wavefrontsize64" },
  gfx1100 = { "+wavefrontsize64", "-real-true16" },
  gfx1200 = { "+wavefrontsize64", "+real-true16" },
  gfx1250 = { "+real-true16" },
}

local done, total, failed = {}, 0, 0
for _, processor in ipairs(targets.processors) do
  if settings.cpu == processor.name or not settings.cpu and not done[processor.set] then
    done[processor.set] = true
    for _, attribute in ipairs { false, table.unpack(ATTRIBUTES[processor.name] or {}) } do
      local count, different = compare(processor.name, targets.set_named[processor.set], attribute)
      total, failed = total + count, failed + different
    end
  end
end
print(("conformance: %d passed, %d failed"):format(total - failed, failed))
os.exit(total > 0 and failed == 0)
