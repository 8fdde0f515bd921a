$(call unit_tests,interpreter,$(addprefix qemu/x86/,interpreter.c arithmetic.c instruction.c memory.c),-lZydis)
