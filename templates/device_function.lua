--- The entry for a device function: one pass, from its caller's registers to the same registers.
---
--- A real transform lies there as it does in place in memory. Each row has n/2 + 1 complex
--- elements, its *columns*, and a column holds one frequency or two samples.
local Complex = require("complex")
local Exchange = require("exchange")
local Registers = require("registers")
local Staging = require("staging")
local Tile = require("tile")
local digit = require("digit")
local ir = require("ir")
local list = require("list")

--- What a Tile needs of an Array, but for the rank.
---@class RegisterAccess
---@field load fun(self: any, requests: Request[]): Complex[]
---@field store fun(self: any, slots: Slot[])

--- The half spectrum of a real transform.
---@param registers Registers
---@param axis Axis the real one
---@return RegisterAccess
local function spectrum(registers, axis)
  local function by_column(slot)
    local frequency, counts = axis:index(slot.at, axis.spectrum_side)
    local at = digit.with(slot.at, registers.digits[1], frequency)
    return { at = at, live = ir.both(slot.live, counts), value = slot.value }
  end
  local real_digit = axis.real_digit
  registers.is_read_once = not axis.is_folded
    and real_digit ~= nil
    and real_digit.factor.method == "real"
  return {
    load = function(_, requests) return registers:load(list.map(requests, by_column)) end,
    store = function(_, slots) registers:store(list.map(slots, by_column)) end,
  }
end

--- A request or a slot for one sample, at its column.
---@class Sample: Slot
---@field parity Value 0 for the column's first, and 1 for its second

--- Whole columns from the samples, or nil if a thread may have just one of a column's two.
---@param samples Sample[]
---@param registers Registers
---@param length integer
---@return Slot[]?
local function as_columns(samples, registers, length)
  local columns, number = {}, 1
  while samples[number] do
    local even, odd = samples[number], samples[number + 1]
    local is_last = 2 * even.at[registers.digits[1]] + 1 == length
    local is_pair = odd
      and odd.parity == 1
      and odd.live == even.live
      and digit.compose(odd.at, registers.digits) == digit.compose(even.at, registers.digits)
    if even.parity ~= 0 or not (is_last or is_pair) then
      return nil
    end
    local value = Complex.new(even.value.re, is_last and 0 or odd.value.re)
    columns[#columns + 1] = { at = even.at, live = even.live, value = value }
    number = number + (is_last and 1 or 2)
  end
  return columns
end

--- Stores the even samples through one exchange, and the odd ones through another.
---@param samples Sample[]
---@param registers Registers
---@param length integer
local function store_by_parity(samples, registers, length)
  local held, parts = registers:held(), {}
  for parity = 0, 1 do
    local slots = list.map(samples, function(sample)
      local live = ir.both(sample.live, ir.equal(sample.parity, parity))
      return { at = sample.at, live = live, value = Complex.new(sample.value.re, 0) }
    end)
    local requests = list.map(held, function(each)
      local exists = ir.less(2 * each.at[registers.digits[1]] + parity, length)
      return { at = each.at, live = ir.both(each.live, exists) }
    end)
    parts[parity] = registers.exchange:within_block(slots, registers.digits)(requests)
  end
  for number, each in ipairs(held) do
    registers:set(each, Complex.new(parts[0][number].re, parts[1][number].re))
  end
end

--- The samples of a real transform.
---@param registers Registers
---@param axis Axis the real one
---@param side Side
---@return RegisterAccess
local function signal(registers, axis, side)
  local function by_column(slot)
    local index = axis:index(slot.at, side)
    local at = digit.with(slot.at, registers.digits[1], index // 2)
    return { at = at, live = slot.live, value = slot.value, parity = index % 2 }
  end
  registers.used = (axis.length + 1) // 2
  return {
    load = function(_, requests)
      local samples = list.map(requests, by_column)
      return list.map(registers:load(samples), function(pair, number)
        local is_first = ir.equal(samples[number].parity, 0)
        return Complex.new(ir.select(is_first, pair.re, pair.im), 0)
      end)
    end,
    store = function(_, slots)
      local samples = list.map(slots, by_column)
      local columns = as_columns(samples, registers, axis.length)
      if columns then
        registers:store(columns)
      else
        store_by_parity(samples, registers, axis.length)
      end
    end,
  }
end

--- The input or the output, as a Tile loads and stores it.
---@param staging Staging
---@param side Side
---@param threads integer
---@param exchange Exchange
---@return Array
local function array_of(staging, side, threads, exchange)
  local last = staging.axes[#staging.axes]
  local is_real = staging.problem.axes[last.number].form ~= "complex"
  local digits, strides, stride = {}, {}, 1
  for _, axis in ipairs(list.reversed(staging.axes)) do
    local has_columns = is_real and axis == last
    local own = has_columns and { { extent = axis.length // 2 + 1 } } or axis:digits_of(side)
    digits, strides[axis], stride = list.join(digits, own), stride, stride * axis.length
  end
  local registers = Registers.new(digits, threads, exchange)
  local access = registers ---@type Registers|RegisterAccess
  if is_real and side == last.spectrum_side then
    access = spectrum(registers, last)
  elseif is_real then
    access = signal(registers, last, side)
  end
  local array = {
    load = function(_, requests) return access:load(requests) end,
    store = function(_, slots) access:store(slots) end,
    rank = function(along) return strides[along.axis] * along.ranks[side] end,
  }
  return array --[[@as Array]]
end

---@param problem Problem
---@param schedule Schedule
---@return string chunk
---@return string workspace
return function(problem, schedule)
  local staging = Staging.new(problem, schedule)
  local pass, kernel = staging.kernels[1][1], schedule.kernels[1]
  local threads, exchange = kernel.threads, Exchange.new(kernel.exchange)
  -- Other threads may still be reading what an earlier call left there.
  exchange.is_in_use = true
  if not ir.has_fast_literals then
    pass.spec.twiddles = "computed"
  end
  ir.begin_kernel({ threads = threads })
  local source = array_of(staging, "input", threads, exchange)
  local sink = array_of(staging, "output", threads, exchange)
  local tile = Tile.new(pass, threads, source, sink, {})
  tile:store(tile:run(function() return { exists = true } end, exchange))
  ir.end_kernel(1)
  return "1", "0"
end
