-- The types of relocation, by their names after R_AMDGPU_: the code of each, and how many bytes it fills in.

-- stylua: ignore
---@type table<string, { code: integer, size: integer }>
return {
  NONE          = { code = 0,  size = 0 },
  ABS32_LO      = { code = 1,  size = 4 },
  ABS32_HI      = { code = 2,  size = 4 },
  ABS64         = { code = 3,  size = 8 },
  REL32         = { code = 4,  size = 4 },
  REL64         = { code = 5,  size = 8 },
  ABS32         = { code = 6,  size = 4 },
  GOTPCREL      = { code = 7,  size = 4 },
  GOTPCREL32_LO = { code = 8,  size = 4 },
  GOTPCREL32_HI = { code = 9,  size = 4 },
  REL32_LO      = { code = 10, size = 4 },
  REL32_HI      = { code = 11, size = 4 },
  RELATIVE64    = { code = 13, size = 8 },
  REL16         = { code = 14, size = 2 },
}
