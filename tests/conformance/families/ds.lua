return {
  syntaxes = {
    swizzle = {
      "swizzle(QUAD_PERM,0,1,2,3)",
      'swizzle(BITMASK_PERM,"01pip")',
      "swizzle(BROADCAST,8,7)",
      "swizzle(BROADCAST,8,8)",
      "swizzle(SWAP,16)",
      "swizzle(SWAP,3)",
      "swizzle(REVERSE,32)",
      "swizzle(FFT,31)",
      "swizzle(ROTATE,1,31)",
      "swizzle(ROTATE,2,0)",
    },
    waitcnt = {
      "vmcnt(0)",
      "vmcnt(15) & lgkmcnt(1)",
      "vmcnt(16), expcnt(2)",
      "lgkmcnt(16) expcnt(7)",
      "vmcnt_sat(99)",
    },
  },
}
