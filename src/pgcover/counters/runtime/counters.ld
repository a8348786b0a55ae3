/* 64 KB is a whole number of pages everywhere. */
SECTIONS {
    .counters (NOLOAD) : {
        . = ALIGN(65536);
        counters_start = .;
        *(.bss.__gcov0.*)
        counters_used = .;
        . = ALIGN(65536);
        counters_end = .;
    }
} INSERT AFTER .bss;
