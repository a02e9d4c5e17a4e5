/* A general kernel calls its two sides "in" and "out". Here those become the planes or the tables
 * of the step, and each named scalar becomes a formula. */
#include "gen/general/launch.h"

#include "gen/ir/ir.h"
#include "gen/manifest_planes.h"

#include <string.h>

static const char *const plane_of_kind[MEMORY_TABLE + 1] = {
    [MEMORY_IN] = "in", [MEMORY_OUT] = "out", [MEMORY_WORKSPACE] = "workspace"};

static memory memory_of(const route_step *step, int side) {
    if (step->role == GENERAL_CHIRP)
        return (memory){MEMORY_TABLE, step->chirp.table, 0};
    return step->role == GENERAL_PRODUCT ? step->product.spectra : step->pass.sides[side].where;
}

bool launch_needs_one_binding(const route *whole, const route_step *step) {
    memory from = memory_of(step, 0);
    memory to = memory_of(step, 1);
    bool are_planes = from.kind != MEMORY_TABLE && to.kind != MEMORY_TABLE;
    return route_shares_memory(whole, from, to) ||
           (are_planes && (whole->task->arena || from.kind == to.kind));
}

static json_t *bind_planes(const launch_setting *where, const route_step *step,
                           const json_t *blank) {
    const json_t *sides = json_object_get(blank, "planes");
    const char *access = member_string(blank, "access");
    memory first = memory_of(step, strcmp(json_string_value(json_array_get(sides, 0)), "in") != 0);
    if (first.kind == MEMORY_TABLE)
        return json_pack("{ss ss}", "table", where->whole->tables[first.table].name, "access",
                         access);
    memory_kind second = json_array_size(sides) > 1 ? memory_of(step, 1).kind : first.kind;
    if (second == first.kind)
        return json_pack("{s[s] ss}", "planes", plane_of_kind[first.kind], "access", access);
    return json_pack("{s[ss] ss}", "planes", plane_of_kind[first.kind], plane_of_kind[second],
                     "access", access);
}

/* A side that multiplies by nothing must still bind something. */
static json_t *bind_table(const launch_setting *where, const route_step *step, const char *name) {
    if (strcmp(name, "places") == 0)
        return json_incref(where->places);
    if (strcmp(name, "roots") == 0)
        return json_incref(where->roots);
    int table = step->pass.sides[strcmp(name, "store_factors") == 0].how.factors;
    if (table == NO_TABLE)
        return json_incref(where->roots);
    return json_pack("{ss ss}", "table", where->whole->tables[table].name, "access", "read");
}

/* The rest of "SIDE_offset / BYTES", or NULL if `value` is not that. */
static const char *offset_of(const char *value, int side) {
    const char *start = side ? "out_offset" : "in_offset";
    return strncmp(value, start, strlen(start)) == 0 ? value + strlen(start) : NULL;
}

/* Most scalars of a launch are 0, and share two objects. */
typedef struct {
    json_t *narrow;
    json_t *wide;
} zeros;

static json_t *give_scalar(const route_step *step, const general_arguments *arguments,
                           json_t *blank, const zeros *shared) {
    const char *name = member_string(blank, "value");
    const char *type = member_string(blank, "type");
    json_t *given = json_object_get(arguments->values, name);
    if (given)
        return json_pack("{sO sO}", "type", json_object_get(blank, "type"), "value", given);
    for (int side = 0; side < 2; side++) {
        const char *rest = offset_of(name, side);
        memory_kind kind = memory_of(step, side).kind;
        if (rest && kind != MEMORY_TABLE)
            return json_pack("{ss ss++}", "type", type, "value", plane_of_kind[kind], "_offset",
                             rest);
    }
    if (strcmp(name, "scale") == 0 || strcmp(name, "blocks") == 0 ||
        strncmp(name, IR_EXTRA_PREFIX, strlen(IR_EXTRA_PREFIX)) == 0)
        return json_incref(blank);
    return json_incref(strcmp(type, "i64") == 0 ? shared->wide : shared->narrow);
}

static json_t *give_argument(const launch_setting *where, const route_step *step,
                             const general_arguments *arguments, json_t *blank,
                             const zeros *shared) {
    if (json_object_get(blank, "value"))
        return give_scalar(step, arguments, blank, shared);
    if (json_object_get(blank, "planes"))
        return bind_planes(where, step, blank);
    const char *table = member_string(blank, "table");
    return table ? bind_table(where, step, table) : json_incref(blank);
}

fftgen_status launch_describe(const launch_setting *where, const json_t *blank,
                              const route_step *step, const general_arguments *arguments,
                              json_t **launch) {
    *launch = json_pack("{sO sO sO* sO* sb si ss s[]}", "kernel", json_object_get(blank, "kernel"),
                        "source", json_object_get(blank, "source"), "binaries",
                        json_object_get(blank, "binaries"), "awaits",
                        json_object_get(blank, "awaits"), "general", true, "threads",
                        arguments->threads, "blocks", arguments->blocks, "arguments");
    if (!*launch)
        return error_no_memory();
    if (json_object_get(blank, "shared"))
        TRY(put(*launch, "shared", json_integer(arguments->shared_bytes)));
    const json_t *blanks = json_object_get(blank, "arguments");
    zeros shared = {json_pack("{ss ss}", "type", "i32", "value", "0"),
                    json_pack("{ss ss}", "type", "i64", "value", "0")};
    fftgen_status status = FFTGEN_OK;
    for (size_t i = 0; status == FFTGEN_OK && i < json_array_size(blanks); i++)
        status = push(json_object_get(*launch, "arguments"),
                      give_argument(where, step, arguments, json_array_get(blanks, i), &shared));
    json_decref(shared.narrow);
    json_decref(shared.wide);
    return status;
}
