-- Walks through the files that hold code objects: archives, hosts' ELF files, bundles and offload binaries.
-- Each holds only those after it in that list, and nothing is compressed twice, so the work is bounded.

local Slice = require "tideasm.container.slice"
local archive = require "tideasm.object.archive"
local bundle = require "tideasm.container.bundle"
local command = require "tideasm.cli.command"
local compressed = require "tideasm.container.compressed"
local host = require "tideasm.container.host"
local offload = require "tideasm.container.offload"

local container = {}

local READERS = { bundle, compressed, offload }
local HEAD_SIZE, PAGE_SIZE, MOST_PIECES = 32, 4096, 1000000

---What holds nothing further.
---@class tideasm.container.Leaf: tideasm.container.Piece
---@field name string  the file's, and then in parentheses those of the member and the entry

---@class tideasm.container.Walk
---@field path string
---@field visit fun(leaf: tideasm.container.Leaf): boolean?
---@field is_over boolean?  `visit` has said that it needs no more
---@field pieces integer  so far

---@param bytes tideasm.Bytes
---@return table?  one of READERS
local function reader_of(bytes)
  local head = bytes:sub(1, HEAD_SIZE)
  for _, reader in ipairs(READERS) do
    local magic = reader.MAGIC
    -- A source may begin with the word CCOB, but has no NUL.
    local is_text = reader == compressed and #head > 5 and head:byte(6) ~= 0
    if #head >= 4 and head:sub(1, #magic) == magic:sub(1, #head) and not is_text then
      return reader
    end
  end
end

---@param bytes tideasm.Bytes
---@return boolean
function container.is_container(bytes)
  return archive.is_archive(bytes:sub(1, HEAD_SIZE)) or host.is_host(bytes) or reader_of(bytes) ~= nil
end

---@param bytes tideasm.Bytes
---@return boolean
function container.is_bitcode(bytes)
  return bytes:sub(1, 4) == "BC\xc0\xde"
end

---Passes on what a reader gives, or fails with its problem.
---@param walk tideasm.container.Walk
---@param name string
---@param pieces table[]?
---@param more any
---@return table[] pieces
---@return any more
local function checked(walk, name, pieces, more)
  walk.pieces = walk.pieces + #(pieces or command.fail(command.BAD_INPUT, "'%s' %s", name, more))
  if walk.pieces > MOST_PIECES then
    command.fail(command.BAD_INPUT, "'%s' has more than %d members and entries", walk.path, MOST_PIECES)
  end
  return assert(pieces), more
end

---@param walk tideasm.container.Walk
---@param name string
---@param piece tideasm.container.Piece
local function visit(walk, name, piece)
  local label = piece.label and piece.label:gsub("%c", "?")
  if not walk.is_over and #piece.bytes > 0 and not (label and label:find "^host%-") then
    walk.is_over =
      walk.visit { name = label and ("%s(%s)"):format(name, label) or name, label = label, bytes = piece.bytes }
  end
end

---@param bytes tideasm.Bytes
---@param at integer
---@return integer
local function skip_zeros(bytes, at)
  while at < #bytes do
    local found = bytes:sub(at + 1, at + PAGE_SIZE):match "^\0*()"
    at = at + found - 1
    if found <= PAGE_SIZE then
      break
    end
  end
  return at
end

local walk_file

---A linker puts the bundles of its inputs one after another, with zeros between.
---@param walk tideasm.container.Walk
---@param name string
---@param bytes tideasm.Bytes
---@param was_compressed boolean?
local function walk_bundles(walk, name, bytes, was_compressed)
  local at = skip_zeros(bytes, 0)
  while at < #bytes and not walk.is_over do
    local rest = assert(Slice.of(bytes, at, #bytes - at))
    local reader = reader_of(rest)
    if not reader or reader == compressed and was_compressed then
      local what = reader and "a bundle that is compressed twice" or "no bundle"
      command.fail(command.BAD_INPUT, "'%s' is damaged: at byte %d of its bundles there is %s", name, at, what)
    end
    ---@cast reader -nil
    local pieces, size = checked(walk, name, reader.read(rest))
    for _, piece in ipairs(pieces) do
      if reader == compressed then
        walk_file(walk, name, piece.bytes, true)
      else
        visit(walk, name, piece)
      end
    end
    at = skip_zeros(bytes, at + size)
  end
end

---@param walk tideasm.container.Walk
---@param name string
---@param bytes tideasm.Bytes  of anything but an archive
---@param was_compressed boolean?
function walk_file(walk, name, bytes, was_compressed)
  if walk.is_over then
    return
  elseif reader_of(bytes) then
    walk_bundles(walk, name, bytes, was_compressed)
  elseif host.is_host(bytes) then
    for _, section in ipairs((checked(walk, name, host.read(bytes)))) do
      if section.label then
        visit(walk, name, section)
      else
        walk_bundles(walk, name, section.bytes, was_compressed)
      end
    end
  else
    visit(walk, name, { bytes = bytes })
  end
end

---Hands over the leaves in order, and fails the command at the first damage. One bundle is decompressed at a time.
---@param path string
---@param bytes tideasm.Bytes
---@param on_leaf fun(leaf: tideasm.container.Leaf): boolean?  true ends the walk
function container.walk(path, bytes, on_leaf)
  local walk = { path = path, visit = on_leaf, pieces = 0 }
  if not archive.is_archive(bytes:sub(1, HEAD_SIZE)) then
    return walk_file(walk, path, bytes)
  end
  local members = checked(walk, path, archive.members(bytes))
  for _, member in ipairs(members) do
    walk_file(walk, ("%s(%s)"):format(path, member.name), member.bytes)
  end
end

return container
