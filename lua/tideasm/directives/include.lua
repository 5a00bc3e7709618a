-- .include

local embedded = require "tideasm.embedded"
local grammar = require "tideasm.grammar"

---The paths to try: llvm-mc's first, so that a source means the same to both, and then beside the including file.
---@param driver tideasm.Driver
---@param name string
---@return string[]
local function candidates(driver, name)
  local paths = { name }
  if name:sub(1, 1) ~= "/" then
    for _, folder in ipairs(driver.options.include_dirs) do
      paths[#paths + 1] = folder:gsub("/*$", "/", 1) .. name
    end
    local _, including = driver.unit:where()
    local folder = including:match "^.*/"
    paths[#paths + 1] = folder and folder .. name
  end
  return paths
end

---@param driver tideasm.Driver
---@param name string
---@return tideasm.Source? source
---@return string? problem
local function find(driver, name)
  for _, path in ipairs(candidates(driver, name)) do
    local source, problem, is_absent = driver:read_source(path)
    if not is_absent then
      return source, problem and ("cannot read '%s': %s"):format(path, problem)
    end
  end
  local text = embedded.read("stdlib/" .. name)
  if not text then
    return nil, ("cannot find '%s'; name its folder with -I"):format(name)
  end
  local path = "<stdlib>/" .. name
  driver.sources[path] = driver.sources[path] or driver.unit:add_source(path, text)
  return driver.sources[path]
end

---@param driver tideasm.Driver
return function(driver)
  driver:directive(".include", function(_, operands)
    local name = grammar.only_string:match(operands)
    if not name then
      return driver.unit:error 'expected the name of a file in quotes: .include "file"'
    end
    local source, problem = find(driver, name)
    if source then
      driver:assemble_source(source)
    else
      driver.unit:error(problem --[[@as string]], 1, #operands)
    end
  end)
end
