-- Reads the archives of ar, as GNU, LLVM and BSD write them.

local archive = {}

local MAGIC, THIN_MAGIC, HEADER_SIZE = "!<arch>\n", "!<thin>\n", 60
local MOST_NAME = 4096

---@param bytes string
---@return boolean
function archive.is_archive(bytes)
  return bytes:sub(1, #MAGIC) == MAGIC or bytes:sub(1, #MAGIC) == THIN_MAGIC
end

---@param field string  of a header
---@param contents string
---@param long_names string
---@return string? name  nil if it is damaged
---@return string contents  without BSD's name, which comes first
local function name_of(field, contents, long_names)
  local offset, length = tonumber(field:match "^/(%d+)$"), tonumber(field:match "^#1/(%d+)$")
  if offset then
    return long_names:sub(offset + 1, offset + MOST_NAME):match "^([^\n]*)/\n", contents
  elseif length then
    return length <= #contents and contents:sub(1, length):match "^[^\0]*" or nil, contents:sub(length + 1)
  end
  return field:match "^(.-)/?$", contents
end

---The members in order, without the tables of symbols and of names.
---@param bytes tideasm.Bytes
---@return { name: string, bytes: string }[]? members
---@return string? problem  words that follow the file's name
function archive.members(bytes)
  if bytes:sub(1, #MAGIC) == THIN_MAGIC then
    return nil, "is a thin archive, which only names its members; give those, or make it without ar's T"
  end
  local members, long_names, at = {}, "", #MAGIC
  while at < #bytes do
    local header = bytes:sub(at + 1, at + HEADER_SIZE)
    local field, size = header:sub(1, 16):match "^(.-) *$", tonumber(header:sub(49):match "^(%d+) *`\n$")
    if #header < HEADER_SIZE or not size or size > #bytes - at - HEADER_SIZE then
      return nil, ("is a truncated or damaged archive: the member at byte %d is not whole"):format(at)
    end
    local name, contents = name_of(field, bytes:sub(at + HEADER_SIZE + 1, at + HEADER_SIZE + size), long_names)
    if not name then
      return nil, ("is a damaged archive: the member at byte %d has no name"):format(at)
    elseif field == "//" then
      long_names = contents
    elseif field ~= "/" and field ~= "/SYM64/" and not name:find "^__%.SYMDEF" then
      members[#members + 1] = { name = name:gsub("%c", "?"), bytes = contents }
    end
    at = at + HEADER_SIZE + size + size % 2
  end
  return members
end

return archive
