--- A device function's values, in its caller's registers. Thread t holds the elements t,
--- t + threads, t + 2 threads and so on. Most first and last stages want just those. The others go
--- through an exchange.
local Complex = require("complex")
local digit = require("digit")
local ir = require("ir")
local list = require("list")
local numbers = require("numbers")

---@class Registers
---@field digits Digit[] of an element's row-major index, least significant first
---@field used integer the values of the first digit that hold data; any other is padding
---@field is_read_once boolean whether no element is requested twice
---@field threads integer
---@field buffer Buffer
---@field exchange Exchange
local Registers = {}
Registers.__index = Registers

---@param digits Digit[]
---@param threads integer
---@param exchange Exchange
---@return Registers
function Registers.new(digits, threads, exchange)
  return setmetatable({
    digits = digits,
    used = digits[1].extent,
    is_read_once = false,
    threads = threads,
    buffer = ir.registers(numbers.ceiling(list.volume(digits), threads) --[[@as integer]]),
    exchange = exchange,
  }, Registers)
end

--- Which of the thread's registers holds the element, or nil if another thread may hold it.
---@param request Request
---@return integer?
function Registers:place(request)
  local distance = request.live and digit.compose(request.at, self.digits) - ir.thread() or 0
  if math.type(distance) == "integer" and distance % self.threads == 0 then
    return distance // self.threads --[[@as integer]]
  end
  return nil
end

--- The elements that a thread holds, in order. Each point has its register as its `place`.
---@return Request[]
function Registers:held()
  local held, count = {}, list.volume(self.digits)
  for first = 0, count - 1, self.threads do
    local index = first + ir.thread()
    local at = digit.spread({ place = #held }, self.digits, ir.minimum(index, count - 1))
    local live = ir.both(ir.less(index, count), ir.less(at[self.digits[1]], self.used))
    held[#held + 1] = { at = at, live = live }
  end
  return held
end

---@param element Request one of those that `held` gives
---@param value Complex
function Registers:set(element, value)
  ir.store(self.buffer, element.at.place, element.live, value.re, value.im)
end

--- Decides which requests skip the exchange: all, if each is for one of the thread's own registers.
--- Otherwise, if `may_mix`, those for a register of its own that every thread makes.
---@param requests Request[]
---@param may_mix boolean
---@return table<Request, integer?> places of those that skip it
---@return Request[] traded the other requests
---@return Request[] held the elements in the other registers
function Registers:sort(requests, may_mix)
  local are_all_own = list.all(requests, function(request) return self:place(request) end)
  local places, is_taken = {}, {}
  for _, request in ipairs(requests) do
    local place = self:place(request)
    if place and (are_all_own or (may_mix and request.live == true)) then
      places[request], is_taken[place] = place, true
    end
  end
  local traded = list.filter(requests, function(request) return not places[request] end)
  local held = list.filter(self:held(), function(each) return not is_taken[each.at.place] end)
  return places, traded, held
end

---@param requests Request[]
---@return Complex[]
function Registers:load(requests)
  local places, traded, held = self:sort(requests, self.is_read_once)
  local values = {} ---@type table<Request, Complex>
  if #traded > 0 then
    local slots = list.map(held, function(each)
      local value = Complex.new(ir.load(self.buffer, each.at.place, each.live))
      return { at = each.at, live = each.live, value = value }
    end)
    for number, value in ipairs(self.exchange:within_block(slots, self.digits)(traded)) do
      values[traded[number]] = value
    end
  end
  return list.map(
    requests,
    function(request)
      return values[request] or Complex.new(ir.load(self.buffer, places[request], request.live))
    end
  )
end

---@param slots Slot[]
function Registers:store(slots)
  local places, traded, held = self:sort(slots, true)
  for _, slot in ipairs(slots) do
    if places[slot] then
      ir.store(self.buffer, places[slot], slot.live, slot.value.re, slot.value.im)
    end
  end
  if #traded > 0 then
    local values = self.exchange:within_block(traded --[[@as Slot[] ]], self.digits)(held)
    for number, each in ipairs(held) do
      self:set(each, values[number])
    end
  end
end

return Registers
