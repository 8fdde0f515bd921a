# lbrlab, the host command, and a copy under the sanitizers for the tests.

# All but main, for tests to link.
TOOL_SOURCES := $(filter-out tools/lbrlab/main.c,$(call sources_in,lib tools/lbrlab tools/lbrlab/commands))
# libiberty demangles names. Neither it nor Zydis has a file for pkg-config.
TOOL_MODULES := jansson libelf libdw liblzma libmd libzstd zlib
TOOL_LIBRARIES := $(shell $(PKG_CONFIG) --libs $(TOOL_MODULES) 2>/dev/null) -lZydis -liberty -lm
HOST_FLAGS += $(patsubst -I%,-isystem%,$(shell $(PKG_CONFIG) --cflags $(TOOL_MODULES) 2>/dev/null))

$(call program,lbrlab,$(call host_objects,tools/lbrlab/main.c $(TOOL_SOURCES)),$(TOOL_LIBRARIES))
$(call sanitized_program,sanitized/lbrlab,$(call sanitized_objects,tools/lbrlab/main.c $(TOOL_SOURCES)),$(TOOL_LIBRARIES))

# The compiler does not see what the assembler includes.
$(call host_objects,tools/lbrlab/html/page.c) $(call sanitized_objects,tools/lbrlab/html/page.c): tools/lbrlab/html/page.css
