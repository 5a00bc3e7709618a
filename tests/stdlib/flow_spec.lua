local support = require "tests.support.std"
local list, sim = support.list, support.sim

local LANES = 70 -- so that the last wave is not full
-- stylua: ignore
local HOLDS = {
  ["<"] = function(x, y) return x < y end, [">="] = function(x, y) return x >= y end,
  ["=="] = function(x, y) return x == y end, ["~="] = function(x, y) return x ~= y end,
}
local CONDITIONS = { "<", ">=", "==", "~=" }

-- A random program is a list of nodes. `may_leave` says which lanes can leave the loop around it: "any" or "all".
local function program(depth, may_leave)
  local nodes = {}
  for index = 1, math.random(2, 3) do
    local node = { is_divergent = math.random(3) > 1, salt = math.random(1, 60), shift = math.random(0, 3) }
    node.condition, node.limit = CONDITIONS[math.random(4)], math.random(0, 3)
    local choice = depth == 0 and math.random(2) or math.random(7)
    if choice == 2 and may_leave then
      node.kind, node.is_divergent = "leave_if", node.is_divergent and may_leave == "any"
    elseif choice <= 2 then
      node.kind = "mark"
    elseif choice <= 5 then
      local inner = (may_leave == "any" or not node.is_divergent) and may_leave or nil
      node.kind, node.by_mask, node.body = "when", choice == 5, program(depth - 1, inner)
      node.other = math.random(2) == 1 and program(depth - 1, inner) or nil
    else
      node.kind = choice == 6 and "for_each" or "loop_while"
      node.body = program(depth - 1, node.is_divergent and "any" or "all")
    end
    nodes[index] = node
  end
  return nodes
end

-- Runs it for one lane, whose `hash` records its path. Returns whether the lane leaves its loop.
local function model(nodes, lane)
  for _, node in ipairs(nodes) do
    local value = ((node.is_divergent and lane.hash or lane.seed) + node.salt) >> node.shift & 3
    local holds = HOLDS[node.condition](value, node.limit)
    if node.kind == "mark" then
      lane.hash = (lane.hash * 5 + node.salt) & 0xffffffff
    elseif node.kind == "leave_if" then
      if holds then
        return true
      end
    elseif node.kind == "when" then
      if model(holds and node.body or node.other or {}, lane) then
        return true
      end
    else
      for _ = 1, value do
        if model(node.body, lane) then
          break
        end
      end
    end
  end
  return false
end

local function generate(std, nodes, hash, seed)
  local function body(part)
    return function()
      generate(std, part or {}, hash, seed)
    end
  end
  local function one(node)
    if node.kind == "mark" then
      std.mul(hash, hash, 5)
      return std.add(hash, hash, node.salt)
    end
    local new = node.is_divergent and std.vgpr or std.sgpr
    local value = new "value"
    std.add(value, node.is_divergent and hash or seed, node.salt)
    std.shr(value, value, node.shift)
    std.band(value, value, 3)
    if node.kind == "leave_if" then
      std.leave_if(value, node.condition, node.limit)
    elseif node.kind == "for_each" then
      std.for_each(new "counter", 0, value, body(node.body))
    elseif node.kind == "loop_while" then
      std.loop_while(value, ">", 0, function()
        std.sub(value, value, 1)
        body(node.body)()
      end)
    elseif node.by_mask and node.is_divergent then
      local mask = std.mask "mask"
      std.compare(mask, value, node.condition, node.limit)
      std.when(mask, body(node.body), body(node.other))
    elseif node.other then
      std.when(value, node.condition, node.limit, body(node.body), body(node.other))
    else
      std.when(value, node.condition, node.limit, body(node.body))
    end
  end
  for _, node in ipairs(nodes) do
    std.scope(function()
      one(node)
    end)
  end
end

-- A kernel that stores, for each lane, what `body` leaves in a VGPR that starts as the lane's id.
local function per_lane(target, body)
  local code = support.kernel(target, { group_size = LANES, args = { "out: *u32", "seed: u32" } }, function(env, std, k)
    local result = std.vgpr "result"
    std.mov(result, k.item_id_x)
    body(env, std, result, k.seed)
    std.shl(k.item_id_x, k.item_id_x, 2)
    std.store(result, k.out, k.item_id_x)
  end)
  return function(seed, trace)
    local out = sim.buffer("u32", LANES)
    sim.run { code = code, group_size = LANES, args = { out, seed }, trace = trace, max_steps = 1000000 }
    return out:list()
  end
end

local function same(value)
  return list(LANES, function()
    return value
  end)
end

for number, target in ipairs(support.targets) do
  describe("control flow on " .. target.name, function()
    it("takes each lane along the path that Lua takes, however it nests", function()
      for round = 1, 5 do
        math.randomseed(number, round)
        local nodes = program(round % 2 + 3)
        local run = per_lane(target, function(_, std, hash, seed)
          generate(std, nodes, hash, seed)
        end)
        for _, seed in ipairs { 0, 5, 14 } do
          local expected = list(LANES, function(id)
            local lane = { hash = id, seed = seed }
            model(nodes, lane)
            return lane.hash
          end)
          assert.same(expected, run(seed), "round " .. round)
        end
      end
    end)

    it("runs no more of a loop's body once its last lane has left", function()
      local run = per_lane(target, function(_, std, result)
        local rounds, i = std.sgpr "rounds", std.vgpr "i"
        std.mov(rounds, 0)
        std.for_each(i, 0, 9, function()
          std.when(i, ">", 1, function()
            std.when(i, ">", 2, function()
              std.leave_if(i, "==", 3)
            end)
          end)
          std.add(rounds, rounds, 1)
        end)
        std.mov(result, rounds)
      end)
      assert.same(same(3), run(0))
    end)

    it("branches on scc as a whole wave", function()
      local run = per_lane(target, function(env, std, result, seed)
        env.s_bitcmp1_b32(seed, 1)
        std.when(env.scc, function()
          std.mov(result, 7)
        end, function()
          std.mov(result, 8)
        end)
      end)
      assert.same({ same(7), same(8) }, { run(2), run(1) })
    end)

    it("counts in 64 bits and by a step, and branches on signed and float compares of scalars", function()
      local run = per_lane(target, function(_, std, result, seed)
        local wide = std.sgpr("wide", 2)
        std.mov(result, 0)
        std.for_each(wide, 0xfffffffe, 0x100000005, 3, function()
          std.add(result, result, 1)
        end)
        std.when(seed, "<s", 0, function()
          std.add(result, result, 10)
        end)
        std.when(seed, "<f", -1.5, function()
          std.add(result, result, 100)
        end)
      end)
      assert.same({ same(3), same(13), same(113) }, { run(0), run(0xbf800000), run(0xc0000000) })
    end)

    it("ends a block whose body fails, so that the code after a pcall has all its lanes", function()
      local run = per_lane(target, function(_, std, result)
        assert.is_false(pcall(std.when, result, "<", 3, function()
          std.for_each(std.vgpr "i", 0, 2, error)
        end))
        std.mov(result, 4)
      end)
      assert.same(same(4), run(0))
    end)

    it("is the same in text", function()
      local unit = support.unit(target):asm [[
        .include "tideasm/std.inc"
        kernel k, 70
          arg out, *u32
          auto_waits
          vgpr n
          vgpr steps
          add n, item_id_x, 1
          mov steps, 0
          loop_while n, "!=", 1
            leave_if steps, "==", 20
            vgpr odd
            band odd, n, 1
            when odd, "==", 1
              mul n, n, 3
              add n, n, 1
            otherwise
              shr n, n, 1
            end_when
            add steps, steps, 1
          end_loop_while
          shl n, item_id_x, 2
          store steps, out, n
        end_kernel]]
      local out = sim.buffer("u32", LANES)
      sim.run { code = unit:output "hsaco", group_size = LANES, args = { out } }
      local expected = list(LANES, function(id)
        local n, steps = id + 1, 0
        while n ~= 1 and steps < 20 do
          n, steps = n % 2 == 1 and 3 * n + 1 or n // 2, steps + 1
        end
        return steps
      end)
      assert.same(expected, out:list())
    end)
  end)
end
