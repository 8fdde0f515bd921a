$(call unit_tests,interpreter,$(addprefix qemu/guest/,interpreter.c arithmetic.c instruction.c memory.c),-lZydis)
