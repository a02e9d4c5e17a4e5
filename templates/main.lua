--- The generator's entry: makes the kernels of a problem under a schedule.
local Exchange = require("exchange")
local Memory = require("memory")
local Scratch = require("scratch")
local Tile = require("tile")
local ir = require("ir")
local join = require("join")
local lines = require("lines")
local list = require("list")
local numbers = require("numbers")
local plan_of = require("plan")

--- The most points in a round of launches, so that dense arrays need only 32-bit indices.
local ROUND_POINTS = 1 << 30

---@param passes Pass[]
---@return "launch"|"l2"|"cluster"
local function join_of(passes) return passes[#passes].options.join end

---@param plan Plan
---@param passes Pass[]
---@param batch Batch[]
---@return Counter[][] own
---@return Counter[] shared
local function counters_of(plan, passes, batch)
  local counters = list.map(
    passes,
    function(pass) return lines.counters(pass, passes, plan.axes, batch) end
  )
  if #passes == 1 then
    return counters, {}
  end
  local own, shared = lines.divide(counters)
  return lines.widen(own, shared, passes[1].options.width, function(along)
    local has_slots = along.axis.is_split and passes[1] ~= plan.passes[1]
    local side = not has_slots and plan_of.side_of(passes[1].states[1], along.axis)
    return along.ranks[side] or along.ranks.scratch
  end)
end

--- The bytes of counters that open the workspace, in whole cache lines.
---@param plan Plan
---@param batch Batch[]
---@return Value
local function counter_bytes(plan, batch)
  local most = 0
  for _, passes in ipairs(plan.kernels) do
    if join_of(passes) == "l2" then
      local _, groups = counters_of(plan, passes, {})
      most = math.max(most, list.volume(groups) * (#passes - 1))
    end
  end
  local count = most > 0 and join.FIRST_GROUP_COUNTER + most * list.volume(batch) or 0
  return numbers.ceiling(count, 32) * 128
end

---@param problem Problem
---@return integer
local function point_bytes(problem) return problem.arithmetic == "f64" and 16 or 8 end

--- Gives each pass of a kernel its source, its sink and the order of its lines.
---@param passes Pass[]
---@param memory Memory
---@param scratch Scratch
---@return Kernel
local function prepare(passes, memory, scratch)
  local plan, options = memory.plan, passes[1].options
  local first_free = counter_bytes(plan, memory.batch) // point_bytes(plan.problem)
  local own, groups = counters_of(plan, passes, memory.batch)
  local tiles = list.map(passes, function(pass, index)
    local before, after = pass.states[1], pass.states[#pass.states]
    local source = pass == plan.passes[1] and memory:side("input")
      or scratch:array(memory, before, first_free, index > 1 and "coherent" or nil)
    local sink = pass == plan.passes[#plan.passes] and memory:side("output")
      or scratch:array(memory, after, first_free, index < #passes and "keep" or nil)
    pass.spectrum = pass.turn and memory:spectrum()
    return Tile.new(pass, options.threads, source, sink, lines.ordered(own[index], source, sink))
  end)
  return {
    tiles = tiles,
    groups = lines.ordered(groups, tiles[1].source, tiles[#tiles].sink),
    options = options,
    exchange = Exchange.new(options.exchange == "split"),
  }
end

--- Returns the formulas for the most items in a round, and for the workspace that it takes.
---@param problem Problem
---@param schedule Schedule
---@return string chunk
---@return string workspace
return function(problem, schedule)
  local plan = plan_of.new(problem, schedule)
  local scratch = Scratch.new(plan)
  local known_points = scratch.volume
  for number = 2, #problem.batch do
    known_points = known_points * (problem.batch[number] or 1)
  end
  for _, axis in ipairs(plan.axes) do
    known_points = known_points * (axis.filter and axis.filter:blocks() or 1)
  end
  local most_items = math.max(1, ROUND_POINTS // known_points)

  local item_points, workspace
  for _, passes in ipairs(plan.kernels) do
    local options = passes[1].options
    ir.begin_kernel({ threads = options.threads, resident = options.resident })
    local memory = Memory.new(plan, most_items, options.cache)
    local counters = counter_bytes(plan, memory.batch)
    local points = list.volume(list.slice(memory.batch, 2, #memory.batch)) * scratch.volume
    local held = list.volume(memory.batch) * scratch.workspace
    item_points, workspace = ir.formula(points), ir.formula(counters + held * point_bytes(problem))
    local blocks = join[join_of(passes)](prepare(passes, memory, scratch))
    ir.end_kernel(blocks, join_of(passes) == "l2" and counters or nil)
  end
  local chunk = ("max(1, %d / max(1, %s))"):format(ROUND_POINTS, item_points)
  return tonumber(item_points) and tostring(most_items) or chunk, workspace
end
