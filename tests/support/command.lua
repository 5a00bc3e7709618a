-- Runs the tideasm command for the specs, each time in a fresh folder.

local command = {}

local function quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

local function shell(line)
  local pipe = assert(io.popen(line))
  local output = pipe:read "a"
  return output, select(3, pipe:close())
end

local function read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read "a"
  file:close()
  return text
end

local function write(path, text)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text))
  file:close()
end

command.path = os.getenv "TIDEASM" or shell("pwd"):gsub("\n", "/build/tideasm")

---Runs lines of shell, in which `tideasm` is the command, in a folder that holds `files` (text by path).
---Returns { status, stdout, stderr, files }, the last being all that the folder then holds.
function command.shell(lines, files)
  local top = shell("mktemp -d"):gsub("\n", "")
  local folder = top .. "/work"
  shell("mkdir " .. quote(folder))
  for path, text in pairs(files or {}) do
    if path:find "/" then
      shell("mkdir -p " .. quote(folder .. "/" .. path:match "^.*/"))
    end
    write(folder .. "/" .. path, text)
  end
  local line = "PATH=%s:$PATH; cd %s && { %s\n} </dev/null >../out 2>../err; status=$?; find . -type f; exit $status"
  local found, status = shell(line:format(quote(command.path:match "^.*/"), quote(folder), lines))
  local result = { status = status, stdout = read(top .. "/out"), stderr = read(top .. "/err"), files = {} }
  for path in found:gmatch "%./([^\n]+)" do
    result.files[path] = read(folder .. "/" .. path)
  end
  shell("rm -r " .. quote(top))
  return result
end

---The same for the command on `arguments`, which the shell splits.
function command.run(arguments, files)
  return command.shell("tideasm " .. arguments, files)
end

---Runs it on a source named in.s, for gfx900 unless `arguments` has another -mcpu.
function command.assemble(source, arguments)
  return command.run("-mcpu=gfx900 in.s " .. (arguments or ""), { ["in.s"] = source })
end

---The code of a source that must assemble without a word, in hexadecimal.
function command.hex(source, arguments)
  local result = command.assemble(source, "-filetype=bin " .. (arguments or ""))
  assert(result.status == 0 and result.stderr == "", result.stderr)
  return (result.stdout:gsub(".", function(byte)
    return ("%02x"):format(byte:byte())
  end))
end

---The diagnostics of a source that must be refused.
function command.errors(source, arguments)
  local result = command.assemble(source, "-filetype=null " .. (arguments or ""))
  assert(result.status == 1, ("status %d: %s"):format(result.status, result.stderr))
  return result.stderr
end

return command
