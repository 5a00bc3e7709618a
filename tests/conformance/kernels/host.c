// Runs the cases that it is linked with. The sources of type T are in the file $SOURCES/T, and a wave has $WAVE_SIZE
// lanes. For each case it prints a line, "NAME RESULT SOURCE items|groups", and then the bytes of the results.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "case.h"

enum { MOST_CASES = 1000, STACK = 1 << 16 };

static Case cases[MOST_CASES];
static unsigned case_count;
static const Case *running;
static u32 item, group, lanes;
static u32x4 in[3 * ITEMS], out[ITEMS], spare[GROUPS * SPARE / sizeof(u32x4)];

// Each work-item of a group is a coroutine, which runs from one barrier to the next in its turn.
static ucontext_t scheduler, contexts[GROUP_SIZE];
static bool has_ended;

void judge(const Case *entry) {
    if (case_count == MOST_CASES)
        abort();
    cases[case_count++] = *entry;
}

u32 local_id(void) {
    return item;
}

u32 group_id(void) {
    return group;
}

u32 wave_size(void) {
    return lanes;
}

void barrier(void) {
    swapcontext(&contexts[item], &scheduler);
}

static void run_item(void) {
    running->run(out, in, (u8 *)spare);
    has_ended = true;
}

static void run_together(void) {
    static char stacks[GROUP_SIZE][STACK];
    for (item = 0; item < GROUP_SIZE; item++) {
        getcontext(&contexts[item]);
        contexts[item].uc_stack = (stack_t){.ss_sp = stacks[item], .ss_size = STACK};
        contexts[item].uc_link = &scheduler;
        makecontext(&contexts[item], run_item, 0);
    }
    for (has_ended = false; !has_ended;) {
        for (item = 0; item < GROUP_SIZE; item++)
            swapcontext(&scheduler, &contexts[item]);
    }
}

static void read_sources(const char *type) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("SOURCES"), type);
    FILE *file = fopen(path, "rb");
    if (!file || !fread(in, 1, sizeof in, file)) {
        perror(path);
        exit(1);
    }
    fclose(file);
}

int main(void) {
    lanes = (u32)atoi(getenv("WAVE_SIZE"));
    for (running = cases; running < cases + case_count; running++) {
        read_sources(running->source);
        memset(spare, 0, sizeof spare);
        for (group = 0; group < GROUPS; group++) {
            if (running->is_for_groups)
                run_together();
            for (item = 0; !running->is_for_groups && item < GROUP_SIZE; item++)
                run_item();
        }
        printf("%s %s %s %s\n", running->name, running->result, running->source,
               running->is_for_groups ? "groups" : "items");
        fwrite(out, running->result_size, ITEMS, stdout);
    }
}
