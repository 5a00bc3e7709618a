-- What the AMDGPU directives share: the target's id, the system, and notes.

local descriptor = require "tideasm.hsa.descriptor"
local elf = require "tideasm.object.elf"
local sections = require "tideasm.object.sections"

-- The versions are those of the code objects that can be written.
local hsa = { OLDEST_VERSION = 4, NEWEST_VERSION = 6 }

local SIGNS = { on = "+", off = "-" }
local NOTE_HEADER_SIZE = 12

---@param driver tideasm.Driver
---@return boolean
function hsa.is_hsa(driver)
  return (driver.options.triple or "amdhsa"):find("amdhsa", 1, true) ~= nil
end

---Reports the directive in hand unless the system is HSA.
---@param driver tideasm.Driver
---@return boolean
function hsa.expect_hsa(driver)
  local is_hsa = hsa.is_hsa(driver)
  if not is_hsa then
    local message = "%s is for HSA, but the triple is %s; use -triple=amdgcn-amd-amdhsa"
    driver.unit:error(message:format(driver.unit.statement:callee(), driver.options.triple))
  end
  return is_hsa
end

---@param driver tideasm.Driver
---@return tideasm.DescriptorLayout
function hsa.layout(driver)
  driver.origins.layout = driver.origins.layout or descriptor.layout(driver.unit:target())
  return driver.origins.layout
end

---The four parts of the triple, the processor and its modes: amdgcn-amd-amdhsa--gfx90a:xnack-.
---@param driver tideasm.Driver
---@return string
function hsa.target_id(driver)
  local target = hsa.layout(driver).target
  local parts = {}
  for part in (driver.options.triple or "amdgcn-amd-amdhsa"):gmatch "%-([^-]*)" do
    parts[#parts + 1] = part == "" and "unknown" or part
  end
  local id = ("amdgcn-%s-%s-%s-%s"):format(parts[1] or "", parts[2] or "", parts[3] or "", target.name)
  for _, mode in ipairs(hsa.is_hsa(driver) and { "sramecc", "xnack" } or {}) do
    id = SIGNS[target[mode]] and id .. ":" .. mode .. SIGNS[target[mode]] or id
  end
  return id
end

---Adds a note to the section .note. The listing does not show it.
---@param driver tideasm.Driver
---@param owner string
---@param type integer
---@param contents string
function hsa.add_note(driver, owner, type, contents)
  local unit, flags = driver.unit, hsa.is_hsa(driver) and elf.SHF_ALLOC or 0
  local section = unit.sections:get(".note", { type = elf.SHT_NOTE, flags = flags })
  sections.append(unit, section, function()
    unit.sections:add_site()
    unit.sections:emit_bytes(("<I4I4I4z"):pack(#owner + 1, #contents, type, owner))
    unit.sections:align(4, 0, 1)
    unit.sections:emit_bytes(contents)
    unit.sections:align(4, 0, 1)
  end)
end

---The notes in the bytes of a section. The last may be cut short.
---@param bytes string
---@return { offset: integer, size: integer, owner: string, type: integer, contents: string }[]
function hsa.notes(bytes)
  local notes, at = {}, 0
  while at + NOTE_HEADER_SIZE <= #bytes do
    local owner_size, size, type = string.unpack("<I4I4I4", bytes, at + 1)
    local owner = at + NOTE_HEADER_SIZE
    local start = owner + (owner_size + 3 & ~3)
    local past = start + (size + 3 & ~3)
    local name, contents = bytes:sub(owner + 1, owner + owner_size):match "^(.*)\0$", bytes:sub(start + 1, start + size)
    notes[#notes + 1] = { offset = at, size = past - at, owner = name or "", type = type, contents = contents }
    at = past
  end
  return notes
end

return hsa
