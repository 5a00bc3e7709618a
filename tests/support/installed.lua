-- Runs programs against the prefix into which `make test` has installed the module and the library.

local command = require "tests.support.command"

local installed = { prefix = command.path:match "^.*/" .. "stage" }

-- A sanitized library needs its runtime loaded first. Leaks are sought only where asked, as compilers have their own.
local ENVIRONMENT = [[
prefix='PREFIX'
export LUA_PATH="$prefix/share/lua/5.4/?.lua" LUA_CPATH="$prefix/lib/lua/5.4/?.so"
unset LUA_PATH_5_4 LUA_CPATH_5_4
export LD_LIBRARY_PATH="$prefix/lib" PKG_CONFIG_PATH="$prefix/lib/pkgconfig:$PKG_CONFIG_PATH"
export LD_PRELOAD="$(ldd "$prefix/lib/libtideasm.so" | awk '/libasan/ { print $3 }')"
export ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0"
cc() { command ${TIDEASM_CC:-cc} "$@"; }
python3() { PYTHONPATH="$prefix/../python" PYTHONDONTWRITEBYTECODE=1 command ${TIDEASM_PYTHON:-python3} "$@"; }
]]

---As command.shell.
function installed.shell(lines, files)
  return command.shell(ENVIRONMENT:gsub("PREFIX", { PREFIX = installed.prefix }) .. lines, files)
end

---What those lines print. They must succeed without a word on standard error.
function installed.output(lines, files)
  local run = installed.shell(lines, files)
  assert(run.status == 0 and run.stderr == "", ("status %d: %s"):format(run.status, run.stderr))
  return run.stdout
end

---What a program prints under stock Lua, which must leak nothing. It is named host.lua, and has `tideasm` at hand.
function installed.lua(program, files)
  files = files or {}
  files["host.lua"] = program
  return installed.output("ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=1 lua5.4 -l tideasm host.lua", files)
end

return installed
