## The search for the fastest schedule.

libtools_la_SOURCES += \
	tune/contest.c tune/contest.h tune/field.c tune/field.h tune/forecast.c tune/forecast.h \
	tune/periods.c tune/search.c tune/search.h
