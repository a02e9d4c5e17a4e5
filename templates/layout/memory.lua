--- The input and the output of a problem, and the batch that they share, as one kernel sees them.
local Array = require("array")
local Complex = require("complex")
local filter = require("filter")
local frames = require("frames")
local ir = require("ir")
local list = require("list")
local window = require("window")

--- A batch dimension, or the segments of an axis that runs by overlap-save.
---@class Batch
---@field extent Value

--- How an array is laid out along each axis and each batch dimension.
---@class Spacing
---@field strides table<Axis|Batch, Value>
---@field sizes table<Axis|Batch, number> a guess at the strides' sizes, for ordering
---@field blocks Blocks[]? by the axis's number

---@class Memory
---@field staging Staging
---@field given Batch[] the problem's batch dimensions
---@field segments table<Axis, Batch?> overlap-save's
---@field batch Batch[] both together
---@field most_items integer
---@field cache "keep"|"stream"
---@field first_partial Value the workspace's complex point where partial sums start
local Memory = {}
Memory.__index = Memory

local LONGEST_STRIDE = 1 << 48
--- Spectra with more points than this would not stay in L2 until they are next used.
local LONGEST_CACHED = 1 << 20
local LARGEST_COUNT = (1 << 31) - 1

---@param staging Staging
---@param most_items integer
---@param cache "keep"|"stream"
---@return Memory
function Memory.new(staging, most_items, cache)
  local self =
    { staging = staging, given = {}, segments = {}, most_items = most_items, cache = cache }
  for number = 1, #staging.problem.batch do
    local extent = number == 1 and ir.argument("count", 1, most_items)
      or staging.problem.batch[number]
      or ir.argument("batch" .. number - 1, 1, LARGEST_COUNT)
    self.given[number] = { extent = extent }
  end
  self.batch = self.given
  for _, axis in ipairs(staging.axes) do
    local segments = staging.problem.axes[axis.number].segments
    if segments > 1 then
      self.segments[axis] = { extent = segments }
      self.batch = list.join(self.batch, { self.segments[axis] })
    end
  end
  return setmetatable(self, Memory)
end

--- The last batch dimension, which counts a signal's frames or a sum's terms.
---@return Batch
function Memory:summed() return self.given[#self.given] end

---@return Batch[]
function Memory:kept_batch() return list.slice(self.given, 1, #self.given - 1) end

--- Frames and overlap-save's segments move along an axis, so they add nothing to an address.
---@param layout Layout
---@return Spacing
function Memory:spacing(layout)
  local problem = self.staging.problem
  local framed = layout.lacks_last_batch and self:summed()
  local dimensions = list.join(self.given, self.staging.axes)
  local given = list.join(layout.batch_strides, layout.strides)
  local strides, sizes, guess = {}, {}, 1.0
  for place = #dimensions, 1, -1 do
    local dimension, inner, stride = dimensions[place], dimensions[place + 1], given[place]
    if stride then
      strides[dimension] = stride
    elseif layout.has_strides then
      local name = layout.stride_names[place]
      strides[dimension] = ir.argument(name, -LONGEST_STRIDE, LONGEST_STRIDE)
    elseif inner == framed then
      strides[dimension] = frames.signal(problem.frames)
    else
      strides[dimension] = strides[inner] * inner.extent
    end
    -- An unknown stride is taken to be row-major, and a broadcast dimension comes last.
    local size = guess
    if stride and dimension ~= framed then
      size = math.abs(stride)
    end
    sizes[dimension] = size == 0 and math.huge or size
    local length = problem.shape[place - #self.given] or 1024
    guess = (size == 0 and guess or size) * length
  end
  for axis, segment in pairs(self.segments) do
    strides[segment], sizes[segment] = 0, sizes[axis] * axis.length
  end
  return { strides = strides, sizes = sizes, blocks = layout.blocks }
end

--- An array in which `position` places a point along each axis.
---@param fields table those of an Array, but for the address and the rank
---@param spacing Spacing
---@param position fun(axis: Axis, at: Point): Value, Truth, ...
---@param side_of fun(axis: Axis): Side? the order of an axis's digits, unless it is the scratch's
---@return Array
function Memory:array(fields, spacing, position, side_of)
  local strides, sizes = spacing.strides, spacing.sizes
  function fields.address(at)
    local index, inside = fields.first and fields.first(at) or 0, true ---@type Value, Truth
    for _, dimension in ipairs(self.batch) do
      index = index + (at[dimension] or 0) * strides[dimension]
    end
    for _, axis in ipairs(self.staging.axes) do
      local place, stored = position(axis, at)
      local blocks = spacing.blocks and spacing.blocks[axis.number]
      if blocks and blocks.size > 0 then
        index, place = index + place // blocks.size * blocks.stride, place % blocks.size
      end
      index, inside = index + place * strides[axis], ir.both(inside, stored)
    end
    return index, inside
  end
  function fields.rank(dimension)
    local axis, ranks = dimension.axis, dimension.ranks
    return axis and sizes[axis] * (ranks[side_of(axis)] or ranks.scratch) or sizes[dimension]
  end
  fields.cache = fields.cache or self.cache
  return Array.new(fields)
end

--- The fields that describe how a side is stored.
---@param layout Layout
---@return table
function Memory:storage(layout)
  local problem = self.staging.problem
  return {
    plane = layout.name,
    type = layout.type,
    is_complex = layout.is_complex,
    planar = problem.planar,
    pairs = layout.aligned and not layout.is_complex,
  }
end

--- A point's indices in the whole batch, which may take several rounds of launches.
---@param at Point
---@return Value[]
function Memory:batch_indices(at)
  local first = ir.argument("first", 0, LARGEST_COUNT - self.most_items)
  return list.map(
    self.given,
    function(each, number) return at[each] + (number == 1 and first or 0) end
  )
end

--- A point along one axis of a transform's input or output.
---@param axis Axis
---@param at Point
---@param side Side
---@return Value place among those stored
---@return Truth inside
---@return Value index before padding, cutting and shifts
function Memory:stored_place(axis, at, side)
  local problem, place, inside = self.staging.problem, axis:stored(at, side)
  local index, exists, stored = axis:index(at, side), true, true ---@type Value, Truth, Truth
  if problem.filter then
    local segment = self.segments[axis]
    index, exists = filter.index(problem, axis.number, side, place, segment and at[segment] or 0)
    place, stored = window.place(problem[side].windows[axis.number], index)
  elseif at.laps and side == "input" then
    place, stored = require("wrap").place(problem.input, axis, at, place)
  end
  return place, ir.both(ir.both(inside, exists), stored), index
end

--- The same, but on a signal the place is a sample's.
---@param axis Axis
---@param at Point
---@param side Side
---@return Value place
---@return Truth inside
---@return Value index
function Memory:locate(axis, at, side)
  local problem, place, inside, index = self.staging.problem, self:stored_place(axis, at, side)
  if not problem[side].is_signal then
    return place, inside, index
  end
  local sample, exists = frames.sample(problem.frames, at[self:summed()], place, problem.overlaps)
  return sample, ir.both(inside, exists), index
end

--- The change that a side's functions make to a value. Padding stays zero.
---@param side Side
---@return fun(value: Complex, request: Request): Complex
function Memory:functions(side)
  local chain = self.staging.functions[side]
  return function(value, request)
    if not chain then
      return value
    end
    local at, inside = request.at, true ---@type Point, Truth
    local index = list.map(self.staging.axes, function(axis)
      local find = side == "input" and self.locate or self.stored_place
      local _, stored, unpadded = find(self, axis, at, side)
      inside = ir.both(inside, stored)
      return unpadded
    end)
    if not ir.both(inside, request.live) then
      return Complex.zero
    end
    local changed = chain:apply(value, {
      index = index,
      laps = at.laps,
      batch = self:batch_indices(at),
      batch_extents = list.map(self.given, function(each) return each.extent end),
    })
    return side == "input" and Complex.select(inside, changed, Complex.zero) or changed
  end
end

--- The input or the output. Every stage transforms forward, so an inverse conjugates both, and a
--- convolution its output.
---@param side Side
---@return Array
function Memory:side(side)
  local problem, apply = self.staging.problem, self:functions(side)
  local fields = self:storage(problem[side])
  function fields.decode(value, request)
    value = apply(value, request)
    return problem.inverse and value:conjugate() or value
  end
  function fields.encode(value, request)
    value = problem.yields_real and Complex.new(value.re, 0) or value
    value = (problem.inverse or problem.filter) and value:conjugate() or value
    return apply(value:scaled(ir.scale()), request)
  end
  local array = self:array(
    fields,
    self:spacing(problem[side]),
    function(axis, at) return self:locate(axis, at, side) end,
    function() return side end
  )
  local wraps = problem.wraps and side == "input"
  return wraps and require("wrap").around(array, problem.input, self.staging.axes) or array
end

--- The output of a sum, which takes its totals as they are.
---@param places Value[]? along each axis, for a point that has only the batch's indices
---@return Array
function Memory:totals(places)
  local output = self.staging.problem.output
  local fields = self:storage(output)
  fields.cache = "keep"
  return self:array(fields, self:spacing(output), function(axis, at)
    if places then
      return places[axis.number], true
    end
    return self:locate(axis, at, "output")
  end, function() return "output" end)
end

--- The spectra of a convolution's filters, which lie as a plain transform leaves them.
---@return Array
function Memory:spectrum()
  local problem = self.staging.problem
  local strides, sizes, extents, volume, channels = {}, {}, {}, 1, assert(problem.filter).channels
  for _, axis in ipairs(list.reversed(self.staging.axes)) do
    local is_halved = problem.axes[axis.number].form ~= "complex"
    strides[axis], sizes[axis] = volume, volume
    extents[axis] = is_halved and axis.length // 2 + 1 or axis.length
    volume = volume * extents[axis]
  end
  for _, dimension in ipairs(self.batch) do
    strides[dimension], sizes[dimension] = 0, math.huge
  end
  local fields = { plane = "spectrum", type = problem.arithmetic, is_complex = true }
  fields.extra_count = channels * volume
  fields.cache = channels * volume > LONGEST_CACHED and self.cache or "keep"
  function fields.first(at)
    local channel = 0 ---@type Value
    for number, index in ipairs(self:batch_indices(at)) do
      channel = (channel * (self.given[number].extent % channels) + index) % channels
    end
    return channel * volume
  end
  return self:array(fields, { strides = strides, sizes = sizes }, function(axis, at)
    -- Where Bluestein's padding takes a frequency past the length, its mirror is negative.
    local index = axis:index(at, "middle")
    return ir.minimum(index, extents[axis] - 1), ir.less(-1, index)
  end, function() return "middle" end)
end

return Memory
