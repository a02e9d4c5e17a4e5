--- Partial sums: an array in the workspace with the output's axes, and a dimension for the parts
--- that are still to be added. It holds what the store functions give, in the arithmetic's type.
local list = require("list")

local partial = {}

--- The complex points that it takes.
---@param memory Memory
---@param parts Batch
---@return Value
function partial.points(memory, parts)
  local output = memory.staging.problem.output
  local elements = list.volume(memory:kept_batch()) * parts.extent
  for _, stored in ipairs(output.stored) do
    elements = elements * stored
  end
  return output.is_complex and elements or (elements + 1) // 2
end

--- The element for a stored place along each axis.
---@param memory Memory
---@param parts Batch
---@param at Point has the part, and the batch's other indices
---@param places Value[]
---@return Value
function partial.index(memory, parts, at, places)
  local index = 0 ---@type Value
  for _, dimension in ipairs(list.join(memory:kept_batch(), { parts })) do
    index = index * dimension.extent + at[dimension]
  end
  for number, stored in ipairs(memory.staging.problem.output.stored) do
    index = index * stored + places[number]
  end
  return memory.first_partial * (memory.staging.problem.output.is_complex and 1 or 2) + index
end

--- The fields of an Array that say how it is stored.
---@param memory Memory
---@return table
function partial.storage(memory)
  local problem = memory.staging.problem
  return { plane = "workspace", type = problem.arithmetic, is_complex = problem.output.is_complex }
end

return partial
