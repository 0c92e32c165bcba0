# With -masm=intel, GCC before 14 still writes the call of the entry hook in AT&T syntax. The assembler reads this file
# before GCC's output, and translates that one call. The macro steps aside while it writes the real instruction.
.ifndef .Lpartitur_translates # -flto passes the file twice
.set .Lpartitur_translates, 1
.macro partitur_translate_next_call
    .macro call target:vararg
        .purgem call
        .ifc "\target","*partitur_enter@GOTPCREL(%rip)"
            # As bytes, since a later -masm=att may have won.
            .byte 0xff, 0x15
            .reloc ., R_X86_64_GOTPCRELX, partitur_enter - 4
            .long 0
        .else
            call \target
        .endif
        partitur_translate_next_call
    .endm
.endm
partitur_translate_next_call
.endif
