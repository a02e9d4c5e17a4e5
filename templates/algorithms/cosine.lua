--- Cosine, sine and Hartley transforms, each as one Fourier transform V of a sequence v. The first
--- stage gathers v from the samples x as it loads, and the last turns V into the results y.
---
--- With w = exp(-2 pi i / 4n), and p(j) = min(2j, 2n-1-2j), which goes up through the even indices
--- and back down through the odd ones:
---
---     type      v[j]                                 results
---     I         x, mirrored to a whole period        y[k] = V[k]
---     II        x[p(j)]                              y[k] - i y[n-k] = 2 w^k V[k]
---     III       w^j (x[j] + i x[n-j])                y[p(k)] = V[k]
---     IV, even  w^(2j+1/2) (x[2j] + i x[n-1-2j])     y[2k] - i y[n-1-2k] = 2 w^2k V[k]
---     IV, odd   w^2j x[p(j)] (-1)^p(j)               y[k] = Re(2 w^(k+1/2) V[k])
---     Hartley   x[j]                                 y[n-k] - i y[k] = (1 - i) V[k]
---
--- A sine transform of type II to IV is the cosine transform with one side reversed, and every
--- other sign on the other side changed.
local Complex = require("complex")
local digit = require("digit")
local ir = require("ir")
local list = require("list")
local twiddle = require("twiddle")

--- One sample or result.
---@class Term
---@field index Value
---@field is_odd Truth? that of the index, where a sine transform needs it
---@field counts Truth? true if nil
---@field value Value? of a result

---@class Mapping
---@field samples fun(j: Value): Term[] those that v[j] is made of
---@field gather fun(j: Value, live: Truth, x: Value[]): Complex
---@field results fun(k: Value, live: Truth, V: Complex): Term[]

local ROOT_TWO = math.sqrt(2)

---@param condition Truth?
---@param value Value
---@return Value
local function negated_if(condition, value) return ir.select(condition or false, -value, value) end

---@param holds Truth
---@param factor number
---@param value Value
---@return Value
local function scaled_if(holds, factor, value) return value * ir.select(holds, factor, 1.0) end

--- p(j)
---@param j Value
---@param n integer
---@return Term
local function shuffled(j, n)
  local is_odd = ir.less(n - 1, 2 * j)
  return { index = ir.select(is_odd, 2 * n - 1 - 2 * j, 2 * j), is_odd = is_odd }
end

---@param n integer
---@param weight number of the two ends
---@return Mapping
local function cosine_one(n, weight)
  local function is_end(j) return ir.equal(j % (n - 1), 0) end
  return {
    samples = function(j) return { { index = ir.minimum(j, 2 * (n - 1) - j) } } end,
    gather = function(j, _, x) return Complex.new(scaled_if(is_end(j), weight, x[1]), 0) end,
    results = function(k, _, V)
      return { { index = k, value = scaled_if(is_end(k), 1 / weight, V.re) } }
    end,
  }
end

--- v is 0, x, 0, and -x reversed, and y[k] = -Im V[k+1].
---@param n integer
---@return Mapping
local function sine_one(n)
  local function inner(j)
    return { index = j - 1, counts = ir.both(ir.less(0, j), ir.less(j, n + 1)) }
  end
  return {
    samples = function(j) return { inner(ir.minimum(j, 2 * (n + 1) - j)) } end,
    gather = function(j, _, x) return Complex.new(negated_if(ir.less(n, j), x[1]), 0) end,
    results = function(k, _, V)
      local result = inner(k)
      result.value = -V.im
      return { result }
    end,
  }
end

---@param n integer
---@param weight number of the first result
---@return Mapping
local function type_two(n, weight)
  local w = twiddle.powers(4 * n, n // 2 + 1, 1, 0)
  return {
    samples = function(j) return { shuffled(j, n) } end,
    gather = function(_, _, x) return Complex.new(x[1], 0) end,
    results = function(k, live, V)
      local y = (w(k, live) * V):scaled(2)
      return {
        { index = k, value = scaled_if(ir.equal(k, 0), 1 / weight, y.re) },
        { index = n - k, value = -y.im, counts = ir.both(ir.less(0, k), ir.less(2 * k, n)) },
      }
    end,
  }
end

---@param n integer
---@param weight number of the first sample
---@return Mapping
local function type_three(n, weight)
  local w = twiddle.powers(4 * n, n // 2 + 1, 1, 0)
  return {
    samples = function(j) return { { index = j }, { index = n - j, counts = ir.less(0, j) } } end,
    gather = function(j, live, x)
      return w(j, live) * Complex.new(scaled_if(ir.equal(j, 0), weight, x[1]), x[2])
    end,
    results = function(k, _, V)
      local result = shuffled(k, n)
      result.value = V.re
      return { result }
    end,
  }
end

---@param n integer
---@return Mapping
local function type_four_even(n)
  local before, after = twiddle.powers(8 * n, n // 2, 4, 1), twiddle.powers(2 * n, n // 2, 1, 0)
  return {
    samples = function(j)
      local mirror = { index = n - 1 - 2 * j, is_odd = true }
      return { { index = 2 * j }, mirror }
    end,
    gather = function(j, live, x) return before(j, live) * Complex.new(x[1], x[2]) end,
    results = function(k, live, V)
      local y = (after(k, live) * V):scaled(2)
      return { { index = 2 * k, value = y.re }, { index = n - 1 - 2 * k, value = -y.im } }
    end,
  }
end

---@param n integer
---@return Mapping
local function type_four_odd(n)
  local before, after = twiddle.powers(2 * n, n, 1, 0), twiddle.powers(8 * n, n, 2, 1)
  return {
    samples = function(j) return { shuffled(j, n) } end,
    gather = function(j, live, x)
      return before(j, live):scaled(negated_if(shuffled(j, n).is_odd, x[1]))
    end,
    results = function(k, live, V)
      local y = after(k, live) * V
      return { { index = k, value = y.re * 2 } }
    end,
  }
end

---@param n integer
---@return Mapping
local function hartley(n)
  return {
    samples = function(j) return { { index = j } } end,
    gather = function(_, _, x) return Complex.new(x[1], 0) end,
    results = function(k, _, V)
      local has_mirror = ir.both(ir.less(0, k), ir.less(2 * k, n))
      return {
        { index = k, value = V.re - V.im },
        { index = n - k, value = V.re + V.im, counts = has_mirror },
      }
    end,
  }
end

---@param kind Trigonometric
---@param n integer
---@return Mapping
local function mapping_for(kind, n)
  local weight = kind.is_orthogonal and ROOT_TWO or 1.0
  if not kind.type then
    return hartley(n)
  elseif kind.type == 1 then
    return kind.is_sine and sine_one(n) or cosine_one(n, weight)
  elseif kind.type == 4 then
    return n % 2 == 0 and type_four_even(n) or type_four_odd(n)
  end
  return (kind.type == 2 and type_two or type_three)(n, weight)
end

--- Makes the first and the last of an axis's stages work on its samples and its results.
---@param axis Axis
---@param kind Trigonometric
return function(axis, kind)
  local outer, first, last = assert(axis.outer), axis.stages[1], axis.stages[#axis.stages]
  local mapping = mapping_for(kind, outer.extent)
  local reversed ---@type Side? the side that a sine transform reverses
  if kind.is_sine and kind.type > 1 then
    reversed = kind.type == 3 and "input" or "output"
  end

  local function placed(term, request, side)
    local index = side == reversed and outer.extent - 1 - term.index or term.index
    local live = ir.both(request.live, term.counts == nil or term.counts)
    return { at = digit.with(request.at, outer, index), live = live }
  end
  local function signed(term, value, side)
    return negated_if(reversed and side ~= reversed and term.is_odd, value)
  end

  first:fetching(function(requests, fetch)
    local wanted, taken = {}, 0
    local indices = list.map(
      requests,
      function(each) return (axis:fourier_index(each.at, "input")) end
    )
    local terms = list.map(indices, mapping.samples)
    for number, request in ipairs(requests) do
      for _, term in ipairs(terms[number]) do
        wanted[#wanted + 1] = placed(term, request, "input")
      end
    end
    local values = fetch(wanted)
    return list.map(requests, function(request, number)
      local x = list.map(terms[number], function(term)
        taken = taken + 1
        return signed(term, values[taken].re, "input")
      end)
      return mapping.gather(indices[number], request.live, x)
    end)
  end)
  first:opens(outer, axis:fourier_digits("input"))

  last:yielding(function(slots)
    local results = {}
    for _, slot in ipairs(slots) do
      local k, counts = axis:fourier_index(slot.at, "output")
      local source = { at = slot.at, live = ir.both(slot.live, counts) }
      for _, term in ipairs(source.live and mapping.results(k, slot.live, slot.value) or {}) do
        local result = placed(term, source, "output")
        result.value = Complex.new(signed(term, term.value, "output"), 0)
        results[#results + 1] = result
      end
    end
    return results
  end)
  last:closes(axis:fourier_digits("output"), outer)
end
