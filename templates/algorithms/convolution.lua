--- Cyclic convolution with a fixed sequence: forward stages, a product, and the stages again in
--- the opposite order. The last forward butterfly and the first backward one share their registers.
local Complex = require("complex")
local Stage = require("stage")
local cooley_tukey = require("cooley_tukey")
local dft = require("butterfly")
local digit = require("digit")
local ir = require("ir")
local list = require("list")
local per_kernel = require("per_kernel")

---@class Convolution
---@field digits Digit[] in the order of the forward stages
---@field time Digit[] the same, least significant first in an index before and after
---@field spectrum Digit[] the same, least significant first in the table of the spectrum
---@field length integer
local Convolution = {}
Convolution.__index = Convolution

--- The convolution that computes the digit `outer`.
---@param outer Digit
---@return Convolution
function Convolution.new(outer)
  local ranks = outer.ranks
  local digits = digit.for_factors(outer.factor.inner, outer.axis, function(_, late)
    -- However long the padding, these rank below the digit that comes after `outer`.
    local weight = math.sqrt(late)
    return {
      input = ranks.input * weight,
      output = ranks.output * weight,
      scratch = ranks.scratch * weight,
    }
  end)
  outer.inner = digits
  local time = list.reversed(digits)
  return setmetatable({
    digits = digits,
    time = time,
    -- The last digit is in registers, and the threads count through the others.
    spectrum = list.join(list.slice(time, 2, #time), { time[1] }),
    length = list.volume(digits),
  }, Convolution)
end

---@param along Digit
---@return Stage[]
local function butterfly(along) return { Stage.butterfly(along) } end

---@return Stage[]
function Convolution:forward() return cooley_tukey.forward(self.digits, butterfly) end

--- The spectrum, divided by the length, of the sequence exp(-2 pi i exponent(j) / n), which is zero
--- where the exponent is nil. Returns the function that reads it from its table.
---@param n integer
---@param exponent fun(j: integer): integer?
---@return fun(at: Point): Complex
function Convolution:spectrum_of(n, exponent)
  local function frequency(place)
    return digit.compose(digit.spread({}, self.spectrum, place), self.digits)
  end
  local first = per_kernel(function() return ir.spectrum(n, self.length, exponent, frequency) end)
  return function(at)
    return Complex.new(ir.load(ir.constants(), first() + digit.compose(at, self.spectrum)))
  end
end

---@alias Locator fun(k: integer): Point

--- Stages that transform, call `multiply`, and transform forward again. The second result is the
--- stage that multiplies.
---@param multiply fun(x: Vector, point: Locator, item: Request): Vector
---@return Stage[]
---@return Stage
function Convolution:stages(multiply)
  local forward, backward = self:forward(), cooley_tukey.forward(self.time, butterfly)
  local middle = forward[#forward]
  middle.title = middle.title .. ", times the spectrum, and " .. middle.title .. " again"
  middle.transform = function(x, item)
    local function point(k) return digit.with(item.at, self.time[1], k) end
    return dft(multiply(dft(x), point, item))
  end
  return list.join(forward, list.slice(backward, 2, #backward)), middle
end

return Convolution
