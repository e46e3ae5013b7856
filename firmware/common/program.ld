/* The boot loader or an application. CMakeLists.txt gives the addresses. */
MEMORY {
    FLASH (rx) : ORIGIN = PROGRAM_AT, LENGTH = PROGRAM_BYTES
    RAM (rw) : ORIGIN = RAM_AT, LENGTH = RAM_BYTES
}
ENTRY(reset)
SECTIONS {
    .text : {
        image_start = .;
        KEEP(*(.vectors))
        *(.text* .rodata* .srodata*)
        . = ALIGN(4);
    } > FLASH
    .data : {
        data_start = .;
        *(.data* .sdata*)
        data_end = .;
    } > RAM AT > FLASH
    .bss (NOLOAD) : {
        bss_start = .;
        *(.bss* .sbss*)
        bss_end = .;
    } > RAM
    data_in_flash = LOADADDR(.data);
    image_end = data_in_flash + SIZEOF(.data);
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
