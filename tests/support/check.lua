local assert = require "luassert"
local command = require "tests.support.command"

---The findings for some lines, each as its line and its mend.
local function findings(flags, cpu, lines)
  local result = command.assemble(table.concat(lines, "\n") .. "\n", flags .. " -filetype=null -mcpu=" .. cpu)
  assert(result.status == 0, result.stderr)
  local found = {}
  for line, mend, rest in result.stderr:gmatch "in.s:(%d+):%d+: warning: [^\n]-put '([^\n]*)' before([^\n]*)" do
    mend = mend:rep(tonumber(rest:match "^ this, (%d+) times") or 1, "\n")
    table.insert(found, { line = tonumber(line), mend = (mend:gsub("' and '", "\n")) })
  end
  return found
end

---Holds a source against its own marks: a line that starts with "+" is a mend that the checker must ask for when it is
---left out. With those in place it must be silent.
local function expect(flags, cpu, source)
  local bare, mended, wanted, got = {}, {}, {}, {}
  for mark, line in source:gmatch "%s*(%+?) *([^\n]*%S)" do
    table.insert(mended, line)
    table.insert(mark == "" and bare or wanted, mark == "" and line or ("%d: %s"):format(#bare + 1, line))
  end
  for _, found in ipairs(findings(flags, cpu, bare)) do
    for line in found.mend:gmatch "[^\n]+" do
      table.insert(got, ("%d: %s"):format(found.line, line))
    end
  end
  assert.same(wanted, got)
  assert.same({}, findings(flags, cpu, mended))
end

---Those two functions, for the warnings that `flags` turn on.
return function(flags)
  return function(...)
    return expect(flags, ...)
  end, function(...)
    return findings(flags, ...)
  end
end
