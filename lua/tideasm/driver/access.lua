-- The files that a source may read: those in and below its own folder and the -I folders.

local core = require "tideasm.core"

local access = {}

access.OUTSIDE = "'%s' is outside the source's folder and the -I folders; add its folder with -I"

---Standard input and a shell's <(...) lie in no folder, and have the current one.
---@param path string
---@return string
local function folder_of(path)
  local is_stream = path == "/dev/stdin" or path:find "^/dev/fd/%d+$" or path:find "^/proc/%w+/fd/%d+$"
  return not is_stream and path:match "^.*/" or ""
end

---@param driver tideasm.Driver
---@return string[] folders  each is empty, for the current one, or ends in a slash
function access.folders(driver)
  local folders = { folder_of(driver.path) }
  for _, folder in ipairs(driver.options.include_dirs) do
    folders[#folders + 1] = folder:gsub("[^/]$", "%0/")
  end
  folders[#folders + 1] = driver.options.allow_system and "" or nil
  return folders
end

---@param driver tideasm.Driver
---@param real string  as core.real_path gives it, so that neither a link nor `..` leads out
---@return boolean
function access.allows(driver, real)
  for _, folder in ipairs(access.folders(driver)) do
    local root = core.real_path(folder .. ".")
    if root and (real .. "/"):find(root:gsub("[^/]$", "%0/"), 1, true) == 1 then
      return true
    end
  end
  return driver.options.allow_system or false
end

return access
