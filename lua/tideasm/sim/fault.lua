-- Words a kernel's fault: where it happened, in which wave, and what went wrong.

local program = require "tideasm.sim.program"

local fault = {}

---An instruction's place, as "kernel+0x18", and the lines that go below a message about it, each after a newline.
---@param loaded tideasm.sim.Program
---@param kernel tideasm.check.Kernel
---@param offset integer  from the kernel's entry
---@param text string?  the instruction
---@return string place
---@return string lines
local function place(loaded, kernel, offset, text)
  local path, line = require "tideasm.dwarf.find_line"(loaded.file, kernel.code.address + kernel.entry + offset)
  local source = path and ("\n    at %s:%d"):format(path:gsub("%c", "?"), line) or ""
  return program.location(loaded, kernel, offset), (text and "\n    " .. text or "") .. source
end

---@param loaded tideasm.sim.Program
---@param kernel tideasm.check.Kernel
---@param dimensions integer  of the grid
---@return tideasm.sim.Describe
function fault.describer(loaded, kernel, dimensions)
  return function(wave, problem, lane, cause)
    local group = table.concat(wave.group, ", ", 1, dimensions)
    local where, lines = place(loaded, kernel, wave.offset, wave.text)
    if cause then
      lines = lines .. ("\n  the other access is at %s%s"):format(place(loaded, kernel, cause.offset, cause.text))
    end
    if cause and cause.waits then
      local target = assert(require("tideasm.description").target(loaded.file.processor))
      problem = ("%s; put '%s' before this"):format(
        problem,
        require("tideasm.check.counters").fixit(cause.waits, target)[1]
      )
    end
    return ("%s, workgroup %s, wave %d%s: %s%s"):format(
      where,
      dimensions > 1 and "(" .. group .. ")" or group,
      wave.index,
      lane and ", lane " .. lane or "",
      problem,
      lines
    )
  end
end

return fault
