$(call unit_tests,witness,$(call sources_in,lib/check lib/classify lib/lbr) lib/text.c lib/verdict.c \
                          tests/unit/check/scene.c tools/witness/compare.c)
