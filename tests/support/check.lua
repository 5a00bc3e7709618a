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

---Makes random programs with seven labels, and sees that each is clean once its mends are in.
---@param patterns string[]  lines, in which each %d becomes a number from 1 to 7
---@param in_blocks boolean?  each line stands in one of three blocks of the LDS
local function mend_tangles(flags, cpu, patterns, in_blocks)
  for seed = 1, 10 do
    math.randomseed(seed)
    local lines = {}
    for i = 1, 56 do
      local line = patterns[math.random(#patterns)]:format(math.random(7), math.random(7))
      lines[#lines + 1] = in_blocks and ".lds_block b" .. math.random(3) or nil
      lines[#lines + 1] = i % 8 == 0 and ("l%d:"):format(i // 8) or line
      lines[#lines + 1] = in_blocks and ".end_lds_block" or nil
    end
    local found = findings(flags, cpu, lines)
    assert.is_true(#found > 0)
    for i = #found, 1, -1 do
      table.insert(lines, found[i].line, found[i].mend)
    end
    assert.same({}, findings(flags, cpu, lines))
  end
end

---`expect`, `findings` and `mend_tangles`, for the warnings that `flags` turn on.
return function(flags)
  local function with_flags(check)
    return function(...)
      return check(flags, ...)
    end
  end
  return with_flags(expect), with_flags(findings), with_flags(mend_tangles)
end
