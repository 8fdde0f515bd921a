; The firmware boots this application, which starts the guest with its load options. It tells the host where every
; image started from then on lies, and when the guest returns. launcher.h has the host's half of the constants.
%include "qemu/host/pe.inc"

DOORBELL                equ 0xFEED0000
EVENT_STARTING          equ 0
EVENT_RETURNED          equ 1
EVENT_NOT_LOADED        equ 2
START_OF_OUTPUT         equ 2
EXIT_PORT               equ 0x501               ; of QEMU's isa-debug-exit device
COM1                    equ 0x3F8

SYSTEM_BOOT_SERVICES    equ 0x60
BOOT_HANDLE_PROTOCOL    equ 0x98
BOOT_LOAD_IMAGE         equ 0xC8
BOOT_START_IMAGE        equ 0xD0
BOOT_SET_WATCHDOG       equ 0x100
IMAGE_DEVICE            equ 0x18
IMAGE_OPTIONS_SIZE      equ 0x30
IMAGE_OPTIONS           equ 0x38
IMAGE_BASE              equ 0x40
IMAGE_SIZE              equ 0x48
END_OF_PATH             equ 0x7F

; The host has a breakpoint at DOORBELL, reads RCX, RDX and R8, and resumes at R11.
%macro ring 1
        mov     ecx, %1
        lea     r11, [%%resume]
        jmp     ring_doorbell
%%resume:
%endmacro

        uefi_application main

main:   sub     rsp, 0x38
        mov     rbp, rcx
        mov     rbx, [rdx + SYSTEM_BOOT_SERVICES]
        mov     [boot_services], rbx
        lea     rax, [announce_and_start]
        xchg    rax, [rbx + BOOT_START_IMAGE]
        mov     [start_image], rax

        xor     ecx, ecx
        xor     edx, edx
        xor     r8d, r8d
        xor     r9d, r9d
        call    [rbx + BOOT_SET_WATCHDOG]

        mov     rcx, rbp                        ; the guest's path: our device's, then the file's
        call    loaded_image
        mov     rcx, [rax + IMAGE_DEVICE]
        lea     rdx, [device_path_guid]
        call    protocol
        mov     rsi, rax
        lea     rdi, [full_path]
.node:  movzx   ecx, word [rsi + 2]
        rep movsb
        cmp     byte [rsi], END_OF_PATH
        jne     .node
        lea     rsi, [file_path]
        mov     ecx, options_size - file_path
        rep movsb

        xor     ecx, ecx
        mov     rdx, rbp
        lea     r8, [full_path]
        xor     r9d, r9d
        mov     [rsp + 0x20], r9
        lea     rax, [guest]
        mov     [rsp + 0x28], rax
        call    [rbx + BOOT_LOAD_IMAGE]
        mov     rdx, rax
        test    rax, rax
        jz      .loaded
        ring    EVENT_NOT_LOADED

.loaded:
        mov     rcx, [guest]
        call    loaded_image
        mov     ecx, [options_size]
        mov     [rax + IMAGE_OPTIONS_SIZE], ecx
        lea     rcx, [options]
        mov     [rax + IMAGE_OPTIONS], rcx
        mov     dx, COM1
        mov     al, START_OF_OUTPUT
        out     dx, al
        mov     rcx, [guest]
        xor     edx, edx
        xor     r8d, r8d
        call    [rbx + BOOT_START_IMAGE]
        mov     rdx, rax
        ring    EVENT_RETURNED
        ud2

; With no debugger to answer, any event but a start ends QEMU.
ring_doorbell:
        mov     eax, DOORBELL
        cmp     dword [no_debugger], 0
        cmovne  rax, r11
        je      .go
        jrcxz   .go
        mov     eax, ecx
        mov     dx, EXIT_PORT
        out     dx, al
        ud2
.go:    jmp     rax

; Replaces the firmware's StartImage.
announce_and_start:
        push    rcx
        push    rdx
        push    r8
        call    loaded_image
        test    rax, rax
        jz      .start
        mov     rdx, [rax + IMAGE_BASE]
        mov     r8, [rax + IMAGE_SIZE]
        ring    EVENT_STARTING
.start: pop     r8
        pop     rdx
        pop     rcx
        jmp     [start_image]

; RAX = the interface of handle RCX with the GUID at RDX, or 0.
loaded_image:
        lea     rdx, [loaded_image_guid]
protocol:
        push    0
        mov     r8, rsp
        sub     rsp, 0x20
        mov     rax, [boot_services]
        call    [rax + BOOT_HANDLE_PROTOCOL]
        add     rsp, 0x20
        pop     rax
        ret

        align   8
loaded_image_guid:      dq 0x11D295625B1B31A1, 0x3B7269C9A0003F8E
device_path_guid:       dq 0x11D26D3F09576E91, 0x3B7269C9A000398E
boot_services:          dq 0
start_image:            dq 0
guest:                  dq 0
full_path:              times 2048 db 0

        align   0x1000, db 0                    ; the host fills in the rest: struct launcher_parameters
file_path:              times 1016 db 0
options_size:           dd 0
no_debugger:            dd 0
options:                times 7680 dw 0

        end_of_application
