-- Writes out a program whose statements are found: its sections, its symbols, and all else as data.

local Program = require "tideasm.disasm.program"
local descriptor = require "tideasm.hsa.descriptor"
local elf = require "tideasm.object.elf"
local sections = require "tideasm.object.sections"
local sorted_keys = require "tideasm.sorted_keys"

local text = {}

local BINDINGS = { ".globl", ".weak" }
local VISIBILITIES = { ".internal", ".hidden", ".protected" }
local SYMBOL_TYPES = {
  [elf.STT_OBJECT] = "@object",
  [elf.STT_FUNC] = "@function",
  [elf.STT_TLS] = "@tls_object",
  [elf.STT_GNU_IFUNC] = "@gnu_indirect_function",
}
local SECTION_FLAGS = "awxMSTRe"

local PADDING = string.pack("<I4", 0xbf800000) -- s_nop 0, on every target
local ROW, LONG_RUN = 16, 8 -- the bytes on a line of data, and the equal lines that become a .rept

---@param out string[]
---@param format string
local function add(out, format, ...)
  out[#out + 1] = format:format(...)
end

---@param out string[]
---@param symbol tideasm.PlacedSymbol
local function add_attributes(out, symbol)
  if BINDINGS[symbol.binding] then
    add(out, "\t%s\t%s", BINDINGS[symbol.binding], symbol.text)
  end
  if VISIBILITIES[symbol.visibility] and symbol.visibility ~= symbol.implied_visibility then
    add(out, "\t%s\t%s", VISIBILITIES[symbol.visibility], symbol.text)
  end
  local type = symbol.binding == elf.STB_GNU_UNIQUE and "@gnu_unique_object" or SYMBOL_TYPES[symbol.type]
  if symbol.is_old_kernel then
    add(out, "\t.amdgpu_hsa_kernel\t%s", symbol.text)
  elseif type then
    add(out, "\t.type\t%s, %s", symbol.text, type)
  end
end

---@param out string[]
---@param name string
---@param beyond integer  how far past the current offset it lies
local function add_label(out, name, beyond)
  out[#out + 1] = beyond == 0 and name .. ":" or ("\t.set\t%s, %s"):format(name, Program.plus(".", beyond))
end

---@param out string[]
---@param part tideasm.Part
---@param at integer
---@param to integer
local function add_data(out, part, at, to)
  local bytes = part.bytes or ""
  while at < to do
    local chunk = bytes:sub(at + 1, math.min(at + ROW, to))
    local size = chunk:find "[^\0]" and 0 or math.min((bytes:find("[^\0]", at + 1) or to + 1) - 1, to) - at
    local string_end = part.flags & elf.SHF_STRINGS ~= 0 and bytes:find("\0", at + 1, true)
    if size > 0 then
      size = at + size < to and size - (at + size) % 4 or size
      add(out, "\t.zero\t%d", size)
    elseif string_end and string_end <= to then
      size = string_end - at
      add(out, "\t.asciz\t%s", Program.quoted(bytes:sub(at + 1, string_end - 1)))
    else
      local width, values = at % 4 == 0 and #chunk >= 4 and 4 or 1, {}
      size = width == 4 and #chunk & ~3 or math.min(#chunk, 4 - at % 4)
      for i = 1, size, width do
        values[#values + 1] = ("0x%0" .. 2 * width .. "x"):format((string.unpack("<I" .. width, chunk, i)))
      end
      add(out, "\t%s\t%s", width == 4 and ".long" or ".byte", table.concat(values, ", "))
    end
    out[#out] = part.with_address and part.with_address(out[#out], at) or out[#out]
    at = at + size
  end
end

---@param out string[]
---@param part tideasm.Part
---@param at integer
---@param to integer  no statement starts here or later
---@return integer  where the last one ends
local function add_statements(out, part, at, to)
  local lines, sizes = part.lines, part.sizes
  while at < to do
    local line, past = lines[at], at + (lines[at] and sizes[at] or 1)
    out[#out + 1] = part.sources[at]
    if line and line ~= "" and part.with_address then
      out[#out + 1] = line:find("\n", 1, true) and line or part.with_address(line, at)
    elseif line and line ~= "" then
      local count = 1
      while past < to and lines[past] == line and not part.sources[past] do
        past, count = past + sizes[past], count + 1
      end
      out[#out + 1] = count == 1 and line
        or count < LONG_RUN and line:rep(count, "\n")
        or ("\t.rept\t%d\n%s\n\t.endr"):format(count, line)
    elseif not line then
      while past < to and not lines[past] do
        past = part.bytes and past + 1 or to
      end
      add_data(out, part, at, past)
    end
    at = past
  end
  return at
end

---The alignment that must survive an edit of what comes before an offset. That of data is not recorded anywhere, so
---it keeps all that it has.
---@param part tideasm.Part
---@param offset integer
---@return integer
local function alignment_at(part, offset)
  local wanted = part.entries[offset] and descriptor.ENTRY_ALIGNMENT
    or not part.is_code and part.named[offset] and part.alignment
  return offset > 0 and offset < part.size and math.min(wanted or 1, offset & -offset, part.alignment) or 1
end

---@param alignment integer
---@return integer
local function power_of(alignment)
  local power = 0
  while alignment >> power > 1 do
    power = power + 1
  end
  return power
end

---@param out string[]
---@param alignment integer
local function add_alignment(out, alignment)
  local power = power_of(alignment)
  out[#out + 1] = power > 0 and "\t.p2align\t" .. power or nil
end

---@param out string[]
---@param part tideasm.Part
---@param is_repeated boolean  an earlier part has its name
local function add_heading(out, part, is_repeated)
  local flags = ""
  for letter in SECTION_FLAGS:gmatch "." do
    flags = part.flags & sections.flags[letter] ~= 0 and flags .. letter or flags
  end
  local words = { part.name:find "^[%w_.]+$" and part.name or Program.quoted(part.name) }
  words[2], words[3] = ('"%s%s"'):format(flags, part.group and "G" or ""), "@" .. Program.SECTION_TYPES[part.type]
  words[#words + 1] = part.flags & elf.SHF_MERGE ~= 0 and tostring(part.entry_size) or nil
  words[#words + 1] = part.group and part.group .. (part.is_comdat and ", comdat" or "")
  words[#words + 1] = is_repeated and "unique, " .. part.index or nil
  local heading = table.concat(words, ", ")
  add(out, "\n\t%s", heading == '.text, "ax", @progbits' and ".text" or ".section\t" .. heading)
  add_alignment(out, part.alignment)
end

---The functions by where they end, since their sizes must follow an edit; and every offset that has a name, in order.
---@param part tideasm.Part
---@return table<integer, tideasm.PlacedSymbol[]>
---@return integer[]
local function find_marks(part)
  local ending, marks = {}, { [part.size] = true }
  for _, offset in ipairs(sorted_keys(part.named)) do
    marks[offset] = true
    for _, symbol in ipairs(part.named[offset]) do
      local past = symbol.offset + symbol.size
      if symbol.type == elf.STT_FUNC and past > offset and past <= part.size then
        ending[past], marks[past] = ending[past] or {}, true
        table.insert(ending[past], symbol)
      end
    end
  end
  for offset in pairs(part.labels) do
    marks[offset] = true
  end
  return ending, sorted_keys(marks)
end

---@param out string[]
---@param part tideasm.Part
local function add_part(out, part)
  local ending, marks = find_marks(part)
  local at = 0
  for _, mark in ipairs(marks) do
    local alignment, to = alignment_at(part, mark), mark
    local is_padded = part.is_code and not ending[mark] and not part.labels[mark]
    while is_padded and to - 4 >= at and mark - to + 4 < alignment and part.sizes[to - 4] == 4 do
      is_padded = part.bytes:sub(to - 3, to) == PADDING
      to = is_padded and to - 4 or to
    end
    at = math.max(add_statements(out, part, at, to), mark)
    for _, symbol in ipairs(ending[mark] or {}) do
      add(out, "\t.size\t%s, %s-%s", symbol.text, Program.plus(".", mark - at), symbol.text)
    end
    local first = part.named[mark] and part.named[mark][1]
    out[#out + 1] = first and mark > 0 and first.size > 0 and "" or nil
    add_alignment(out, at == mark and alignment or 1)
    for _, symbol in ipairs(part.named[mark] or {}) do
      if not symbol.is_implied then
        add_attributes(out, symbol)
        local past = symbol.offset + symbol.size
        if symbol.size ~= 0 and not (symbol.type == elf.STT_FUNC and past > mark and ending[past]) then
          add(out, "\t.size\t%s, %d", symbol.text, symbol.size)
        end
        add_label(out, symbol.text, symbol.offset - at)
      end
    end
    if part.labels[mark] then
      add_label(out, part.labels[mark], mark - at)
    end
  end
end

---@param out string[]
---@param symbol tideasm.PlacedSymbol
local function add_unplaced(out, symbol)
  if symbol.index == elf.SHN_AMDGPU_LDS then
    add(out, "\t.amdgpu_lds\t%s, %d, %d", symbol.text, symbol.size, symbol.value)
  elseif symbol.index == elf.SHN_COMMON then
    add(out, "\t.comm\t%s, %d, %d", symbol.text, symbol.size, power_of(symbol.value))
  elseif symbol.index == elf.SHN_ABS then
    add(out, "\t.set\t%s, %d", symbol.text, symbol.value)
    out[#out + 1] = symbol.size ~= 0 and ("\t.size\t%s, %d"):format(symbol.text, symbol.size) or nil
  end
  add_attributes(out, symbol)
end

---The assembler defines these itself.
---@param name string
local function is_predefined(name)
  return name:find "^%.amdgcn%." or name:find "^%.option%." or name:find "^%.kernel%."
end

---@param program tideasm.Program
---@param out string[]  gets the lines
function text.write(program, out)
  local seen = {}
  for _, part in ipairs(program.parts) do
    if part.size > 0 or next(part.named) or next(part.labels) then
      local key = part.name .. "\0" .. (part.group or "")
      add_heading(out, part, seen[key])
      seen[key] = true
      add_part(out, part)
    end
  end
  out[#out + 1] = ""
  -- Last, so that no constant of the old source changes how a line reads.
  for _, symbol in ipairs(program.symbols) do
    if not symbol.part and not is_predefined(symbol.name) then
      add_unplaced(out, symbol)
    end
  end
end

return text
