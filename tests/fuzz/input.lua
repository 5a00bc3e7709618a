-- An input that needs a processor starts with a byte that chooses one.

local PROCESSORS = require("tideasm.core").processors()

local input = {}

---@return string cpu
---@return string rest
function input.split(bytes)
  return PROCESSORS[(bytes:byte() or 0) % #PROCESSORS + 1], bytes:sub(2)
end

function input.join(cpu, rest)
  for index, name in ipairs(PROCESSORS) do
    if name == cpu then
      return string.char(index - 1) .. rest
    end
  end
  error("there is no processor " .. cpu)
end

return input
