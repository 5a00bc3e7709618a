-- `make conformance-passes` runs more of these.
require "tests.support.sim" -- which puts the installed modules on the path
local trial = require "tests.property.trial"

describe("a random kernel", function()
  it("builds without a warning and stores what the model says, on each generation and wave size", function()
    local count, all_words = 20 * #trial.targets, 0
    trial.run(1, count, function(kernel, fault, words)
      if fault then
        error(("%s\n%s"):format(fault, trial.report(kernel.seed)), 0)
      end
      all_words = all_words + words
    end)
    assert.is_true(all_words > 100 * count)
  end)
end)
