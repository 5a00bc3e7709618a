-- tideasm gen -kind=programs.
local command = require "tests.support.command"
local sim = require "tests.support.sim"

local json = require "tideasm.json"

local function generate(arguments, after)
  local run = command.shell(("tideasm gen -kind=programs -o out %s && %s"):format(arguments, after or "true"))
  assert.same({ 0, "" }, { run.status, run.stderr })
  return run.files
end

local function programs_in(files)
  local programs = {}
  for path, text in pairs(files) do
    programs[#programs + 1] = path:find "%.json$" and assert(json.decode(text)) or nil
  end
  assert.is_true(#programs > 0)
  return programs
end

local function under_test(source)
  local lines = {}
  for line in source:gmatch "  ([^\n]*) ; under test" do
    lines[#lines + 1] = line
  end
  return lines
end

describe("a program", function()
  for _, flags in ipairs {
    "-mcpu=gfx704",
    "-mcpu=gfx803",
    "-mcpu=gfx900:xnack+",
    "-mcpu=gfx908",
    "-mcpu=gfx950",
    "-mcpu=gfx1010",
    "-mcpu=gfx1100 -mattr=+wavefrontsize64",
    "-mcpu=gfx11-generic",
    "-mcpu=gfx1201",
    "-mcpu=gfx1250",
  } do
    it("is its source's code, passes the checker and gives its answer with " .. flags, function()
      local again = "for s in out/*.s; do tideasm %s -Wall -Wextra $s -o a.hsaco && cmp a.* ${s%%s}hsaco || exit; done"
      local files = generate(flags .. " -random=4", again:format(flags))
      for _, program in ipairs(programs_in(files)) do
        local output = sim.buffer("u32", program.output)
        sim.run { code = files["out/" .. program.code], args = { sim.buffer("u32", program.input), output } }
        assert.same(program.expected, output:list())
      end
    end)
  end

  it("is made again by its first line", function()
    local files = generate(
      "-mcpu=gfx900 -format=vop2 -random=3 -seed=5 'v_*_f32'",
      [[eval "$(sed -n '1s/^; //p' out/gfx900-7.s) -o new/again"]]
    )
    assert.equal(files["out/gfx900-7.json"], assert(files["new/again/gfx900-7.json"]))
    assert.not_equal(files["out/gfx900-6.json"], files["out/gfx900-7.json"])
  end)

  it("puts only the chosen instructions under test", function()
    local lines = under_test(generate "-mcpu=gfx1100 -random=1 'ds_*add*'"["out/gfx1100-1.s"])
    assert.equal(24, #lines)
    for _, line in ipairs(lines) do
      assert.matches("^ds_%S*add", line)
    end
  end)

  it("stores each lane's result where its JSON says, from edge values", function()
    local files = generate "-mcpu=gfx1201 -mattr=+wavefrontsize64 -random=1 -format=vop2 v_mul_f32"
    local program, seen = programs_in(files)[1], {}
    for _, result in ipairs(program.results) do
      for at = result.first + 1, result.count == 64 and result.first + 64 or 0 do
        local magnitude = program.expected[at] & 0x7fffffff
        seen[magnitude > 0x7f800000 and "NaN" or magnitude] = true
      end
    end
    assert.is_true(seen.NaN and seen[0x7f800000] and seen[0] and seen[0x45674321])
  end)

  it("stores the MODE that a step sets, and puts the old one back", function()
    local files = generate "-mcpu=gfx1100 -random=1 s_round_mode"
    local program, others, count = programs_in(files)[1], {}, 0
    for _, result in ipairs(program.results) do
      local mode = program.expected[result.first + 1]
      if result.of == "MODE" and mode ~= 0 then
        assert.equal(tonumber(result.instruction:match "%d+$"), mode & 15)
        others[mode >> 4], count = true, count + 1
      end
    end
    assert.is_true(count > 12)
    assert.is_nil(next(others, (next(others))))
  end)

  it("keeps clear of gfx11's carry in a scratch address", function()
    local lines = under_test(generate "-mcpu=gfx1100 -random=1 scratch_load_u8"["out/gfx1100-1.s"])
    assert.matches("offset:", table.concat(lines))
    for _, line in ipairs(lines) do
      assert.equal(0, (line:match "offset:(%d+)" or 0) % 4)
    end
  end)

  it("has a tolerance for transcendental results alone", function()
    local tolerances = {}
    for _, program in
      ipairs(programs_in(generate "-mcpu=gfx700 -random=2 v_rsq_clamp_f32 v_sqrt_f64 v_sin_f32 v_add_f32"))
    do
      for _, result in ipairs(program.results) do
        local tolerance = result.tolerance
        local kind = tolerance and tolerance.type .. (tolerance.absolute == tolerance.relative and " near 0" or "")
        tolerances[result.instruction:match "^v_%a+" or "other"] = kind or false
      end
    end
    tolerances.other = nil
    assert.same({ v_rsq = "f32", v_sqrt = "f64", v_sin = "f32 near 0", v_add = false }, tolerances)
  end)
end)

describe("gen -reduce", function()
  local function reduce(script)
    local line = "tideasm gen -mcpu=gfx900 -kind=programs -random=3 -o 'a b' -reduce='sh fails' 's_???_b32'"
    return command.shell(line, { fails = script })
  end

  it("keeps the steps that the failure needs, and their answers", function()
    local run = reduce [[! { grep -q s_xor_b32 "$1" && grep -q s_nor_b32 "$1"; }]]
    assert.same({ 1, "a b/gfx900-1-reduced.json: 2 of 24 steps are left\n" }, { run.status, run.stdout })
    local names = {}
    for _, line in ipairs(under_test(run.files["a b/gfx900-1-reduced.s"])) do
      names[line:match "%S+"] = true
    end
    assert.same({ s_xor_b32 = true, s_nor_b32 = true }, names)
    assert.is_nil(run.files["a b/gfx900-1-reduced.s"]:find "s_cbranch")
    assert.is_nil(run.files["a b/gfx900-2.s"])
  end)

  it("does not follow another failure", function()
    local run = reduce [[grep -q s_xor_b32 "$1" && exit 3; exit 4]]
    assert.matches("^s_xor_b32", under_test(run.files["a b/gfx900-1-reduced.s"])[1])
  end)

  it("says so where nothing fails, where all does, and where the command cannot run", function()
    local passing = reduce "true"
    assert.same({ 0, "the command passes all 3 programs\n" }, { passing.status, passing.stdout })
    assert.matches("fails even on this program, which has no steps", reduce("false").stdout)
    assert.matches("the command of -reduce cannot be run", reduce("no-such-emulator").stderr, 1, true)
  end)
end)

describe("gen -kind=programs", function()
  for arguments, message in pairs {
    ["-mcpu=gfx900 -o out"] = "needs -random=COUNT",
    ["-mcpu=gfx900 -random=1"] = "needs -o FOLDER",
    ["-mcpu=gfx900 -mcpu=gfx942 -random=1 -o out"] = "takes one -mcpu",
    ["-mcpu=gfx600 -random=1 -o out"] = "gfx600 is not simulated",
    ["-mcpu=gfx900 -random=1 -o out s_memtime"] = "a program can hold none of these",
    ["-mcpu=gfx900 -random=1 -o /dev/null/out"] = "cannot make the folder '/dev/null/out'",
  } do
    it("refuses " .. arguments, function()
      local run = command.run("gen -kind=programs " .. arguments)
      assert.matches(message, run.stderr, 1, true)
      assert.same({}, run.files)
    end)
  end
end)
