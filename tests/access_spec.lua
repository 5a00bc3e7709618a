-- Which files a source may read.

local command = require "tests.support.command"

local OUTSIDE, IRREGULAR = "add its folder with -I", "it is not a regular file"

local LINKS = [[
ln -s ../far/secret src/link.inc; ln -s ../far src/folder; ln -s ../far/x.inc src/alias; ln -s near src/inner
mkfifo src/pipe.inc far/pipe.inc
]]

local function run(source, line)
  local files =
    { ["src/k.s"] = source, ["src/near"] = ".byte 1", ["src2/secret"] = "SECRET", ["far/secret"] = "SECRET" }
  for _, name in ipairs { "x.s", "x.S", "x.inc", "x.asm", "x.h" } do
    files["far/" .. name] = ".byte 1"
  end
  return command.shell(LINKS .. (line or "tideasm -mcpu=gfx900 -filetype=bin src/k.s"), files)
end

local function refuses(message, source, line)
  local result = run(source, line)
  assert.matches(":%d+:%d+: error: [^\n]*" .. message:gsub("%p", "%%%0"), result.stderr)
  assert.not_matches("SECRET", result.stdout .. result.stderr)
  assert.equal(1, result.status)
end

for _, word in ipairs { ".include", ".incbin" } do
  local function reading(name)
    return ('%s "%s"\n'):format(word, name)
  end

  describe(word, function()
    it("reads in and below the source's folder, also through a link", function()
      assert.equal(0, run(reading "near" .. reading "inner" .. reading "../src/near").status)
    end)

    it("reads nothing outside, by any road", function()
      for _, name in ipairs { "../far/secret", "far/secret", "../src2/secret", "link.inc", "folder/secret" } do
        refuses(OUTSIDE, reading(name))
      end
      refuses(OUTSIDE, reading "/dev/null")
      refuses(OUTSIDE, reading "/dev/stdin", "tideasm -mcpu=gfx900 src/k.s < far/secret")
      refuses(OUTSIDE, ".lua\nasm [[" .. reading "../far/secret" .. "]]\n.endlua")
      refuses(OUTSIDE, reading "TOP/far/secret", 'sed "s|TOP|$PWD|" src/k.s > src/l.s; tideasm -mcpu=gfx900 src/l.s')
    end)

    it("takes the current folder for that of standard input", function()
      for _, input in ipairs { "", "/dev/stdin", "/dev/fd/0" } do
        local line = "(cd src; tideasm -mcpu=gfx900 " .. input .. " < k.s)"
        assert.equal(0, run(reading "near", line).status)
        refuses(OUTSIDE, reading "../far/secret", line)
      end
    end)

    it("does not wait for a pipe", function()
      refuses(IRREGULAR, reading "pipe.inc")
      refuses(word == ".include" and IRREGULAR or OUTSIDE, reading "../far/pipe.inc")
    end)

    it("reads outside with -I or -allow-system", function()
      for _, flag in ipairs { "-I far", "-allow-system" } do
        local result = run(reading "link.inc", "echo .byte 1 > far/secret; tideasm -mcpu=gfx900 src/k.s " .. flag)
        assert.same({ 0, "" }, { result.status, result.stderr })
      end
    end)
  end)
end

describe("assembly outside the folders", function()
  it("can be included, by its real name", function()
    for _, name in ipairs { "../far/x.s", "../far/x.S", "../far/x.inc", "../far/x.asm", "../far/x.h", "alias" } do
      assert.equal("\1", run(('.include "%s"'):format(name)).stdout)
    end
  end)

  it("is not for .incbin, even once it has been included", function()
    refuses(OUTSIDE, '.include "../far/x.inc"\n.incbin "../far/x.inc"')
  end)
end)
