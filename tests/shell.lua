-- Runs a shell command in a new folder that holds some files, with the binary under test as `tideasm` on its PATH.

local function quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

---@param files table<string, string> their text, by relative path
---@param command string
---@return { status: integer, stdout: string, stderr: string }
return function(files, command)
  local errors = os.tmpname()
  local folder = errors .. ".d"
  local make_folders = { "mkdir -p", quote(folder) }
  for path in pairs(files) do
    make_folders[#make_folders + 1] = path:find "/" and quote(folder .. "/" .. path:match "^.*/") or nil
  end
  assert(os.execute(table.concat(make_folders, " ")))
  for path, text in pairs(files) do
    local file <close> = assert(io.open(folder .. "/" .. path, "wb"))
    assert(file:write(text))
  end
  local bin = (os.getenv "TIDEASM" or "build/tideasm"):match "^.*/"
  local form = 'PATH=$(cd %s && pwd):$PATH; (cd %s && %s\n) </dev/null 2>%s; status=$?; rm -r %s; exit $status'
  local pipe = assert(io.popen(form:format(quote(bin), quote(folder), command, quote(errors), quote(folder))))
  local stdout = pipe:read "a"
  local _, _, status = pipe:close()
  local stderr <close> = assert(io.open(errors, "rb"))
  os.remove(errors)
  return { status = status, stdout = stdout, stderr = stderr:read "a" }
end
