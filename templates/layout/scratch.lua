--- The scratch: the array between passes. The schedule says where it lies, and how large it is.
local Staging = require("staging")
local list = require("list")

local scratch = {}

--- Dense strides, with the dimensions in the order that they have in the output.
---@param memory Memory
---@param region Region
---@return Spacing
local function dense_spacing(memory, region)
  local outer = memory:spacing(memory.staging.problem.output).sizes
  ---@type (Axis|Batch)[]
  local dimensions = list.reversed(list.join(memory.batch, memory.staging.axes))
  local strides, sizes = {}, {}
  local stride, size = 1, 1.0 ---@type Value, number
  local in_order = list.sorted(dimensions, function(dimension) return outer[dimension] end)
  for _, dimension in ipairs(in_order) do
    local extent = region.extents[dimension.number] or dimension.extent
    strides[dimension], sizes[dimension] = stride, size
    stride, size = stride * extent, size * (math.tointeger(extent) or 1024)
  end
  return { strides = strides, sizes = sizes }
end

--- The array while the data is in `state`. What is known to be zero or unwanted is not in it.
---@param memory Memory
---@param region Region
---@param state State
---@param first Value the workspace's first complex point that is free for it
---@param cache "keep"|"coherent"|nil
---@return Array
function scratch.array(memory, region, state, first, cache)
  local fields, spacing
  if region.home then
    local home = memory.staging.problem[region.home]
    fields, spacing = memory:storage(home), memory:spacing(home)
  else
    first = (first + region.offset * list.volume(memory.batch)) * (region.is_complex and 1 or 2)
    fields = { plane = "workspace", type = memory.staging.problem.arithmetic }
    fields.is_complex, fields.first = region.is_complex, function() return first end
    spacing = dense_spacing(memory, region)
  end
  fields.cache = cache
  local function position(axis, at)
    local side = Staging.side_of(state, axis)
    local inside = not side or select(2, axis:stored(at, side))
    if side and not region.is_slotted[axis.number] then
      return axis:index(at, side), inside
    end
    local sum = 0
    for _, each in ipairs(state.digits) do
      sum = sum + (each.axis == axis and at[each] * each.factor.slot or 0)
    end
    return sum, inside
  end
  local function side_of(axis)
    return not region.is_slotted[axis.number] and Staging.side_of(state, axis) or nil
  end
  return memory:array(fields, spacing, position, side_of)
end

return scratch
