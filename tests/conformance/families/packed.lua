-- Lines in which the operands and the modifiers of a VOP3P instruction depend on each other.
local function range(file, first, count)
  return ("%s[%d:%d]"):format(file, first, first + count - 1)
end

local function lines(set)
  local list = {}
  local function add(format, ...)
    list[#list + 1] = format:format(...)
  end
  for format = 0, 4 do
    for _, count in ipairs { 4, 6, 8 } do
      if set.features.agprs then
        local input, wide = range("a", 8, count), "v[16:23]"
        add("v_mfma_f32_16x16x128_f8f6f4 v[0:3], %s, %s, v[0:3] cbsz:%d", input, wide, format)
        add("v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], %s, %s, a[0:3], v4, v5 blgp:%d", wide, input, format)
      elseif set.features.wave32_only then
        local input, wide = range("v", 8, 2 * count), "v[32:47]"
        add("v_wmma_f32_16x16x128_f8f6f4 v[0:7], %s, %s, 0 matrix_a_fmt:%d", input, wide, format)
        add("v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], %s, %s, 0, s1, v2 matrix_b_fmt:%d", wide, input, format)
      end
    end
  end
  for _, first in ipairs(set.features.agprs and { 0, 2, 16, 30, 32 } or {}) do
    add("v_mfma_f32_16x16x1f32 a[16:31], a0, v1, %s", range("a", first, 16))
  end
  for _, source in ipairs { "s[2:3]", "ttmp[0:1]", "vcc", "null", "1.0" } do
    for _, selects in ipairs { "op_sel_hi:[1,0]", "op_sel_hi:[1,1,1]", "op_sel:[0,1] op_sel_hi:[0,0]" } do
      add("v_pk_add_f32 v[0:1], v[2:3], %s %s", source, selects)
    end
  end
  return list
end

return { lines = lines }
