local installed = require "tests.support.installed"

local function example(name)
  local file <close> = assert(io.open("examples/" .. name))
  return { [name] = file:read "a" }
end

local PROGRAM = [[
#include <stdio.h>
#include <string.h>
#include <tideasm.h>
#define FLAGS(...) (const char *[]){__VA_ARGS__, NULL}
#define ASSEMBLE(name, text, ...) printf("%d\n", tideasm_assemble(as, name, text, strlen(text), FLAGS(__VA_ARGS__)))
int main(void) {
    TideasmAssembler *as = tideasm_new();
    BODY
    tideasm_free(as);
}
]]

local function run_c(body)
  local lines = "cc -Wall -Wextra -Werror a.c $(pkg-config --cflags --libs tideasm) && ./a.out"
  return installed.output(lines, { ["a.c"] = PROGRAM:gsub("BODY", { BODY = body }) })
end

describe("libtideasm", function()
  local sizes = {}
  for unroll = 1, 64 do
    sizes[unroll] = ("unroll %d: %d bytes\n"):format(unroll, 8 * unroll + 4)
  end

  it("assembles on several threads in examples/threads.c", function()
    local lines = "cc threads.c -pthread $(pkg-config --cflags --libs tideasm) && ./a.out"
    assert.equal(table.concat(sizes), installed.output(lines, example "threads.c"))
  end)

  it("links as an archive", function()
    local lines = "cc threads.c $(pkg-config --cflags --static --libs tideasm | sed s/-ltideasm/-l:libtideasm.a/)"
      .. " && LD_LIBRARY_PATH= ./a.out"
    assert.equal(table.concat(sizes), installed.output(lines, example "threads.c"))
  end)

  it("runs a kernel on the caller's memory in examples/simulate.c", function()
    local files = example "simulate.c"
    files["saxpy.lua"] = example("saxpy.lua")["saxpy.lua"]
    local lines = "cc simulate.c $(pkg-config --cflags --libs tideasm) && tideasm -mcpu=gfx942 saxpy.lua -o k.hsaco"
    local expected =
      "saxpy takes 5 VGPRs, and a SIMD holds 8 waves of it\ny[999] is 1999; the bound is memory latency\n"
    assert.equal(expected, installed.output(lines .. " && ./a.out k.hsaco", files))
  end)

  it("checks a source, and keeps what that prints", function()
    local printed = run_c [[
      const char *text = ".print \"a\"\ns_load_dword s2, s[0:1], 0\nv_mov_b32 v0, s2";
      printf("%d ", tideasm_check(as, "k.s", text, strlen(text), FLAGS("-mcpu=gfx900")));
      printf("%s %u %s", tideasm_diagnostic(as, 0)->name, tideasm_diagnostic(as, 0)->line, tideasm_printed(as));
      printf("%d ", tideasm_check(as, NULL, "s_endpgm", 8, FLAGS("-mcpu=gfx900")));
      printf("%d", tideasm_check(as, NULL, "s_endpgm", 8, FLAGS("-json")));
    ]]
    assert.equal("1 missing-wait 3 a\n0 2", printed)
  end)

  it("packs arguments, and refuses a launch that is malformed or has no code", function()
    local printed = run_c [[
      TideasmValue values[] = {{TIDEASM_MEMORY, .data = (void *)0x1122334455, .size = 8}, {TIDEASM_FLOAT, .number = 1}};
      TideasmLaunch launch = {.groups = {1, 1, 1}, .values = values, .value_count = 2};
      printf("%d\n", tideasm_simulate(as, &launch, NULL));
      ASSEMBLE("k.lua", "require('tideasm.std').kernel({ name = 'k', group_size = 1, args = { 'p: *u8', 'a: f16' } },"
               "function() end)", "-mcpu=gfx900");
      size_t size;
      const unsigned char *bytes = tideasm_output(as, &size);
      tideasm_load(as, bytes, size);
      tideasm_pack(as, &launch);
      bytes = tideasm_output(as, &size);
      for (size_t i = 0; i < 10; i++)
          printf("%02x", bytes[i]);
      printf(" %zu\n%d", size, tideasm_simulate(as, NULL, NULL));
      printf("%d", tideasm_simulate(as, &launch, FLAGS("-fast")));
      launch.groups[1] = 0;
      printf("%d", tideasm_pack(as, &launch));
      launch.groups[1] = 1, values[0].data = NULL;
      printf("%d", tideasm_simulate(as, &launch, NULL));
      values[0].kind = (TideasmKind)7;
      printf("%d", tideasm_simulate(as, &launch, NULL));
      printf("%d", tideasm_counts(as) == NULL && tideasm_kernel(as, 0) == NULL);
    ]]
    assert.equal("2\n0\n5544332211000000003c 12\n221111", printed)
  end)

  it("exports the names of its header and no others", function()
    local declared = installed.output "grep ^TIDEASM_API $prefix/include/tideasm.h | grep -o 'tideasm_[a-z_]*' | sort"
    for _, listing in ipairs { "-D $prefix/lib/libtideasm.so", "-g $prefix/lib/libtideasm.a" } do
      assert.equal(
        declared,
        installed.output(("nm --defined-only %s | awk 'NF == 3 { print $3 }' | sort"):format(listing))
      )
    end
  end)

  it("gives diagnostics as data, each before its notes", function()
    local printed = run_c [[
      ASSEMBLE("k.s", ".macro m\ns_nopp\n.endm\n  m\ns_mov_b32 s0, V1", "-mcpu=gfx900", "-filetype=obj");
      const TideasmDiagnostic *found;
      for (size_t i = 0; (found = tideasm_diagnostic(as, i)); i++)
          printf("%d %s:%u:%u %d\n", found->severity, found->path, found->line, found->column, found->name != NULL);
      printf("%d\n", tideasm_output(as, NULL) == NULL);
    ]]
    assert.equal("1\n0 k.s:2:1 0\n2 k.s:4:3 0\n1 k.s:5:15 1\n1\n", printed)
  end)

  it("takes the target from the source, and disassembles its own last output", function()
    local printed = run_c [[
      const char text[] = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a\"\ns_endpgm and what lies past the size";
      size_t size;
      tideasm_assemble(as, NULL, text, (size_t)(strstr(text, " and") - text), NULL);
      const void *code = tideasm_output(as, &size);
      tideasm_disassemble(as, code, size, NULL);
      fputs(tideasm_output(as, NULL), stdout);
    ]]
    assert.matches("%-mcpu=gfx90a %-filetype=hsaco.*s_endpgm", printed)
  end)

  it("keeps what a source prints, and carries nothing over", function()
    local printed = run_c [[
      ASSEMBLE("k.s", ".print \"a\"\n.lua\nn = 1 print(n)\n.endlua", "-mcpu=gfx900");
      printf("[%s]", tideasm_printed(as));
      ASSEMBLE("k.lua", "s_nop(n)", "-mcpu=gfx900");
      printf("[%s]", tideasm_printed(as));
    ]]
    assert.equal("0\n[a\n1\n]1\n[]", printed)
  end)

  it("outlives bad usage and scripts that run wild", function()
    local printed = run_c [[
      ASSEMBLE(NULL, "", "-mcpu=gfx900", "-o", "k.o");
      fputs(tideasm_report(as), stdout);
      ASSEMBLE(NULL, "", "-frobnicate");
      printf("%d %d\n", tideasm_assemble(as, NULL, NULL, 1, NULL), tideasm_assemble(NULL, NULL, "", 0, NULL));
      ASSEMBLE("k.lua", "os.exit(3)", "-mcpu=gfx900");
      ASSEMBLE("k.lua", "while true do end", "-mcpu=gfx900", "-script-seconds=0.05");
      ASSEMBLE("k.lua", "local t = {} for i = 1, 1e9 do t[i] = {} end", "-mcpu=gfx900", "-script-memory=4");
      ASSEMBLE("k.lua", "macro('m', function() asm 'm' end) asm 'm'", "-mcpu=gfx900");
      ASSEMBLE("k.lua", "s_endpgm()", "-mcpu=gfx900");
    ]]
    local refusal = "tideasm: error: -o is for the command alone; the output is returned in memory\n"
    assert.equal("2\n" .. refusal .. "2\n2 2\n1\n1\n1\n1\n0\n", printed)
  end)
end)
