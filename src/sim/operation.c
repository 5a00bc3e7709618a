#include "sim/operation.h"

const Operation *operation_find(unsigned id) {
    const Operation *const lists[] = {integer_operations, float_operations};
    for (int i = 0; i < 2; i++) {
        for (const Operation *operation = lists[i]; operation->one; operation++) {
            if (operation->id == id)
                return operation;
        }
    }
    return NULL;
}
