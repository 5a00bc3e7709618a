-- The paths that debug information states.

local core = require "tideasm.core"

local paths = {}

---@class tideasm.DwarfOptions
---@field version integer?  4 by default
---@field folder string?  to state in place of the current one
---@field main_name string?  to state in place of the last part of the main file's path
---@field prefix_maps { from: string, to: string }[]

---As the shell names it, if that is true, since a prefix map is usually written with $PWD.
---@return string
function paths.current_folder()
  local real, named = core.real_path ".", os.getenv "PWD" or ""
  return named:find "^/" and core.real_path(named) == real and named or real or "."
end

---@param path string
---@param folder string
---@return string  the path from that folder on, if it starts with it
function paths.relative(path, folder)
  local prefix = folder:gsub("/$", "") .. "/"
  return path:sub(1, #prefix) == prefix and path:match("^/*(.+)", #prefix + 1) or path
end

---As in llvm-mc, the last map that fits counts, and its prefix may end within a name.
---@param path string
---@param maps { from: string, to: string }[]
---@return string  never empty, which would end a list of folders
function paths.mapped(path, maps)
  for index = #maps, 1, -1 do
    local from, to = maps[index].from, maps[index].to
    if path:sub(1, #from) == from then
      path = to .. path:sub(#from + 1)
      break
    end
  end
  return path ~= "" and path or "."
end

return paths
