-- Buffer formats, cache policies, and the addresses that depend on modifiers.
local groups = require("isa.tools.vocabulary").groups

local hints = { "TH_ATOMIC_RETURN", "1" }
for _, term in ipairs(groups.hint) do
  table.insert(hints, term[1])
end

local function lines(set)
  local list = {}
  local function add(format, ...)
    table.insert(list, format:format(...))
  end
  for _, name in ipairs { "buffer_load_dword v2,", "buffer_atomic_add v2,", "tbuffer_store_format_x v2," } do
    for _, vaddr in ipairs { "off", "v4", "v[4:5]", "v[5:6]" } do
      for _, modifiers in ipairs { "", "offen", "idxen", "idxen offen", "addr64", "offen addr64", "offen offset:8" } do
        add("%s %s, s[8:11], s3 %s", name, vaddr, modifiers)
      end
    end
  end

  local typed = "tbuffer_load_format_x v2, off, s[8:11],"
  for _, term in ipairs(groups.unified_format) do
    add("%s s3 format:[%s]", typed, term[1])
  end
  for _, data in ipairs(groups.data_format) do
    for _, number in ipairs(groups.number_format) do
      add("%s s3 format:[%s, %s]", typed, data[1], number[1])
    end
  end
  for _, old in ipairs { "dfmt:4", "nfmt:7", "dfmt:15, nfmt:2", "nfmt:2 dfmt:0", "dfmt:16", "nfmt:8", "format:22" } do
    add("%s %s, s3", typed, old)
    add("%s %s, s3 format:1", typed, old)
  end

  for _, hint in ipairs(set.features.temporal_hints and hints or {}) do
    for _, scope in ipairs { "", "scope:SCOPE_DEV", "scope:SCOPE_SYS" } do
      add("global_load_b32 v2, v[4:5], off th:%s %s", hint, scope)
      add("buffer_store_b32 v2, off, s[8:11], s3 th:%s %s", hint, scope)
      add("flat_atomic_add_u32 v[4:5], v6 th:%s %s", hint, scope)
      add("flat_atomic_add_u32 v2, v[4:5], v6 th:%s %s", hint, scope)
    end
  end
  return list
end

return {
  syntaxes = {
    hint = hints,
    buffer_format = { "22", "0", "127", "[BUF_DATA_FORMAT_32]", "[BUF_NUM_FORMAT_UINT]", "[BUF_FMT_32_FLOAT]" },
    flat_offset = { "8" },
    split_format = { "1" },
  },
  lines = lines,
}
