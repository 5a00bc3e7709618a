-- Holds the product's files to the rules of rules.lua.
-- usage, from the top folder: lua5.4 tests/layers/run.lua FILE...
package.path = "./?.lua;lua/?.lua;" .. package.path

local files = {}
for _, path in ipairs(arg) do
  local file <close> = assert(io.open(path))
  files[path] = file:read "a"
end

local findings = require("tests.layers.rules").check(files, require "tests.layers.exceptions")
for _, finding in ipairs(findings) do
  io.stderr:write(finding, "\n")
end
os.exit(#findings == 0)
