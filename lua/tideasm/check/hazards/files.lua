-- The files of this folder that hold rules, in the manual's order.
return {
  "gcn",
  "matrix",
  "replay",
  "rdna",
  "rdna_lasting",
  "cdna5",
}
