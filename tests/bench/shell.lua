-- Commands and files, for the parts of `make bench`.

local shell = {}

function shell.quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

function shell.output_of(command)
  local pipe = assert(io.popen("LC_ALL=C bash -c " .. shell.quote(command)))
  local output = pipe:read "a"
  if not pipe:close() then
    error("this command failed: " .. command, 0)
  end
  return output
end

function shell.write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
  return path
end

return shell
