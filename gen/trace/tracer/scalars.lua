--- Arithmetic on integers, reals and conditions. What is known already is left to Lua.
local host = require("host")
local steps = require("steps")

local fail, is_traced, kind_of, record = steps.fail, steps.is_traced, steps.kind, steps.record

local scalars = {}

--- Names for messages, by value, for what has no kind.
---@type table<any, string>
scalars.descriptions = setmetatable({}, { __mode = "k" })

---@param value any
---@return string
function scalars.describe(value)
  local kind = kind_of(value) or type(value)
  return scalars.descriptions[value]
    or kind == "nil" and kind
    or (kind == "integer" and "an " or "a ") .. kind
end

---@param value any
---@return any
function scalars.real(value)
  local kind = kind_of(value)
  if kind == "condition" then
    fail("a condition is not a number: write where(condition, 1, 0)")
  elseif value == nil then
    fail(
      "a real number is needed here, not nil: lists count from 1, and only an extra array takes "
        .. "a device's integer as its index"
    )
  elseif not kind then
    fail("a real number is needed here, not %s", scalars.describe(value))
  elseif not is_traced(value) then
    return value + 0.0
  end
  return kind == "real" and value or record({ op = "call", call = "to_real", kind = "real" }, value)
end

---@param a any
---@param b any
---@return boolean
function scalars.are_integers(a, b) return kind_of(a) == "integer" and kind_of(b) == "integer" end

--- One of gen/ir/calls.h. On plain numbers `known` stands in for it, or else the generator's own
--- function, since the results of Lua's vary with the platform.
---@param name string
---@param known function?
---@param kind Kind?
---@return fun(a: any): any
function scalars.unary(name, known, kind)
  return function(a)
    a = scalars.real(a)
    if is_traced(a) then
      return record({ op = "call", call = name, kind = kind or "real" }, a)
    elseif known then
      return known(a)
    end
    return host.call(name, a)
  end
end

--- Likewise. If `integer_op` is given, it is the step for two integers.
---@param name string? nil if reals take that step too
---@param known function?
---@param integer_op string?
---@param kind Kind? the result's, if it is not that of the operands
---@return fun(a: any, b: any): any
function scalars.binary(name, known, integer_op, kind)
  return function(a, b)
    local step = { op = integer_op, kind = kind or "integer" }
    if not (integer_op and scalars.are_integers(a, b)) then
      a, b = scalars.real(a), scalars.real(b)
      step = { op = name and "call" or integer_op, call = name, kind = kind or "real" }
    end
    if is_traced(a) or is_traced(b) then
      return record(step, a, b)
    elseif known then
      return known(a, b)
    end
    return host.call(name, a, b)
  end
end

local binary = scalars.binary

scalars.add = binary(nil, function(a, b) return a + b end, "add")
scalars.subtract = binary(nil, function(a, b) return a - b end, "subtract")
scalars.multiply = binary(nil, function(a, b) return a * b end, "multiply")
scalars.divide = binary("divide", function(a, b) return a / b end)
scalars.power = binary("pow")
scalars.minimum = binary("fmin", math.min, "minimum")
scalars.less = binary("below", function(a, b) return a < b end, "less", "condition")
scalars.equal = binary("same", function(a, b) return a == b end, "equal", "condition")
scalars.larger = binary("fmax", math.max)
scalars.absolute = scalars.unary("fabs", math.abs)
scalars.floor = scalars.unary("floor", math.floor)
scalars.sqrt = scalars.unary("sqrt", math.sqrt)

local at_most = binary("at_most", function(a, b) return a <= b end, nil, "condition")

---@param op "quotient"|"remainder"
---@param a any
---@param b any
---@return any
function scalars.division(op, a, b)
  if b == 0 then
    fail("a division by zero")
  elseif scalars.are_integers(a, b) then
    return record({ op = op, kind = "integer" }, a, b)
  end
  local quotient = scalars.floor(scalars.divide(a, b))
  return op == "quotient" and quotient or scalars.subtract(a, scalars.multiply(quotient, b))
end

---@param value any
---@return any
function scalars.condition(value)
  if kind_of(value) == "integer" then
    fail("& | and ~ join conditions, not integers: bracket each comparison, or use // and %%")
  elseif kind_of(value) ~= "condition" then
    fail("a condition is needed here, not %s", scalars.describe(value))
  end
  return value
end

---@param a any
---@return any
function scalars.negation(a)
  return is_traced(scalars.condition(a)) and record({ op = "negation", kind = "condition" }, a)
    or not a
end

---@param a any
---@param b any
---@return any
function scalars.both(a, b)
  a, b = scalars.condition(a), scalars.condition(b)
  if is_traced(a) and is_traced(b) then
    return record({ op = "both", kind = "condition" }, a, b)
  end
  return a and b and (is_traced(a) and a or b)
end

---@param a any
---@param b any
---@return any
function scalars.either(a, b)
  return scalars.negation(scalars.both(scalars.negation(a), scalars.negation(b)))
end

--- With a NaN, this is not the negation of b < a.
---@param a any
---@param b any
---@return any
function scalars.at_most(a, b)
  if scalars.are_integers(a, b) then
    return scalars.negation(scalars.less(b, a))
  end
  return at_most(a, b)
end

---@param condition any one that only the device knows
---@param a any
---@param b any
---@return any
function scalars.select(condition, a, b)
  if scalars.are_integers(a, b) then
    return record({ op = "select", kind = "integer" }, condition, a, b)
  elseif kind_of(a) == "condition" and kind_of(b) == "condition" then
    return scalars.either(scalars.both(condition, a), scalars.both(scalars.negation(condition), b))
  end
  return record({ op = "select", kind = "real" }, condition, scalars.real(a), scalars.real(b))
end

return scalars
