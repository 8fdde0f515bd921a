$(call unit_tests,model,$(MODEL_SOURCES))
