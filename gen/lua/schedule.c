/* A schedule's expansion as a Lua table, in the form that templates/meta/schedule.lua declares. */
#include "gen/lua/script.h"
#include "gen/support/fields.h"

static void push_factors(lua_State *lua, const expansion *self, int first, int end) {
    luaL_checkstack(lua, 4, NULL);
    lua_newtable(lua);
    for (int i = first; i < end; i = factor_end(self->plan, i)) {
        const factor *entry = &self->plan->factors[i];
        const axis_plan *axis = &self->axis[entry->axis];
        lua_newtable(lua);
        set_integer(lua, "id", i);
        set_string(lua, "method", method_of(entry)->name);
        set_integer(lua, "length", entry->length);
        set_integer(lua, "slot", self->scratch.slots[i]);
        set_boolean(lua, "is_halved", axis->is_halved && i == axis->real_factor);
        set_boolean(lua, "reorders", factor_reorders(self, i));
        push_factors(lua, self, i + 1, factor_end(self->plan, i));
        lua_setfield(lua, -2, "inner");
        append(lua);
    }
}

static void set_axes(lua_State *lua, const expansion *self) {
    lua_newtable(lua);
    for (int axis = 0; axis < self->axes->task->rank; axis++) {
        int first;
        int end;
        schedule_axis(self->plan, axis, &first, &end);
        lua_newtable(lua);
        set_integer(lua, "id", AXIS_DIGIT + axis);
        set_boolean(lua, "is_folded", self->axis[axis].is_folded);
        set_boolean(lua, "is_compact", self->axis[axis].is_compact);
        push_factors(lua, self, first, self->axes->axis[axis].is_idle ? first : end);
        lua_setfield(lua, -2, "factors");
        append(lua);
    }
    lua_setfield(lua, -2, "axes");
}

static void set_options(lua_State *lua, const expansion *self, const kernel_spec *kernel, int index,
                        option_id first, option_id last) {
    for (option_id id = first; id <= last; id++) {
        const option_spec *spec = &schedule_options[id];
        int value = kernel_option(self, kernel, index, id);
        if (spec->words)
            set_string(lua, spec->name, spec->words[value]);
        else
            set_integer(lua, spec->name, value);
    }
}

static void append_stages(lua_State *lua, const expansion *self, const pass_digits *pass,
                          bool is_reversed) {
    for (int place = 0; place < pass->end_stage - pass->first_stage; place++) {
        int stage = is_reversed ? pass->end_stage - 1 - place : pass->first_stage + place;
        lua_newtable(lua);
        set_integer(lua, "axis", self->plan->stage_axis[stage] + 1);
        set_boolean(lua, "is_merged", place > 0 && self->plan->stage_merged[stage + is_reversed]);
        append(lua);
    }
}

static void push_region(lua_State *lua, const expansion *self, const scratch_region *region) {
    int rank = self->axes->task->rank;
    lua_newtable(lua);
    if (region->home != HOME_WORKSPACE)
        set_string(lua, "home",
                   script_side_names[region->home == HOME_INPUT ? SIDE_INPUT : SIDE_OUTPUT]);
    set_boolean(lua, "is_complex", region->is_complex);
    set_integer(lua, "offset", region->offset);
    set_numbers(lua, "extents", region->extents, rank);
    set_booleans(lua, "is_slotted", region->is_slotted, rank);
}

static void push_pass(lua_State *lua, const expansion *self, const kernel_spec *kernel,
                      const kernel_grid *grid, int index) {
    const pass_spec *pass = &self->passes[kernel->first_pass + index];
    const pass_digits *digits = &self->digits[pass->source];
    lua_newtable(lua);
    lua_newtable(lua);
    append_stages(lua, self, digits, pass->is_returning);
    if (pass->turns_back)
        append_stages(lua, self, digits, true);
    lua_setfield(lua, -2, "stages");
    if (pass->turns_back)
        set_integer(lua, "turn", digits->end_stage - digits->first_stage);
    set_options(lua, self, kernel, index, OPTION_LINES, OPTION_TWIDDLES);
    set_booleans(lua, "skips_padding", pass->skips_padding, self->axes->task->rank);
    set_integer(lua, "tiles", grid->tiles[index]);
    set_integer(lua, "share", grid->shares[index]);
    if (pass > self->passes) {
        push_region(lua, self, &self->scratch.regions[pass->region]);
        lua_setfield(lua, -2, "region");
    }
}

static void push_kernel(lua_State *lua, const expansion *self, const kernel_spec *kernel) {
    kernel_grid grid;
    grid_of(self, kernel, &grid);
    lua_newtable(lua);
    set_string(lua, "join", schedule_options[OPTION_JOIN].words[kernel->join]);
    set_options(lua, self, kernel, 0, OPTION_THREADS, OPTION_AHEAD);
    set_integer(lua, "run", kernel_run(self, kernel));
    set_integer(lua, "cluster", grid.cluster);
    set_integer(lua, "slices", grid.slices);
    set_integer(lua, "round", grid.round);
    set_integer(lua, "trail", grid.trail);
    lua_newtable(lua);
    for (int i = 0; i < kernel->widened_count; i++) {
        lua_newtable(lua);
        set_integer(lua, "id", kernel->widened[i].digit);
        set_integer(lua, "count", kernel->widened[i].count);
        append(lua);
    }
    lua_setfield(lua, -2, "widened");
    lua_newtable(lua);
    for (int index = 0; index < kernel->pass_count; index++) {
        push_pass(lua, self, kernel, &grid, index);
        append(lua);
    }
    lua_setfield(lua, -2, "passes");
}

void script_push_schedule(lua_State *lua) {
    const expansion *self = script_of(lua)->expanded;
    lua_newtable(lua);
    set_axes(lua, self);
    lua_newtable(lua);
    for (int index = 0; index < self->kernel_count; index++) {
        push_kernel(lua, self, &self->kernels[index]);
        append(lua);
    }
    lua_setfield(lua, -2, "kernels");
    set_boolean(lua, "turns_in_registers", self->turns_in_registers);
    set_boolean(lua, "has_partial_sums", has_partial_sums(self));
    set_integer(lua, "scratch_volume", self->scratch.volume);
    set_integer(lua, "workspace_points", self->scratch.workspace_points);
    set_integer(lua, "counters", self->scratch.counters);
}
