-- Flash attention, forward: O = softmax(Q * transpose(K) / sqrt(head)) * V. Q and O are heads by m by head, and K and V
-- are heads by n by head, for any m, and any n from 1. With -D causal, query i sees only the keys up to i. A workgroup
-- takes 128 queries of one head on CDNA and 64 on RDNA, so launch ceil(m / that) by heads of them.
--
--   tideasm -mcpu=gfx942 -Wall -D type=bf16 -D head=128 -D causal examples/attention.lua -o attention.hsaco

local std = require "tideasm.std"

local mma = std.mma { type = params.type or "bf16" }
local HEAD, WAVES, KEYS = params.head or 128, params.waves or 4, params.keys or (2 * mma.m)
local ROWS, INSIDE = WAVES * mma.m, { inside = true }

-- Scores are in powers of two, which is what the hardware raises.
local SCALE = math.log(math.exp(1), 2) / math.sqrt(HEAD)

-- From here on a scaled score has no fraction, and its rounding alone could overflow the weights. A row that gets so
-- far is scaled by a power of two, which does not round. Its scores are too coarse to tell the difference.
local COARSE, EXACT_SCALE = 2 ^ 24 / SCALE, 2 ^ math.ceil(math.log(SCALE, 2))

-- A row's scores are taken relative to a base near their greatest. Moving that costs a pass over the result, so it
-- stays until a score passes it by this much. The weights then fit every type, fp8 too.
local SLACK = 7.0

-- Without a load that transposes, V is transposed on its way into the LDS.
local READS_ACROSS = target.has "ds_read_b64_tr_b16"

-- The scheduler does not see what only passes through its stream: the `idle` fragments, addresses and a few numbers.
local function scheduled(idle, body)
  emit(std.schedule(std.capture(body), { vgprs = 256 - #idle - 24 }))
end

return std.kernel({
  name = "attention",
  group_size = { WAVES * target.wave_size, 1 },
  args = { "o: *u8", "q: *u8", "k: *u8", "v: *u8", "m: u32", "n: u32" },
}, function(k)
  local first = std.scalar "first query"
  std.mul(first, k.group_id_x, ROWS)

  -- This head's rows of an array, from one of them on.
  local function of_head(name, length, from)
    local top, bottom = std.scalar "top", std.scalar "bottom"
    std.mul(top, k.group_id_y, length)
    std.add(bottom, top, length)
    std.add(top, top, from)
    return std.matrix(name, { base = k[name], type = mma.type, rows = bottom, columns = HEAD, top = top })
  end

  local scores = std.accumulators("scores", { mma = mma, rows = ROWS, columns = KEYS })
  local powers = std.accumulators("powers", { mma = mma, rows = ROWS, columns = KEYS })
  local result = std.accumulators("result", { mma = mma, rows = ROWS, columns = HEAD })
  local queries, keys = scores:left("queries", HEAD), scores:right("keys", HEAD)
  local weights, values = result:left("weights", KEYS), result:right("values", KEYS)
  local k_tile = std.tile("K", { rows = KEYS, columns = HEAD, reader = keys })
  local v_tile =
    std.tile("V", { rows = KEYS, columns = HEAD, transposed_reader = values, by_columns = not READS_ACROSS })
  local k_matrix, v_matrix = of_head("k", k.n, 0), of_head("v", k.n, 0)
  std.copy(k_tile, k_matrix, INSIDE)
  std.copy(queries, of_head("q", k.m, first), INSIDE)

  -- A lane has part of one row. `visible` counts the keys that it may see, from its first column on.
  local base, scale, total, visible = std.value "base", std.value "scale", std.value "total", std.value "visible"
  local row, column = scores:origin()
  local last, masked = std.scalar "last key", std.scalar "first masked key"
  std.mov(visible, k.n)
  std.mov(last, k.n)
  std.mov(masked, k.n)
  if params.causal then
    std.add(row, row, first)
    std.add(row, row, 1)
    std.min(visible, visible, row)
    std.add(last, first, ROWS)
    std.min(last, last, k.n)
    std.min(masked, masked, first)
  end
  std.sub(visible, visible, column)
  std.mov(base, -3e38)
  std.mov(scale, SCALE)
  std.mov(total, 0)
  result:fill(0)
  powers:fill(-math.huge)

  -- Each round scores one block of keys, and weighs the values of the block before it. So either product has
  -- arithmetic beside it that does not wait for it. The first round has no weights, and the last no keys.
  local past, moved = std.scalar "keys so far", std.scalar "values to move by"
  std.mov(moved, 0)
  std.add(last, last, 2 * KEYS)
  std.for_each(past, KEYS, last, KEYS, function()
    scheduled(result, function()
      std.barrier()
      local land = std.fetch(v_tile, v_matrix, INSIDE)
      v_matrix:advance(moved)
      std.mov(moved, KEYS)
      std.copy(keys, k_tile)
      std.multiply(scores, queries, keys, 0)
      for piece in powers:each() do
        std.exp2(piece, piece)
      end
      powers:fold_rows(total, "fadd")
      std.copy(weights, powers)
      land()
    end)

    std.when(past, ">", masked, function()
      local room, never = std.value "room", std.value "never"
      std.sub(room, visible, past)
      std.add(room, room, KEYS)
      std.mov(never, -math.huge)
      for score, _, offset in scores:elements() do
        v_cmp_lt_i32(std.vcc, offset, room)
        v_cndmask_b32(score, never, score, std.vcc)
      end
    end)

    local greatest, factor, grown = std.value "greatest", std.value "factor", std.scalar("grown", #std.exec)
    scheduled(queries, function()
      k_matrix:advance(KEYS)
      std.barrier()
      local land = std.fetch(k_tile, k_matrix, INSIDE)
      std.copy(values, v_tile:transposed())
      std.multiply(result, weights, values)
      scores:reduce_rows(greatest, "fmax")
      local own, exact = std.value "own scale", std.value "exact scale"
      std.mov(exact, EXACT_SCALE)
      std.fmax(own, greatest, -greatest)
      std.compare(grown, own, ">f", COARSE)
      std.mov(own, SCALE)
      v_cndmask_b32(own, own, exact, grown)
      std.fmul(greatest, greatest, own)
      std.fsub(factor, base, greatest)
      std.compare(grown, factor, "<f", -SLACK)
      v_cndmask_b32(base, base, greatest, grown)
      v_cndmask_b32(scale, scale, own, grown)
      for index, piece in ipairs(scores.pieces) do
        std.fma(powers.pieces[index], piece, scale, -base)
      end
      land()
    end)

    std.when(grown, "~=", 0, function()
      v_cndmask_b32(factor, 0, factor, grown)
      std.exp2(factor, factor)
      std.fmul(total, total, factor)
      for piece in result:each() do
        std.fmul(piece, piece, factor)
      end
    end)
  end)

  result:join_rows(total, "fadd")
  std.rcp(total, total)
  for piece in result:each() do
    std.fmul(piece, piece, total)
  end
  std.copy(of_head("o", k.m, first), result, INSIDE)
end)
