--- The generator's entry: builds the kernels that a schedule expands to.
local Exchange = require("exchange")
local Memory = require("memory")
local Staging = require("staging")
local Tile = require("tile")
local ir = require("ir")
local join = require("join")
local lines = require("lines")
local list = require("list")
local scratch = require("scratch")

--- The most points in a round of launches, so that dense arrays need only 32-bit indices.
local ROUND_POINTS = 1 << 30

---@param problem Problem
---@return integer
local function point_bytes(problem) return problem.arithmetic == "f64" and 16 or 8 end

--- A compact axis that is still the input's spectrum when the pass's results reach memory. Two
--- lines that mirror each other would work on the same place there, so only one may.
---@param spec KernelSpec
---@param passes Pass[]
---@param index integer
---@param axes Axis[]
---@return Axis?
local function twinned_axis(spec, passes, index, axes)
  local storing = passes[spec.join == "cluster" and #passes or index]
  return list.filter(
    axes,
    function(axis)
      return axis.is_compact
        and axis.spectrum_side == "input"
        and Staging.side_of(storing.states[#storing.states], axis) == "input"
    end
  )[1]
end

--- Gives each pass of a kernel its source, its sink and the order of its lines.
---@param spec KernelSpec
---@param passes Pass[]
---@param memory Memory
---@param first_free Value the first complex point of the workspace after its counters
---@param parts Batch? those of a sum
---@return Kernel
local function prepare(spec, passes, memory, first_free, parts)
  local by_pass, groups = lines.of_kernel(spec, passes, memory.staging.axes, memory.batch)
  for _, counter in ipairs(spec.run > 0 and by_pass[1] or {}) do
    if counter.of == memory:summed() then
      counter.of, counter.extent = assert(parts), assert(parts).extent
    end
  end
  local tiles = list.map(passes, function(pass, index)
    local before, after = pass.states[1], pass.states[#pass.states]
    local source, sink
    if pass.spec.region then
      local cache = index > 1 and "coherent" or nil
      source = scratch.array(memory, pass.spec.region, before, first_free, cache)
    else
      source = memory:side("input")
    end
    if pass.next then
      sink = scratch.array(memory, assert(pass.next.spec.region), after, first_free, "keep")
    elseif parts and spec.run == 0 then
      sink = require("runs").partial_array(memory, parts, true)
    else
      sink = memory:side("output")
    end
    pass.spectrum = pass.filter_stage and memory:spectrum()
    local tile =
      Tile.new(pass, spec.threads, source, sink, lines.ordered(by_pass[index], source, sink))
    tile.twinned = twinned_axis(spec, passes, index, memory.staging.axes)
    return tile
  end)
  return {
    spec = spec,
    tiles = tiles,
    groups = lines.ordered(groups, tiles[1].source, tiles[#tiles].sink),
    exchange = Exchange.new(spec.exchange),
    parts = parts,
  }
end

--- The most items of the outermost batch in one round, if each `?` extent is 1.
---@param problem Problem
---@param schedule Schedule
---@return integer
local function count_round(problem, schedule)
  local points = schedule.scratch_volume
  for number = 2, #problem.batch do
    points = points * (problem.batch[number] or 1)
  end
  for _, axis in ipairs(problem.axes) do
    points = points * axis.segments
  end
  return math.max(1, ROUND_POINTS // points)
end

--- The workspace holds the counters, then the scratch, and then any partial sums.
---@param schedule Schedule
---@param memory Memory
---@return Value counter_bytes
---@return Value bytes of it all
---@return Batch? parts of a sum
local function lay_out_workspace(schedule, memory)
  local problem = memory.staging.problem
  local counters = join.counter_bytes(schedule.counters, memory.batch)
  local points = list.volume(memory.batch) * schedule.workspace_points
  local parts = problem.sum
    and require("runs").parts(memory, schedule.kernels[#schedule.kernels].run)
  memory.first_partial = counters // point_bytes(problem) + points
  if parts and schedule.has_partial_sums then
    points = points + require("partial").points(memory, parts)
  end
  return counters, counters + points * point_bytes(problem), parts
end

--- Returns the formulas for the most items in a round, and for the workspace that it takes.
---@param problem Problem
---@param schedule Schedule
---@return string chunk
---@return string workspace
return function(problem, schedule)
  local staging = Staging.new(problem, schedule)
  local most_items = count_round(problem, schedule)
  local item_points, workspace
  for number, spec in ipairs(schedule.kernels) do
    ir.begin_kernel({ threads = spec.threads, resident = spec.resident })
    local memory = Memory.new(staging, most_items, spec.cache)
    local counters, bytes, parts = lay_out_workspace(schedule, memory)
    local points = list.volume(list.slice(memory.batch, 2, #memory.batch)) * schedule.scratch_volume
    item_points, workspace = ir.formula(points), ir.formula(bytes)
    local kernel =
      prepare(spec, staging.kernels[number], memory, counters // point_bytes(problem), parts)
    -- Each kernel starts where the one before ended, since L2 still holds that part.
    kernel.is_backward = number % 2 == 0
    kernel.has_partials = schedule.has_partial_sums
    local blocks = spec.run > 0 and require("runs").build(kernel, memory) or join[spec.join](kernel)
    ir.end_kernel(blocks, spec.join == "l2" and counters or nil)
  end
  if schedule.has_partial_sums then
    local finish = require("finish")
    ir.begin_kernel({ threads = finish.threads() })
    local memory = Memory.new(staging, most_items, "keep")
    ir.end_kernel(finish.build(memory, select(3, lay_out_workspace(schedule, memory))))
  end
  if tonumber(item_points) then -- the size of an item does not depend on the launch
    return tostring(most_items), workspace
  end
  return ("max(1, %d / max(1, %s))"):format(ROUND_POINTS, item_points), workspace
end
