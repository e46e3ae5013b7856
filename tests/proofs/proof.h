/* What every harness uses. To CBMC, a variable without a value has every value. */
#ifndef TESTS_PROOFS_PROOF_H
#define TESTS_PROOFS_PROOF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ASSUME(condition) __CPROVER_assume(condition)
#define PROVE(condition)  __CPROVER_assert(condition, #condition)
/* This must fail, or the assumptions have left no input that gets here under that condition. */
#define REACHED(condition) __CPROVER_assert(!(condition), "reached: " #condition)

#define ASSIGNS(...)         __CPROVER_assigns(__VA_ARGS__)
#define INVARIANT(condition) __CPROVER_loop_invariant(condition)
#define DECREASES(...)       __CPROVER_decreases(__VA_ARGS__)
#define AT_ENTRY(value)      __CPROVER_loop_entry(value)
/* A loop that steps `pointer` forward as it counts `left` down. */
#define WALKS(pointer, left)                                                                       \
    INVARIANT(left <= AT_ENTRY(left) && __CPROVER_same_object(pointer, AT_ENTRY(pointer)))         \
    INVARIANT(OFFSET(pointer) + left == OFFSET(AT_ENTRY(pointer)) + AT_ENTRY(left)) DECREASES(left)
#define OFFSET(pointer) ((size_t)__CPROVER_POINTER_OFFSET(pointer))

size_t nondet_size(void);
bool nondet_bool(void);
int nondet_int(void);

/* Any bytes, and not one more. CBMC keeps 10 bits of a pointer to tell objects apart. */
static inline uint8_t *any_bytes(size_t count) {
    ASSUME(count <= SIZE_MAX >> 11);
    return __CPROVER_allocate(count, 0);
}

static inline bool apart(const void *a, const void *b, size_t count) {
    return !__CPROVER_same_object(a, b) || OFFSET(a) + count <= OFFSET(b) ||
           OFFSET(b) + count <= OFFSET(a);
}

#define SCRAMBLE(array)                                                                            \
    {                                                                                              \
        struct all {                                                                               \
            uint8_t bytes[sizeof(array)];                                                          \
        } any;                                                                                     \
        *(struct all *)(array) = any;                                                              \
    }

/* To CBMC a struct is one object, so it would not mind a copy that runs from member to member. */
#define FITS_IN(pointer, count, array)                                                             \
    (__CPROVER_same_object(pointer, array) && OFFSET(pointer) - OFFSET(array) <= sizeof(array) &&  \
     (count) <= sizeof(array) - (OFFSET(pointer) - OFFSET(array)))

/* Nor would it mind such an index, behind a pointer. A member that is a pointer is left to CBMC. */
#define IS_POINTER(member) __builtin_types_compatible_p(__typeof__(member), __typeof__(&*(member)))
#define INDEX_IN(member, index)                                                                    \
    index_below(IS_POINTER(member) ? SIZE_MAX : sizeof(member) / sizeof *(member), index)

static inline size_t index_below(size_t elements, size_t index) {
    PROVE(index < elements);
    return index;
}

#endif
