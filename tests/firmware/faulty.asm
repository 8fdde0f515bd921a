; Gives the image a bug of its own. It counts SMIs just before each window, when it has taken all that it ever takes.
%include "arch/common.inc"

section .text

function __wrap_machine_smi_count
        ud2
