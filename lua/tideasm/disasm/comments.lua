-- The comments that tie a listing to its file: source lines from its line table, and addresses.

local landmarks = require "tideasm.check.landmarks"
local sorted_keys = require "tideasm.sorted_keys"
local source_lines = require "tideasm.dwarf.source_lines"

local comments = {}

local COLUMN, LONGEST_NAME = 41, 80 -- as in src/syntax/addresses.c

---Gives the code its `sources`. Only instructions must have been listed so far.
---@param program tideasm.Program
function comments.add_sources(program)
  local offsets = {}
  local line_of = source_lines(program.file, function(want)
    for _, part in ipairs(program.parts) do
      offsets[part] = sorted_keys(part.lines)
      for _, offset in ipairs(offsets[part]) do
        want(part.index, offset)
      end
    end
  end)
  for part, list in pairs(offsets) do
    local last
    for _, offset in ipairs(list) do
      local place = part.lines[offset] ~= "" and line_of(part.index, offset)
      local text = place and ("\t; %s:%d"):format(place.path, place.line) or last and "\t; no source line"
      if part.lines[offset] ~= "" then
        part.sources[offset] = (text ~= last or place and part.entries[offset]) and text or nil
        last = place and text or nil
      end
    end
  end
end

---@param program tideasm.Program
function comments.add_addresses(program)
  local name_of = landmarks(program.file)
  for _, part in ipairs(program.parts) do
    local start = program.file.is_linked and part.address or 0
    function part.with_address(line, offset)
      local name, distance = name_of(part.index, offset)
      name = #name <= LONGEST_NAME and name:gsub("%c", "?") or ""
      local padding = (" "):rep(math.max(COLUMN - #line, 1))
      return ("%s%s; 0x%x %s+0x%x"):format(line, padding, start + offset, name, distance)
    end
  end
end

return comments
