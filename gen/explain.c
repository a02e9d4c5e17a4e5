/* A schedule described: first as JSON, and from that as a tree. */
#include "gen/request.h"

#include "gen/manifest.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Appends to an array, and drops the whole array if that fails. */
static json_t *with(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static double rounded(double trips) {
    return round(100 * trips) / 100;
}

static json_t *describe_stage(const schedule *plan, const stage_spec *stage, bool is_merged) {
    const factor *top = &plan->factors[stage->top];
    text words = {0};
    text_printf(&words, "axis %d: ", top->axis);
    if (stage->butterflies == 0)
        text_printf(&words, "pair each frequency with its mirror");
    else if (stage->radix == 1)
        text_printf(&words, "reorder");
    else
        text_printf(&words, "%s%sradix %d", stage->twiddles ? "twiddle, " : "",
                    stage->is_real ? "real " : "", stage->radix);
    if (stage->butterflies == 2)
        text_printf(&words, ", multiply by a spectrum, radix %d", stage->radix);
    if (top->method != METHOD_BUTTERFLY) {
        text_printf(&words, ", in ");
        schedule_print_factors(plan, stage->top, factor_end(plan, stage->top), &words);
    }
    text_printf(&words, "%s", is_merged ? ", in the same registers" : "");
    return take_json_string(&words);
}

static json_t *describe_pass(const kernel_view *kernel, int index) {
    const expansion *expanded = &kernel->whole->expanded;
    const pass_spec *pass = &kernel->passes[index];
    int first = expanded->digits[pass->source].first_stage;
    int end = expanded->digits[pass->source].end_stage;
    json_t *stages = json_array();
    for (int place = 0; place < end - first; place++) {
        int stage = pass->is_returning ? end - 1 - place : first + place;
        bool is_merged = place > 0 && expanded->plan->stage_merged[stage + pass->is_returning];
        stages = with(stages, describe_stage(expanded->plan, &expanded->stages[stage], is_merged));
    }
    if (pass->turns_back)
        stages = with(stages, json_string("multiply by the filter's spectrum, and go back"));
    return json_pack("{ss si sI so}", "join", schedule_options[OPTION_JOIN].words[pass->join],
                     "lines", option_of(kernel, index, OPTION_LINES), "points",
                     (json_int_t)expanded->passes[pass->source].points_in, "stages", stages);
}

static json_t *describe_kernel(const kernel_view *view, const ir_kernel *kernel) {
    int operations = 0;
    int barriers = 0;
    for (int id = 0; id < kernel->node_count; id++) {
        const ir_node *node = kernel->nodes[id];
        operations += node_is(node, OP_ARITHMETIC);
        barriers += node->op == IR_BARRIER || node->op == IR_SHARED_BARRIER;
    }
    json_t *passes = json_array();
    for (int index = 0; index < view->count; index++)
        passes = with(passes, describe_pass(view, index));
    return json_pack("{ss si si sI si si sf so}", "name", kernel->name, "threads", kernel->threads,
                     "cluster", kernel->cluster, "shared", (json_int_t)kernel_shared_bytes(kernel),
                     "operations", operations, "barriers", barriers, "trips",
                     rounded(launch_trips(view)), "passes", passes);
}

/* A template of the user's may make more kernels than the schedule has. */
static json_t *describe(const scheduled *self, const workload *work, const ir_program *program,
                        const char *lender) {
    json_t *kernels = json_array();
    int index = 0;
    for (const ir_kernel *kernel = program->kernels; kernel; kernel = kernel->next) {
        if (kernel->is_setup || index == work->expanded.kernel_count)
            continue;
        kernel_view view = kernel_at(work, index++);
        kernels = with(kernels, describe_kernel(&view, kernel));
    }
    json_int_t tables = 0;
    for (const ir_table *table = program->tables; table; table = table->next)
        tables += table->bytes;
    text words = {0};
    problem_print(self->where.task, &words);
    json_t *report =
        json_pack("{so ss ss ss sf sI ss so}", "problem", take_json_string(&words), "schedule",
                  program->schedule, "borrowed_from", lender ? lender : "", "device",
                  self->where.device.name, "trips", rounded(self->trips), "tables", tables,
                  "workspace", program->workspace, "kernels", kernels);
    if (!lender)
        json_object_del(report, "borrowed_from");
    return report;
}

static void print_trips(const json_t *object, text *out) {
    int64_t hundredths = llround(100 * json_real_value(json_object_get(object, "trips")));
    text_printf(out, "%" PRId64 ".%02d trips expected\n", hundredths / 100,
                (int)(hundredths % 100));
}

static void print_pass(const json_t *each, const char *indent, bool is_first, bool is_last,
                       text *out) {
    const json_t *stages = json_object_get(each, "stages");
    int64_t lines = member_integer(each, "lines");
    text_printf(out, "%s%s pass: %" PRId64 " line%s of %" PRId64 " points a block", indent,
                is_last ? "└─" : "├─", lines, lines == 1 ? "" : "s",
                member_integer(each, "points"));
    text_printf(out, is_first ? "\n" : ", joined by %s\n", member_string(each, "join"));
    for (size_t i = 0; i < json_array_size(stages); i++)
        text_printf(out, "%s%s  %s %s\n", indent, is_last ? " " : "│",
                    i + 1 == json_array_size(stages) ? "└─" : "├─",
                    json_string_value(json_array_get(stages, i)));
}

static void print_tree(const json_t *whole, text *out) {
    const json_t *kernels = json_object_get(whole, "kernels");
    text_printf(out, "%s, for %s\nschedule: %s\n", member_string(whole, "problem"),
                member_string(whole, "device"), member_string(whole, "schedule"));
    if (json_object_get(whole, "borrowed_from"))
        text_printf(out, "borrowed from the wisdom of %s\n", member_string(whole, "borrowed_from"));
    text_printf(out, "tables: %" PRId64 " bytes; workspace: %s bytes; ",
                member_integer(whole, "tables"), member_string(whole, "workspace"));
    print_trips(whole, out);
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        const json_t *passes = json_object_get(kernel, "passes");
        bool is_last = i + 1 == json_array_size(kernels);
        const char *indent = is_last ? "   " : "│  ";
        text_printf(out, "%s kernel %s: %" PRId64 " threads, %" PRId64 " bytes shared",
                    is_last ? "└─" : "├─", member_string(kernel, "name"),
                    member_integer(kernel, "threads"), member_integer(kernel, "shared"));
        if (member_integer(kernel, "cluster") > 1)
            text_printf(out, ", clusters of %" PRId64, member_integer(kernel, "cluster"));
        text_printf(out, "\n%s│  %" PRId64 " operations a thread, %" PRId64 " barriers, ", indent,
                    member_integer(kernel, "operations"), member_integer(kernel, "barriers"));
        print_trips(kernel, out);
        for (size_t j = 0; j < json_array_size(passes); j++)
            print_pass(json_array_get(passes, j), indent, j == 0, j + 1 == json_array_size(passes),
                       out);
    }
}

fftgen_status generate_explain(const generate_request *request, const char *lender, bool as_json,
                               text *out) {
    scheduled self;
    workload work;
    ir_program *program;
    TRY(request_schedule(request, &self));
    TRY(workload_of(&self.where, &self.plan, &work));
    TRY(request_program(&self, true, 0, &program));
    json_t *whole = describe(&self, &work, program, lender);
    generate_free(program);
    if (whole && !as_json)
        print_tree(whole, out);
    else
        text_json(out, whole, JSON_REAL_PRECISION(6));
    json_decref(whole);
    return out->failed ? error_no_memory() : FFTGEN_OK;
}
