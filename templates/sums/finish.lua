--- The kernel that adds partial sums up and writes the output. Each total has a few threads, its
--- *lanes*. They take the parts by turns, and the first then adds the lanes' sums in order.
local Complex = require("complex")
local digit = require("digit")
local frames = require("frames")
local ir = require("ir")
local list = require("list")
local numbers = require("numbers")
local partial = require("partial")
local total = require("total")

local finish = {}

local MOST_THREADS = 256
local NARROWEST = 8 -- totals in a block, so that it loads whole sectors
local MANY_PARTS = 64

---@return integer
function finish.threads() return math.min(MOST_THREADS, ir.most_threads) end

--- The output's dimensions, closest first: the places along each axis, and then the batch.
---@param memory Memory
---@return { extent: Value }[] places
---@return { extent: Value }[] all
local function output_dimensions(memory)
  local problem = memory.staging.problem
  local places = list.map(
    problem.output.stored,
    function(stored)
      return { extent = problem.overlaps and frames.signal(problem.frames) or stored }
    end
  )
  return places, list.reversed(list.join(memory:kept_batch(), places))
end

---@param memory Memory
---@param index Value
---@param live Truth
---@return Complex
local function load_part(memory, index, live)
  local fields = partial.storage(memory)
  local re, im =
    ir.load(ir.plane(fields.plane, fields.type, fields.is_complex and 2 or 1), index, live)
  return Complex.new(re, im or 0)
end

---@param count Value
---@param term fun(step: Value): Complex
---@return Complex
local function add_up(count, term)
  local parts = { "re", "im" }
  return Complex.new(
    table.unpack(total.add_up(2, count, function(part, step) return term(step)[parts[part]] end))
  )
end

---@param own Complex
---@param lanes integer
---@param width integer
---@return Complex
local function add_lanes(own, lanes, width)
  if lanes == 1 then
    return own
  end
  local tile = ir.plain_tile(lanes * width)
  ir.store(tile, ir.thread(), true, own.re, own.im)
  ir.barrier()
  return add_up(
    lanes,
    function(lane) return Complex.new(ir.load(tile, lane * width + ir.thread() % width)) end
  )
end

--- Builds the body of the kernel, and returns its number of blocks.
---@param memory Memory
---@param parts Batch
---@return Value
function finish.build(memory, parts)
  local problem, threads = memory.staging.problem, finish.threads()
  local is_few = problem.overlaps
    or (math.type(parts.extent) == "integer" and parts.extent < MANY_PARTS)
  local lanes = is_few and 1 or math.max(1, threads // NARROWEST)
  local width, place_digits, dimensions = threads // lanes, output_dimensions(memory)
  local count = list.volume(dimensions)
  local blocks = numbers.ceiling(count, width)
  local number, lane = ir.block(blocks) * width + ir.thread() % width, ir.thread() // width
  local at, live =
    digit.spread({}, dimensions, ir.minimum(number, count - 1)), ir.less(number, count)
  local places = list.map(place_digits, function(each) return at[each] end)

  local sum, sample
  if problem.overlaps then
    local padded, hop = places[1] + problem.frames.lead, problem.frames.hop
    sample = { frame = padded // hop, place = padded % hop, live = live }
    sum = add_up(total.depth(problem), function(back)
      local frame, place, exists = total.covering(memory, sample, back)
      local index = partial.index(memory, parts, digit.with(at, parts, frame), { place })
      return total.weighted(problem, load_part(memory, index, exists), place, exists)
    end)
  else
    sum = add_up(numbers.ceiling(parts.extent, lanes), function(step)
      local part = step * lanes + lane
      local index = partial.index(memory, parts, digit.with(at, parts, part), places)
      return load_part(memory, index, ir.both(live, ir.less(part, parts.extent)))
    end)
  end
  local value = total.finished(memory, { add_lanes(sum, lanes, width) }, { sample })[1]
  local output, is_first = memory:totals(places), ir.both(live, ir.equal(lane, 0))
  output:store({ { at = digit.with(at, "exists", true), live = is_first, value = value } })
  return blocks
end

return finish
