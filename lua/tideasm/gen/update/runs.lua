-- The RUN lines of a lit test. They are read, and never given to a shell.

local runs = {}

---A RUN line that ends in FileCheck.
---@class tideasm.gen.Run
---@field line integer  on which it starts
---@field last integer  and ends
---@field command string  all before FileCheck
---@field checker string  FileCheck and its flags
---@field prefixes string[]
---@field tool tideasm.gen.Tool?  nil unless its output can be worked out
---@field reader tideasm.gen.Tool?  the disassembler of a round trip
---@field output tideasm.gen.Output

---One call of llvm-mc or tideasm.
---@class tideasm.gen.Tool
---@field name string
---@field flags string[]  those that choose the target
---@field fails boolean  it runs under `not`
---@field disassembles boolean?
---@field shows_encoding boolean?
---@field is_unpadded boolean?
---@field hides_listing boolean?
---@field shows_errors boolean?

local PASSED =
  { mcpu = true, mattr = true, triple = true, arch = true, defsym = true, ["amdhsa-code-object-version"] = true }

-- What every other word that is understood turns on.
local WORDS = {
  ["%s"] = false,
  ["<%s"] = false,
  ["-"] = false,
  ["-o=-"] = false,
  ["-filetype=asm"] = false,
  ["-disassemble"] = "disassembles",
  ["-show-encoding"] = "shows_encoding",
  ["-comment-column=0"] = "is_unpadded",
  ["-filetype=null"] = "hides_listing",
  ["-o=/dev/null"] = "hides_listing",
  [">/dev/null"] = "hides_listing",
  ["2>&1"] = "shows_errors",
  ["2>/dev/null"] = false,
}

---@param stage string  of a pipeline
---@return tideasm.gen.Tool?
local function tool_of(stage)
  local take = stage:gsub("([<>])%s+", "%1"):gmatch "%S+"
  local name = take()
  local tool = { name = name == "not" and take() or name or "", flags = {}, fails = name == "not" }
  if not (tool.name:find "llvm%-mc[-%d]*$" or tool.name:find "tideasm$") then
    return nil
  end
  for written in take do
    local word = written:gsub("^%-%-", "-"):gsub("[\"']", "")
    local flag, equals = word:match "^%-([%w-]+)(=?)"
    if equals == "" and (PASSED[flag] or flag == "o" or flag == "filetype") then
      word = word .. "=" .. (take() or "")
    end
    if PASSED[flag or ""] and not word:find "%%" then
      table.insert(tool.flags, word)
    elseif WORDS[word] == nil then
      return nil
    elseif WORDS[word] then
      tool[WORDS[word]] = true
    end
  end
  return tool
end

---@param text string
---@return tideasm.gen.Run?
local function run_of(text)
  local command, checker = text:match "^(.*)|%s*(%S*FileCheck.*)$"
  if not command then
    return nil
  end
  local run, stages = { command = command, checker = checker, prefixes = {} }, {}
  for list in checker:gmatch "%-check%-prefixe?s?[= ]%s*(%S+)" do
    for prefix in list:gmatch "[%w_-]+" do
      table.insert(run.prefixes, prefix)
    end
  end
  run.prefixes[1] = run.prefixes[1] or "CHECK"
  for stage in command:gmatch "[^|]+" do
    stages[#stages + 1] = stage
  end
  local tool = stages[1] and stages[1]:find("%s", 1, true) and tool_of(stages[1]) or nil
  if #stages == 3 and (stages[2]:find "extract%-encodings" or stages[2]:find "^%s*sed .*0%-9a%-fx") then
    run.reader = tool_of(stages[3])
  end
  local is_trip = tool and tool.shows_encoding and run.reader and run.reader.disassembles
  run.tool = (#stages == 1 or is_trip) and not checker:find "match%-full%-lines" and tool or nil
  return run
end

---@param lines tideasm.gen.Line[]  of which those of RUN get their `role`
---@return tideasm.gen.Run[]
---@return string? marker  that starts a comment
function runs.read(lines)
  local found, pieces, marker = {}, {}, nil
  for number, line in ipairs(lines) do
    local start, piece = line.text:match "^[%s\xef\xbb\xbf]*([/#;]+)%s*RUN:(.*)"
    if piece then
      local before_slash = piece:match "^(.*)\\%s*$"
      line.role, marker, pieces[#pieces + 1] = "fixed", marker or start, before_slash or piece
      local run = not before_slash and run_of(table.concat(pieces, " "))
      if run then
        run.line, run.last, found[#found + 1] = number - #pieces + 1, number, run
      end
      pieces = before_slash and pieces or {}
    end
  end
  return found, marker
end

local EXTRACT = [[sed -n 's/.*encoding: \(\[[0-9a-fx,]*\]\).*/\1/p']]

---Adds a round trip to each run of the assembler that lacks one. Both get a prefix of their own.
---@param lines tideasm.gen.Line[]
---@return string[]  the new text
function runs.add_round_trips(lines)
  local found, marker = runs.read(lines)
  local texts, has_trip = {}, {}
  for number, line in ipairs(lines) do
    texts[number] = { line.text }
  end
  for _, run in ipairs(found) do
    has_trip[run.tool and run.reader and table.concat(run.tool.flags, " ") or false] = true
  end
  for _, run in ipairs(found) do
    local tool = run.tool
    local flags = tool and table.concat(tool.flags, " ")
    if tool and tool.shows_encoding and not (tool.disassembles or tool.shows_errors or has_trip[flags]) then
      local function spell(command, suffix)
        local prefixes = table.concat(run.prefixes, ",") .. "," .. run.prefixes[#run.prefixes] .. suffix
        local checker = run.checker:gsub("%s+%-+check%-prefixe?s?[= ]%s*%S+", ""):gsub("%s+$", "")
        return ("%s RUN: %s| %s --check-prefixes=%s"):format(marker, command:match "^%s*(.*)", checker, prefixes)
      end
      local trip = ("%s| %s | %s %s -disassemble -show-encoding "):format(run.command, EXTRACT, tool.name, flags)
      for number = run.line, run.last do
        texts[number] = number == run.line and { spell(run.command, "-ASM"), spell(trip, "-DIS") } or {}
      end
    end
  end
  local flat = {}
  for _, some in ipairs(texts) do
    table.move(some, 1, #some, #flat + 1, flat)
  end
  return flat
end

return runs
