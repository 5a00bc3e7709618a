-- The first inputs of the fuzzer of containers and line tables, by their kind.

local tideasm = require "tideasm"

local containers = require "tests.support.containers"

local samples = containers.samples("gfx900", containers.code_object("gfx900", "k"))

local unit = tideasm.new({ cpu = "gfx900", debug = true }):asm(containers.source("k", "other"), "k.s")
samples.lines = { unit:output "obj", unit:output "hsaco" }

return samples
