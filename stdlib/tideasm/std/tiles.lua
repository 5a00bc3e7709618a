-- The public functions for tiles. docs/tiles.md describes them.

local fetch = require "tideasm.std.tiles.fetch"
local fragments = require "tideasm.std.tiles.fragments"
local global = require "tideasm.std.tiles.global"
local machine = require "tideasm.std.machine"
local matrices = require "tideasm.std.tiles.matrix"
local setup = require "tideasm.std.tiles.setup"
local tiles = require "tideasm.std.tiles.tile"
local fail = machine.fail

local public = {
  mma = require "tideasm.std.tiles.mma",
  accumulators = fragments.sums,
  tile = tiles.new,
  matrix = matrices.new,
}

function public.multiply(...)
  setup.together(fragments.multiply, ...)
end

---By the kinds of the destination and of the source.
---@type table<string, fun(to: any, from: any, options: table)>
local COPIES = {
  ["tile matrix"] = function(to, from, options)
    fetch(to, from, options)()
  end,
  ["tile fragments"] = tiles.write,
  ["fragments tile"] = tiles.read,
  ["fragments matrix"] = function(to, from, options)
    from:expect_reach(to, options.inside)
    global.load(to, from, options.inside)
  end,
  ["matrix fragments"] = function(to, from, options)
    to:expect_reach(from, options.inside)
    global.store(to, from, options.inside)
  end,
  ["fragments fragments"] = function(to, from)
    require "tideasm.std.tiles.recast"(to, from)
  end,
}

---@param to any
---@param from any
---@return string?
local function kinds(to, from)
  return type(to) == "table" and type(from) == "table" and ("%s %s"):format(to.kind, from.kind) or nil
end

---@param to any
---@param from any
---@param options any
function public.copy(to, from, options)
  machine.options("copy", options or {}, "inside direct")
  local copy = COPIES[kinds(to, from)]
    or fail "copy goes from a matrix to a tile, or between fragments and a matrix, a tile or other fragments"
  if options and options.direct and to.kind ~= "tile" then
    fail "only a copy to a tile can be direct"
  end
  copy(to, from, options or {})
end

---@param to any
---@param from any
---@param options any
---@return fun()
function public.fetch(to, from, options)
  machine.options("fetch", options or {}, "inside direct")
  if kinds(to, from) ~= "tile matrix" then
    fail "fetch takes a tile and a matrix"
  end
  local finish, origin, is_ended = fetch(to, from, options or {}), ir.origin(), false
  setup.start():at_end(function()
    if not is_ended then
      ir.from(origin, fail, "this fetch never ends; call the function that it returns")
    end
  end)
  return function()
    is_ended = true
    finish()
  end
end

return public
