---@meta tideasm.std
-- The names of docs/stdlib.md and docs/operations.md, for lua-language-server. A spec holds them to the library's.

---@alias tideasm.std.Value tideasm.Range|number

---`u` after it means unsigned, `s` signed and `f` float. Without a letter an argument's type decides.
---@alias tideasm.std.Condition tideasm.std.Plain|tideasm.std.Unsigned|tideasm.std.Signed|tideasm.std.Float
---@alias tideasm.std.Plain "=="|"~="|"!="|"<"|"<="|">"|">="
---@alias tideasm.std.Unsigned "==u"|"~=u"|"!=u"|"<u"|"<=u"|">u"|">=u"
---@alias tideasm.std.Signed "==s"|"~=s"|"!=s"|"<s"|"<=s"|">s"|">=s"
---@alias tideasm.std.Float "==f"|"~=f"|"!=f"|"<f"|"<=f"|">f"|">=f"

---@alias tideasm.std.How "add"|"band"|"bor"|"bxor"|"min"|"max"|"smin"|"smax"|"fadd"|"fmin"|"fmax"
---@alias tideasm.std.Type "f32"|"f16"|"bf16"|"fp8"|"bf8"|"i32"|"u32"

---@class tideasm.std.KernelOptions
---@field name string
---@field group_size integer|integer[]
---@field args string[]?  such as { "out: *f32", "n: u32" }
---@field auto_waits boolean?  false leaves the waits to the body
---@field descriptor table<string, number|boolean|string>?  more fields of the descriptor

---A kernel's ids, and its arguments by name.
---@class tideasm.std.Inputs
---@field group_id_x tideasm.Range
---@field group_id_y tideasm.Range
---@field group_id_z tideasm.Range
---@field item_id_x tideasm.Range
---@field item_id_y tideasm.Range
---@field item_id_z tideasm.Range
---@field kernarg tideasm.Range
---@field [string] tideasm.Range

---@alias tideasm.std.Usage { vgprs: integer, agprs: integer, sgprs: integer, lds: integer, occupancy: integer }

---@alias tideasm.std.Allocator fun(name: string, count?: integer, align?: integer): tideasm.Range
---@alias tideasm.std.Binary fun(d: tideasm.Range, x: tideasm.std.Value, y: tideasm.std.Value)
---@alias tideasm.std.Unary fun(d: tideasm.Range, x: tideasm.std.Value)
---@alias tideasm.std.Shift fun(d: tideasm.Range, x: tideasm.std.Value, n: tideasm.std.Value)
---@alias tideasm.std.Global fun(data: tideasm.Range, ...: tideasm.std.Value)
---@alias tideasm.std.Local fun(data: tideasm.Range, address: tideasm.std.Value, offset?: integer, align?: integer)
---@alias tideasm.std.Across fun(d: tideasm.Range, x: tideasm.Range, how: tideasm.std.How)

---@class tideasm.std
---@field vcc tideasm.Range  VCC, as wide as the wave
---@field exec tideasm.Range  EXEC, as wide as the wave
---@field passes { name: string, run: fun(body: table) }[]  that finish a kernel, in their order
---@field vgpr tideasm.std.Allocator  the lowest free VGPRs
---@field sgpr tideasm.std.Allocator  the lowest free SGPRs
---@field agpr tideasm.std.Allocator  the lowest free AGPRs
---@field value fun(name: string, count?: integer): tideasm.Range  VGPRs that the kernel places
---@field scalar fun(name: string, count?: integer): tideasm.Range  SGPRs that the kernel places
---@field add tideasm.std.Binary  x + y
---@field sub tideasm.std.Binary  x - y
---@field mul tideasm.std.Binary  the low bits of x * y
---@field mul_hi tideasm.std.Binary  the high word of x * y
---@field smul_hi tideasm.std.Binary  the high word of x * y, signed
---@field div tideasm.std.Binary  x / y
---@field sdiv tideasm.std.Binary  x / y, signed
---@field rem tideasm.std.Binary  x % y
---@field srem tideasm.std.Binary  x % y, signed as in C
---@field fadd tideasm.std.Binary  x + y, for each f32
---@field fsub tideasm.std.Binary  x - y
---@field fmul tideasm.std.Binary  x * y
---@field fdiv tideasm.std.Binary  x / y, rounded correctly
---@field fmin tideasm.std.Binary  the lesser
---@field fmax tideasm.std.Binary  the greater
---@field exp2 tideasm.std.Unary  2 ^ x
---@field log2 tideasm.std.Unary  the logarithm to base 2
---@field rcp tideasm.std.Unary  1 / x
---@field rsqrt tideasm.std.Unary  1 over the square root
---@field sqrt tideasm.std.Unary  the square root
---@field reduce_group tideasm.std.Across  combines all work-items of the workgroup
---@field min tideasm.std.Binary  the lesser
---@field smin tideasm.std.Binary  the lesser, signed
---@field max tideasm.std.Binary  the greater
---@field smax tideasm.std.Binary  the greater, signed
---@field band tideasm.std.Binary  x and y, bit by bit
---@field bor tideasm.std.Binary  x or y, bit by bit
---@field bxor tideasm.std.Binary  x exclusive or y, bit by bit
---@field shl tideasm.std.Shift  x << n
---@field shr tideasm.std.Shift  x >> n
---@field sar tideasm.std.Shift  x >> n, keeping the sign
---@field load tideasm.std.Global  a dword for each register from global memory, at the sum of the other operands
---@field store tideasm.std.Global  a dword for each register to global memory, at the sum of the other operands
---@field load_u8 tideasm.std.Global  8 bits, extended with zeros
---@field load_i8 tideasm.std.Global  8 bits, extended with the sign
---@field load_u16 tideasm.std.Global  16 bits, extended with zeros
---@field load_i16 tideasm.std.Global  16 bits, extended with the sign
---@field store_u8 tideasm.std.Global  the low 8 bits
---@field store_u16 tideasm.std.Global  the low 16 bits
---@field lds_load tideasm.std.Local  a dword for each register from the LDS
---@field lds_store tideasm.std.Local  a dword for each register to the LDS
---@field lds_load_u8 tideasm.std.Local  8 bits, extended with zeros
---@field lds_load_i8 tideasm.std.Local  8 bits, extended with the sign
---@field lds_load_u16 tideasm.std.Local  16 bits, extended with zeros
---@field lds_load_i16 tideasm.std.Local  16 bits, extended with the sign
---@field lds_store_u8 tideasm.std.Local  the low 8 bits
---@field lds_store_u16 tideasm.std.Local  the low 16 bits
---@field reduce tideasm.std.Across  combines 32 bits from each lane that is on
---@field scan tideasm.std.Across  gives each lane the combination of itself and those below it
local std = {}

---Makes a kernel: its entry, its body, its descriptor and its metadata.
---@param options tideasm.std.KernelOptions
---@param body fun(k: tideasm.std.Inputs)
---@return tideasm.std.Usage
function std.kernel(options, body) end

---SGPRs for a lane mask.
---@param name string
---@return tideasm.Range
function std.mask(name) end

---Allocates those very registers.
---@param name string
---@param range tideasm.Range
---@return tideasm.Range
function std.fix(name, range) end

---Gives an allocation back early.
---@param range tideasm.Range
function std.free(range) end

---Frees at its end all that the body has allocated.
---@param body fun()
function std.scope(body) end

---Allocates LDS until the end of the kernel.
---@param name string
---@param bytes integer
---@param align? integer  16 by default
---@return integer offset
function std.lds(name, bytes, align) end

---Runs `body` where the condition holds, and `other` elsewhere.
---@param x tideasm.std.Value
---@param condition tideasm.std.Condition
---@param y tideasm.std.Value
---@param body fun()
---@param other? fun()
---@overload fun(mask: tideasm.Range, body: fun(), other?: fun())
function std.when(x, condition, y, body, other) end

---Tests before each round.
---@param x tideasm.std.Value
---@param condition tideasm.std.Condition
---@param y tideasm.std.Value
---@param body fun()
function std.loop_while(x, condition, y, body) end

---Counts up while `counter < limit`.
---@param counter tideasm.Range
---@param first tideasm.std.Value
---@param limit tideasm.std.Value
---@param step tideasm.std.Value
---@param body fun()
---@overload fun(counter: tideasm.Range, first: tideasm.std.Value, limit: tideasm.std.Value, body: fun())
function std.for_each(counter, first, limit, step, body) end

---Leaves the innermost loop.
---@param x tideasm.std.Value
---@param condition tideasm.std.Condition
---@param y tideasm.std.Value
---@overload fun(mask: tideasm.Range)
function std.leave_if(x, condition, y) end

---Copies registers or a constant, of any size.
---@param d tideasm.Range
---@param x tideasm.std.Value
function std.mov(d, x) end

---(x << n) + y
---@param d tideasm.Range
---@param x tideasm.std.Value
---@param n tideasm.std.Value
---@param y tideasm.std.Value
function std.shl_add(d, x, n, y) end

---x * y + z for each f32, rounded once.
---@param d tideasm.Range
---@param x tideasm.std.Value
---@param y tideasm.std.Value
---@param z tideasm.std.Value
function std.fma(d, x, y, z) end

---Converts each element. Narrow ones are packed from the low end of a range.
---@param d tideasm.Range
---@param to tideasm.std.Type
---@param x tideasm.std.Value
---@param from tideasm.std.Type
function std.convert(d, to, x, from) end

---A raw buffer resource, which clips accesses at `bytes`.
---@param base tideasm.Range
---@param bytes tideasm.std.Value
---@return tideasm.Range
---@overload fun(d: tideasm.Range, base: tideasm.Range, bytes: tideasm.std.Value)
function std.buffer(base, bytes) end

---Moves a buffer's base on, and keeps its end.
---@param buffer tideasm.Range
---@param bytes tideasm.std.Value
function std.advance(buffer, bytes) end

---Gives each lane the `x` of the one whose number differs from its own in `bit`.
---@param d tideasm.Range
---@param x tideasm.Range
---@param bit integer
function std.exchange(d, x, bit) end

---Combines each group of `count` lanes, which lie `stride` apart.
---@param d tideasm.Range
---@param x tideasm.Range
---@param how tideasm.std.How
---@param count integer
---@param stride? integer
function std.reduce_lanes(d, x, how, count, stride) end

---Compares into a lane mask, or into `scc`.
---@param d tideasm.Range
---@param x tideasm.std.Value
---@param condition tideasm.std.Condition
---@param y tideasm.std.Value
function std.compare(d, x, condition, y) end

---Waits for those kinds of access, or for all. A number lets that many of the kind before it stay outstanding.
---@param ... "loads"|"stores"|"lds"|"scalar"|integer
function std.wait(...) end

---Waits for the wave's LDS accesses, then for the workgroup.
---@param scope? "global"  orders global accesses too
function std.barrier(scope) end

---As `capture`, but the registers that `fn` uses stay held until the present scope ends.
---@param fn function
---@param ... any
---@return tideasm.StreamItem[]
function std.capture(fn, ...) end

---Merges streams, so that they mean what they do one after another. `disjoint` says that they touch different memory.
---@param streams tideasm.StreamItem[][]|{ disjoint: boolean? }
---@param ratio? integer[]|{ disjoint: boolean? }  how many instructions of each make a round
---@return tideasm.StreamItem[]
function std.interleave(streams, ratio) end

---The stream in a faster order with the same meaning, and with its waits, nops and delays.
---@param stream tideasm.StreamItem[]
---@param options? { vgprs: integer?, sgprs: integer?, disjoint: boolean? }
---@return tideasm.StreamItem[]
function std.schedule(stream, options) end

---The stream with the weakest waits and the nops that it needs.
---@param stream tideasm.StreamItem[]
---@return tideasm.StreamItem[]
function std.mend(stream) end

---The target's matrix instruction for a type and a shape.
---@param options { type: string, m: integer?, n: integer?, k: integer? }
---@return table  which emits the instruction when it is called
function std.mma(options) end

---A tile of sums in the registers of the whole workgroup.
---@param name string
---@param options { mma: table, rows: integer, columns: integer, across: integer?, agprs: boolean? }
---@return table
function std.accumulators(name, options) end

---Adds the product of a left factor and a transposed right one to the sums, or with a last 0 replaces them.
---@param sums table
---@param left table
---@param right table
---@param addend? 0
function std.multiply(sums, left, right, addend) end

---A tile in the LDS. Its options are rows, columns, type, reader, transposed_reader, by_columns and swizzle.
---@param name string
---@param options table
---@return table
function std.tile(name, options) end

---A matrix in global memory. Its options are base, type, rows, columns, pitch, top and left.
---@param name string
---@param options table
---@return table
function std.matrix(name, options) end

---@param to table  a matrix, a tile or fragments
---@param from table
---@param options? { inside: boolean?, direct: boolean? }
function std.copy(to, from, options) end

---Starts a copy from a matrix to a tile, and returns the function that ends it.
---@param tile table
---@param matrix table
---@param options? { inside: boolean?, direct: boolean? }
---@return fun()
function std.fetch(tile, matrix, options) end

return std
