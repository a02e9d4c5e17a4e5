if GENERATOR
tap_programs += tests/plan/choice.t
tap_programs += tests/plan/generated.t tests/plan/outside.t tests/plan/spills.t \
	tests/plan/unaligned.t tests/plan/wisdom.t
tests_plan_spills_t_LDFLAGS = -Wl,--wrap=cuda_compile,--wrap=cuda_compiler_path
if HAVE_CUDA
tap_programs += tests/plan/cards.t tests/plan/estimate.t
tests_plan_cards_t_SOURCES = tests/plan/cards.c $(mock_sources)
tests_plan_cards_t_LDFLAGS = $(mock_flags)
tests_plan_estimate_t_SOURCES = tests/plan/estimate.c $(mock_sources)
tests_plan_estimate_t_LDFLAGS = $(mock_flags)
tap_programs += tests/plan/frugal.t
tests_plan_frugal_t_SOURCES = tests/plan/frugal.c $(mock_sources)
tests_plan_frugal_t_LDFLAGS = $(mock_flags)
tap_programs += tests/plan/overlap.t
tests_plan_overlap_t_SOURCES = tests/plan/overlap.c $(mock_sources)
tests_plan_overlap_t_LDFLAGS = $(mock_flags)
endif
endif
