--- The arrays and scalars that functions declare, and that each launch gives.
local host = require("host")
local scalars = require("scalars")
local steps = require("steps")
local values = require("values")

local fail, match = steps.fail, string.match

local LARGEST_INTEGER = (1 << 31) - 1
local LARGEST_COUNT = 1 << 44

--- The problem's own arguments, and the endings that kernels add to an array's name.
local RESERVED = {
  "^spectrum$",
  "^signal$",
  "^batch%d+$",
  "^in_stride%d+$",
  "^out_stride%d+$",
  "_offset$",
  "_bytes$",
}

---@class Extra
---@field name string
---@field kind "buffer"|"real"|"integer"
---@field lanes integer?
---@field count integer?
---@field has_default boolean?
---@field default number?

local extras = {}

--- All that have been declared, on both sides.
---@type Extra[]
extras.list = {}

---@param name any
---@param side string
---@param prefix string?
---@return string
local function full_name(name, side, prefix)
  if type(name) ~= "string" or not match(name, "^[A-Za-z_][A-Za-z0-9_]*$") then
    fail("an extra's name is a string of letters, digits and _")
  end
  name = prefix and prefix .. "_" .. (match(name, "^" .. side .. "_(.+)") or name) or name
  for _, pattern in ipairs(RESERVED) do
    if match(name, pattern) then
      fail("the name '%s' is reserved", name)
    end
  end
  if #name > host.longest_name then
    fail("the name '%s' has over %d letters", name, host.longest_name)
  end
  return name
end

--- Functions that declare the same thing share it.
---@param extra Extra
---@return integer number
local function declare(extra)
  for number, other in ipairs(extras.list) do
    if other.name == extra.name then
      for _, key in ipairs({ "kind", "lanes", "count", "default" }) do
        if other[key] ~= extra[key] then
          fail(
            "the extra '%s' is declared in two ways: rename one with FUNCTION:PREFIX",
            extra.name
          )
        end
      end
      return number
    end
  end
  if #extras.list == host.most_extras then
    fail("a problem's functions have over %d extras", host.most_extras)
  end
  extras.list[#extras.list + 1] = extra
  return #extras.list
end

---@param name string
---@param kind "real"|"integer"
---@param default any
---@return table
local function scalar(name, kind, default)
  local is_finite = type(default) == "number" and default - default == 0
  local fits = is_finite and default % 1 == 0 and math.abs(default + 0.0) <= LARGEST_INTEGER
  if default ~= nil and not (kind == "real" and is_finite or fits) then
    fail(
      "the default of '%s' must be a %s",
      name,
      kind == "real" and "finite number" or "32-bit integer"
    )
  end
  local number =
    declare({ name = name, kind = kind, has_default = default ~= nil, default = default })
  return steps.record({ op = "scalar", kind = kind, extra = number })
end

---@param name string
---@param lanes integer
---@param size any
---@return table
local function array(name, lanes, size)
  local count = type(size) == "number" and math.tointeger(size) or 0
  if size ~= nil and count < 1 then
    fail("the size of '%s' must be a plain whole number above 0, or be left out", name)
  elseif count > LARGEST_COUNT then
    fail("'%s' would have %d elements, and the limit is 2^44", name, count)
  end
  local number = declare({ name = name, kind = "buffer", lanes = lanes, count = count })
  local function read(_, index)
    if steps.kind(index) ~= "integer" then
      fail("an index of '%s' is %s: to_integer(x) rounds down", name, scalars.describe(index))
    end
    local function part(lane)
      return steps.record({ op = "read", kind = "real", extra = number, number = lane }, index)
    end
    return lanes == 2 and values.complex(part(0), part(1)) or part(0)
  end
  local handle = setmetatable({}, {
    __name = "array",
    __index = read,
    __newindex = function() fail("the array '%s' is read-only", name) end,
    __len = function() return size and count or fail("'%s' was declared with no size", name) end,
  })
  scalars.descriptions[handle] = "an array"
  return handle
end

--- The table that a function knows as `extra`.
---@param side string
---@param prefix string?
---@return table<string, function>
function extras.declarations(side, prefix)
  local function named(make, kind)
    return function(name, detail) return make(full_name(name, side, prefix), kind, detail) end
  end
  return {
    real = named(scalar, "real"),
    integer = named(scalar, "integer"),
    real_array = named(array, 1),
    complex_array = named(array, 2),
  }
end

return extras
