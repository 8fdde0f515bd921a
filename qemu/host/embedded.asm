; Carries the launcher and the plugin inside lbrlab-qemu.

%macro embed 2
        global  %1, %1_size
        align   8
%1_size:
        dq      %%end - %1
%1:     incbin  %2
%%end:
%endmacro

        section .rodata align=8
        embed   launcher_image, "launcher.efi"
        embed   plugin_image, "plugin.so"

        section .note.GNU-stack noalloc noexec nowrite progbits
