---@meta
-- The names of docs/scripting.md, for lua-language-server. Mnemonics are matched by .luarc.json.

---@class tideasm.Range
---@field file "v"|"s"|"a"|"ttmp"|"special"
---@field first integer
---@field modified boolean
---@field virtual tideasm.Range?
---@field l tideasm.Range
---@field h tideasm.Range
---@field chunk fun(range: tideasm.Range, size: integer): fun(): integer, tideasm.Range
---@field [integer] tideasm.Range
---@operator unm: tideasm.Range
---@operator len: integer
---@overload fun(first: integer, last: integer): tideasm.Range

---@type tideasm.Range, tideasm.Range, tideasm.Range, tideasm.Range, tideasm.Range, tideasm.Range, tideasm.Range
v, s, a, ttmp, vcc, exec, m0 = nil, nil, nil, nil, nil, nil, nil

---@class tideasm.Limits
---@field vgprs integer  that a wave can address
---@field agprs integer
---@field vector_registers integer  of both kinds together
---@field sgprs integer  the numbered ones, beside all the special ones
---@field lds integer  bytes for a workgroup
---@field group_size integer  in work-items
---@field waves integer  on a SIMD

---@class tideasm.ScriptLimits: tideasm.Limits
---@field extra_sgprs integer
---@field constant_bus integer
---@field global_offset integer
---@field buffer_offset integer
---@field scalar_offset integer
---@field lds_offset integer
---@field lds_pair_offset integer

---@class tideasm.ScriptTarget
---@field name string
---@field generation integer
---@field wave_size 32|64
---@field vgpr_alignment 1|2
---@field code_object_version integer
---@field features table<string, true>
---@field has fun(mnemonic: string): boolean
---@field counters table<string, { name: string, limit: integer }>
---@field is_inline fun(x: any): boolean
---@field limits tideasm.ScriptLimits
---@field timing tideasm.TimingModel?
---@field products fun(type: string): tideasm.Matrix[]
---@field lds_phases tideasm.LdsPhases
---@field occupancy fun(resources: table<string, integer>): integer, string?
target = {}

---@type table<string, any>
sym = {}

---@type table<string, any>
params = {}

---The arguments of the text macro that holds this block.
---@type table<string, any>
args = {}

---@param text string
function asm(text) end

---Calls a function after the last line of the source.
---@param fn function
function at_end(fn) end

---@param name string
---@param fn function
---@param options { weak: boolean? }?
function macro(name, fn, options) end

---@class tideasm.Finding
---@field index integer
---@field cause integer?
---@field name string
---@field rule string?
---@field message string
---@field mend string?
---@field is_overwrite boolean?

---@param stream table
---@param names string|string[]|nil
---@param is_terse boolean?  leaves out the messages
---@return tideasm.Finding[]
function check(stream, names, is_terse) end

---The waves that share a compute unit, and how they run.
---@class tideasm.Residents
---@field waves integer?  on each SIMD; 1 by default
---@field group_size integer?  in lanes; by default a workgroup has a wave on each SIMD
---@field staggered boolean?  half of a workgroup's waves run one barrier ahead of the others
---@field once boolean?  as straight code, and not as a round of a loop

---@class tideasm.Estimate
---@field cycles integer
---@field waves integer  on the fullest SIMD
---@field bound string
---@field matrix_busy number  from 0 to 1
---@field busy table<string, number>  the same for each engine
---@field stalls table<string, integer>  the cycles that a wave waits, by cause

---@param stream tideasm.StreamItem[]
---@param options tideasm.Residents?
---@return tideasm.Estimate
function estimate(stream, options) end

---@type tideasm.Range, tideasm.Range, tideasm.Range, tideasm.Range, tideasm.Range
vcc_lo, exec_lo, exec_hi, scc, src_vccz, src_execz, src_lds_direct = nil, nil, nil, nil, nil, nil, nil
