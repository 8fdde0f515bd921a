# Each folder describes its own part of the build in a build.mk; mk/common.mk has what they share.

VERSION := 0.2.0
BUILD ?= build
PREFIX ?= /usr/local
BENCH_CFLAGS ?= -O2 -g

# These are the user's text: make does not expand them, and scripts take them from the environment.
$(foreach name,ARGS BENCH BENCH_CFLAGS BENCH_LIBS EVENTS SIGN_KEY SIGN_CERT,$(eval override $(name) := $$(value $(name))))
export ARGS BENCH BENCH_CFLAGS BENCH_LIBS EVENTS SIGN_KEY SIGN_CERT
# So are these, but other projects leave such names in the environment, so only the command line counts.
$(foreach name,CPU KERNEL RUN TIMEOUT, \
    $(eval override $(name) := $$(if $$(filter command line,$$(origin $(name))),$$(value $(name)))))

# The longest first, so that the cores finish together.
COMMAND_TESTS := suite bochs witness sample views reports package firmware gate qemu install classify check events harness \
                 mutants
BENCHMARKS := witness suite model classifier sample reports

MAKEFLAGS += --no-builtin-rules --no-print-directory
# A -j on the command line wins over this one.
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

# $(call quoted,TEXT) is one word to the shell.
quoted = '$(subst ','\'',$1)'

# Where the user is. Only after -C is that not here, and only then is PWD, which may be stale, the better guess.
ifeq ($(MAKELEVEL)$(origin START_FOLDER),0undefined)
START_FOLDER := $(or $(and $(shell grep -zE '^(-[A-Za-z]*C|--dir)' /proc/$$PPID/cmdline 2>/dev/null),$(value PWD)),$(CURDIR))
endif
export START_FOLDER ?= $(CURDIR)

include mk/packages.mk

# With setup among the goals, the others are left to a second make, which finds the packages in place.
ifeq ($(filter setup,$(MAKECMDGOALS)),)

.DEFAULT_GOAL := all
# A fragment may use the variables of those before it.
include mk/common.mk lib/build.mk kernel/build.mk kernel/workloads/build.mk boot/build.mk qemu/build.mk \
        tools/lbrlab/build.mk tools/witness/build.mk tools/media-options/build.mk tools/score-linux/build.mk \
        tools/linux-run/build.mk lib/events/build.mk tests/build.mk mk/lint.mk

PRODUCTS := $(BUILD)/lbrlab.efi $(BUILD)/lbrlab $(BUILD)/lbrlab-qemu $(BUILD)/liblbrlab.a \
            $(BUILD)/lbrlab-witness $(BUILD)/media-options $(BUILTIN_BENCH_FILES)

.PHONY: all qemu-run install uninstall deb dist clean help
all: $(PRODUCTS)

qemu-run: export CPU_NAMES := $(CPU)
qemu-run: export TIME_LIMIT := $(TIMEOUT)
qemu-run: $(BUILD)/lbrlab.efi $(BUILD)/lbrlab $(BUILD)/lbrlab-qemu $(if $(BENCH),$(BUILD)/bench-inspect)
	$(Q)tools/run/qemu-run.sh $(BUILD)

install uninstall: export INSTALL_PREFIX = $(PREFIX)
install uninstall: export INSTALL_ROOT = $(DESTDIR)
install uninstall: export INSTALL_LIBDIR = $(LIBDIR)
install uninstall: export INSTALL_MANDIR = $(MANDIR)
install: $(PRODUCTS)
install uninstall:
	$(Q)mk/install.sh $@ $(BUILD) $(VERSION) $(BUILTIN_BENCHES)

deb: $(PRODUCTS)
	$(Q)mk/debian/deb.sh $(BUILD) $(VERSION) $(BUILTIN_BENCHES)

dist: | $(BUILD_MARK)
	$(Q)mk/dist.sh $(BUILD) $(VERSION)

clean:
	$(Q)mk/folder.sh remove $(BUILD)

define HELP
make setup GOAL...  install the packages that the goals need, then make them

make                $(BUILD)/lbrlab.efi, lbrlab, lbrlab-qemu, lbrlab-witness and liblbrlab.a
make qemu-run       run the suite on the virtual LBR; logs go to $(BUILD)/logs/CPU.log
                      CPU=name, CPU=a,b or CPU=all (default haswell,knl)
                      ARGS='only=branch/', ARGS=info, ARGS=list ...
                      BENCH=my.c or my.asm samples it instead (default CPU skylake);
                      with ARGS='trace arg=1..8' or ARGS=count it traces or counts it
                      ACCEL=kvm uses this host's own LBR, with no model
                      TIMEOUT=seconds limits each run; otherwise only a stalled one is stopped
make linux-witness  run the ring-3 cases under Linux on the virtual LBR; takes CPU= (knl),
                      ARGS=, TIMEOUT= and KERNEL=bzImage (Debian's, fetched into $(BUILD))
make linux-run      run RUN='perf record -b ./my-program' under Linux on the virtual LBR, in this
                      folder; takes CPU= (skylake), TIMEOUT= and KERNEL=bzImage or .deb (Debian's)
make kvm-witness    run the suite as a guest of a real KVM, on Bochs; takes CPU= (skylake),
                      ARGS= and KERNEL=bzImage or .deb (Debian's, fetched into $(BUILD))
make image          $(BUILD)/lbrlab.efi alone
make bench-elf      $(BUILD)/bench/my.elf from BENCH=my.c or my.asm; takes BENCH_CFLAGS= (-O2 -g),
                      and BENCH_LIBS='more.c libmine.a'
make usb            $(BUILD)/lbrlab.img, for a USB stick; takes ARGS=, BENCH=, SIGN_KEY=, SIGN_CERT=
make iso            $(BUILD)/lbrlab.iso, for virtual media; takes the same
make install        takes PREFIX= (now $(PREFIX)), DESTDIR=, LIBDIR= and MANDIR=
make uninstall      takes the same
make deb            $(BUILD)/lbrlab_$(VERSION)_amd64.deb, with an entry for GRUB's menu
make dist           $(BUILD)/lbrlab-$(VERSION).tar.gz

make test           test-unit, which takes seconds, and then
                      $(COMMAND_TESTS:%=test-%)
make lint           formatting, static analysis and strict warnings
make bench          $(BENCHMARKS:%=bench-%)
make mutants        change the model mechanically, and list what the suite misses; takes SEED= (1),
                      COUNT= (150), ONLY=survivors or ONLY=name,name, and CPU=all
make score-linux    score the branch classifier of the kernel tree at LINUX=
make clean          remove $(BUILD), if lbrlab made it

EVENTS=folder adds event tables to the image; after editing lib/events/tables/, run make update-events.
BUILD=folder moves the output. V=1 shows commands. Every core is used unless -j says otherwise.
docs/building.md has the variables for compilers and flags.
endef

help:
	@:$(info $(HELP))

# Last, since any fragment may have named a setting.
$(eval $(setting_rules))

endif
