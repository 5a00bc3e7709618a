-- Prints how many of each processor's instructions are simulated, for docs/simulator-model.md. It needs the installed
-- module.
--
--   lua5.4 tests/conformance/sim_share.lua gfx900 gfx1100

require "tideasm"
local description = require "tideasm.description"
local simulator = require "tideasm.sim.core"

---@param row string
local function is_graphics(row)
  return row == "exp" or row:find "^image_" or row:find "^v_interp" or row:find "_param_load$"
end

for _, cpu in ipairs(arg) do
  local target, rows = assert(description.target(cpu), "no such processor"), {}
  for _, mnemonic in ipairs(description.mnemonics(cpu)) do
    for _, form in ipairs(description.forms(mnemonic) or {}) do
      if form.sets[target.set] and not is_graphics(form.row) then
        rows[form.row] = rows[form.row] or simulator.simulates(cpu, form.id)
      end
    end
  end
  local all, simulated = 0, 0
  for _, is_simulated in pairs(rows) do
    all, simulated = all + 1, simulated + (is_simulated and 1 or 0)
  end
  print(("| %s | %d | %d | %.1f%% |"):format(cpu, all, simulated, 100 * simulated / all))
end
