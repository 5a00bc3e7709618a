-- What -Wl, and -Xlinker pass on: the flags of ld.lld, and more inputs.

local command = require "tideasm.cli.command"
local foreign = require("tideasm.cli.foreign_flags").linker
local response_files = require "tideasm.cli.response_files"

local fail, BAD_USAGE = command.fail, command.BAD_USAGE

-- What each sets. A build id has that many bytes.
local SETTINGS = {
  ["build-id"] = { "build_id", 20 },
  ["build-id=sha1"] = { "build_id", 20 },
  ["build-id=tree"] = { "build_id", 20 },
  ["build-id=md5"] = { "build_id", 16 },
  ["build-id=fast"] = { "build_id", 8 },
  ["build-id=none"] = { "build_id", nil },
  ["no-undefined"] = { "may_import", false },
  ["z=defs"] = { "may_import", false },
  ["z=undefs"] = { "may_import", true },
  ["unresolved-symbols=report-all"] = { "may_import", false },
  ["unresolved-symbols=ignore-in-shared-libs"] = { "may_import", false },
  ["unresolved-symbols=ignore-all"] = { "may_import", true },
  ["unresolved-symbols=ignore-in-object-files"] = { "may_import", true },
}
local WHOLE_ARCHIVE = { ["whole-archive"] = true, ["no-whole-archive"] = false }

-- Their value, which may be the next word, decides what they are.
local VALUED = { z = true, m = true, ["unresolved-symbols"] = true }

---@param given table
---@param written string
---@param take fun(): string?
local function apply(given, written, take)
  local word = written:match("^%-%-?(.*)"):gsub("^z(%a)", "z=%1")
  if VALUED[word] then
    local value = take() or fail(BAD_USAGE, "the linker's flag '%s' needs a value", written)
    word, written = word .. "=" .. value, written .. " " .. value
  end
  local setting = SETTINGS[word]
  if setting then
    given[setting[1]] = setting[2]
    return
  end
  local row = foreign:find(word, take)
  local reason = row and row.refused
    or word:find "^build%-id=" and "an id is made from the output, as fast, md5, sha1 or tree"
    or not row and "it takes --build-id, --whole-archive, and those on undefined symbols"
  if reason then
    fail(BAD_USAGE, "the linker's flag '%s' is not supported: %s", written, reason)
  end
end

---@param given table
---@return { text: string, inputs: integer }[]  with the words of response files in their place
local function words_of(given)
  local words = {}
  for _, word in ipairs(given.for_linker) do
    local texts, paths = response_files { word.text }
    for _, text in ipairs(texts) do
      words[#words + 1] = { text = text, inputs = word.inputs }
    end
    for _, path in ipairs(paths) do
      command.protect_input(given.o, path)
    end
  end
  return words
end

---Sets `build_id`, `may_import` and `whole_archive`, and puts the linker's own inputs among the others.
---@param given table  whose `for_linker` has each word, and the number of inputs before it
return function(given)
  local words, inputs, at, is_whole = words_of(given), table.move(given, 1, #given, 1, {}), 0, false
  local count, taken = 0, 0
  local function add(input)
    count = count + 1
    given[count], given.whole_archive[count] = input, is_whole or nil
  end
  local function catch_up(last)
    for index = taken + 1, last do
      add(inputs[index])
    end
    taken = last
  end
  local function take()
    at = at + 1
    return words[at] and words[at].text
  end
  for word in take do
    catch_up(words[at].inputs)
    local whole = WHOLE_ARCHIVE[word:match "^%-%-?(.*)"]
    if whole ~= nil then
      is_whole = whole
    elseif word:find "^%-." then
      apply(given, word, take)
    else
      add(word)
    end
  end
  catch_up(#inputs)
end
