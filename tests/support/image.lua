-- Reads the ELF files that the specs make.

local command = require "tests.support.command"

local image = {}

local function records(bytes, size, format, fields)
  local all = {}
  for at = 1, #bytes, size do
    local record, values = {}, { string.unpack(format, bytes, at) }
    for index, field in ipairs(fields) do
      record[field] = values[index]
    end
    all[#all + 1] = record
  end
  return all
end

---Returns { type, sections, segments }, with sections by index and by name.
function image.read(bytes)
  local kind, segments_at, sections_at = string.unpack("<I2", bytes, 17), string.unpack("<I8I8", bytes, 33)
  local segment_count, _, section_count, names = string.unpack("<I2I2I2I2", bytes, 57)
  local file = { type = kind }
  file.segments = records(
    bytes:sub(segments_at + 1, segments_at + 56 * segment_count),
    56,
    "<I4I4I8I8I8I8I8I8",
    { "type", "flags", "offset", "address", "physical", "file_size", "memory_size", "alignment" }
  )
  file.sections = records(
    bytes:sub(sections_at + 65, sections_at + 64 * section_count),
    64,
    "<I4I4I8I8I8I8I4",
    { "name", "type", "flags", "address", "offset", "size", "link" }
  )
  for _, section in ipairs(file.sections) do
    section.bytes = bytes:sub(section.offset + 1, section.offset + section.size)
  end
  for _, section in ipairs(file.sections) do
    section.name = string.unpack("z", file.sections[names].bytes, section.name + 1)
    file.sections[section.name] = section
  end
  return file
end

---The same for a source, which must give no diagnostic.
function image.assemble(source, arguments)
  local result = command.assemble(source, arguments)
  assert(result.status == 0 and result.stderr == "", result.stderr)
  return image.read(result.stdout)
end

---The symbols of a table, by index and by name.
function image.symbols(file, name)
  local section = file.sections[name]
  local symbols = records(section.bytes:sub(25), 24, "<I4BBI2I8", { "name", "info", "other", "section", "value" })
  for _, symbol in ipairs(symbols) do
    symbol.name = string.unpack("z", file.sections[section.link].bytes, symbol.name + 1)
    symbols[symbol.name] = symbol
  end
  return symbols
end

function image.relocations(file, name)
  return records(file.sections[name].bytes, 24, "<I8I4I4i8", { "offset", "type", "symbol", "addend" })
end

function image.hex(bytes)
  return (bytes:gsub(".", function(byte)
    return ("%02x"):format(byte:byte())
  end))
end

return image
