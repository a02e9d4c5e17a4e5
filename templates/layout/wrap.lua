--- A load that adds several inputs into one point. With the word `wrap`, what is stored past the
--- end of an axis goes round to its start, as in a polyphase filter bank.
local digit = require("digit")
local ir = require("ir")
local list = require("list")
local numbers = require("numbers")

local wrap = {}

--- Where a point lies on its lap of an axis, and whether the axis is stored that far.
---@param layout Layout
---@param axis Axis
---@param at Point
---@param place Value on the first lap
---@return Value
---@return Truth
function wrap.place(layout, axis, at, place)
  local further = place + at.laps[axis.number] * axis.length
  return further, ir.less(further, layout.stored[axis.number])
end

--- Makes the array's load give the sum of each point over all the laps, the first lap first.
---@param array Array
---@param layout Layout
---@param axes Axis[]
---@return Array
function wrap.around(array, layout, axes)
  local counts = list.map(
    axes,
    function(axis) return { extent = numbers.ceiling(layout.stored[axis.number], axis.length) } end
  )
  local load_once = array.load
  function array.load(self, requests)
    local sums
    for number = 0, list.volume(counts) - 1 do
      local spread = digit.spread({}, counts, number)
      local laps = list.map(counts, function(count) return spread[count] end)
      local function on_lap(request)
        return { at = digit.with(request.at, "laps", laps), live = request.live }
      end
      local values = load_once(self, list.map(requests, on_lap))
      sums = sums and list.map(sums, function(sum, index) return sum + values[index] end) or values
    end
    return sums
  end
  return array
end

return wrap
