-- The error of a kernel whose values have no room.

local annotate = require "tideasm.std.annotate"
local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"

local MOST_LISTED = 40

---@param body tideasm.std.Body
---@param list tideasm.Range[]  single registers
---@param item tideasm.StreamItem  at which they are live
---@return string
local function names_of(body, list, item)
  local names, sizes = {}, {}
  for _, register in ipairs(list) do
    local name = annotate.name_of(body, register, item)
    name = name and machine.quoted(name) or register.virtual and "temporaries" or "numbered registers"
    names[#names + 1], sizes[name] = not sizes[name] and name or nil, (sizes[name] or 0) + 1
  end
  for index, name in ipairs(names) do
    names[index] = sizes[name] > 1 and ("%s (%d)"):format(name, sizes[name]) or name
  end
  local rest = #names > MOST_LISTED and (" and %d more"):format(#names - MOST_LISTED) or ""
  return table.concat(names, ", ", 1, math.min(#names, MOST_LISTED)) .. rest
end

---Fails at the line where the most registers of a file are live.
---@param body tideasm.std.Body
---@param file "v"|"s"
return function(body, file)
  local live, stream, limit = body.live, body.stream, body.kernel.pool.limits[file] ---@cast live -nil
  local counts, worst = live:pressure(file), nil
  for slot, count in ipairs(counts) do
    worst = stream[(slot + 1) // 2].mnemonic and (not worst or count > counts[worst]) and slot or worst
  end
  local item, room = stream[(worst + 1) // 2], ("%s has %d"):format(registers.limiter(file), limit)
  if counts[worst] <= limit then
    room = room .. ", but no place where each range fits as its uses need"
  end
  local names = names_of(body, live:registers(file, worst), item)
  ir.from(item, machine.fail, "%d %sGPRs are live here, and %s; live are %s", counts[worst], file:upper(), room, names)
end
