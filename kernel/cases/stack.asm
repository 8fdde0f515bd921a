; Order, TOS and wrap-around. Every jump in these chains has its own address, so a record in the wrong place shows.

case "stack/depth-minus-1", MODE_ALL, RUNS_UNDER_LINUX
        with_count 1, -1
also "stack/depth"
        with_count 1, 0
also "stack/depth-plus-1"
        with_count 1, 1
also "stack/twice-depth"
        with_count 2, 0
; Architectural LBR at each depth that CPUID can offer.
%assign offered 8
%rep LBR_MAX_DEPTH / 8
%defstr offered_text offered
%strcat offered_name "depth/", offered_text
also offered_name, MODE_ALL, 0
        with_count 1, 3
        with_depth offered
%assign offered offered + 8
%endrep
        start
        enter_chain 1
        finish
        expect_chain JUMP
end_case

; The handler costs no record: the case's first branch must survive in the oldest entry.
case "stack/full-in-handler"
        with_count 1, 0
        start
        enter_chain 2
.fault: ud2
        expect_chain JUMP
        expect  FAULT, .fault, STUB(VECTOR_OPCODE)
end_case

case "stack/lower-half"
        with_count 1, 0
        start_in_ring3
        enter_chain 3
        finish
        expect_chain JUMP
end_case

; FROM and TO in every pairing of halves, with the sign extension and the flag bits above them.
%macro both_halves 0
        push_ring3_frame .user
        start
.upper: jmp     .iret
        int3
.iret:  iretq
        ring3
.user:  jmp     .fault
        int3
.fault: ud2
        expect  JUMP, .upper, .iret
        expect  IRET, .iret, .user
        expect  JUMP, .user, .fault
        expect  FAULT, .fault, STUB(VECTOR_OPCODE)
%endmacro

case "stack/both-halves"
        both_halves
end_case
