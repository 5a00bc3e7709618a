-- The instruction sets, and the processors that have them.
--
-- The sets form a tree. A name from it, as the key of an opcode, of a feature or in `by { ... }`, covers that set and
-- all below it, until one of those says otherwise.

---@class isa.Set
---@field name string
---@field index integer from 0
---@field lineage string[] its own name, then its ancestors'
---@field features table<string, true> filled in by dsl.feature

---@type isa.Set[], table<string, isa.Set>
local sets, named = {}, {}

---Adds a line of sets, each the parent of the next. The first is there already, unless it is the root.
---@param names string
local function descent(names)
  local lineage = {}
  for name in names:gmatch "%S+" do
    if not named[name] then
      named[name] = { name = name, index = #sets, lineage = { name, table.unpack(lineage) }, features = {} }
      table.insert(sets, named[name])
    end
    lineage = named[name].lineage
  end
end

descent "gfx6 gfx7 gfx8 gfx9 gfx10 gfx103 gfx11 gfx115 gfx12 gfx125 gfx1251"
descent "gfx8 gfx801 gfx810"
descent "gfx9 gfx900"
descent "gfx9 gfx904 gfx906 gfx908 gfx90a gfx94 gfx942 gfx950"
descent "gfx942 gfx940"
descent "gfx10 gfx1011"
descent "gfx10 gfx1013"

---@class isa.Processor
---@field name string
---@field set string
---@field version string major.minor.stepping
---@field machine integer EF_AMDGPU_MACH
---@field features string what it has beyond its instruction set
---@field old_names string

---@type isa.Processor[]
local processors = {}

---@param name string
---@param instruction_set string
---@param version string
---@param machine integer
---@param features string?
---@param old_names string?
local function processor(name, instruction_set, version, machine, features, old_names)
  table.insert(processors, {
    name = name,
    set = instruction_set,
    version = version,
    machine = machine,
    features = features or "",
    old_names = old_names or "",
  })
end

-- Two faults of a wave's start are features of single processors. With sgpr_init_bug every wave must be given 96 SGPRs.
-- With user_sgpr_init16_bug a wave32 must start with at least 16 user and system SGPRs.
-- With export_priority_bug a wave must lower its priority after its exports.
-- stylua: ignore start
processor("gfx600",          "gfx6",    "6.0.0",  0x20, "", "tahiti")
processor("gfx601",          "gfx6",    "6.0.1",  0x21, "", "pitcairn verde")
processor("gfx602",          "gfx6",    "6.0.2",  0x3a, "", "hainan oland")
processor("gfx700",          "gfx7",    "7.0.0",  0x22, "", "kaveri")
processor("gfx701",          "gfx7",    "7.0.1",  0x23, "", "hawaii")
processor("gfx702",          "gfx7",    "7.0.2",  0x24)
processor("gfx703",          "gfx7",    "7.0.3",  0x25, "", "kabini mullins")
processor("gfx704",          "gfx7",    "7.0.4",  0x26, "", "bonaire")
processor("gfx705",          "gfx7",    "7.0.5",  0x3b)
processor("gfx801",          "gfx801",  "8.0.1",  0x28, "xnack", "carrizo")
processor("gfx802",          "gfx8",    "8.0.2",  0x29, "sgpr_init_bug", "iceland tonga")
processor("gfx803",          "gfx8",    "8.0.3",  0x2a, "", "fiji polaris10 polaris11")
processor("gfx805",          "gfx8",    "8.0.5",  0x3c, "sgpr_init_bug", "tongapro")
processor("gfx810",          "gfx810",  "8.1.0",  0x2b, "xnack", "stoney")
processor("gfx900",          "gfx900",  "9.0.0",  0x2c, "xnack")
processor("gfx902",          "gfx900",  "9.0.2",  0x2d, "xnack")
processor("gfx904",          "gfx904",  "9.0.4",  0x2e, "xnack")
processor("gfx906",          "gfx906",  "9.0.6",  0x2f, "xnack sramecc")
processor("gfx908",          "gfx908",  "9.0.8",  0x30, "xnack sramecc")
processor("gfx909",          "gfx900",  "9.0.9",  0x31, "xnack")
processor("gfx90a",          "gfx90a",  "9.0.10", 0x3f, "xnack sramecc")
processor("gfx90c",          "gfx900",  "9.0.12", 0x32, "xnack")
processor("gfx940",          "gfx940",  "9.4.0",  0x40, "xnack sramecc")
processor("gfx941",          "gfx940",  "9.4.1",  0x4b, "xnack sramecc")
processor("gfx942",          "gfx942",  "9.4.2",  0x4c, "xnack sramecc")
processor("gfx950",          "gfx950",  "9.5.0",  0x4f, "xnack sramecc")
processor("gfx1010",         "gfx10",   "10.1.0", 0x33, "xnack")
processor("gfx1011",         "gfx1011", "10.1.1", 0x34, "xnack")
processor("gfx1012",         "gfx1011", "10.1.2", 0x35, "xnack")
processor("gfx1013",         "gfx1013", "10.1.3", 0x42, "xnack")
processor("gfx1030",         "gfx103",  "10.3.0", 0x36)
processor("gfx1031",         "gfx103",  "10.3.1", 0x37)
processor("gfx1032",         "gfx103",  "10.3.2", 0x38)
processor("gfx1033",         "gfx103",  "10.3.3", 0x39)
processor("gfx1034",         "gfx103",  "10.3.4", 0x3e)
processor("gfx1035",         "gfx103",  "10.3.5", 0x3d)
processor("gfx1036",         "gfx103",  "10.3.6", 0x45)
processor("gfx1100",         "gfx11",   "11.0.0", 0x41, "vgprs_1536 user_sgpr_init16_bug")
processor("gfx1101",         "gfx11",   "11.0.1", 0x46, "vgprs_1536")
processor("gfx1102",         "gfx11",   "11.0.2", 0x47, "user_sgpr_init16_bug")
processor("gfx1103",         "gfx11",   "11.0.3", 0x44)
processor("gfx1150",         "gfx115",  "11.5.0", 0x43, "export_priority_bug")
processor("gfx1151",         "gfx115",  "11.5.1", 0x4a, "vgprs_1536 export_priority_bug")
processor("gfx1152",         "gfx115",  "11.5.2", 0x55, "export_priority_bug")
processor("gfx1153",         "gfx115",  "11.5.3", 0x58, "export_priority_bug")
processor("gfx1200",         "gfx12",   "12.0.0", 0x48, "vgprs_1536")
processor("gfx1201",         "gfx12",   "12.0.1", 0x4e, "vgprs_1536")
processor("gfx1250",         "gfx125",  "12.5.0", 0x49, "xnack sramecc")
processor("gfx1251",         "gfx1251", "12.5.1", 0x5a, "xnack sramecc")

processor("gfx9-generic",    "gfx9",    "9.0.0",  0x51, "generic xnack")
processor("gfx9-4-generic",  "gfx94",   "9.4.0",  0x5f, "generic xnack sramecc")
processor("gfx10-1-generic", "gfx10",   "10.1.0", 0x52, "generic xnack")
processor("gfx10-3-generic", "gfx103",  "10.3.0", 0x53, "generic")
processor("gfx11-generic",   "gfx11",   "11.0.3", 0x54, "generic user_sgpr_init16_bug export_priority_bug")
processor("gfx12-generic",   "gfx12",   "12.0.0", 0x59, "generic vgprs_1536")
-- stylua: ignore end

return { sets = sets, set_named = named, processors = processors }
