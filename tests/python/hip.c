// Stands in for HIP's runtime. It holds a launch to the rules of the real one, and runs it on the simulator.
#include <elf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tideasm.h"

enum {
    SUCCESS,
    INVALID_VALUE,
    NO_DEVICE = 100,
    INVALID_DEVICE,
    NO_BINARY = 209,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500
};
enum { LAUNCH_FAILURE = 719, DEVICES = 2, MOST = 64, ARCH_NAME = 1160 };

// What the tests set and read.
int fake_devices = DEVICES, fake_version, fake_device, fake_modules, fake_launched_on;
void *fake_stream;

static const char *const targets[DEVICES] = {"gfx942:sramecc+:xnack-", "gfx1100"};

typedef struct Block {
    char *start;
    size_t size;
    int device;
} Block;

typedef struct Module {
    TideasmAssembler *lister, *runner;
    int device;
    struct Function {
        struct Module *module;
        const TideasmKernel *kernel;
    } functions[MOST];
} Module;

static Block blocks[MOST];
static unsigned block_count;

const char *hipGetErrorName(int status) {
    return status == NO_DEVICE ? "hipErrorNoDevice" : status == NO_BINARY ? "hipErrorNoBinaryForGpu" : "hipErrorOther";
}

int hipGetDeviceCount(int *count) {
    *count = fake_devices;
    return fake_devices ? SUCCESS : NO_DEVICE;
}

int hipRuntimeGetVersion(int *version) {
    *version = fake_version;
    return SUCCESS;
}

int hipGetDevice(int *device) {
    *device = fake_device;
    return SUCCESS;
}

int hipSetDevice(int device) {
    if (device < 0 || device >= fake_devices)
        return INVALID_DEVICE;
    fake_device = device;
    return SUCCESS;
}

int hipDeviceSynchronize(void) {
    return SUCCESS;
}

int hipGetDevicePropertiesR0600(char *properties, int device) {
    memcpy(properties + ARCH_NAME, targets[device], strlen(targets[device]) + 1);
    return SUCCESS;
}

int hipMalloc(void **start, size_t size) {
    *start = malloc(size);
    blocks[block_count++ % MOST] = (Block){*start, size, fake_device};
    return SUCCESS;
}

int hipModuleUnload(Module *module) {
    tideasm_free(module->lister);
    tideasm_free(module->runner);
    free(module);
    fake_modules--;
    return SUCCESS;
}

// As the real one, it is given no size, and takes the end of the section headers for that.
int hipModuleLoadData(Module **loaded, const Elf64_Ehdr *image) {
    size_t size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
    Module *module = *loaded = malloc(sizeof *module);
    *module = (Module){tideasm_new(), tideasm_new(), fake_device, {{0}}};
    fake_modules++;
    const char *target = targets[fake_device];
    if (!tideasm_load(module->lister, image, size) && !tideasm_load(module->runner, image, size) &&
        !strncmp(tideasm_kernel(module->lister, 0)->target, target, strcspn(target, ":")))
        return SUCCESS;
    hipModuleUnload(module);
    return NO_BINARY;
}

int hipModuleGetFunction(struct Function **function, Module *module, const char *name) {
    for (size_t i = 0; i < MOST && tideasm_kernel(module->lister, i); i++) {
        *(*function = &module->functions[i]) = (struct Function){module, tideasm_kernel(module->lister, i)};
        if (!strcmp((*function)->kernel->name, name))
            return SUCCESS;
    }
    return NOT_FOUND;
}

// A pointer must be null, or lead into a block of the current device.
static int unpack(TideasmValue *value, const TideasmArgument *argument, char *bytes) {
    *value = (TideasmValue){TIDEASM_BYTES, .data = bytes + argument->offset, .size = argument->size};
    if (strcmp(argument->kind, "global_buffer") != 0)
        return SUCCESS;
    char *address;
    memcpy(&address, value->data, sizeof address);
    *value = (TideasmValue){.kind = TIDEASM_INTEGER};
    for (const Block *block = blocks; block < blocks + MOST; block++) {
        size_t offset = (uintptr_t)address - (uintptr_t)block->start;
        if (offset < block->size && block->device == fake_device)
            *value = (TideasmValue){TIDEASM_MEMORY, .data = address, .size = block->size - offset};
    }
    return address && !value->data ? INVALID_VALUE : SUCCESS;
}

int hipModuleLaunchKernel(const struct Function *function, unsigned x, unsigned y, unsigned z, unsigned items_x,
                          unsigned items_y, unsigned items_z, unsigned lds, void *stream, void **parameters,
                          void **extra) {
    const TideasmKernel *kernel = function->kernel;
    if (function->module->device != fake_device)
        return INVALID_HANDLE;
    if (parameters || (uintptr_t)extra[0] != 1 || (uintptr_t)extra[2] != 2 || (uintptr_t)extra[4] != 3)
        return INVALID_VALUE;
    TideasmValue values[MOST];
    for (size_t i = 0; i < kernel->argument_count; i++) {
        const TideasmArgument *argument = &kernel->arguments[i];
        if (argument->offset + argument->size > *(size_t *)extra[3] || unpack(&values[i], argument, extra[1]))
            return INVALID_VALUE;
    }
    fake_stream = stream;
    fake_launched_on = fake_device;
    TideasmLaunch launch = {kernel->name, {x, y, z}, {items_x, items_y, items_z}, lds, values, kernel->argument_count};
    if (tideasm_simulate(function->module->runner, &launch, NULL) == TIDEASM_OK)
        return SUCCESS;
    (void)fputs(tideasm_report(function->module->runner), stderr);
    return LAUNCH_FAILURE;
}
