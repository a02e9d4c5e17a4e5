--- Bluestein's algorithm, for any length n. With the chirp c[j] = exp(-pi i j^2 / n):
---
---     X[k] = c[k] * sum of (x[j] c[j]) conj(c[k-j])
---
--- The chirp is even, so this convolution can be cyclic at any length from 2n-2 on. The padding and
--- the unwanted results are known by their indices, and the butterflies prune themselves.
---
--- A real transform has only the frequencies up to n/2, so 3n/2 points are enough for it. From the
--- spectrum, each frequency then stands for its mirror too, and only the real parts are right.
local Complex = require("complex")
local Convolution = require("convolution")
local chirp = require("chirp")
local digit = require("digit")
local ir = require("ir")
local vector = require("vector")

--- A convolution with a filter solves a digit twice, with the same inner digits and tables.
---@type table<Digit, [Convolution, fun(j: Value, live: Truth): Complex, fun(at: Point): Complex]>
local prepared = {}

---@param along Digit
---@return Stage[]
return function(along)
  local n, made = along.extent, prepared[along] and prepared[along][1] or Convolution.new(along)
  local inputs, outputs = n, n
  if made.length < 2 * n - 2 and along.axis.spectrum_side == "input" then
    inputs = n // 2 + 1
  elseif made.length < 2 * n - 2 then
    outputs = n // 2 + 1
  end
  prepared[along] = prepared[along] or { made, chirp.tables(n, made, outputs) }
  local convolution, chirp_at, spectrum = table.unpack(prepared[along])

  local function unpadded(count)
    return function(at)
      local j = digit.compose(at, convolution.time)
      return digit.with(at, along, j), ir.less(j, count)
    end
  end
  local function chirped(value, at, count)
    local j = digit.compose(at, convolution.time)
    return value * chirp_at(j, ir.less(j, count))
  end
  local function with_mirror(value, at)
    local j = digit.compose(at, convolution.time)
    local is_alone = inputs == n or ir.negation(ir.both(ir.less(0, j), ir.less(2 * j, n)))
    return Complex.select(is_alone, value, value + value)
  end

  -- Conjugating before and after turns the second forward transform into an inverse.
  local stages = convolution:stages(function(x, point)
    return vector(x.n, function(k) return (x[k] * spectrum(point(k))):conjugate() end)
  end)
  local first, last = stages[1], stages[#stages]

  first.title = ("Bluestein's method for %d in %d: %s"):format(n, convolution.length, first.title)
  first:before(function(value, at) return chirped(with_mirror(value, at), at, inputs) end)
  first:reading(unpadded(inputs))
  first:opens(along, convolution.digits)

  last:after(function(value, at) return chirped(value:conjugate(), at, outputs) end)
  last:writing(unpadded(outputs))
  last:closes(convolution.digits, along)
  return stages
end
