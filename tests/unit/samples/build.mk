$(call unit_tests,samples,$(call sources_in,lib tools/log tools/common) tools/check/report.c \
                          tools/check/sampling.c tools/check/verdict.c)
