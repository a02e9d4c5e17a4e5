--- The mathematical functions that users call. They take plain numbers too.
local host = require("host")
local scalars = require("scalars")
local steps = require("steps")
local values = require("values")

local binary, unary, kind_of = scalars.binary, scalars.unary, steps.kind
local complex, is_complex, parts = values.complex, values.is_complex, values.parts

local library = { pi = math.pi, huge = math.huge, sqrt = scalars.sqrt }

local absolute = scalars.absolute
local exponential = unary("exp")
local logarithm = unary("log")
local larger = scalars.larger
local hypotenuse = binary("hypot")
local whole = unary("to_integer", math.tointeger, "integer")
local nearest = unary("rint", function(x)
  local below = math.floor(x)
  return (x - below > 0.5 or (x - below == 0.5 and below % 2 == 1)) and below + 1 or below
end)

library.sin = unary("sin")
library.cos = unary("cos")
library.atan2 = binary("atan2")
library.tanh = unary("tanh")

function library.complex(re, im) return complex(re, im or 0) end

function library.conj(x) return is_complex(x) and complex(x.re, -x.im) or x end

function library.angle(x)
  local re, im = parts(x)
  return library.atan2(im, re)
end

function library.abs(x)
  if is_complex(x) then
    return hypotenuse(x.re, x.im)
  end
  return kind_of(x) == "integer" and library.max(x, -x) or absolute(x)
end

function library.exp(x)
  if is_complex(x) then
    return exponential(x.re) * complex(library.cos(x.im), library.sin(x.im))
  end
  return exponential(x)
end

function library.log(x, base)
  if base and (steps.is_traced(x) or steps.is_traced(base)) then
    return logarithm(x) * (1 / logarithm(base))
  end
  return base and host.log_in_base(scalars.real(x), scalars.real(base)) or logarithm(x)
end

function library.log2(x) return library.log(x, 2) end

function library.log10(x) return library.log(x, 10) end

library.pow = values.power

function library.tan(x) return library.sin(x) / library.cos(x) end

function library.atan(y, x) return library.atan2(y, x or 1) end

function library.asin(x) return library.atan2(x, scalars.sqrt((1 - x) * (1 + x))) end

function library.acos(x) return library.atan2(scalars.sqrt((1 - x) * (1 + x)), x) end

function library.floor(x) return kind_of(x) == "integer" and x or scalars.floor(x) end

function library.ceil(x) return -library.floor(-x) end

function library.round(x) return kind_of(x) == "integer" and x or nearest(x) end

function library.min(a, ...)
  if select("#", ...) == 0 then
    return a
  end
  return scalars.minimum(a, library.min(...))
end

function library.max(a, ...)
  if select("#", ...) == 0 then
    return a
  end
  local b = library.max(...)
  return scalars.are_integers(a, b) and -scalars.minimum(-a, -b) or larger(a, b)
end

function library.to_integer(x)
  if kind_of(x) == "integer" then
    return x
  end
  return whole(scalars.minimum(larger(-host.integer_limit, scalars.floor(x)), host.integer_limit))
end

function library.where(condition, a, b)
  if not steps.is_traced(scalars.condition(condition)) then
    return (select(condition and 1 or 2, a, b))
  end
  return values.by_parts(function(x, y) return scalars.select(condition, x, y) end)(a, b)
end

return library
