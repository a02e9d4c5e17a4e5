## The generator.

libgen_la_SOURCES += \
	gen/candidates.c gen/device_function.c gen/device_function.h gen/device_schedule.c \
	gen/device_schedule.h gen/explain.c \
	gen/generate.c gen/generate.h gen/manifest.c gen/manifest.h gen/manifest_planes.c \
	gen/manifest_planes.h gen/request.h

libgen_la_SOURCES += \
	gen/family/family.c gen/family/family.h

libgen_la_SOURCES += \
	gen/general/arguments.c gen/general/arguments.h gen/general/axis.c gen/general/axis.h \
	gen/general/coverage.c gen/general/general.h gen/general/kernels.c gen/general/launch.c \
	gen/general/launch.h gen/general/lengths.c gen/general/lengths.h gen/general/padding.c \
	gen/general/plan.c gen/general/real.c gen/general/route.c gen/general/route.h \
	gen/general/tables.c gen/general/tables.h gen/general/tiling.c gen/general/tiling.h

libgen_la_SOURCES += \
	gen/ir/arithmetic.c gen/ir/banks.c gen/ir/banks.h gen/ir/build.c gen/ir/build.h \
	gen/ir/calls.c gen/ir/calls.h gen/ir/integer.c gen/ir/ir.c gen/ir/ir.h gen/ir/linear.c \
	gen/ir/linear.h gen/ir/lower.c gen/ir/lower.h gen/ir/lower_formats.c \
	gen/ir/lower_integers.c gen/ir/lower_order.c gen/ir/operations.c gen/ir/operations.h \
	gen/ir/predicate.c gen/ir/roots.c gen/ir/roots.h gen/ir/verify.c gen/ir/verify.h

libgen_la_SOURCES += \
	gen/lua/functions.c gen/lua/general.c gen/lua/kernel.c gen/lua/memory.c \
	gen/lua/problem.c gen/lua/regions.c gen/lua/schedule.c gen/lua/script.c gen/lua/script.h \
	gen/lua/tables.c gen/lua/values.c

libgen_la_SOURCES += \
	gen/model/access.c gen/model/block.c gen/model/block.h gen/model/constants.h \
	gen/model/cost.c gen/model/cost.h \
	gen/model/fitted.c gen/model/limits.c gen/model/setting.c gen/model/setting.h \
	gen/model/traits.c gen/model/traits.h gen/model/workload.c gen/model/workload.h

libgen_la_SOURCES += \
	gen/planner/factorings.c gen/planner/factorings.h gen/planner/fit.c gen/planner/fit.h \
	gen/planner/neighbours.c gen/planner/partition.c gen/planner/partition.h \
	gen/planner/planner.c gen/planner/planner.h gen/planner/ranking.c gen/planner/split.c

libgen_la_SOURCES += \
	gen/print/cuda.c gen/print/cuda_joins.c gen/print/device_function.c gen/print/hip.c \
	gen/print/opencl.c \
	gen/print/print.c gen/print/print.h gen/print/signature.c gen/print/signature.h \
	gen/print/value.c gen/print/wgsl.c gen/print/wgsl_calls.c gen/print/wgsl_wide.c

libgen_la_SOURCES += \
	gen/schedule/axes.c gen/schedule/axes.h gen/schedule/expansion.h gen/schedule/kernels.c \
	gen/schedule/method.c gen/schedule/method.h gen/schedule/method_bluestein.c \
	gen/schedule/method_butterfly.c gen/schedule/method_rader.c gen/schedule/method_real.c \
	gen/schedule/parse.c gen/schedule/passes.c gen/schedule/rules.c gen/schedule/schedule.c \
	gen/schedule/schedule.h gen/schedule/scratch.c gen/schedule/stages.c gen/schedule/sums.c

libgen_la_SOURCES += \
	gen/support/arena.c gen/support/arena.h gen/support/elementary.c gen/support/elementary.h \
	gen/support/fields.h gen/support/primes.c gen/support/primes.h gen/support/quota.c \
	gen/support/quota.h

libgen_la_SOURCES += \
	gen/trace/functions.c gen/trace/functions.h gen/trace/host.c gen/trace/tables.c \
	gen/trace/trace.c gen/trace/trace.h
