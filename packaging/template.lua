-- Writes files, and fills in the templates of this folder.

local template = {}

---@param path string
---@param text string
function template.write(path, text)
  local file = assert(io.open(path, "w"))
  assert(file:write(text))
  assert(file:close())
end

---A template's text, with the value of NAME for each @NAME@.
---@param name string
---@param values table<string, string>
---@return string
function template.expand(name, values)
  local file <close> = assert(io.open(arg[0]:match "^.*/" .. name))
  local text = file:read("a"):gsub("@(%u+)@", function(key)
    return values[key] or error(("%s has an unknown @%s@"):format(name, key))
  end)
  return text
end

---Writes that to `path`.
---@param name string
---@param values table<string, string>
---@param path string
function template.fill(name, values, path)
  template.write(path, template.expand(name, values))
end

return template
