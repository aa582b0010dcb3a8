/* QEMU's mps2-an386, a Cortex-M4, held to 16 KB of RAM. */
MEMORY { FLASH : ORIGIN = 0, LENGTH = 1M  RAM : ORIGIN = 0x20000000, LENGTH = 16K }
ENTRY(reset)
SECTIONS {
    .text : { LONG(ORIGIN(RAM) + LENGTH(RAM)) LONG(reset | 1) *(.text*) *(.rodata*) } > FLASH
    .bss : { *(.bss*) . = ALIGN(4); stack_floor = .; } > RAM
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
    documents = 0x100000;
}
