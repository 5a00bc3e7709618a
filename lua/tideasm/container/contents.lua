-- What a file holds, and the one code object of it that -mcpu, -kernel and -index pick.

local binary = require "tideasm.binary"
local command = require "tideasm.cli.command"
local container = require "tideasm.container"
local disasm = require "tideasm.disasm"
local host = require "tideasm.container.host"
local picked = require "tideasm.check.picked"

-- As much as a section can hold.
local contents = { MAX_SIZE = 1 << 29 }

-- It grows when a member goes or changes its meaning.
local JSON_VERSION = 1
local ROWS_IN_ERROR = 20

---@class tideasm.container.Entry
---@field index integer
---@field name string
---@field kind "code object"|"object"|"LLVM bitcode"|"other"
---@field target string?  its id
---@field size integer
---@field kernels string[]

---@param leaf tideasm.container.Leaf
---@param index integer
---@return tideasm.container.Entry
---@return string? bytes  if it is machine code for an AMD GPU
local function entry_of(leaf, index)
  local entry = { index = index, name = leaf.name, kind = "other", size = #leaf.bytes, kernels = {} }
  local magic, label = leaf.bytes:sub(1, 4), leaf.label or ""
  entry.target = label:match "amdgcn.-%-(gfx.*)"
  if container.is_bitcode(magic) then
    entry.kind = "LLVM bitcode"
  elseif entry.target or magic == "\127ELF" and not host.is_host(leaf.bytes) then
    if entry.size > contents.MAX_SIZE then
      command.fail(command.BAD_INPUT, "'%s' has more than %d MiB", leaf.name, contents.MAX_SIZE >> 20)
    end
    local bytes = leaf.bytes:sub(1)
    local file, damage = binary.read_elf(bytes)
    file = file or command.fail(command.BAD_INPUT, "'%s' %s", leaf.name, damage) --[[@as tideasm.ElfFile]]
    entry.kind, entry.kernels = file.is_linked and "code object" or "object", picked.names(file)
    entry.target = disasm.target_id(file) or entry.target
    return entry, bytes
  end
  return entry
end

---Whether code for a target id runs where -mcpu says. A mode that either leaves out may be on or off.
---@param id string
---@param mcpu string
---@return boolean
function contents.suits(id, mcpu)
  local processor = mcpu:match "^[^:]*"
  local named = require("tideasm.description").target(processor)
  for mode, sign in mcpu:gmatch ":(%a+)([+-])" do
    if (id:match(":" .. mode .. "([+-])") or sign) ~= sign then
      return false
    end
  end
  return id:match "^[^:]*" == (named and named.name or processor)
end

---@param given table
---@param entry tideasm.container.Entry
---@return boolean
local function is_wanted(given, entry)
  if given.index then
    return entry.index == tonumber(given.index)
  end
  return (not given.mcpu or entry.target ~= nil and contents.suits(entry.target, given.mcpu))
    and (not given.kernel or picked.among(entry.kernels, given.kernel)[1] ~= nil)
end

---@param given table
---@param path string
---@param bytes tideasm.Bytes
---@param on_entry fun(entry: tideasm.container.Entry, code: string?)
local function each_entry(given, path, bytes, on_entry)
  if given.index and not given.index:find "^[1-9]%d*$" then
    command.fail(command.BAD_USAGE, "-index cannot be '%s'; it takes a number that -list shows", given.index)
  elseif given.mcpu and given.mcpu:find ":" then
    command.new_unit({ mcpu = given.mcpu }, false):free() -- refuses what is no target id
  end
  local count = 0
  container.walk(path, bytes, function(leaf)
    count = count + 1
    on_entry(entry_of(leaf, count))
    return count == tonumber(given.index)
  end)
  if count == 0 and host.is_host(bytes) then
    local _, foreign = binary.read_elf(bytes:sub(1, 64))
    command.fail(command.BAD_INPUT, "'%s' %s, and has no fat binary", path, foreign)
  elseif count == 0 then
    command.fail(command.BAD_INPUT, "'%s' holds no code for a GPU", path)
  end
end

---@param entries tideasm.container.Entry[]
---@param most_kernels integer  that are named under each
---@return string
local function table_of(entries, most_kernels)
  local width = #"Target"
  for _, entry in ipairs(entries) do
    width = math.min(math.max(width, #(entry.target or "")), 99)
  end
  local format = "%5s  %-" .. width .. "s  %-12s  %9s  %s"
  local lines = { format:format("Index", "Target", "Kind", "Bytes", "Name, and kernels") }
  for _, entry in ipairs(entries) do
    lines[#lines + 1] = format:format(entry.index, entry.target or "-", entry.kind, entry.size, entry.name)
    for i = 1, math.min(#entry.kernels, most_kernels) do
      lines[#lines + 1] = "         " .. entry.kernels[i]:gsub("%c", "?")
    end
    local more = #entry.kernels - most_kernels
    lines[#lines + 1] = more > 0 and ("         and %d more"):format(more) or nil
  end
  return table.concat(lines, "\n")
end

---@param given table
---@return string
local function wishes_of(given)
  if given.index then
    return " with the index " .. given.index
  end
  local target = given.mcpu and " for " .. given.mcpu or ""
  return target .. (given.kernel and (" with a kernel that matches '%s'"):format(given.kernel) or "")
end

---@param status integer
---@param entries tideasm.container.Entry[]
---@param message string
local function fail_with(status, entries, message)
  local more = #entries - ROWS_IN_ERROR
  local shown = table_of(table.move(entries, 1, math.min(#entries, ROWS_IN_ERROR), 1, {}), 3)
  command.fail(status, "%s\n%s%s", message, shown, more > 0 and ("\n-list shows %d more"):format(more) or "")
end

---What -list prints.
---@param given table
---@param path string
---@param bytes tideasm.Bytes
---@return string
function contents.list(given, path, bytes)
  if not container.is_container(bytes) and bytes:sub(1, 4) ~= "\127ELF" then
    command.fail(command.BAD_INPUT, "'%s' is no ELF file, bundle or archive, so -list has nothing to show", path)
  end
  local all, wanted = {}, {}
  each_entry(given, path, bytes, function(entry)
    all[#all + 1] = entry
    if is_wanted(given, entry) then
      entry.kernels, wanted[#wanted + 1] = picked.among(entry.kernels, given.kernel or "*"), entry
    end
  end)
  if not wanted[1] then
    fail_with(command.BAD_INPUT, all, ("'%s' holds nothing%s"):format(path, wishes_of(given)))
  elseif given.json then
    return require("tideasm.json").encode { version = JSON_VERSION, file = path, entries = wanted } .. "\n"
  end
  return table_of(wanted, math.maxinteger) .. "\n"
end

---Hands over each candidate, and gives their number.
---@param given table
---@param path string
---@param bytes tideasm.Bytes
---@param on_code fun(name: string, bytes: string)
---@return integer
function contents.each(given, path, bytes, on_code)
  local count = 0
  each_entry(given, path, bytes, function(entry, code)
    if code and is_wanted(given, entry) then
      count = count + 1
      on_code(entry.name, code)
    end
  end)
  return count
end

---The only candidate. It fails with a table of the choices if there are none, or several.
---@param given table
---@param path string
---@param bytes tideasm.Bytes
---@return string name
---@return string bytes
function contents.pick(given, path, bytes)
  local all, candidates, first = {}, {}, nil
  each_entry(given, path, bytes, function(entry, code)
    all[#all + 1] = entry
    if code and is_wanted(given, entry) then
      candidates[#candidates + 1], first = entry, first or code
    end
  end)
  if not first then
    local format = "'%s' holds no AMD GPU machine code%s"
    fail_with(command.BAD_INPUT, all, format:format(path, wishes_of(given)))
  elseif candidates[2] then
    local format = "'%s' holds %d code objects%s; pick one with -mcpu, -kernel or -index"
    fail_with(command.BAD_USAGE, candidates, format:format(path, #candidates, wishes_of(given)))
  end
  return candidates[1].name, assert(first)
end

return contents
