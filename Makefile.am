ACLOCAL_AMFLAGS = -I build-aux/m4

include sources.am

AM_CPPFLAGS = -include config.h -I$(srcdir)/include -I$(srcdir)/src $(HWLOC_CFLAGS) \
	$(JANSSON_CFLAGS) $(POPT_CFLAGS) $(ZLIB_CFLAGS) $(LIBXML2_CFLAGS) $(CGRAPH_CFLAGS) $(GVC_CFLAGS)
# Fused multiply-adds would make floating-point results depend on the processor.
AM_CFLAGS = -std=c11 -Wall -Wextra -Wconversion -ffp-contract=off -fvisibility=hidden \
	-fno-semantic-interposition $(WERROR)

# The tests link the internal library, to reach what libhopstep does not export.
noinst_LTLIBRARIES = libinternal.la
libinternal_la_SOURCES = $(library_sources)
libinternal_la_LIBADD = $(HWLOC_LIBS) $(JANSSON_LIBS) $(POPT_LIBS) $(ZLIB_LIBS) $(LIBXML2_LIBS) \
	$(CGRAPH_LIBS) $(GVC_LIBS) $(ICONV_LIBS)

lib_LTLIBRARIES = libhopstep.la
libhopstep_la_SOURCES =
libhopstep_la_LIBADD = libinternal.la
# The first number rises, and the others return to 0, whenever HOP_INTERFACE_VERSION rises.
libhopstep_la_LDFLAGS = -version-info 2:0:0 -no-undefined -export-symbols-regex '^hop_'
if GNU_LD
# A node's turn is a few calls of the library's own hop_ functions, which should not go by the PLT.
libhopstep_la_LDFLAGS += -Wl,-Bsymbolic-functions
endif
pkginclude_HEADERS = $(public_headers)
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = hopstep.pc

bin_PROGRAMS = hopstep
hopstep_SOURCES = src/cli/main.c
hopstep_LDADD = libhopstep.la

dist_man1_MANS = doc/hopstep.1
nobase_doc_DATA = $(filter-out %.1,$(filter README.md NEWS CONTRIBUTING doc/%,$(other_files)))
nobase_pkgdata_DATA = $(filter-out %.sh,$(filter jobs/%,$(other_files)))
nobase_pkgdata_SCRIPTS = $(filter jobs/%.sh,$(other_files))

completiondir = $(datadir)/bash-completion/completions
completion_DATA = completion/hopstep
completion/hopstep: build-aux/completion.bash
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $< $@

# assets/NAME.inc has the bytes of src/output/assets/NAME and a 0, to initialise an array of char.
assets = $(patsubst src/output/%,%.inc,$(filter src/output/assets/%,$(other_files)))
assets/%.inc: src/output/assets/%
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	{ od -An -v -to1 $< | sed "s/ \([0-7]*\)/'\\\\\1',/g" && echo 0; } >$@

# builtins.inc and suites.inc list the descriptors that the sources mark with HOP_BUILTIN. Each is
# replaced only when it changes, so that an edit does not compile the catalog again.
BUILT_SOURCES = builtins.stamp suites.stamp $(assets)
builtins.stamp: $(library_sources)
suites.stamp: $(unit_test_sources)
builtins.stamp suites.stamp: build-aux/builtins.awk
	$(AM_V_GEN)$(AWK) -f $(filter %.awk,$^) $(filter %.c,$^) >$@.tmp
	@cmp -s $@.tmp $(@:stamp=inc) || cp $@.tmp $(@:stamp=inc)
	@mv $@.tmp $@
CLEANFILES = $(BUILT_SOURCES) builtins.inc suites.inc $(completion_DATA)

EXTRA_DIST = $(other_files)

include tests/tests.am
