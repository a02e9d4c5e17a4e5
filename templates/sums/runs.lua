--- The last kernel of a problem with `sum=`. Each line takes a *run* of consecutive items of the
--- summed dimension, one after another, so that their sum has a fixed order.
---
--- A sum over the batch stays in registers until the run ends. Overlapping frames are added in the
--- output itself, where each run has its own stretch of samples.
local Array = require("array")
local Complex = require("complex")
local digit = require("digit")
local frames = require("frames")
local ir = require("ir")
local lines = require("lines")
local list = require("list")
local numbers = require("numbers")
local partial = require("partial")
local total = require("total")

local runs = {}

--- The runs of a kernel, as a dimension. Those of frames must reach the signal's end.
---@param memory Memory
---@param length integer 0 if the kernel has none, and each term is a part by itself
---@return Batch
function runs.parts(memory, length)
  if length == 0 then
    return memory:summed()
  end
  local problem, items = memory.staging.problem, memory:summed().extent
  if problem.overlaps then
    items = numbers.ceiling(frames.signal(problem.frames) + problem.frames.lead, problem.frames.hop)
  end
  return { extent = numbers.ceiling(items, length) }
end

--- The array of partial sums, in which a pass stores what its output would have had.
---@param memory Memory
---@param parts Batch
---@param takes_terms boolean? whether the store functions are still to be applied
---@return Array
function runs.partial_array(memory, parts, takes_terms)
  local fields, output = partial.storage(memory), memory:side("output")
  function fields.address(at)
    local inside = true ---@type Truth
    local places = list.map(memory.staging.axes, function(axis)
      local place, stored = memory:stored_place(axis, at, "output")
      inside = ir.both(inside, stored)
      return place
    end)
    return partial.index(memory, parts, at, places), inside
  end
  fields.rank, fields.cache, fields.encode = output.rank, "keep", takes_terms and output.encode
  return Array.new(fields)
end

---@alias Locate fun(line: Value): Point

--- Opens the loop over a run, and takes the tile through its stages for one item.
---@param kernel Kernel
---@param memory Memory
---@param locate Locate
---@param before integer the items of the run before that it repeats
---@return Slot[] terms each point says its `item`, which may not exist; the value is then zero
---@return Value step of the loop
local function begin_run(kernel, memory, locate, before)
  local tile, summed = kernel.tiles[1], memory:summed()
  local step = ir.begin_loop(before + kernel.spec.run)
  kernel.exchange.is_in_use = true
  local slots = tile:run(function(line)
    local at = locate(line)
    local item = at[kernel.parts] * kernel.spec.run + step - before
    local is_item = ir.both(ir.less(-1, item), ir.less(item, summed.extent))
    local index = ir.within(item, 0, summed.extent - 1)
    index = before > 0 and ir.within(ir.select(is_item, item, 0), 0, summed.extent - 1) or index
    return setmetatable({ [summed] = index, item = item, is_item = is_item }, { __index = at })
  end, kernel.exchange)
  return list.map(slots, function(slot)
    local value = Complex.select(slot.at.is_item, tile.sink.encode(slot.value, slot), Complex.zero)
    return { at = slot.at, live = slot.live, value = value }
  end),
    step
end

---@param kernel Kernel
---@param memory Memory
---@param locate Locate
local function add_in_registers(kernel, memory, locate)
  local parts = memory.staging.problem.output.is_complex and { "re", "im" } or { "re" }
  local points = kernel.tiles[1]:rehearse(
    function(line) return digit.with(locate(line), memory:summed(), 0) end
  )
  local variables = list.map(points, function()
    return list.map(parts, function() return ir.variable(0) end)
  end)
  for number, term in ipairs((begin_run(kernel, memory, locate, 0))) do
    for part, variable in ipairs(variables[number]) do
      ir.assign(variable, ir.read(variable) + term.value[parts[part]])
    end
  end
  ir.end_region()
  ir.comment("Store")
  local sums = list.map(
    variables,
    function(each) return Complex.new(ir.read(each[1]), each[2] and ir.read(each[2]) or 0) end
  )
  local sink = kernel.has_partials and runs.partial_array(memory, kernel.parts) or memory:totals()
  sums = kernel.has_partials and sums or total.finished(memory, sums, {})
  sink:store(
    list.map(
      points,
      function(point, number) return { at = point.at, live = point.live, value = sums[number] } end
    )
  )
end

--- A frame is the first to reach the samples of its last hop, and the last to reach those of its
--- first. Frames that do not exist still come by, with zeros, so that this holds at the ends too.
---@param kernel Kernel
---@param memory Memory
---@param locate Locate
local function add_in_output(kernel, memory, locate)
  local problem, run = memory.staging.problem, kernel.spec.run
  local hop, before, signal = problem.frames.hop, total.depth(problem) - 1, memory:totals()
  local terms, step = begin_run(kernel, memory, locate, before)
  local earlier, endings, ending_terms = {}, {}, {}
  for number, term in ipairs(terms) do
    local place, stored = memory:stored_place(memory.staging.axes[1], term.at, "output")
    local hop_in_run = step - before + place // hop
    term.live = ir.both(term.live, ir.both(ir.less(-1, hop_in_run), ir.less(hop_in_run, run)))
    term.value = total.weighted(problem, term.value, place, ir.both(stored, term.at.exists))
    term.at = digit.with(term.at, memory:summed(), term.at.item)
    local is_begun = ir.less(place, problem.output.stored[1] - hop)
    earlier[number] = { at = term.at, live = ir.both(term.live, is_begun) }
    local is_ending = ir.both(stored, ir.less(place, hop))
    if is_ending then
      endings[#endings + 1] = { frame = term.at.item, place = place, live = is_ending }
      ending_terms[#endings] = term
    end
  end
  ir.comment("Add to the frames before")
  if #kernel.tiles[1].pass.stages == 1 then -- or else an exchange has waited for those
    ir.barrier()
  end
  for number, value in ipairs(signal:load(earlier)) do
    terms[number].value = value + terms[number].value
  end
  local sums = list.map(ending_terms, function(term) return term.value end)
  for number, value in ipairs(total.finished(memory, sums, endings)) do
    ending_terms[number].value = Complex.select(endings[number].live, value, sums[number])
  end
  signal:store(terms)
  ir.end_region()
end

--- Builds the body of the kernel, and returns its number of blocks.
---@param kernel Kernel
---@param memory Memory
---@return Value
function runs.build(kernel, memory)
  local tile = kernel.tiles[1]
  local blocks = numbers.ceiling(list.volume(tile.counters), tile.line.extent)
  local add = memory.staging.problem.overlaps and add_in_output or add_in_registers
  add(kernel, memory, lines.tile({}, tile.counters, ir.block(blocks), tile.line.extent))
  return blocks
end

return runs
