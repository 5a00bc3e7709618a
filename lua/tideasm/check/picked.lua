-- The kernels that -kernel=PATTERN picks. Functions that are no kernels always stay, since a picked one may call them.

local command = require "tideasm.cli.command"
local glob = require "tideasm.glob"
local kernels = require "tideasm.check.kernels"

local picked = {}

---@param file tideasm.ElfFile
---@return string[]  of its kernels
function picked.names(file)
  local names = {}
  for _, symbol in ipairs(kernels.symbols(file)) do
    local name = symbol.type == kernels.OLD_TYPE and symbol.name or symbol.name:match "^(.+)%.kd$"
    names[#names + 1] = file.sections[symbol.index] and name or nil
  end
  return names
end

---@param names string[]
---@param pattern string
---@return string[]
function picked.among(names, pattern)
  local matching = {}
  for _, name in ipairs(names) do
    matching[#matching + 1] = glob(pattern, name) and name or nil
  end
  return matching
end

---Fails unless a kernel matches.
---@param path string
---@param names string[]
---@param pattern string?
function picked.expect(path, names, pattern)
  if pattern and not picked.among(names, pattern)[1] then
    local hint = names[1] and require("tideasm.core").suggest(pattern, names) or ""
    hint = hint == "" and picked.among(names, "*" .. pattern .. "*")[1] and ("; try '*%s*'"):format(pattern) or hint
    command.fail(command.BAD_INPUT, "'%s' has no kernel that matches '%s'%s", path, pattern, hint)
  end
end

---@param owner tideasm.check.Owner?
---@param pattern string?
---@return boolean
function picked.keeps(owner, pattern)
  return not (pattern and owner and owner.is_kernel) or glob(pattern, owner.name)
end

---Leaves out the other kernels, and the findings in their code, descriptors and metadata.
---@param findings tideasm.check.Finding[]
---@param found tideasm.check.Kernel[]
---@param pattern string
---@return tideasm.check.Finding[]
---@return tideasm.check.Kernel[]
function picked.narrow(findings, found, pattern)
  local kept_findings, kept, shared = {}, {}, {}
  for _, kernel in ipairs(found) do
    if glob(pattern, kernel.name) then
      kept[#kept + 1] = kernel
      shared[kernel.code and kernel.code.index .. " " .. kernel.entry or ""] = true
    end
  end
  for _, finding in ipairs(findings) do
    local owner, is_kept = finding.owner, finding.kernel and glob(pattern, finding.kernel)
    if not finding.kernel then
      -- Kernels may share their code, which then has the name of only one.
      is_kept = picked.keeps(owner, pattern) or owner and shared[finding.section .. " " .. owner.offset]
    end
    kept_findings[#kept_findings + 1] = is_kept and finding or nil
  end
  return kept_findings, kept
end

return picked
