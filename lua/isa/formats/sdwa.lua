-- SDWA: a word after a 32-bit vector instruction, which selects a byte or a half of each operand.
local vocabulary = require "isa.tools.vocabulary"

vocabulary.group("sdwa_sel", {
  { "BYTE_0", 0 },
  { "BYTE_1", 1 },
  { "BYTE_2", 2 },
  { "BYTE_3", 3 },
  { "WORD_0", 4 },
  { "WORD_1", 5 },
  { "DWORD", 6 },
})
vocabulary.group("sdwa_unused", { { "UNUSED_PAD", 0 }, { "UNUSED_SEXT", 1 }, { "UNUSED_PRESERVE", 2 } })
for name in ("dst_sel src0_sel src1_sel"):gmatch "%S+" do
  vocabulary.keyword(name, { syntax = "term", group = "sdwa_sel", values = { { 0, 6, 0 } } })
end
vocabulary.keyword("dst_unused", { syntax = "term", group = "sdwa_unused", values = { { 0, 2, 0 } } })
