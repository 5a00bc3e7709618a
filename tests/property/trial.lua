-- Holds one random kernel against the model, and reduces one that fails.

local generate = require "tests.property.generate"
local model = require "tests.property.model"
local Scope = require "tests.property.scope"
local sim = require "tideasm.sim"
local tideasm = require "tideasm"

local trial = {}

---@class tests.PropertyTarget
---@field name string
---@field cpu string
---@field wave_size integer
---@field attributes string[]
---@field has_fi boolean  its DPP can read lanes that are off
---@field has_halves boolean  as operands; the others have SDWA
---@field has_duals boolean
---@field has_accum_offset boolean

---@type tests.PropertyTarget[]
trial.targets = {}
for cpu in ("gfx803 gfx900 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1201 gfx1250"):gmatch "%S+" do
  local major = tonumber(cpu:match "^gfx(%d+)..$")
  for wave_size = major >= 10 and 32 or 64, cpu == "gfx1250" and 32 or 64, 32 do
    table.insert(trial.targets, {
      name = ("%s in wave%d"):format(cpu, wave_size),
      cpu = cpu,
      wave_size = wave_size,
      attributes = { "+wavefrontsize" .. wave_size, major >= 11 and "+real-true16" or nil },
      has_fi = major >= 10,
      has_halves = major >= 11,
      has_duals = major >= 11 and wave_size == 32,
      has_accum_offset = major == 9 and cpu ~= "gfx900",
    })
  end
end

local KERNEL = [[
local std = require "tideasm.std"
std.kernel({ name = "NAME", group_size = GROUP_SIZE, args = { "input: *u32", "output: *u32" } }, function(k)
BODY
end)
]]

local BARE = [[
local std = require "tideasm.std"
local k = { item_id_x = std.fix("id", v[0]), input = std.fix("input", s(4, 5)), output = std.fix("output", s(6, 7)) }
align(256)
local entry = place(label "NAME")
BEGIN
std.load(s(4, 7), s(0, 1))
BODY
s_endpgm()
END
local vgprs = sym[".amdgcn.next_free_vgpr"]
section ".rodata"
align(64)
descriptor(entry, {
  kernarg_size = 16, user_sgpr_kernarg_segment_ptr = true, user_sgpr_count = 15, accum_offset = ACCUM_OFFSET,
  next_free_vgpr = vgprs, next_free_sgpr = sym[".amdgcn.next_free_sgpr"],
})
]]

local function source_of(kernel, lines)
  local body = "  " .. table.concat(lines, "\n  ")
  return (kernel.is_bare and BARE or KERNEL):gsub("%u[%u_]+", {
    NAME = kernel.name,
    BODY = body,
    GROUP_SIZE = kernel.group_size,
    BEGIN = kernel.is_mended and "emit(std.mend(std.capture(function()" or "do",
    END = kernel.is_mended and "end)))" or "end",
    ACCUM_OFFSET = kernel.target.has_accum_offset and "(vgprs + 3) // 4 * 4" or "nil",
  })
end

---Bare code that is not mended has no waits.
local function warnings_of(kernel)
  return kernel.is_bare and not kernel.is_mended and { "error" } or { "all", "extra", "error" }
end

---The code object of a source, for the target of a kernel.
local function build(kernel, source)
  local target = kernel.target
  local options = { cpu = target.cpu, attributes = target.attributes, warnings = warnings_of(kernel), listing = false }
  return tideasm.new(options):script(source, "kernel.lua"):output "hsaco"
end

local INPUT = {}
math.randomseed(0)
for index = 1, 4 * 128 * Scope.INPUT_ROWS do
  INPUT[index] = math.random(0, 0xffffffff)
end

local function simulate(kernel, lines, code)
  code = code or build(kernel, source_of(kernel, lines))
  local output = sim.buffer("u32", 4 * kernel.group_size * kernel.rows + 1)
  local args = { sim.buffer("u32", INPUT), output }
  local unchecked = kernel.is_bare and not kernel.is_mended
  sim.run {
    code = code,
    kernel = kernel.name,
    group_size = kernel.group_size,
    args = args,
    max_steps = 100000,
    unchecked = unchecked,
  }
  return output:list()
end

---@param code string?  a code object that has the kernel already
---@return string? fault
---@return integer? words  that the model has given a value for
local function judge(kernel, lines, code)
  local is_sound, wanted = pcall(model, table.concat(lines, "\n"), kernel.target.wave_size, kernel.group_size, INPUT)
  if not is_sound then
    return "the model refuses it: " .. wanted
  end
  local has_run, found = pcall(simulate, kernel, lines, code)
  if not has_run then
    return found:match "error: [^\n]*" or (found:gsub("^%S+:%d+: ", ""))
  end
  local words, row_size = 0, 4 * kernel.group_size
  for index, word in ipairs(found) do
    words = words + (wanted[index] and 1 or 0)
    if wanted[index] ~= false and word ~= (wanted[index] or 0) then
      local at, format = index - 1, "a result is wrong: the store at %d gives %#x for word %d of work-item %d, not %#x"
      return format:format(at // row_size * row_size * 4, word, at % 4, at % row_size // 4, wanted[index] or 0)
    end
  end
  return nil, words
end

---The lines without one and the block that it opens; and, if it opens one, with only what is in that block.
local function cuts(lines, first)
  local indent, last = lines[first]:match "^ *", first
  while lines[last]:find "function%(%)$" do
    repeat
      last = last + 1
    until lines[last]:match "^ *" == indent
  end
  local without, opened = table.move(lines, 1, first - 1, 1, {}), table.move(lines, 1, first - 1, 1, {})
  for index = first + 1, #lines do
    without[#without + 1] = index > last and lines[index] or nil
    opened[#opened + 1] = index > last and lines[index] or lines[index]:match("^  (" .. indent .. ".*)")
  end
  return { without, last > first and opened or nil }
end

---Takes statements away for as long as the fault stays of its kind. Those with a variable that it names all stay, as an
---error about the variable would be right without them.
local function reduce(kernel, fault)
  local lines, name = kernel.lines, fault:match "'(%l%d+)'"
  local function mentions(list)
    return name and select(2, table.concat(list, " "):gsub(name .. "%D", ""))
  end
  local function kind(text)
    return text and text:gsub("0x%x+", ""):gsub("[%d%p]", ""):sub(1, 24)
  end
  repeat
    local count = #lines
    for index = count, 1, -1 do
      for _, cut in ipairs(lines[index]:find "^ *end" and {} or cuts(lines, index)) do
        local other = mentions(cut) == mentions(lines) and judge(kernel, cut) or nil
        if kind(other) == kind(fault) then
          lines, fault = cut, other
          break
        end
      end
      collectgarbage() -- the collector cannot see how much a unit holds
    end
  until #lines == count
  return lines, fault
end

---The seeds take the targets in turn.
local function kernel_of(seed)
  return generate(seed, trial.targets[seed % #trial.targets + 1])
end

-- Loading the stdlib into a unit costs as much as building a kernel, so this many share one.
local BATCH = 10

---@param kernels tests.RandomKernel[]  for one target
local function run_together(kernels, on_result)
  local sources, faults, counts, is_explained = {}, {}, {}, false
  for index, kernel in ipairs(kernels) do
    sources[index] = "do " .. source_of(kernel, kernel.lines) .. "end"
  end
  local is_built, code = pcall(build, kernels[1], table.concat(sources, "\n"))
  for index, kernel in ipairs(kernels) do
    faults[index], counts[index] = judge(kernel, kernel.lines, is_built and code or nil)
    is_explained = is_explained or faults[index] ~= nil
  end
  faults[1] = faults[1] or not (is_built or is_explained) and "only in one unit with the next: " .. code or nil
  for index, kernel in ipairs(kernels) do
    on_result(kernel, faults[index], counts[index])
  end
  collectgarbage() -- the collector cannot see how much a unit holds
end

---Calls a function for the kernel of each seed, with its fault, or else with the number of words that were compared.
---@param on_result fun(kernel: tests.RandomKernel, fault: string?, words: integer?)
function trial.run(first, last, on_result)
  local stride = #trial.targets
  for start = first, last, stride * BATCH do
    for lead = start, math.min(start + stride - 1, last) do
      local batch = {}
      for seed = lead, math.min(start + stride * BATCH - 1, last), stride do
        local kernel = kernel_of(seed)
        if kernel.is_bare then
          on_result(kernel, judge(kernel, kernel.lines))
        else
          batch[#batch + 1] = kernel
        end
      end
      if batch[1] then
        run_together(batch, on_result)
      end
    end
  end
end

---A generator for `tideasm`, with the seed, the fault and the command in comments. A kernel that fails is reduced.
---@param seed integer
---@return string
function trial.report(seed)
  local kernel = kernel_of(seed)
  local target, lines, fault = kernel.target, kernel.lines, judge(kernel, kernel.lines)
  if fault then
    lines, fault = reduce(kernel, fault)
  end
  fault = (fault or "in a unit of its own it agrees with the model"):gsub("%s*\n%s*", ": ")
  local attributes, warnings = table.concat(target.attributes, ","), table.concat(warnings_of(kernel), " -W")
  return ("-- seed %d, %s, %d work-items: %s\n"):format(seed, target.name, kernel.group_size, fault)
    .. ("-- tideasm -mcpu=%s -mattr=%s -W%s kernel.lua\n"):format(target.cpu, attributes, warnings)
    .. source_of(kernel, lines)
end

return trial
