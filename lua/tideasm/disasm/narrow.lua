-- Leaves kernels out of a listing: the code and the descriptor of each become an empty statement.

local bisect = require "tideasm.check.bisect"
local descriptor = require "tideasm.hsa.descriptor"
local elf = require "tideasm.object.elf"
local old_type = require("tideasm.check.kernels").OLD_TYPE
local sorted_keys = require "tideasm.sorted_keys"

local narrow = {}

---@class tideasm.Cut
---@field kernel string
---@field from integer
---@field to integer
---@field symbols tideasm.PlacedSymbol[]  that lie in it

---@alias tideasm.Cuts table<tideasm.Part, tideasm.Cut[]>  in order, and apart

---@param cuts tideasm.Cut[]
---@param offset integer
---@return tideasm.Cut?
local function cut_at(cuts, offset)
  local cut = cuts[bisect(cuts, function(other)
    return other.from <= offset
  end)]
  return cut and offset < cut.to and cut or nil
end

---Where kernels start in each part, with a name for each place; or false if a kernel that stays has it too.
---@param program tideasm.Program
---@param found tideasm.FoundKernel[]
---@param stays fun(name: string): boolean
---@return table<tideasm.Part, table<integer, string|false>>
local function starts_of(program, found, stays)
  local starts = {}
  local function add(part, offset, name)
    if part and offset >= 0 and offset < part.size then
      starts[part] = starts[part] or {}
      starts[part][offset] = starts[part][offset] ~= false and not stays(name) and name
    end
  end
  for _, kernel in ipairs(found) do
    add(kernel.descriptor.part, kernel.descriptor.offset, kernel.name)
    add(kernel.code and kernel.code.is_code and kernel.code, kernel.offset, kernel.name)
  end
  for _, symbol in ipairs(program.symbols) do
    add(symbol.type == old_type and symbol.part, symbol.offset, symbol.name)
  end
  return starts
end

---A kernel's code reaches to the next kernel, function or object. The last leaves the padding after its size.
---@param part tideasm.Part
---@param starts table<integer, string|false>
---@return tideasm.Cut[]
local function cuts_of(part, starts)
  local sizes, cuts = {}, {}
  for offset, symbols in pairs(part.named) do
    for _, symbol in ipairs(symbols) do
      sizes[offset] = symbol.type ~= elf.STT_NOTYPE and math.max(sizes[offset] or 0, symbol.size) or sizes[offset]
    end
  end
  for offset in pairs(starts) do
    sizes[offset] = sizes[offset] or 0
  end
  local borders = sorted_keys(sizes)
  for i, from in ipairs(borders) do
    local size = (borders[i + 1] or part.size) - from
    local most = not part.is_code and descriptor.SIZE or not borders[i + 1] and sizes[from] > 0 and sizes[from] or size
    cuts[#cuts + 1] = starts[from]
        and { kernel = starts[from], from = from, to = from + math.min(size, most), symbols = {} }
      or nil
  end
  return cuts
end

---@param program tideasm.Program  of which nothing is listed yet
---@param found tideasm.FoundKernel[]
---@param stays fun(name: string): boolean
---@return tideasm.Cuts
function narrow.cut(program, found, stays)
  local all = {}
  for part, starts in pairs(starts_of(program, found, stays)) do
    local cuts = cuts_of(part, starts)
    for offset, symbols in pairs(part.named) do
      local cut = cut_at(cuts, offset)
      if cut then
        table.move(symbols, 1, #symbols, #cut.symbols + 1, cut.symbols)
        part.named[offset] = nil
      end
    end
    for offset in pairs(part.relocated) do
      part.relocated[offset] = not cut_at(cuts, offset) and part.relocated[offset] or nil
    end
    for _, cut in ipairs(cuts) do
      part.lines[cut.from], part.sizes[cut.from], part.entries[cut.from] = "", cut.to - cut.from, nil
      if part.is_code then
        -- A run of instructions ends, and another starts, where there are names.
        part.named[cut.from], part.named[cut.to] = {}, part.named[cut.to] or {}
      end
    end
    all[part] = cuts
  end
  return all
end

---The kernels that were cut, though what is listed refers to them.
---@param all tideasm.Cuts
---@return string[]
function narrow.missed(all)
  local names = {}
  for part, cuts in pairs(all) do
    for offset in pairs(part.labels) do
      names[#names + 1] = (cut_at(cuts, offset) or {}).kernel
    end
    for _, cut in ipairs(cuts) do
      for _, symbol in ipairs(cut.symbols) do
        names[#names + 1] = symbol.is_used and cut.kernel or nil
      end
    end
  end
  return names
end

return narrow
