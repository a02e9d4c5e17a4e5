--- Exchanges: the threads of a block, or of a cluster, trade values through shared memory.
local Complex = require("complex")
local digit = require("digit")
local ir = require("ir")
local list = require("list")

---@alias ExchangeKind "whole"|"split"|"quarter"

---@class Exchange
---@field is_split boolean the real parts go first and then the imaginary, in half the space
---@field is_quartered boolean each of those also goes in two halves
---@field is_in_use boolean whether a thread may still be reading
local Exchange = {}
Exchange.__index = Exchange

---@param kind ExchangeKind
---@return Exchange
function Exchange.new(kind)
  local self = { is_split = kind ~= "whole", is_quartered = kind == "quarter", is_in_use = false }
  return setmetatable(self, Exchange)
end

--- The coordinates of up to three accesses, from which `ir.tile` estimates bank conflicts.
---@param requests Request[]
---@param digits Digit[]
---@return Value[][]
local function samples(requests, digits)
  local live = list.filter(requests, function(request) return request.live end)
  local picks = #live > 2 and { live[1], live[2], live[#live // 2 + 1] } or live
  return list.map(picks, function(request)
    return list.map(digits, function(each) return request.at[each] end)
  end)
end

--- Lays the tile out, and returns its buffer and the addresses of the writes and of the reads.
---@param slots Request[]
---@param requests Request[]
---@param digits Digit[]
---@param is_remote boolean
---@return Buffer
---@return Value[]
---@return Value[]
function Exchange:arrange(slots, requests, digits, is_remote)
  digits = list.filter(digits, function(each) return each.extent > 1 end)
  local extents = list.map(digits, function(each) return each.extent end)
  local lanes = self.is_split and 1 or 2
  local buffer, strides =
    ir.tile(lanes, extents, samples(slots, digits), samples(requests, digits), is_remote)
  local function address(request)
    local sum = 0
    for index, each in ipairs(digits) do
      sum = sum + request.at[each] * strides[index]
    end
    return sum
  end
  return buffer, list.map(slots, address), list.map(requests, address)
end

--- The digit along which to halve a tile. It is best if the reads' halves are known here, since
--- each value is then read once.
---@param requests Request[]
---@param digits Digit[]
---@return Digit
local function halving_digit(requests, digits)
  local even = list.filter(digits, function(each) return each.extent % 2 == 0 end)
  local known = list.filter(even, function(each)
    return list.all(
      requests,
      function(request) return type(ir.less(request.at[each], each.extent // 2)) == "boolean" end
    )
  end)
  return assert(known[1] or even[#even], "the tile has no digit of even extent")
end

--- Folds the upper half of a tile onto the lower. Returns the digits that it then has, and the
--- function that moves points there, which marks as `is_lower` those that came from the lower half.
---@param digits Digit[]
---@param along Digit
---@return Digit[]
---@return fun(request: Request): Request
local function folded(digits, along)
  local half = { extent = along.extent // 2 }
  local function move(request)
    local index = request.at[along]
    local at = digit.with(request.at, half, index % half.extent)
    return { at = digit.with(at, "is_lower", ir.less(index, half.extent)), live = request.live }
  end
  return list.map(digits, function(each) return each == along and half or each end), move
end

--- Whether a point takes part in a turn, which has the lower half, the upper, or with nil both.
---@param request Request
---@param is_lower boolean?
---@return Truth
local function in_turn(request, is_lower)
  if is_lower == nil then
    return request.live
  end
  if is_lower then
    return ir.both(request.live, request.at.is_lower)
  end
  return ir.both(request.live, ir.negation(request.at.is_lower))
end

--- The fetch that finds values in the `slots` of a block's threads.
---@param slots Slot[]
---@param all_digits Digit[] all that tell the tile's points apart
---@return Fetch
function Exchange:within_block(slots, all_digits)
  return function(requests)
    local digits, writers, readers = all_digits, slots, requests ---@type Digit[], Request[]
    if self.is_quartered then
      local move
      digits, move = folded(digits, halving_digit(requests, digits))
      writers, readers = list.map(slots, move), list.map(requests, move)
    end
    local buffer, writes, reads = self:arrange(writers, readers, digits, false)
    local function turn(first, second, is_lower)
      if self.is_in_use then
        ir.barrier()
      end
      for index, slot in ipairs(slots) do
        local live = in_turn(writers[index], is_lower)
        ir.store(buffer, writes[index], live, slot.value[first], slot.value[second])
      end
      ir.barrier()
      self.is_in_use = true
      return list.map(readers, function(reader, index)
        local live = in_turn(reader, is_lower)
        return { ir.load(buffer, reads[index], live) }
      end)
    end
    local function trade(first, second)
      if not self.is_quartered then
        return turn(first, second)
      end
      local lower, upper = turn(first, second, true), turn(first, second, false)
      return list.map(
        readers,
        function(reader, index)
          return { ir.select(reader.at.is_lower, lower[index][1], upper[index][1]) }
        end
      )
    end
    local is_real = list.all(slots, function(slot) return slot.value.im == 0 end)
    local parts = trade("re", "im")
    local imaginary = self.is_split and not is_real and trade("im", "re") or {}
    return list.map(parts, function(part, index)
      if is_real then
        return Complex.new(part[1], 0)
      end
      return Complex.new(part[1], self.is_split and imaginary[index][1] or part[2])
    end)
  end
end

--- The fetch that finds values in the `slots` of a whole cluster. Each slot's point names its
--- `owner`, and every block has already called `ir.cluster_arrive` to say that its tile is free.
---@param slots Slot[]
---@param digits Digit[]
---@param is_expected boolean whether each block has also told `ir.expect` what it will get
---@return Fetch
function Exchange:within_cluster(slots, digits, is_expected)
  return function(requests)
    local buffer, writes, reads = self:arrange(slots, requests, digits, true)
    ir.cluster_wait()
    for index, slot in ipairs(slots) do
      local value = slot.value
      ir.send(buffer, writes[index], slot.live, value.re, value.im, slot.at.owner, is_expected)
    end
    if is_expected then
      ir.receive()
    else
      ir.cluster_arrive()
      ir.cluster_wait()
    end
    self.is_in_use = true
    return list.map(
      requests,
      function(request, index) return Complex.new(ir.load(buffer, reads[index], request.live)) end
    )
  end
end

return Exchange
