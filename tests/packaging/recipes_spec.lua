-- Builds with the Make and CMake recipes of docs/install.md.

local command = require "tests.support.command"

local files = {
  ["scale.s"] = '.include "the factor.inc"\ns_mov_b32 s0, FACTOR\n',
  ["fill.lua"] = 's_mov_b32(s[0], (require "value"))\n',
  ["include/the factor.inc"] = "FACTOR = 1\n",
  ["include/value.lua"] = "return 2\n",
}
local page <close> = assert(io.open "docs/install.md")
for name, block in page:read("a"):gmatch "```%w+ file=(%S+)\n(.-\n)```" do
  files[name] = block
end

-- Each step prints the constant of every code object that it has made. `tick` waits out the file system's clock.
local STEPS = [[
unset MAKEFLAGS MAKELEVEL
tick() { touch stamp; until touch now; [ now -nt stamp ]; do :; done; }
edit() { echo "$2" > "$1"; }
step() {
  build >log 2>&1 || cat log
  printf '%s:' "$1"
  for made in $(find . -name '*.hsaco' -newer stamp | sort); do
    tideasm disasm $made | sed -n 's/.*s_mov_b32 s0,//p'
  done | tr -d '\n'
  echo
  tick
}
tick
step first
step unchanged
edit 'include/the factor.inc' 'FACTOR = 3'; step included
edit include/value.lua 'return 4'; step required
rm 'include/the factor.inc'; edit scale.s 's_mov_b32 s0, 5'; step removed
]]

local function check(build)
  local run = command.shell(("build() { %s; }\n%s"):format(build, STEPS), files)
  assert.equal("first: 2 1\nunchanged:\nincluded: 3\nrequired: 4\nremoved: 5\n", run.stdout .. run.stderr)
end

describe("the recipe", function()
  it("for Make builds again just what a changed file is read by", function()
    check "make"
  end)

  local with_cmake = command.shell("command -v cmake").status == 0 and it or pending
  with_cmake("for CMake does the same", function()
    check "{ [ -d out ] || cmake -B out; } && cmake --build out"
  end)
end)
