-- Has LLVM's tools make bundles, archives and fat binaries, and holds what tideasm reads in them against the code
-- objects inside. It then cuts and damages them, and holds the lines of clang's line tables against llvm-symbolizer.

local tideasm = require "tideasm"

local command = require "tests.support.command"

local HIP = [[
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
extern "C" __attribute__((global)) void NAME(float *p, int n) {
  for (int i = 0; i < n; i++)
    p[i * __builtin_amdgcn_workitem_id_x()] *= 2;
}
]]

local PRELUDE = [[
set -e
hip() { clang-22 -x hip -nogpulib -nogpuinc -O1 -fPIC -cuid=1 k.hip "$@"; }
both() { hip --offload-arch=gfx90a:xnack- --offload-arch=gfx1100 "$@"; }
A=hipv4-amdgcn-amd-amdhsa--gfx90a:xnack- B=hipv4-amdgcn-amd-amdhsa--gfx1100
]]

-- Each NAME.fat holds the code objects NAME.gfx90a and NAME.gfx1100, which have the kernel `one`.
local BUILD = [[
hip -DNAME=one --offload-arch=gfx90a:xnack- --offload-device-only --no-gpu-bundle-output -o a.co
hip -DNAME=one --offload-arch=gfx1100 --offload-device-only --no-gpu-bundle-output -o b.co
echo 'int f(void) { return 0; }' | clang-22 -x c -c - -o plain.o
given() { cp a.co $1.gfx90a; cp b.co $1.gfx1100; }
bundler() {
  name=$1 host=$2; shift 2
  clang-offload-bundler-22 --type=o --targets=host-x86_64-unknown-linux-gnu-,$A,$B \
    --input=$host --input=a.co --input=b.co --output=$name.fat "$@"
  given $name
}
bundler plain /dev/null
bundler aligned /dev/null --bundle-align=4096
bundler sections plain.o
bundler sections-compressed plain.o --compress
for version in 2 3; do
  COMPRESSED_BUNDLE_FORMAT_VERSION=$version bundler version$version /dev/null --compress
done
# Version 1 is version 2 without its own size.
{ printf 'CCOB\1\0'; tail -c +7 version2.fat | head -c 2; tail -c +13 version2.fat; } >version1.fat; given version1
llvm-offload-binary-22 -o offload.fat --image=file=a.co,triple=amdgcn-amd-amdhsa,arch=gfx90a:xnack-,kind=hip \
  --image=file=b.co,triple=amdgcn-amd-amdhsa,arch=gfx1100,kind=hip; given offload
clang-22 -x c -c /dev/null -Xclang -fembed-offload-object=offload.fat -o embedded.fat; given embedded
llvm-ar-22 rc objects.fat plain.o a.co b.co; given objects

for driver in no-offload-new-driver offload-new-driver; do for compress in no-offload-compress offload-compress; do
  name=$driver-$compress
  both --$driver --$compress -DNAME=one -c -o $name.fat
  both --$driver --$compress -DNAME=two -cuid=2 -c -o two.o
  llvm-objcopy-22 --dump-section .hip_fatbin=inside $name.fat /dev/null
  clang-offload-bundler-22 --unbundle --type=o --input=inside --targets=$A,$B \
    --output=$name.gfx90a --output=$name.gfx1100
  cp $name.fat one.o
  ld.lld-22 -shared two.o one.o -o $name-library.fat
  ld.lld-22 --unresolved-symbols=ignore-all -e 0 one.o two.o -o $name-program.fat
  llvm-ar-22 rc $name-archive.fat two.o plain.o one.o
  for kind in library program archive; do for cpu in gfx90a gfx1100; do cp $name.$cpu $name-$kind.$cpu; done; done
done; done
]]

local counts = { same = 0, refused = 0, unharmed = 0, lines = 0, failed = 0 }

local function count(what, is_right, format, ...)
  counts[is_right and what or "failed"] = counts[is_right and what or "failed"] + 1
  if not is_right then
    print(format:format(...))
  end
end

local function shell(lines)
  local run = command.shell(PRELUDE .. lines, { ["k.hip"] = HIP })
  assert(run.status == 0, run.stderr)
  return run
end

local files = shell(BUILD).files

for _, path in ipairs(require "tideasm.sorted_keys"(files)) do
  local name, fat = path:match "^(.*)%.fat$", files[path]
  for _, cpu in ipairs(name and { "gfx90a", "gfx1100" } or {}) do
    local pair = { fat = fat, inner = files[name .. "." .. cpu] }
    local script = "for c in disasm check estimate; do tideasm $c -mcpu=%s -kernel=one %s || echo $?; done"
    local outer, inner =
      command.shell(script:format(cpu, "fat"), pair), command.shell(script:format(cpu, "inner"), pair)
    local is_same = outer.stdout == inner.stdout and inner.stdout:find "s_endpgm.*Occupancy.*loop at"
    count("same", is_same, "%s for %s differs from its code object: %s", name, cpu, outer.stderr)
  end
  if name then
    -- Damage to what is never read, such as a host's code, leaves the listing as it is.
    local options = { cpu = "gfx1100", kernel = "one" }
    local function try(what, at, bytes)
      local is_listed, text = pcall(tideasm.disassemble, bytes, options)
      local is_right = is_listed and text == tideasm.disassemble(fat, options) or not is_listed and text:find "'<input>"
      count(is_listed and "unharmed" or "refused", is_right, "%s, %s at %d: %s", name, what, at, text:sub(1, 200))
    end
    for at = 24, #fat - 1, #fat // 40 do
      try("cut", at, fat:sub(1, at))
      if name:find "^version" then
        try("changed", at, fat:sub(1, at) .. string.char(fat:byte(at + 1) ~ 4) .. fat:sub(at + 2))
      end
    end
  end
end

for _, flags in ipairs { "-gdwarf-5", "-gdwarf-4 -ffunction-sections", "-gdwarf-2", "-g -gz=zlib", "-g -gz=zstd" } do
  local run = shell(([[
    sed '1,2d; s/extern.*global)) //' k.hip >k.c
    clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O1 -fPIC %s -c k.c -o k.o
    ld.lld-22 -shared k.o -o k.co
    for file in k.o k.co; do
      tideasm disasm -addresses $file | awk '/^\t; k.c:/ { at = $2 } /^\t; no source/ { at = "k.c:0" }
        /^\t[a-z].*NAME[+]0x/ && !end { print $(NF-1) >"addresses"; print at } /\.size/ { end = 1 }' >$file.ours
      llvm-symbolizer-22 -e $file --basenames --functions=none --output-style=GNU <addresses |
        cut -d' ' -f1 >$file.theirs
    done
  ]]):format(flags))
  for _, file in ipairs { "k.o", "k.co" } do
    local ours = run.files[file .. ".ours"]
    count("lines", ours:find "k.c:3" and ours == run.files[file .. ".theirs"], "%s of %s has other lines", file, flags)
  end
end

local SUMMARY = "bundles: %d the same as their code object; %d cut or damaged ones refused and %d unharmed; "
  .. "%d line tables agree; %d failed"
print(SUMMARY:format(counts.same, counts.refused, counts.unharmed, counts.lines, counts.failed))
os.exit(counts.failed == 0)
