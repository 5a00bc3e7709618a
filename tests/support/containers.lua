-- Makes the files that hold code objects, for specs and fuzzers. tests/conformance/bundles.lua has LLVM make them.

local tideasm = require "tideasm"

local binary = require "tideasm.binary"

local containers = {}

local KERNEL = [[
.text
.globl NAME
.p2align 8
.type NAME, @function
NAME:
  global_load_dword v2, v[0:1], off
NAME_loop:
  v_add_f32 v3, v2, v2
  s_cbranch_scc0 NAME_loop
  s_endpgm
.size NAME, .-NAME
.rodata
.p2align 6
.amdhsa_kernel NAME
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
  .if .amdgcn.gfx_generation_stepping == 10
  .amdhsa_accum_offset 8
  .endif
.end_amdhsa_kernel
]]
local ENTRY = [[
  - { .name: NAME, .symbol: NAME.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 4, .group_segment_fixed_size: 0,
      .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 8, .vgpr_count: 8,
      .max_flat_workgroup_size: 64 }
]]

---Kernels of those names for gfx9, each of which has a loop and lacks a wait.
function containers.source(...)
  local code, entries = "", ""
  for _, name in ipairs { ... } do
    code, entries = code .. KERNEL:gsub("NAME", name), entries .. ENTRY:gsub("NAME", name)
  end
  return code .. ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n" .. entries .. ".end_amdgpu_metadata\n"
end

function containers.code_object(cpu, ...)
  return tideasm.new({ cpu = cpu }):asm(containers.source(...)):output "hsaco"
end

---@param entries { [1]: string, [2]: string }[]  each a target id and its bytes
function containers.bundle(entries)
  local rows, at = { { "host-x86_64-unknown-linux-gnu-", "" } }, 32
  for i, entry in ipairs(entries) do
    rows[i + 1] = { "hipv4-amdgcn-amd-amdhsa--" .. entry[1], entry[2] }
  end
  for _, row in ipairs(rows) do
    at = at + 24 + #row[1]
  end
  local head, body = "__CLANG_OFFLOAD_BUNDLE__" .. ("<i8"):pack(#rows), ""
  for _, row in ipairs(rows) do
    head, body = head .. ("<i8i8s8"):pack(at + #body, #row[2], row[1]), body .. row[2]
  end
  return head .. body
end

-- Each stores less than 64 KiB as one block, as it is.
containers.streams = {
  zlib = function(bytes)
    local low, high = 1, 0
    for i = 1, #bytes do
      low = (low + bytes:byte(i)) % 65521
      high = (high + low) % 65521
    end
    return "\x78\1\1" .. ("<I2I2"):pack(#bytes, #bytes ~ 0xffff) .. bytes .. (">I2I2"):pack(high, low)
  end,
  zstd = function(bytes)
    return ("<I4BI4I3"):pack(0xfd2fb528, 0xa0, #bytes, #bytes << 3 | 1) .. bytes
  end,
}

---@param size integer?  that the header claims
function containers.compressed(bytes, version, method, size)
  local stream, field = containers.streams[method](bytes), version == 3 and "<i8" or "<I4"
  local total = version > 1 and field:pack(16 + 2 * field:packsize() + #stream) or ""
  local prefix = "CCOB" .. ("<I2I2"):pack(version, method == "zstd" and 1 or 0)
  return prefix .. total .. field:pack(size or #bytes) .. binary.md5(bytes):sub(1, 8) .. stream
end

function containers.offload(cpu, image)
  local strings = "arch\0triple\0amdgcn-amd-amdhsa\0" .. cpu .. "\0"
  local header = "\x10\xff\x10\xad" .. ("<I4i8i8i8"):pack(1, 104 + #strings + #image, 32, 40)
  local entry = ("<I2I2I4i8i8i8i8"):pack(1, 4, 0, 72, 2, 104 + #strings, #image)
  return header .. entry .. ("<i8i8i8i8"):pack(104, 134, 109, 116) .. strings .. image
end

---An object for x86-64 with one section.
function containers.host(name, bytes)
  local names = "\0" .. name .. "\0"
  local function section(name_at, type, offset, size)
    return ("<I4I4i8i8i8i8I4I4i8i8"):pack(name_at, type, 0, 0, offset, size, 0, 0, 1, 0)
  end
  local header = ("<c16I2I2I4i8i8i8I4I2I2I2I2I2I2"):pack("\127ELF\2\1\1", 1, 62, 1, 0, 0, 64, 0, 64, 0, 0, 64, 3, 1)
  return header .. ("\0"):rep(64) .. section(0, 3, 256, #names) .. section(1, 1, 256 + #names, #bytes) .. names .. bytes
end

---@param members { [1]: string, [2]: string }[]  each a name and its bytes
function containers.archive(members)
  local bytes = "!<arch>\n"
  for _, member in ipairs(members) do
    local header = ("%-48s%-10d`\n"):format(member[1] .. "/", #member[2])
    bytes = bytes .. header .. member[2] .. ("\n"):rep(#member[2] % 2)
  end
  return bytes
end

---Files that each hold the one code object, by the fuzzer that takes them.
function containers.samples(cpu, code)
  local bundle = containers.bundle { { cpu, code } }
  local compressed, offload = {}, containers.offload(cpu, code)
  for version = 1, 3 do
    table.insert(compressed, containers.compressed(bundle, version, "zlib"))
    table.insert(compressed, containers.compressed(bundle, version, "zstd"))
  end
  local hosts = {
    containers.host(".hip_fatbin", bundle),
    containers.host(".hip_fatbin", compressed[2] .. "\0\0\0"),
    containers.host(".llvm.offloading", offload),
    containers.host("__CLANG_OFFLOAD_BUNDLE__hip-amdgcn-amd-amdhsa--" .. cpu, code),
  }
  local archives = {}
  for i, member in ipairs { code, bundle, compressed[6], hosts[1] } do
    archives[i] = containers.archive { { "plain.o", containers.host(".text", "\xc3") }, { "k.o", member } }
  end
  return { bundle = { bundle }, compressed = compressed, offload = { offload }, host = hosts, archive = archives }
end

return containers
