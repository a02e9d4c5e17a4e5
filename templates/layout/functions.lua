--- Load and store functions, as a step on the way between memory and the transform. They were
--- traced before the templates began: this only tells each one where its point lies.
local Complex = require("complex")
local ir = require("ir")
local window = require("window")

--- A point, by the transform's own indices.
---@class Whereabouts
---@field index Value[]
---@field laps integer[]? how often each axis has wrapped round
---@field batch Value[]
---@field batch_extents Value[]

---@class Chain
---@field side Side
---@field links TracedFunction[]
---@field windows Window[]
local Chain = {}
Chain.__index = Chain

local functions = {}

---@param problem Problem
---@param side Side
---@return Chain
function functions.chain(problem, side)
  local self = { side = side, links = ir.functions(side), windows = problem[side].windows }
  return setmetatable(self, Chain)
end

--- What it gives for a point that the side does not store is for the caller to drop.
---@param value Complex
---@param where Whereabouts
---@return Complex
function Chain:apply(value, where)
  local stored = {}
  for axis, kept in ipairs(self.windows) do
    stored[axis] = window.place(kept, where.index[axis])
    stored[axis] = stored[axis] + (where.laps and where.laps[axis] * kept.length or 0)
  end
  local re, im = value.re, value.im
  for number, link in ipairs(self.links) do
    local index = {}
    for axis, shift in ipairs(link.shifts) do
      local unshifted = where.index[axis]
      index[axis] = shift == 0 and unshifted or (unshifted + shift) % self.windows[axis].length
    end
    local position = link.sees_stored and stored or index
    re, im = ir.apply_function(
      self.side,
      number,
      re,
      im,
      index,
      position,
      where.batch,
      where.batch_extents
    )
  end
  return Complex.new(re, im)
end

return functions
