--- Short-time transforms: overlapping frames, as places in the signal.
local ir = require("ir")

---@class Frames
---@field signal integer|false its samples, unless the launch gives them
---@field longest_signal integer the most that a launch may give
---@field hop integer
---@field lead integer the samples of padding before the signal
---@field padding "none"|"zeros"|"reflect"

local frames = {}

---@param self Frames
---@return Value
function frames.signal(self) return self.signal or ir.argument("signal", 1, self.longest_signal) end

--- The sample at a place in a frame, and whether there is one.
---@param self Frames
---@param frame Value
---@param place Value
---@param may_be_outside boolean whether the frame may be one that does not exist
---@return Value
---@return Truth
function frames.sample(self, frame, place, may_be_outside)
  local sample, count = frame * self.hop + place - self.lead, frames.signal(self)
  if self.padding == "reflect" then
    local distance = ir.select(ir.less(sample, 0), -sample, sample)
    return ir.minimum(distance, 2 * (count - 1) - distance), true
  elseif self.padding == "none" and not may_be_outside then
    return sample, true
  end
  -- Two samples that are moved as a pair must have the same condition.
  local unit = count % 2 == 0 and self.lead % 2 == 0 and 2 or 1
  local unit_index, first = (sample + self.lead) // unit, self.lead // unit
  return sample, ir.both(ir.less(first - 1, unit_index), ir.less(unit_index, first + count // unit))
end

return frames
