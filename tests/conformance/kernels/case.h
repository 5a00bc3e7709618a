// A case is a function of three sources, a, b and c. For the GPU it becomes kernels, and for the host an entry of
// host.c. No case may depend on what C leaves undefined, or on the order in which work-items run.
#ifndef CASE_H
#define CASE_H

#include <stdbool.h>
#include <stdint.h>

// The runner reads these names, to make sources and to compare results.
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;
#define VECTOR(type, count) typedef type type##x##count __attribute__((vector_size(count * sizeof(type))))
VECTOR(u8, 4);
VECTOR(i8, 4);
VECTOR(u16, 2);
VECTOR(i16, 2);
VECTOR(u32, 4);
VECTOR(f16, 2);
VECTOR(f32, 2);

// The grid is 4 x 2 x 2 workgroups of 8 x 4 x 4 work-items. Each workgroup has SPARE bytes of global memory.
enum { GROUP_SIZE = 128, GROUPS = 16, ITEMS = GROUPS * GROUP_SIZE, SPARE = 2048 };

#define BITS(to, value)                                                                                                \
    ((union {                                                                                                          \
         __typeof__(value) given;                                                                                      \
         to wanted;                                                                                                    \
     }){value}                                                                                                         \
         .wanted)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(x, least, most) MIN(MAX(x, least), most)
#define INLINE static inline __attribute__((always_inline))
#define CALLED static __attribute__((noinline))

#ifdef __AMDGCN__

#define GLOBAL __attribute__((address_space(1)))
#define LOCAL __attribute__((address_space(3)))
#define CONSTANT __attribute__((address_space(4)))
#define IN_LDS static LOCAL __attribute__((loader_uninitialized))
#define HAS(builtin) __has_builtin(__builtin_amdgcn_##builtin)
#define ON_GPU(gpu, host) (gpu)

INLINE u32 local_id(void) {
    return __builtin_amdgcn_workitem_id_x() + 8 * __builtin_amdgcn_workitem_id_y() +
           32 * __builtin_amdgcn_workitem_id_z();
}

INLINE u32 group_id(void) {
    return __builtin_amdgcn_workgroup_id_x() + 4 * __builtin_amdgcn_workgroup_id_y() +
           8 * __builtin_amdgcn_workgroup_id_z();
}

INLINE u32 wave_size(void) {
    return __builtin_amdgcn_wavefrontsize();
}

INLINE void barrier(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void

#define EACH_ITEM(name, R, S, ...)                                                                                     \
    KERNEL name(GLOBAL R *out, const GLOBAL S *in, GLOBAL u8 *spare) {                                                 \
        u32 i = group_id() * GROUP_SIZE + local_id();                                                                  \
        out[i] = case_##name(in[i], in[ITEMS + i], in[2 * ITEMS + i] __VA_ARGS__);                                     \
    }

// With sources that are the same in all lanes, the optimizer turns to the scalar unit.
#ifdef __OPTIMIZE__
#define IN_TURN(name, R, S)                                                                                            \
    KERNEL name##_scalar(GLOBAL R *out, const CONSTANT S *in, GLOBAL u8 *spare) {                                      \
        _Pragma("nounroll") for (u32 i = 0; i < ITEMS; i++) out[i] =                                                   \
            case_##name(in[i], in[ITEMS + i], in[2 * ITEMS + i]);                                                      \
    }
#else
#define IN_TURN(name, R, S)
#endif

#else

#define GLOBAL
#define LOCAL
#define CONSTANT
#define IN_LDS static
#define HAS(builtin) 0
#define ON_GPU(gpu, host) (host)

typedef struct Case {
    const char *name, *result, *source;
    bool is_for_groups;
    unsigned result_size;
    void (*run)(void *out, const void *in, u8 *spare);
} Case;

void judge(const Case *entry);
u32 local_id(void), group_id(void), wave_size(void);
void barrier(void);

#define EACH_ITEM(name, R, S, ...)                                                                                     \
    static void run_##name(void *out, const void *sources, u8 *spare) {                                                \
        const S *in = sources;                                                                                         \
        u32 i = group_id() * GROUP_SIZE + local_id();                                                                  \
        ((R *)out)[i] = case_##name(in[i], in[ITEMS + i], in[2 * ITEMS + i] __VA_ARGS__);                              \
    }                                                                                                                  \
    __attribute__((constructor)) static void judge_##name(void) {                                                      \
        judge(&(Case){#name, #R, #S, sizeof #__VA_ARGS__ > 1, sizeof(R), run_##name});                                 \
    }
#define IN_TURN(name, R, S)

#endif

// A case in which each work-item is on its own. The body follows.
#define CASE(name, R, S)                                                                                               \
    INLINE R case_##name(S a, S b, S c);                                                                               \
    EACH_ITEM(name, R, S)                                                                                              \
    IN_TURN(name, R, S)                                                                                                \
    INLINE R case_##name(S a, S b, S c)

#define EXPRESSION(name, R, S, ...)                                                                                    \
    CASE(name, R, S) {                                                                                                 \
        return __VA_ARGS__;                                                                                            \
    }

// A case in which the work-items of a group may meet. `spare` starts as zeros.
#define GROUP_CASE(name, R, S)                                                                                         \
    INLINE R case_##name(S a, S b, S c, GLOBAL u8 *spare);                                                             \
    EACH_ITEM(name, R, S, , spare + group_id() * SPARE)                                                                \
    INLINE R case_##name(S a, S b, S c, GLOBAL u8 *spare)

#endif
