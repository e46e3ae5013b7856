/* Work whose instructions and stack are known, to check the measuring itself. */
#include "board.h"

__attribute__((naked)) static void two_million_instructions_on_400_bytes(void) {
#ifdef __riscv
    __asm__("   li   a0, 1000000  \n"
            "   addi sp, sp, -400 \n"
            "   sw   a0, (sp)     \n"
            "1: addi a0, a0, -1   \n"
            "   bnez a0, 1b       \n"
            "   addi sp, sp, 400  \n"
            "   ret               \n");
#else
    __asm__("   ldr  r0, =1000000 \n"
            "   sub  sp, #400     \n"
            "   str  r0, [sp]     \n"
            "1: subs r0, #1       \n"
            "   bne  1b           \n"
            "   add  sp, #400     \n"
            "   bx   lr           \n");
#endif
}

bool run(void) {
    measure(two_million_instructions_on_400_bytes);
    end_line();
    return true;
}
