return {
  syntaxes = {
    attribute = { "attr3.y", "attr0.x", "attr32.w", "attr07.z", "attr33.x", "attr1.q", "attr.x", "attr1" },
    parameter = { "p20", "p10", "p0", "p1" },
  },
}
