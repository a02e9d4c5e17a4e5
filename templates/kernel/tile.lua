--- A pass: one block takes a tile of lines through a chain of stages, with exchanges between them.
local Complex = require("complex")
local Staging = require("staging")
local digit = require("digit")
local ir = require("ir")
local list = require("list")
local numbers = require("numbers")

--- A pass as one kernel runs it.
---@class Tile
---@field pass Pass
---@field threads integer
---@field source Array what it loads from, or in a cluster the array that gives the same order
---@field sink Array
---@field counters Counter[] closest in memory first
---@field line Digit counts the tile's lines
---@field twinned Axis? one along which it leaves out the lines that repeat their twins
---@field on_loaded fun()? called once the block's loads have arrived
local Tile = {}
Tile.__index = Tile

local CACHE_LINE_BYTES = 128

---@param pass Pass
---@param threads integer
---@param source Array
---@param sink Array
---@param counters Counter[]
---@return Tile
function Tile.new(pass, threads, source, sink, counters)
  local self = { pass = pass, threads = threads, source = source, sink = sink, counters = counters }
  self.line = { extent = pass.spec.lines }
  return setmetatable(self, Tile)
end

--- The digits that tell the points of a tile apart.
---@param digits Digit[]
---@return Digit[]
function Tile:local_digits(digits)
  return list.join(list.without(digits, self.pass.line_digits), { self.line })
end

---@param digits Digit[]
---@param array Array
---@return Digit[]
function Tile:in_order_of(digits, array)
  return list.sorted(digits, function(each)
    if each ~= self.line then
      return array.rank(each)
    end
    -- The tile's lines lie as far apart as the values of their first counter.
    local closest = self.counters[1]
    return closest and array.rank(closest.leader) or math.huge
  end)
end

--- The order in which threads count through a stage's items. Neighbouring threads must load
--- neighbouring elements in the first stage, and store them in the last. In between, the digits
--- still to be transformed keep the order of the load, which suits the exchanges. A convolution
--- is two such passes, with the filter's spectrum as the end of one and the start of the other.
---@param index integer
---@return Digit[]
function Tile:thread_order(index)
  local stages, filter_stage = self.pass.stages, self.pass.filter_stage
  local digits = self:local_digits(Staging.work_digits(stages[index], self.pass.states[index]))
  if index == 1 then
    return self:in_order_of(digits, self.source)
  end
  local source, sink, last = self.source, self.sink, #stages
  if filter_stage and index <= filter_stage then
    sink, last = assert(self.pass.spectrum), filter_stage
  elseif filter_stage then
    source = assert(self.pass.spectrum)
  end
  local waiting = {}
  for later = index + 1, last do
    local stage = stages[later]
    waiting = list.join(waiting, stage.transforms or list.without(stage.takes, stage.extra))
  end
  waiting = self:in_order_of(list.common(digits, waiting), source)
  -- The order is the sink's, but the waiting digits fill their places in the source's order.
  local order, taken = self:in_order_of(digits, sink), 0
  for place, each in ipairs(order) do
    if list.has(waiting, each) then
      taken = taken + 1
      order[place] = waiting[taken]
    end
  end
  return order
end

--- Deals every stage its items. Threads that are left over repeat the last, and are not live.
---@param locate fun(line: Value): Point
function Tile:deal(locate)
  for index, stage in ipairs(self.pass.stages) do
    local order = self:thread_order(index)
    local total = list.volume(order)
    stage.items, stage.twiddles = {}, self.pass.spec.twiddles
    for item = 1, numbers.ceiling(total, self.threads) do
      local number = ir.thread() + (item - 1) * self.threads
      local work = digit.spread({}, order, ir.minimum(number, total - 1))
      local at = setmetatable(work, { __index = locate(work[self.line]) })
      if self.twinned then
        at.exists = ir.both(at.exists, self.twinned:is_original(at))
      end
      at.is_dealt = ir.less(number, total)
      stage.items[item] = { at = at, live = at.is_dealt }
    end
  end
end

--- A thread that is left over may as well read what the last does, and need no branch around that.
---@param request Request
---@return Request
local function even_if_spare(request)
  return request.live == request.at.is_dealt and { at = request.at, live = true } or request
end

--- Runs the stages, and returns what the threads then hold.
---@param locate fun(line: Value): Point
---@param exchange Exchange
---@param fetch Fetch? where the values come from, unless from the source
---@param on_last_fetch fun()? called once the tile's shared memory is no longer needed
---@return Slot[]
function Tile:run(locate, exchange, fetch, on_last_fetch)
  local stages, slots = self.pass.stages, {}
  self:deal(locate)
  fetch = fetch or function(requests) return self.source:load(requests) end
  for index, stage in ipairs(stages) do
    if index > 1 then
      fetch = exchange:within_block(slots, self:local_digits(self.pass.states[index].digits))
    end
    slots = stage.run(function(requests)
      ir.comment(index == 1 and "Load" or "Exchange")
      local values = fetch(index > 1 and list.map(requests, even_if_spare) or requests)
      if index == math.min(2, #stages) and self.on_loaded then
        self.on_loaded()
      end
      if index == #stages and on_last_fetch then
        on_last_fetch()
      end
      ir.comment(("Stage %d: %s"):format(index, stage.title))
      return values
    end)
  end
  return slots
end

--- Asks for another block's tile to be brought into L2, by one point of each cache line.
---@param locate fun(line: Value): Point
---@param exists Truth whether there is such a block
function Tile:prefetch(locate, exists)
  -- A method that spans passes picks a tile's points out of a longer digit, as only it knows how.
  if #list.common(self.pass.stages[1].extra, self.pass.line_digits) > 0 then
    return
  end
  local order = self:in_order_of(self:local_digits(self.pass.states[1].digits), self.source)
  local step, total = CACHE_LINE_BYTES // self.source:element_bytes(), list.volume(order)
  local requests = {}
  for first = 0, total - 1, step * self.threads do
    local number = first + step * ir.thread()
    local work = digit.spread({}, order, ir.minimum(number, total - 1))
    local at = setmetatable(work, { __index = locate(work[self.line]) })
    requests[#requests + 1] = { at = at, live = ir.both(exists, ir.less(number, total)) }
  end
  ir.comment("Prefetch a later block's tile")
  self.source:prefetch(requests)
end

--- The points that `run` would give. It transforms zeros, so it leaves no code.
---@param locate fun(line: Value): Point
---@return Request[]
function Tile:rehearse(locate)
  local function zeros(requests)
    return list.map(requests, function() return Complex.zero end)
  end
  self:deal(locate)
  local all = list.map(self.pass.stages, function(stage) return stage.run(zeros) end)
  return all[#all]
end

---@param slots Slot[]
function Tile:store(slots)
  ir.comment("Store")
  self.sink:store(slots)
end

return Tile
