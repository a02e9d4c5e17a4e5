--- Runs a problem's load and store functions, and returns what they compute as lists of steps.
local extras = require("extras")
local host = require("host")
local library = require("library")
local scalars = require("scalars")
local source = require("source")
local steps = require("steps")
local values = require("values")

local fail = steps.fail

---@class SideRequest
---@field name "in"|"out"
---@field memory_is_complex boolean
---@field transform_is_complex boolean
---@field stored integer[]
---@field lengths integer[]
---@field batch_rank integer
---@field sources { name: string, prefix: string?, rows: integer[], text: string }[]

--- One function of a side. It has either `apply` or `moves`.
---@class Link
---@field number integer
---@field name string
---@field sees_stored boolean
---@field apply function?
---@field moves integer[]? how far it moves values along each axis
---@field shifts integer[]? from the transform's own index to the one that it sees

--- What `shift` has returned, and the rule behind each.
---@type table<any, function>
local shift_rules = {}

---@param from table
---@param into table?
---@return table
local function copy(from, into)
  into = into or {}
  for key, value in pairs(from) do
    into[key] = value
  end
  return into
end

--- Makes a table refuse the keys that it lacks.
---@param members table
---@param complaint string
---@return table
local function strict(members, complaint)
  return setmetatable(members, {
    __index = function(_, key)
      local is_plain = type(key) == "string" or type(key) == "number"
      fail(complaint, is_plain and key or scalars.describe(key))
    end,
  })
end

-- The rest of the string and table libraries can work without end where no hook sees it.
getmetatable("").__index = { format = string.format, len = string.len, sub = string.sub }

---@param extents integer[]
---@return integer
local function product(extents)
  local result = 1
  for _, extent in ipairs(extents) do
    result = result * extent
  end
  return result
end

---@param side SideRequest
---@param shape integer[]
---@param rows integer
---@param prefix string?
---@return table
local function globals_for(side, shape, rows, prefix)
  local size = rows * product(shape)
  if size // rows ~= product(shape) then
    fail("its rows hold too many points")
  end
  local globals = {
    side = side.name,
    shape = copy(shape),
    size = size,
    lengths = copy(side.lengths),
    extra = strict(extras.declarations(side.name, prefix), "there is no extra.%s"),
    math = strict(copy(library), "there is no math.%s"),
    is_complex = values.is_complex,
    shift = function(rule)
      local map = {}
      shift_rules[map] = type(rule) == "function" and rule
        or fail("shift takes function(length, axis)")
      return map
    end,
    assert = assert,
    error = error,
    ipairs = ipairs,
  }
  return strict(
    copy(library, copy(source.markers, globals)),
    "there is no '%s' in a load or store function"
  )
end

--- Runs a function's file, which declares its extras and returns the function itself.
---@param side SideRequest
---@param number integer
---@param sees_stored boolean
---@return Link
local function open(side, number, sees_stored)
  local file = side.sources[number]
  local shape = sees_stored and side.stored or side.lengths
  local globals = globals_for(side, shape, product(file.rows), file.prefix)
  local chunk = source.compile(file.text, globals)
  host.start_clock()
  local result = chunk()
  local link = { number = number, name = file.name, sees_stored = sees_stored }
  if type(result) == "function" then
    link.apply = result
    return link
  elseif not shift_rules[result] then
    fail("the file must end with `return function(x, at) ... end`, or `return shift(...)`")
  end
  link.moves = {}
  for axis, length in ipairs(side.lengths) do
    local move = shift_rules[result](length, axis)
    local whole = type(move) == "number" and math.tointeger(move)
    link.moves[axis] = (whole or fail("the shift of axis %d is not a plain whole number", axis))
      % length
  end
  return link
end

---@param op string
---@param first integer
---@param last integer
---@param kind Kind?
---@return table
local function inputs(op, first, last, kind)
  local list = {}
  for number = first, last do
    list[number] = steps.record({ op = op, kind = kind or "integer", number = number - 1 })
  end
  return list
end

---@param indices table
---@param extents table
---@return any
local function flat(indices, extents)
  local place = indices[1]
  for number = 2, #indices do
    place = place * extents[number] + indices[number]
  end
  return place
end

--- The row of its arrays that a transform takes, or nil if they have only one.
---@param rows integer[] their extents, along the last of the batch's dimensions
---@param batch table
---@return any
local function row_of(rows, batch)
  local row
  for number, extent in ipairs(rows) do
    if extent > 1 then
      local index = batch[#batch - #rows + number] % extent
      row = row and row * extent + index or index
    end
  end
  return row
end

--- The second argument of a function.
---@param side SideRequest
---@param link Link
---@return table
local function point_for(side, link)
  local at = {
    index = inputs("index", 1, #side.lengths),
    position = inputs("position", 1, #side.lengths),
    batch = inputs("batch", 1, side.batch_rank),
    batch_shape = inputs("extent", 2, side.batch_rank),
  }
  local shape = link.sees_stored and side.stored or side.lengths
  local row = row_of(side.sources[link.number].rows, at.batch)
  at.place = flat(at.position, shape)
  at.place = row and row * product(shape) + at.place or at.place
  at.transform = at.batch[1]
  for dim = 2, side.batch_rank do
    local step = { op = "nest", kind = "integer" }
    at.transform = steps.record(step, at.transform, at.batch_shape[dim], at.batch[dim])
  end
  strict(at.batch_shape, "there is no at.batch_shape[%s]: it has the inner extents, from 2 on")
  return strict(at, "there is no at.%s")
end

---@param side SideRequest
---@param link Link
---@param is_complex boolean
---@return table trace
---@return boolean is_complex
local function trace(side, link, is_complex)
  local parts = inputs("value", 1, 2, "real")
  local value = is_complex and values.complex(parts[1], parts[2]) or parts[1]
  host.start_clock()
  local result = link.apply(value, point_for(side, link))
  if not values.is_complex(result) and not steps.kind(result) then
    fail("the function returns %s, not a number", scalars.describe(result))
  end
  local list, re, im = steps.list(values.parts(result))
  return copy(link, { steps = list, re = re, im = im }), values.is_complex(result)
end

---@param side SideRequest
---@param is_complex boolean what the last function yields
---@param was_real boolean whether any value on the way was
local function check_yield(side, is_complex, was_real)
  if side.name == "in" and is_complex and not side.transform_is_complex then
    fail(
      "it yields a complex value, but the transform takes reals: return x.re, or use c2c in-real"
    )
  elseif side.name == "out" and not is_complex and side.memory_is_complex then
    fail("it yields a real, but the output is complex: add out-real, or return complex(x, 0)")
  elseif side.name == "out" and is_complex and was_real and not side.memory_is_complex then
    fail("it makes a complex value of a real, but the output is real: return x.re")
  end
end

--- Gives each link its shifts, and returns those of the whole side.
---@param side SideRequest
---@param links Link[]
---@return integer[]
local function add_up_shifts(side, links)
  local shifts, is_load = {}, side.name == "in"
  for axis = 1, #side.lengths do
    shifts[axis] = 0
  end
  for distance = 1, #links do
    local link = links[is_load and #links + 1 - distance or distance]
    link.shifts = copy(shifts)
    for axis, move in ipairs(link.moves or {}) do
      shifts[axis] = (shifts[axis] + (is_load and -move or move)) % side.lengths[axis]
    end
  end
  return shifts
end

--- Files are run from memory inwards, since what lies between a function and memory sets its shape.
---@param side SideRequest
---@param side_number integer
---@return table
local function chain(side, side_number)
  local links, sees_stored, is_load = {}, true, side.name == "in"
  for distance = 1, #side.sources do
    local number = is_load and distance or #side.sources + 1 - distance
    host.enter(side_number, number)
    links[number] = open(side, number, sees_stored)
    sees_stored = sees_stored and not links[number].moves
  end
  local shifts, traces = add_up_shifts(side, links), {}
  local is_complex = side[is_load and "memory_is_complex" or "transform_is_complex"]
  local was_real = not is_complex
  for _, link in ipairs(links) do
    if link.apply then
      host.enter(side_number, link.number)
      traces[#traces + 1], is_complex = trace(side, link, is_complex)
      was_real = was_real or not is_complex
    end
  end
  check_yield(side, is_complex, was_real)
  return { shifts = shifts, traces = traces }
end

---@param sides SideRequest[]
---@return table
return function(sides)
  local load_chain = chain(sides[1], 1)
  return { load_chain, chain(sides[2], 2), extras = extras.list }
end
