-- Asks llvm-mc about many lines at once.

local oracle = {}

-- llvm-mc reports these two modifiers where they do not belong, and then encodes the line all the same.
local function is_emitted_anyway(message)
  return message:find "^error: nv is not supported" or message:find "^error: scale_offset is not supported"
end

local function run(command, lines)
  local source, out, err = os.tmpname(), os.tmpname(), os.tmpname()
  assert(assert(io.open(source, "w")):write(table.concat(lines, "\n"), "\n")):close()
  local _, _, status =
    os.execute(("LLVM_DISABLE_SYMBOLIZATION=1 %s -show-encoding %s >%s 2>%s"):format(command, source, out, err))
  local complaints, listed = {}, {}
  for line in io.lines(err) do
    local number, severity, message = line:match "^/[^:]*:(%d+):%d+: (%a+): (.*)"
    if severity == "error" or message == "invalid instruction encoding" then
      complaints[tonumber(number)] = complaints[tonumber(number)] or "error: " .. message
    end
  end
  for line in io.lines(out) do
    listed[#listed + 1] = line:find("; encoding: [", 1, true) and line or nil
  end
  os.remove(source)
  os.remove(out)
  os.remove(err)
  assert(status ~= 127, "cannot run " .. command)
  return status <= 1 and listed, complaints
end

---Finds the lines that crash llvm-mc by halving, and still answers all others.
local function despite_crashes(read, command, lines)
  local listed, complaints = run(command, lines)
  if listed then
    return read(lines, listed, complaints)
  elseif #lines == 1 then
    return { "crash" }
  end
  local half = #lines // 2
  local answers = despite_crashes(read, command, table.move(lines, 1, half, 1, {}))
  return table.move(
    despite_crashes(read, command, table.move(lines, half + 1, #lines, 1, {})),
    1,
    #lines - half,
    half + 1,
    answers
  )
end

local function read_encodings(lines, listed, complaints)
  local answers, at = {}, 1
  for i = 1, #lines do
    answers[i] = complaints[i] or (listed[at] or ""):match "; encoding: %[(.*)%]" or "nothing"
    at = at + ((not complaints[i] or is_emitted_anyway(complaints[i])) and 1 or 0)
  end
  return answers
end

---Each line's encoding, or its error.
function oracle.assemble(command, lines)
  return despite_crashes(read_encodings, command, lines)
end

-- In the input, each instruction's bytes are followed by this one, which shows where its answer ends.
local MARK = "s_nop 0x5a5a"

local function read_texts(lines, listed, complaints)
  local answers, parts = {}, {}
  for _, line in ipairs(listed) do
    local text, encoding = line:match "^\t(.-) *; encoding: (.*)"
    if text == MARK then
      answers[#answers + 1], parts = complaints[#answers + 1] or table.concat(parts, " and "), {}
    else
      parts[#parts + 1] = text:gsub("  +", " ") .. " " .. encoding
    end
  end
  assert(#answers == #lines, "llvm-mc's listing lacks a mark")
  return answers
end

---For each encoding its text and the bytes that this comes to, or an error.
function oracle.disassemble(command, encodings)
  local lines = {}
  for i, encoding in ipairs(encodings) do
    lines[i] = ("[%s] [0x5a,0x5a,0x80,0xbf]"):format(encoding)
  end
  return despite_crashes(read_texts, command .. " -disassemble", lines)
end

return oracle
