--- The three shapes of a kernel: one pass alone, passes joined in a cluster, and passes joined
--- through the L2 cache.
---
--- Joined passes share some of their counters. One value of those is a *group*: data that the
--- passes take from start to end with no need of any other group's.
local Staging = require("staging")
local digit = require("digit")
local ir = require("ir")
local lines = require("lines")
local list = require("list")
local numbers = require("numbers")

---@class Kernel
---@field tiles Tile[]
---@field groups Counter[] the counters that all the passes share, which the tiles do not list
---@field spec KernelSpec
---@field exchange Exchange
---@field is_backward boolean whether it takes its groups from the last to the first
---@field parts Batch? counts the runs of a sum, or else its terms
---@field has_partials boolean whether it leaves those to be added up

--- Each function builds the body of a kernel, and returns its number of blocks.
local join = {}

--- The group, or in a single pass the tile, that a kernel takes at a turn.
---@param kernel Kernel
---@param turn Value
---@param count Value of the turns
---@return Value
local function taken_at(kernel, turn, count)
  return kernel.is_backward and ir.within(count - 1 - turn, 0, count - 1) or turn
end

--- Has the first pass prefetch the tile of a later turn while it computes. Memory is then busy even
--- if all of a multiprocessor's few blocks are computing, and that turn's loads arrive sooner.
---@param kernel Kernel
---@param later Value
---@param count Value of the turns
---@param tile_at fun(turn: Value): fun(line: Value): Point
local function look_ahead(kernel, later, count, tile_at)
  local first = kernel.tiles[1]
  if kernel.spec.ahead > 0 and ir.can_prefetch then
    function first.on_loaded()
      first:prefetch(tile_at(ir.minimum(later, count - 1)), ir.less(later, count))
    end
  end
end

---@param kernel Kernel
---@return Value
function join.launch(kernel)
  local tile = kernel.tiles[1]
  local blocks = numbers.ceiling(list.volume(tile.counters), tile.line.extent)
  local function tile_at(turn)
    return lines.tile({}, tile.counters, taken_at(kernel, turn, blocks), tile.line.extent)
  end
  local block = ir.block(blocks)
  look_ahead(kernel, block + kernel.spec.ahead, blocks, tile_at)
  tile:store(tile:run(tile_at(block), kernel.exchange))
  return blocks
end

--- Marks as not live the points that the array between two passes would not hold.
---@generic T: Request
---@param requests T[]
---@param array Array
---@return T[]
local function only_stored(requests, array)
  return list.map(requests, function(request)
    local _, inside = array.address(request.at)
    local live = ir.both(ir.both(request.at.exists, request.live), inside)
    return { at = request.at, live = live, value = request.value }
  end)
end

--- Whether a pass is handed every point of its lines, so that a block knows how many to expect.
---@param tile Tile
---@return boolean
local function gets_all(tile)
  local state = tile.pass.states[1]
  return list.all(state.digits, function(each)
    local side = Staging.side_of(state, each.axis)
    local has_twins = each.axis:has_mirrors() and (side == "output" or tile.twinned ~= nil)
    return not side or (each.axis:is_whole(side) and not has_twins)
  end)
end

--- The function by which a block says that it is ready for its tile of a pass.
---@param tile Tile
---@param rank Value
---@return fun()
local function readiness(tile, rank)
  return function()
    if gets_all(tile) then
      local size, total = tile.line.extent, list.volume(tile.counters)
      local present = ir.minimum((rank + 1) * size, total) - ir.minimum(rank * size, total)
      ir.expect(present * (list.volume(tile:local_digits(tile.pass.states[1].digits)) // size))
    end
    ir.cluster_arrive()
  end
end

--- The fetch of a pass from the slots of the pass before, anywhere in the cluster.
---@param tile Tile
---@param slots Slot[]
---@param exchange Exchange
---@return Fetch
local function handed_over(tile, slots, exchange)
  local addressed = list.map(only_stored(slots, tile.source), function(slot)
    local number = lines.number(slot.at, tile.counters)
    local at = digit.with(slot.at, tile.line, number % tile.line.extent)
    slot.at = digit.with(at, "owner", number // tile.line.extent)
    return slot
  end)
  local digits = tile:local_digits(tile.pass.states[1].digits)
  local fetch = exchange:within_cluster(addressed, digits, gets_all(tile))
  return function(requests) return fetch(only_stored(requests, tile.source)) end
end

--- A cluster takes a group, and each of its blocks a tile of every pass.
---@param kernel Kernel
---@return Value
function join.cluster(kernel)
  local tiles, size = kernel.tiles, kernel.spec.cluster
  ir.cluster(size)
  local groups = list.volume(kernel.groups)
  local block = ir.block(groups * size)
  local function tile_at(turn, tile)
    local origin = lines.locate({}, kernel.groups, taken_at(kernel, turn, groups))
    return lines.tile(origin, tile.counters, block % size, tile.line.extent, true)
  end
  local later = block // size + numbers.ceiling(kernel.spec.ahead, size)
  look_ahead(kernel, later, groups, function(turn) return tile_at(turn, tiles[1]) end)
  local slots
  for index, tile in ipairs(tiles) do
    local fetch = slots and handed_over(tile, slots, kernel.exchange)
    local release = index < #tiles and readiness(tiles[index + 1], block % size) or nil
    slots = tile:run(tile_at(block // size, tile), kernel.exchange, fetch, release)
  end
  tiles[#tiles]:store(slots)
  return groups * size
end

--- The workspace's counters: the tickets have the first cache line to themselves.
local FIRST_GROUP_COUNTER = 32

--- The bytes of counters that open the workspace, in whole cache lines.
---@param each integer the counters of one transform
---@param batch Batch[]
---@return Value
function join.counter_bytes(each, batch)
  local count = each > 0 and FIRST_GROUP_COUNTER + each * list.volume(batch) or 0
  return numbers.ceiling(count, 32) * 128
end

--- Each block draws a ticket, which picks its pass and tile. Consecutive tickets cover one slice of
--- a group for each pass. Each pass trails the one before by a group and `lag` tickets more, so
--- that its input is usually ready and still in the cache. A block waits only for lower tickets,
--- whose blocks have started, so none can deadlock.
---@param kernel Kernel
---@return Value
function join.l2(kernel)
  local tiles, counters = kernel.tiles, ir.counters()
  local counts = list.map(tiles, function(tile) return tile.pass.spec.tiles end)
  local slices, round, trail = kernel.spec.slices, kernel.spec.round, kernel.spec.trail
  local groups = list.volume(kernel.groups)
  local blocks = (groups * slices + trail * (#tiles - 1)) * round
  local ticket, first = ir.ticket(counters, 0, blocks), 0

  for index, tile in ipairs(tiles) do
    local share = tile.pass.spec.share
    local slice, place = ticket // round - trail * (index - 1), ticket % round - first
    local in_share = ir.both(ir.less(-1, place), ir.less(place, share))
    local in_batch = ir.both(ir.less(-1, slice), ir.less(slice, groups * slices))
    local group, number = slice // slices, slice % slices * share + place
    ir.comment("Pass " .. index)
    ir.begin_if(ir.both(ir.both(in_share, in_batch), ir.less(number, counts[index])))
    group = ir.within(group, 0, groups - 1)
    number = ir.within(number, 0, counts[index] - 1)
    local done = FIRST_GROUP_COUNTER + group * (#tiles - 1) + index - 1
    if index > 1 then
      ir.await(counters, done - 1, counts[index - 1])
    end
    local origin = lines.locate({}, kernel.groups, taken_at(kernel, group, groups))
    kernel.exchange.is_in_use = false
    local locate = lines.tile(origin, tile.counters, number, tile.line.extent)
    tile:store(tile:run(locate, kernel.exchange))
    if index < #tiles then
      ir.signal(counters, done)
    end
    ir.end_region()
    first = first + share
  end
  return blocks
end

return join
