-- The files of this folder that hold rules, in the manual's order. A file is loaded only for the targets that it is on.
---@type { name: string, on: string }[]
return {
  { name = "gcn", on = "wait_states" },
  { name = "matrix", on = "agprs" },
  { name = "replay", on = "xnack -xnack_off" },
  { name = "rdna", on = "-wait_states" },
  { name = "rdna_lasting", on = "-wait_states" },
  { name = "cdna5", on = "coexecution_hazard" },
}
