## Text and files that outlive a process, and the plain structures that they stand for.

## These take no lock and write no file, and are all that the generator needs but for profiles.
libformat_la_SOURCES += \
	format/support/error.c format/support/error.h format/support/list.h \
	format/support/numbers.h format/support/precise.h format/support/sized.h \
	format/support/system.h format/support/text.c format/support/text.h format/support/words.c \
	format/support/words.h
libformat_la_SOURCES += \
	format/device/target.c format/device/target.h format/device/target_names.c \
	format/files/file.c format/files/file.h format/files/json.c format/files/json.h
libformat_la_SOURCES += \
	format/problem/bind.c format/problem/check.c format/problem/filter.c \
	format/problem/functions.c format/problem/parse.c format/problem/print.c \
	format/problem/private.h format/problem/problem.c format/problem/problem.h \
	format/problem/public.c format/problem/reader.c format/problem/reader.h \
	format/problem/sides.c format/problem/strides.c format/problem/sums.c format/problem/words.c \
	format/problem/words.h format/problem/kinds.c
libformat_la_SOURCES += \
	format/bundle/bundle.c format/bundle/bundle.h format/bundle/formula.c \
	format/bundle/formula.h format/bundle/manifest.c format/bundle/manifest.h \
	format/bundle/manifest_names.c format/bundle/manifest_names.h

libruntime_la_SOURCES += \
	format/bundle/open.c format/files/folder.c format/files/folder.h format/files/staged.c \
	format/files/staged.h

## libfftgen-rt neither writes bundles nor reads profiles and lists, but their tests need no
## generator.
format_tool_sources = \
	format/bundle/embed.c format/bundle/write.c format/bundle/write.h \
	format/device/profile.c format/device/profile.h format/device/profile_list.c \
	format/device/profile_list.h format/files/lines.c \
	format/files/lines.h format/files/marked.c format/files/marked.h \
	format/files/replacement.c format/files/text_file.c format/files/text_file.h \
	format/files/update.c format/files/update.h format/problem/list.c
if GENERATOR
libtools_la_SOURCES += $(format_tool_sources)
else
libtesting_la_SOURCES += $(format_tool_sources)
endif

## A row for each built-in function: its name, and whether it yields a real.
CLEANFILES += builtin_function_list.h
format/problem/functions.lo: builtin_function_list.h
builtin_function_list.h: always
	$(AM_V_at)rows=$$(cd $(srcdir)/templates/functions && printf '%s\n' *.lua to_real/*.lua | \
	    sed 's|^to_real/\(.*\)\.lua$$|{"\1", true},|; s|^\(.*\)\.lua$$|{"\1", false},|'); \
	test "$$(cat $@ 2>/dev/null)" = "$$rows" || echo "$$rows" >$@
