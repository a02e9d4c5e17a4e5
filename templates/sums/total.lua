--- What `sum=` does besides adding: the window on each frame, and the last step on each total.
local Complex = require("complex")
local ir = require("ir")
local list = require("list")
local numbers = require("numbers")

local total = {}

local LONGEST_UNROLLED = 8

--- How many frames can cover one sample.
---@param problem Problem
---@return integer
function total.depth(problem)
  local length = problem.output.stored[1]
  return numbers.ceiling(length, problem.frames.hop)
end

---@param problem Problem
---@param place Value
---@param live Truth
---@return Value
local function window_at(problem, place, live)
  return (
    ir.load(ir.extra("sum_window", problem.arithmetic, 1, problem.output.stored[1]), place, live)
  )
end

--- A frame's value as it goes into the sum.
---@param problem Problem
---@param value Complex
---@param place Value in the frame
---@param live Truth
---@return Complex
function total.weighted(problem, value, place, live)
  return problem.sum == "window" and value:scaled(window_at(problem, place, live)) or value
end

--- For each of several sums, adds `term(number, step)` over the steps below `count`, in that order.
---@param sums integer how many there are
---@param count Value
---@param term fun(number: integer, step: Value): Value
---@return Value[]
function total.add_up(sums, count, term)
  local totals = {}
  if math.type(count) == "integer" and count <= LONGEST_UNROLLED then
    for number = 1, sums do
      totals[number] = 0
      for step = 0, count - 1 do
        totals[number] = totals[number] + term(number, step)
      end
    end
    return totals
  end
  for number = 1, sums do
    totals[number] = ir.variable(0)
  end
  local step = ir.begin_loop(count)
  for number, variable in ipairs(totals) do
    ir.assign(variable, ir.read(variable) + term(number, step))
  end
  ir.end_region()
  return list.map(totals, function(variable) return ir.read(variable) end)
end

--- A sample, as a place in the last frame that could cover it. That frame need not exist.
---@class Sample
---@field frame Value
---@field place Value
---@field live Truth

--- The frame `back` frames before a sample's last, its place there, and whether it has one.
---@param memory Memory
---@param sample Sample
---@param back Value
---@return Value frame
---@return Value place
---@return Truth
function total.covering(memory, sample, back)
  local problem = memory.staging.problem
  local frame, place = sample.frame - back, sample.place + back * problem.frames.hop
  local exists = ir.both(ir.less(-1, frame), ir.less(frame, memory:summed().extent))
  return frame,
    place,
    ir.both(ir.both(sample.live, exists), ir.less(place, problem.output.stored[1]))
end

--- The results, from the sums of their terms. `sum=window` divides by the sum of the window's
--- squares, and gives zero where that is zero.
---@param memory Memory
---@param sums Complex[]
---@param samples Sample[] where each lies, for `sum=window`
---@return Complex[]
function total.finished(memory, sums, samples)
  local problem = memory.staging.problem
  if problem.sum == "root" then
    return list.map(sums, function(sum) return Complex.new(ir.square_root(sum.re), 0) end)
  elseif problem.sum ~= "window" then
    return sums
  end
  local weights = total.add_up(#sums, total.depth(problem), function(number, back)
    local _, place, live = total.covering(memory, samples[number], back)
    local weight = window_at(problem, place, live)
    return weight * weight
  end)
  return list.map(sums, function(sum, number)
    local quotient =
      Complex.new(ir.ratio(sum.re, weights[number]), ir.ratio(sum.im, weights[number]))
    return Complex.select(ir.is_zero(weights[number]), Complex.zero, quotient)
  end)
end

return total
