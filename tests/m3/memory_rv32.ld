/* QEMU's `virt` board for RISC-V, which starts at the first byte of its RAM. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x80000000, LENGTH = 4M
    RAM (rw) : ORIGIN = 0x80400000, LENGTH = 4M
}
stack_top = ORIGIN(RAM) + LENGTH(RAM);
SECTIONS {
    .text : {
        KEEP(*(.vectors))
        *(.text* .rodata* .srodata*)
    } > FLASH
    .data : { *(.data* .sdata*) } > RAM
    .bss : { *(.bss* .sbss*) } > RAM
}
