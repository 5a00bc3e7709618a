-- The rightful uses of what rules.lua reports. Each names a rule, the start of a path, and text that the line has.
return {
  -- The version is shown to users, who may do with it as they like.
  { "generation", "src/bind/description.c", "set_integer(" },
  { "generation", "src/bind/unit/target.c", "set_integer(" },
  { "generation", "lua/tideasm/script/environment.lua", "facts.generation" },
  { "generation", "lua/tideasm/cli/commands/info.lua", '"%d.%d.%d"' },
  -- A list of processors is shortened to "gfx9" where it has all of that generation.
  { "generation", "lua/tideasm/cli/info/wording.lua", "chip.major" },
  -- llvm-mc defines these symbols as the parts of the version.
  { "generation", "src/unit/predefined.c", "define(" },

  -- These are facts about llvm-mc: where it departs from the manuals.
  { "generation", "lua/tideasm/gen/disputes.lua", '"^gfx' },

  -- These families are wholly regular: a wait for each counter, and a compare for each relation and type.
  { "mnemonic", "lua/tideasm/check/counters.lua", '"s_wait_%s 0x%x"' },
  { "mnemonic", "stdlib/tideasm/std/ops/compare.lua", '_cmp_%s_%s"' },
  -- A pattern that matches nothing is answered with the patterns of the families that there are.
  { "mnemonic", "lua/tideasm/gen/catalog.lua", '"%1*"' },
}
