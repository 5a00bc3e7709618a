-- Has `tideasm gen` write programs. llvm-mc must make the same code of each source, the checker must pass each
-- code object, and the simulator must give each JSON's answer. It then counts the instructions that have run.
--
--   lua5.4 tests/conformance/programs.lua [-cpu=gfx900,gfx1100] [-count=N] [-share=PERCENT]

require "tideasm"

local command = require "tests.support.command"
local description = require "tideasm.description"
local image = require "tests.support.image"
local json = require "tideasm.json"
local library = require "tideasm.cli.library"
local sim = require "tideasm.sim"
local simulator = require "tideasm.sim.core"
local sorted_keys = require "tideasm.sorted_keys"

local settings =
  require "tests.conformance.settings" { cpu = "gfx900,gfx942,gfx950,gfx1100,gfx1201", count = 1000, share = 95 }

local UNINITIALIZED = 0x7ffbffad

local GENERATE = [[
set -e
tideasm gen -mcpu=$cpu -kind=programs -random=$count -o .
for source in *.s; do llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=$cpu -filetype=obj $source -o ${source%.s}.o; done
]]

-- For each printed name, the instruction; and the set of those that are simulated.
local function rows_of(cpu)
  local set, row_of, simulated = description.target(cpu).set, {}, {}
  for _, mnemonic in ipairs(description.mnemonics(cpu)) do
    for _, form in ipairs(description.forms(mnemonic) or {}) do
      if form.sets[set] and simulator.simulates(cpu, form.id) then
        row_of[form.name], simulated[form.row] = form.row, true
      end
    end
  end
  return row_of, simulated
end

local function problem_of(files, name, has_run)
  local program, code = assert(json.decode(files[name .. ".json"])), files[name .. ".hsaco"]
  local output = sim.buffer("u32", program.output)
  local function trace(wave)
    for mnemonic in (":: " .. wave.text):gmatch ":: (%S+)" do
      has_run[mnemonic] = true
    end
  end
  sim.run { code = code, args = { sim.buffer("u32", program.input), output }, trace = trace }
  for index, dword in ipairs(output:list()) do
    if dword ~= program.expected[index] or dword == UNINITIALIZED then
      return ("dword %d of the output is 0x%x"):format(index - 1, dword)
    end
  end
  local ours, theirs = image.read(code).sections[".text"], image.read(files[name .. ".o"]).sections[".text"]
  local report = library.run("check", { "-Wextra" }, code).report
  return ours.bytes ~= theirs.bytes and "llvm-mc makes other code" or report ~= "" and report or nil
end

local has_failed = false
for cpu in settings.cpu:gmatch "[^,]+" do
  local run = command.shell(("cpu=%s count=%s\n%s"):format(cpu, settings.count, GENERATE))
  assert(run.status == 0 and run.stderr == "", run.stderr)
  local has_run, sound = {}, 0
  for seed = 1, settings.count do
    local problem = problem_of(run.files, cpu .. "-" .. seed, has_run)
    sound = sound + (problem and 0 or 1)
    io.write(problem and ("%s-%d: %s\n"):format(cpu, seed, problem) or "")
  end
  local row_of, left = rows_of(cpu)
  local all = #sorted_keys(left)
  for mnemonic in pairs(has_run) do
    left[row_of[mnemonic] or mnemonic] = nil
  end
  left = sorted_keys(left)
  local share = 100 * (all - #left) / all
  local format = "%s: %d of %s programs are sound, and run %d of %d instructions (%.1f%%)"
  print(format:format(cpu, sound, settings.count, all - #left, all, share))
  io.write(settings.share > 0 and "  not run: " .. table.concat(left, " ") .. "\n" or "")
  has_failed = has_failed or sound < settings.count or share < settings.share
end
os.exit(not has_failed)
