-- Repeats of a finding within a kernel or a function fold into the first, with a count.

local bisect = require "tideasm.check.bisect"
local elf = require "tideasm.object.elf"
local kernels = require "tideasm.check.kernels"

local repeats = {}

---A kernel or a function. It reaches to the next one.
---@class tideasm.check.Owner
---@field name string
---@field offset integer
---@field is_kernel boolean
---@field rank integer  a kernel names a place better than a function does

---@param file tideasm.ElfFile
---@param found tideasm.check.Kernel[]
---@return table<integer, tideasm.check.Owner[]>  by section, in order
function repeats.owners(file, found)
  local owners = {}
  local function add(section, name, offset, is_kernel)
    owners[section] = owners[section] or {}
    table.insert(owners[section], { name = name, offset = offset, is_kernel = is_kernel, rank = is_kernel and 2 or 1 })
  end
  for _, kernel in ipairs(found) do
    if kernel.code then
      add(kernel.code.index, kernel.name, kernel.entry, true)
    end
  end
  for _, symbol in ipairs(kernels.symbols(file)) do
    if symbol.type == elf.STT_FUNC and file.sections[symbol.index] then
      add(symbol.index, symbol.name, kernels.offset_of(file, symbol), false)
    end
  end
  kernels.sort_marks(owners)
  return owners
end

---@param findings (tideasm.check.Finding|tideasm.check.Border)[]
---@param owners table<integer, tideasm.check.Owner[]>
function repeats.assign(findings, owners)
  for _, finding in ipairs(findings) do
    local list = owners[finding.section] or {}
    finding.owner = list[bisect(list, function(owner)
      return owner.offset <= finding.offset
    end)]
  end
end

---What repeats share: a rule, or the counters of a wait.
---@param finding tideasm.check.Finding
---@return string?  nil if it never folds
local function kind_of(finding)
  local kind = finding.rule or finding.fixit and finding.fixit:gsub("%d%w*", "")
  return kind and finding.name .. " " .. kind
end

---@param findings tideasm.check.Finding[]
---@param group_of (fun(finding: tideasm.check.Finding): any)?  within which those of no kernel or function fold
---@return tideasm.check.Finding[]  the first of each kind, with its `count`
function repeats.fold(findings, group_of)
  local folded, firsts = {}, {}
  for _, finding in ipairs(findings) do
    local kind = kind_of(finding)
    local group = kind and (finding.owner or group_of and group_of(finding))
    local first = finding
    if kind and group then
      local kinds = firsts[group] or {}
      first = kinds[kind] or finding
      firsts[group], kinds[kind] = kinds, first
    end
    first.count = first == finding and 1 or first.count + 1
    folded[#folded + 1] = first == finding and finding or nil
  end
  return folded
end

return repeats
