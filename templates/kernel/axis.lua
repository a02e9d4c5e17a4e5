--- One transformed axis: its digits, its stages, and the map from digits to indices.
---
--- In a real transform only the first digit is real. It leaves half its frequencies, and the others
--- transform those as complex data. That gives each pair k and n-k once, but not always the lower
--- of the two, so such an axis is *folded*: a frequency k past the middle is stored, conjugated, at
--- its mirror n-k.
local Complex = require("complex")
local Stage = require("stage")
local cooley_tukey = require("cooley_tukey")
local cosine = require("cosine")
local digit = require("digit")
local ir = require("ir")
local list = require("list")
local real = require("real")
local window = require("window")

--- Where an axis is when it is not under way. The middle is a convolution's spectrum.
---@alias Side "input"|"middle"|"output"

---@class Axis
---@field number integer
---@field length integer of its Fourier transform
---@field spectrum_side Side
---@field is_folded boolean
---@field is_compact boolean whether two points that mirror each other share a place between passes
---@field windows table<Side, Window>
---@field digits Digit[]
---@field real_digit Digit?
---@field outer Digit? counts a cosine transform's samples and results
---@field is_returning boolean? set once the stages of a convolution's way back are being made
---@field stages Stage[]
---@field sides table<integer, Side> by the number of stages that have run
local Axis = {}
Axis.__index = Axis

--- Every method but a butterfly has a template of its own name.
---@type Solver
local function solve(along)
  local method = assert(along.factor).method
  return method == "butterfly" and { Stage.butterfly(along) } or require(method)(along)
end

--- A point's frequency, before any folding.
---@param at Point
---@return Value
function Axis:frequency(at)
  local sum, weight = 0, 1
  for _, each in ipairs(self.digits) do
    sum, weight = sum + at[each.spectrum] * weight, weight * each.extent
  end
  return sum
end

---@param at Point
---@return Truth
function Axis:is_mirrored(at)
  return self.is_folded and ir.less(self.length // 2, self:frequency(at))
end

--- Whether the point's mirror is computed too, as it is where the real digit is its own mirror.
---@param at Point
---@return Truth
function Axis:has_twin(at)
  local along = self.real_digit
  return not along or ir.equal(2 * at[along.spectrum] % along.extent, 0)
end

--- False for a point that only repeats its twin.
---@param at Point
---@return Truth
function Axis:is_original(at)
  local is_repeat = ir.both(self:is_mirrored(at), self:has_twin(at))
  return ir.negation(is_repeat)
end

---@param value Complex
---@param at Point
---@return Complex
function Axis:unmirrored(value, at)
  return Complex.select(self:is_mirrored(at), value:conjugate(), value)
end

--- The stages from the samples to the spectrum.
---@return Stage[]
function Axis:to_spectrum()
  local stages = cooley_tukey.forward(
    self.digits,
    function(along)
      return along == self.real_digit and real.to_spectrum(along, solve) or solve(along)
    end
  )
  if self.is_folded then
    stages[#stages]:after(function(value, at) return self:unmirrored(value, at) end)
  end
  return stages
end

--- The stages from the spectrum to the samples: a forward transform too, from the last digit.
---@param is_real boolean
---@return Stage[]
function Axis:from_spectrum(is_real)
  local stages = cooley_tukey.transposed(
    self.digits,
    function(along)
      return along == self.real_digit and real.from_spectrum(along, solve) or solve(along)
    end
  )
  if is_real and #stages > 0 then
    stages[1]:before(function(value, at)
      -- A real signal has no imaginary part at frequency 0 or n/2, whatever the input holds there.
      local k = self:frequency(at)
      local im = ir.select(ir.equal(k, 0), 0, ir.select(ir.equal(2 * k, self.length), 0, value.im))
      return self:unmirrored(Complex.new(value.re, im), at)
    end)
  end
  return stages
end

--- Sets the digits, and the stages of the Fourier transform.
---@param factors Factor[]
---@param form Form
function Axis:factor(factors, form)
  self.digits = digit.for_factors(factors, self, function(early, late)
    local ranks = { input = late, output = late, scratch = early }
    ranks[self.spectrum_side] = early
    return ranks
  end)
  for _, each in ipairs(self.digits) do
    if each.factor.is_halved then
      self.real_digit, each.spectrum = each, digit.new(each.extent // 2 + 1, each)
      each.spectrum.factor, each.spectrum.id = each.factor, each.id
    end
  end
  self.stages = form == "from_spectrum" and self:from_spectrum(true) or self:to_spectrum()
end

--- A cosine transform's radices of 1 at either end reorder its samples or its results as they lie.
---@param spec AxisSchedule
---@param form Form
---@param kind Trigonometric
function Axis:factor_cosine(spec, form, kind)
  local ranks = { input = 1, output = 1, scratch = 1 }
  self.outer = digit.new(self.windows.input.length, { axis = self, ranks = ranks })
  self.outer.id = spec.id
  self:factor(list.filter(spec.factors, function(each) return not each.reorders end), form)
  cosine(self, kind)
  local leads = form ~= "from_spectrum"
  for _, factor in ipairs(spec.factors) do
    if factor.reorders then
      table.insert(self.stages, leads and 1 or #self.stages + 1, Stage.reorder(self.outer))
    else
      leads = form == "from_spectrum"
    end
  end
end

---@param problem Problem
---@param number integer
---@param spec AxisSchedule
---@return Axis
function Axis.new(problem, number, spec)
  local given = problem.axes[number]
  local form = given.form
  local spectrum_side = form == "from_spectrum" and "input" or "output"
  local self = setmetatable({
    number = number,
    length = given.length,
    spectrum_side = problem.filter and "middle" or spectrum_side,
    is_folded = spec.is_folded,
    is_compact = spec.is_compact,
    windows = given.windows,
    sides = {},
  }, Axis)
  if problem.trigonometric then
    self:factor_cosine(spec, form, problem.trigonometric[number])
  else
    self:factor(spec.factors, form)
  end
  if problem.filter then
    self.sides[#self.stages] = "middle"
    self.is_returning = true
    self.stages = list.join(self.stages, self:from_spectrum(form ~= "complex"))
  end
  self.sides[#self.stages] = "output"
  self.sides[0] = "input"
  return self
end

--- The digits on one side of the Fourier transform, least significant first.
---@param side Side
---@return Digit[]
function Axis:fourier_digits(side)
  if side ~= self.spectrum_side then
    return list.reversed(self.digits)
  end
  return list.map(self.digits, function(each) return each.spectrum end)
end

--- A point's index on one side of the Fourier transform, and whether the point counts there.
---@param at Point
---@param side Side
---@return Value
---@return Truth
function Axis:fourier_index(at, side)
  if not (self.is_folded and side == self.spectrum_side) then
    return digit.compose(at, self:fourier_digits(side)), true
  end
  local k, mirrored = self:frequency(at), self:is_mirrored(at)
  local counts = side ~= "output" or self:is_original(at)
  return ir.select(mirrored, self.length - k, k), counts
end

--- The digits of the axis on one side.
---@param side Side
---@return Digit[]
function Axis:digits_of(side) return self.outer and { self.outer } or self:fourier_digits(side) end

--- Whether those digits can give a frequency that is stored at its mirror.
---@return boolean
function Axis:has_mirrors() return self.is_folded and not self.outer end

--- A point's index on one side, and whether the point counts there.
---@param at Point
---@param side Side
---@return Value
---@return Truth
function Axis:index(at, side)
  if self.outer then
    return at[self.outer], true
  end
  return self:fourier_index(at, side)
end

--- A point's place in the window of one side, and whether it has one.
---@param at Point
---@param side Side
---@return Value
---@return Truth
function Axis:stored(at, side)
  local index, counts = self:index(at, side)
  local place, inside = window.place(self.windows[side], index)
  return place, ir.both(counts, inside)
end

--- The inverse of `stored`, on an axis for which `has_mirrors` is false.
---@param at Point
---@param side Side
---@param place Value
---@return Point
function Axis:at_stored(at, side, place)
  return digit.spread(at, self:digits_of(side), window.index(self.windows[side], place))
end

---@param side Side
---@return boolean
function Axis:is_whole(side) return window.is_whole(self.windows[side]) end

return Axis
