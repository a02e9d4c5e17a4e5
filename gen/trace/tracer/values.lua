--- Complex values, and the operators of all values.
local scalars = require("scalars")
local steps = require("steps")

local fail, kind_of, operators = steps.fail, steps.kind, steps.operators
local add, subtract, multiply = scalars.add, scalars.subtract, scalars.multiply

local LONGEST_PRODUCT = 64

local values = {}

---@type table<any, any[]>
local parts_of = setmetatable({}, { __mode = "k" })

---@param re any
---@param im any
---@return table
function values.complex(re, im)
  local value = setmetatable({}, operators)
  parts_of[value] = { scalars.real(re), scalars.real(im) }
  scalars.descriptions[value] = "a complex value"
  return value
end

---@param value any
---@return boolean
function values.is_complex(value) return parts_of[value] ~= nil end

--- Whether it is one of the tables that stand for numbers and conditions.
---@param value any
---@return boolean
function values.is_value(value) return parts_of[value] ~= nil or steps.is_traced(value) end

---@param value any
---@return any re
---@return any im
function values.parts(value)
  if parts_of[value] then
    return parts_of[value][1], parts_of[value][2]
  end
  return scalars.real(value), 0.0
end

local complex, is_complex, parts = values.complex, values.is_complex, values.parts

--- Extends an operation on scalars to each part of complex values.
---@param operation fun(a: any, b: any): any
---@return fun(a: any, b: any): any
function values.by_parts(operation)
  return function(a, b)
    if not is_complex(a) and not is_complex(b) then
      return operation(a, b)
    end
    local a_re, a_im = parts(a)
    local b_re, b_im = parts(b)
    return complex(operation(a_re, b_re), operation(a_im, b_im))
  end
end

operators.__add = values.by_parts(add)
operators.__sub = values.by_parts(subtract)

function operators.__unm(a) return a * -1 end

function operators.__mul(a, b)
  if not is_complex(a) then
    return is_complex(b) and b * a or multiply(a, b)
  elseif not is_complex(b) then
    return complex(multiply(a.re, b), multiply(a.im, b))
  end
  return complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)
end

function operators.__div(a, b)
  if is_complex(b) then
    -- The square of b's own size might overflow or underflow.
    local size = scalars.larger(scalars.absolute(b.re), scalars.absolute(b.im))
    local unit = b / size
    return a * (complex(unit.re, -unit.im) / (unit.re * unit.re + unit.im * unit.im)) / size
  elseif is_complex(a) then
    return complex(scalars.divide(a.re, b), scalars.divide(a.im, b))
  end
  return scalars.divide(a, b)
end

function operators.__idiv(a, b) return scalars.division("quotient", a, b) end

function operators.__mod(a, b) return scalars.division("remainder", a, b) end

---@param a any
---@param count integer at least 1
---@return any
local function product_of(a, count)
  if count == 1 then
    return a
  end
  local half = product_of(a, count // 2)
  return count % 2 == 0 and half * half or half * half * a
end

--- a ^ b, of values or of plain numbers.
---@param a any
---@param b any
---@return any
function values.power(a, b)
  if type(a) == "number" and type(b) == "number" then
    return scalars.power(a, b)
  end
  local count = type(b) == "number" and math.tointeger(b)
  if not count or count > LONGEST_PRODUCT or count < -LONGEST_PRODUCT then
    return b == 0.5 and scalars.sqrt(a) or scalars.power(a, b)
  end
  a = is_complex(a) and a or scalars.real(a)
  return count > 0 and product_of(a, count) or count < 0 and product_of(1 / a, -count) or 1.0
end

operators.__band = scalars.both
operators.__bnot = scalars.negation

function operators.__bxor(a, b)
  return scalars.both(scalars.either(a, b), scalars.negation(scalars.both(a, b)))
end

function operators.__shl() fail("values have no << or >>: use * and //") end

operators.__shr = operators.__shl

function operators.__index(value, key)
  if key ~= "re" and key ~= "im" then
    fail("%s has only the members re and im", scalars.describe(value))
  end
  return (select(key == "re" and 1 or 2, parts(value)))
end

function operators.__newindex() fail("values cannot be changed: write complex(re, im)") end

operators.__name = "device"

---@param a any
---@param b any
---@return any
function values.equal(a, b)
  local function is_number(value) return is_complex(value) or kind_of(value) end
  if not (values.is_value(a) or values.is_value(b)) or not (is_number(a) and is_number(b)) then
    return a == b
  elseif kind_of(a) == "condition" then
    return scalars.negation(operators.__bxor(a, b))
  elseif not is_complex(a) and not is_complex(b) then
    return scalars.equal(a, b)
  end
  local a_re, a_im = parts(a)
  local b_re, b_im = parts(b)
  return scalars.both(scalars.equal(a_re, b_re), scalars.equal(a_im, b_im))
end

return values
