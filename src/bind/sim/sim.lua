---@meta tideasm.sim.core
-- What src/bind/sim/ gives to Lua.

---@class tideasm.sim.Buffer
---@field [integer] number  from 0
---@operator len: integer
local Buffer = {}

---@return number[]
function Buffer:list() end

---@return string
function Buffer:string() end

---A wave before an instruction. It can be read only while a callback runs.
---@class tideasm.sim.Wave
---@field text string?  nil only at a fault, if the bytes there are no instruction
---@field offset integer  from the kernel's first instruction
---@field kind string  as the counts name it
---@field group integer[]
---@field index integer  in its workgroup
---@field lanes integer
---@field exec integer
---@field vcc integer
---@field scc 0|1
---@field m0 integer
---@field sgpr fun(self: tideasm.sim.Wave, number: integer, type: string?): number
---@field vgpr fun(self: tideasm.sim.Wave, number: integer, lane: integer, type: string?): number
---@field agpr fun(self: tideasm.sim.Wave, number: integer, lane: integer, type: string?): number
---@field address fun(self: tideasm.sim.Wave, lane: integer, which: 1|2?): integer?, "global"|"lds"|"scratch"?

---The earlier instruction that has a part in a fault.
---@class tideasm.sim.Cause
---@field offset integer
---@field text string
---@field waits table<string, integer>?  by counter, the wait that is missing

---@alias tideasm.sim.Describe fun(wave: tideasm.sim.Wave, problem: string, lane: integer?, cause: tideasm.sim.Cause?): string

---@class tideasm.sim.Counts
---@field steps integer
---@field instructions table<string, integer>  by kind
---@field read table<"global"|"lds"|"scratch", integer>  bytes
---@field written table<"global"|"lds"|"scratch", integer>
---@field cycles integer?  this and the rest only with `profile`
---@field bound string?
---@field busy table<string, number>?  by engine, from 0 to 1
---@field matrix_busy number?
---@field stalls table<string, integer>?  cycles of all waves, by cause
---@field lds_conflicts integer?  the cycles lost to them
---@field cache_lines integer?
---@field occupancy tideasm.sim.Occupancy?
---@field profile tideasm.sim.Row[]?
---@field timeline tideasm.sim.Timeline?  until the profile is finished

---@alias tideasm.sim.Occupancy { groups: integer, waves: integer, bound_by: string?, fits: boolean }

---An instruction that has run. Its counts are sums over all waves.
---@class tideasm.sim.Row
---@field offset integer  from the kernel's first instruction
---@field text string
---@field file string?
---@field line integer?
---@field engine string?
---@field hits integer
---@field issue integer  cycles
---@field stalled integer  cycles before it
---@field stalls table<string, integer>  those by cause
---@field conflicts integer
---@field unaligned integer  the cycles that the LDS lost to addresses that are not aligned
---@field cache_lines integer
---@field flow string?  unless it always goes on to the next
---@field taken integer?  how often it did not
---@field target integer?  the offset that a branch has led to

---@class tideasm.sim.Timeline
---@field issues string  TimelineIssue of src/sim/profile.h
---@field engines string[]  by their numbers plus 1
---@field stalls string[]  likewise
---@field simds integer
---@field shared table<string, integer>  how many there are of each engine that SIMDs share

---The loaded code object: zeros, with pieces written over them in turn.
---@class tideasm.sim.Image
---@field [integer] { offset: integer, bytes: string }
---@field size integer
---@field read_only integer  bytes at its start

---A request, with what the code object and the runtime add to it.
---@class tideasm.sim.Plan: tideasm.sim.Request
---@field processor string
---@field wave_size integer
---@field has_sramecc boolean  if the processor can
---@field vgprs integer
---@field image tideasm.sim.Image
---@field entry integer  in the image
---@field start integer?  where waves begin, likewise
---@field regions { name: string, buffer: tideasm.sim.Buffer, is_read_only: boolean? }[]
---@field addresses table<tideasm.sim.Buffer, integer>?  on a device, which stand in place of regions
---@field lds_size integer
---@field scratch_size integer  of a lane
---@field queue_address integer
---@field user_sgprs string?
---@field mode integer?
---@field item_ids integer?
---@field group_ids integer?  a bit for each axis
---@field wants_group_info boolean?
---@field wants_scratch boolean?
---@field named_barriers integer
---@field is_cluster boolean?  each workgroup is a cluster by itself
---@field is_wgp_mode boolean
---@field profiled_groups integer  how many are resident at once; 0 without `profile`
---@field group_waves integer?  with `profile`
---@field occupancy tideasm.sim.Occupancy?  likewise

---@class tideasm.sim.Core
---@field Buffer table  the metatable of buffers
---@field types string[]  of elements
---@field CODE_ADDRESS integer
---@field SCRATCH_ADDRESS integer
---@field SHARED_APERTURE integer
---@field PRIVATE_APERTURE integer
---@field REGION_BITS integer  regions lie 2^REGION_BITS bytes apart, and those of a plan follow scratch
---@field MOST_REGIONS integer  of a plan
---@field POISON integer
local core = {}

---@param type string
---@param contents integer|number[]|string
---@return tideasm.sim.Buffer
function core.buffer(type, contents) end

---Whether a processor is simulated; or on it, a form.
---@param processor string
---@param form integer?  its id
---@return boolean
function core.simulates(processor, form) end

---@param plan tideasm.sim.Plan
---@param describe tideasm.sim.Describe  words a fault
---@param trace fun(wave: tideasm.sim.Wave)?
---@return tideasm.sim.Counts|string  the latter after a fault
function core.run(plan, describe, trace) end

return core
