$(call unit_tests,check,$(call sources_in,lib/check lib/classify lib/lbr) lib/text.c lib/verdict.c)
