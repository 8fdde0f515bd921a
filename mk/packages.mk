# What each goal needs, by the names in packages.txt. It is checked while make is still reading this file, so no recipe
# starts in vain. CHECK_PACKAGES=no turns the check off.

# The compiler for the image and its benchmarks, which are always x86-64.
IMAGE_CC ?= $(CC)
# Where efi/efi.h lies.
EFI_INCLUDE ?= /usr/include
NASM ?= nasm
OBJCOPY ?= objcopy
PKG_CONFIG ?= pkg-config

COMPILER_PACKAGES := $(if $(findstring clang,$(CC)),clang,gcc) libc binutils awk diffutils
IMAGE_PACKAGES := $(COMPILER_PACKAGES) gnu-efi nasm $(if $(value EVENTS),jansson pkgconf)
TOOL_PACKAGES := $(COMPILER_PACKAGES) pkgconf zydis jansson libelf libdw libiberty liblzma libmd zlib zstd
WITNESS_PACKAGES := $(COMPILER_PACKAGES) nasm static-libc
BUILD_PACKAGES := $(IMAGE_PACKAGES) $(TOOL_PACKAGES) $(WITNESS_PACKAGES)
RUN_PACKAGES := $(BUILD_PACKAGES) qemu ovmf mtools
SIGNING_PACKAGES := sbsign openssl
SANITIZER_PACKAGES := $(if $(findstring clang,$(CC)),clang-sanitizers,gcc-sanitizers)
# The rig in tests/bochs/ fits only that release's Bochs, and skips elsewhere.
IS_DEBIAN_12 := $(filter VERSION_CODENAME=bookworm,$(file <$(or $(OS_RELEASE),/etc/os-release)))

needs.all := $(BUILD_PACKAGES)
needs.install := $(BUILD_PACKAGES)
needs.deb := $(BUILD_PACKAGES) dpkg-dev
needs.image := $(IMAGE_PACKAGES)
needs.lbrlab.efi := $(IMAGE_PACKAGES)
needs.bench-elf := $(COMPILER_PACKAGES) $(if $(filter %.asm,$(value BENCH) $(value BENCH_LIBS)),nasm)
needs.update-events := $(COMPILER_PACKAGES) jansson pkgconf
needs.lbrlab := $(TOOL_PACKAGES)
needs.lbrlab-qemu := $(COMPILER_PACKAGES) zydis nasm
needs.liblbrlab.a := $(COMPILER_PACKAGES)
needs.usb := $(IMAGE_PACKAGES) mtools gdisk $(if $(SIGN_KEY),$(SIGNING_PACKAGES))
needs.iso := $(IMAGE_PACKAGES) mtools xorriso $(if $(SIGN_KEY),$(SIGNING_PACKAGES))
needs.qemu-run := $(RUN_PACKAGES)
needs.lbrlab-witness := $(WITNESS_PACKAGES)
needs.linux-witness := $(RUN_PACKAGES) cpio
needs.linux-run := $(TOOL_PACKAGES) $(WITNESS_PACKAGES) qemu cpio xz perf
needs.kvm-witness := $(BUILD_PACKAGES) ovmf mtools cpio xz zstd bochs bochs-term seabios
needs.score-linux := $(if $(LOGS),$(TOOL_PACKAGES),$(RUN_PACKAGES))
needs.mutants := $(RUN_PACKAGES)

needs.test-unit := $(BUILD_PACKAGES) $(SANITIZER_PACKAGES) cmocka
needs.test-check := $(TOOL_PACKAGES) $(SANITIZER_PACKAGES) jq xmllint prove
needs.test-classify := $(RUN_PACKAGES) $(SANITIZER_PACKAGES) jq xz
needs.test-gate := $(RUN_PACKAGES) $(SANITIZER_PACKAGES) jq xmllint prove
needs.test-harness := $(COMPILER_PACKAGES) $(SANITIZER_PACKAGES) cmocka jq
needs.test-qemu := $(RUN_PACKAGES) $(SANITIZER_PACKAGES)
needs.test-suite := $(RUN_PACKAGES) $(SANITIZER_PACKAGES) jq prove
needs.test-firmware := $(RUN_PACKAGES) $(SIGNING_PACKAGES) gdisk xorriso u-boot
needs.test-bochs := $(RUN_PACKAGES) $(if $(IS_DEBIAN_12),bochs bochs-term seabios)
needs.test-install := $(RUN_PACKAGES) groff clang
# Installing any part of GRUB could upgrade this machine's own, so the tests download it for their guest.
needs.test-package := $(RUN_PACKAGES) dpkg-dev lintian e2fsprogs efibootmgr gdisk groff
needs.test-sample := $(RUN_PACKAGES) $(SANITIZER_PACKAGES) jq perf llvm
needs.test-events := $(RUN_PACKAGES) $(SANITIZER_PACKAGES)
needs.test-views := $(RUN_PACKAGES) $(SANITIZER_PACKAGES) jq perf $(if $(CHROMIUM),,chromium)
needs.test-reports := $(RUN_PACKAGES) $(SANITIZER_PACKAGES) jq perf xz zstd-command
needs.test-witness := $(needs.linux-witness) $(needs.linux-run) $(SANITIZER_PACKAGES)
needs.test-mutants := $(RUN_PACKAGES)
needs.test := $(foreach part,unit $(COMMAND_TESTS),$(needs.test-$(part)))

needs.bench-suite := $(RUN_PACKAGES)
needs.bench-model := $(RUN_PACKAGES)
needs.bench-classifier := $(TOOL_PACKAGES) capstone
needs.bench-sample := $(RUN_PACKAGES) jq perf
needs.bench-witness := $(needs.linux-witness)
needs.bench-reports := $(TOOL_PACKAGES) perf time
needs.bench := $(foreach part,$(BENCHMARKS),$(needs.bench-$(part)))
needs.lint := $(needs.test-unit) capstone clang clang-format clang-tidy shellcheck

# A file goes by its name, and a goal such as test-unit-log by its first two words.
first_two_words = $(word 1,$(subst -, ,$1))-$(word 2,$(subst -, ,$1))
needs_of = $(or $(needs.$(notdir $1)),$(needs.$(call first_two_words,$1)))

ONLY_PRINTING := $(findstring n,$(filter-out -%,$(firstword $(MAKEFLAGS) -)))
OTHER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
PACKAGE_GOALS := $(or $(OTHER_GOALS),$(if $(MAKECMDGOALS),qemu-run,all))
PACKAGES := $(sort $(foreach goal,$(PACKAGE_GOALS),$(call needs_of,$(goal))))

# $(call packages,ACTION)
packages = $(foreach variable,CC CPPFLAGS EFI_INCLUDE NASM OBJCOPY PKG_CONFIG OS_RELEASE, \
                     $(variable)=$(call quoted,$($(variable)))) \
           mk/packages.sh $1 $(call quoted,$(PACKAGE_GOALS)) $(PACKAGES)

ifneq ($(filter setup,$(MAKECMDGOALS)),)
.PHONY: setup $(OTHER_GOALS)
setup:
	+@$(call packages,$(if $(ONLY_PRINTING),show,install))
	$(if $(OTHER_GOALS),+@$(MAKE) $(if $(ONLY_PRINTING),CHECK_PACKAGES=no) $(OTHER_GOALS))
$(OTHER_GOALS): setup
	@:
else ifneq ($(and $(PACKAGES),$(filter-out no,$(or $(CHECK_PACKAGES),yes))),)
PACKAGE_PROBLEM := $(shell $(call packages,check) 2>&1)
ifneq ($(.SHELLSTATUS),0)
$(error $(PACKAGE_PROBLEM))
endif
endif
