--- Bluestein's two tables: the chirp, and the spectrum of its conjugate. The host computes short
--- ones. Long ones would take it minutes and swell the bundle, so set-up kernels fill those.
local Complex = require("complex")
local digit = require("digit")
local ir = require("ir")
local list = require("list")
local numbers = require("numbers")
local twiddle = require("twiddle")

local chirp = {}

local LONGEST_ON_HOST = 1 << 16

--- A set-up kernel that runs `body` for each index below `count`.
---@param count integer
---@param body fun(index: Value, live: Truth)
local function for_each(count, body)
  local threads = math.min(64, ir.most_threads)
  local blocks = numbers.ceiling(count, threads)
  ir.begin_kernel({ threads = threads, is_setup = true })
  local index = ir.block(blocks) * threads + ir.thread()
  body(ir.minimum(index, count - 1), ir.less(index, count))
  ir.end_kernel(blocks)
end

--- j^2 modulo m, taking j a few bits at a time so that 32 bits suffice wherever they can.
---@param j Value
---@param m integer
---@return Value
local function square_modulo(j, m)
  local bits = math.ceil(math.log(m, 2))
  local step = bits < 30 and 30 - bits or bits
  local square = 0
  for shift = (bits - 1) // step * step, 0, -step do
    square = (square * (1 << step) + j * (j // (1 << shift) % (1 << step))) % m
  end
  return square
end

--- Fills both tables. The transform is in place, a launch for each digit.
---@param n integer
---@param convolution Convolution
---@param chirps fun(): Buffer
---@param spectrum fun(): Buffer
---@param outputs integer
local function fill(n, convolution, chirps, spectrum, outputs)
  local length = convolution.length
  for_each(n, function(j, live)
    local value = twiddle.roots(2 * n)(square_modulo(j, 2 * n))
    ir.store(chirps(), j, live, value.re, value.im)
  end)

  local function sequence(request)
    local j = digit.compose(request.at, convolution.time)
    local distance = ir.select(ir.less(j, outputs), j, length - j)
    local value = Complex.new(ir.load(chirps(), distance, ir.less(distance, n)))
    return value:conjugate():scaled(1 / length)
  end
  local function stored(request)
    local place = digit.compose(request.at, convolution.spectrum)
    return Complex.new(ir.load(spectrum(), place, request.live))
  end
  for index, stage in ipairs(convolution:forward()) do
    local others = list.without(convolution.spectrum, stage.takes)
    for_each(list.volume(others), function(work, live)
      stage.items, stage.twiddles =
        { { at = digit.spread({}, others, work), live = live } }, "table"
      local slots = stage.run(
        function(requests) return list.map(requests, index == 1 and sequence or stored) end
      )
      for _, slot in ipairs(slots) do
        local place = digit.compose(slot.at, convolution.spectrum)
        ir.store(spectrum(), place, live, slot.value.re, slot.value.im)
      end
    end)
  end
end

--- The functions that read the two tables. Call it outside any kernel.
---@param n integer
---@param convolution Convolution
---@param outputs integer how many results are wanted
---@return fun(j: Value, live: Truth): Complex chirp
---@return fun(at: Point): Complex spectrum
function chirp.tables(n, convolution, outputs)
  local length = convolution.length
  if length <= LONGEST_ON_HOST then
    local function conjugate_exponent(j)
      local distance = j < outputs and j or length - j
      return distance < n and -distance * distance or nil
    end
    local chirp_at = twiddle.table(2 * n, n, function(j) return j * j end)
    return chirp_at, convolution:spectrum_of(2 * n, conjugate_exponent)
  end

  local radices = list.map(convolution.digits, function(each) return each.extent end)
  local half = outputs < n and "_half_" or "_"
  local function chirps() return ir.filled_table("chirp", tostring(n), n) end
  local function spectrum()
    return ir.filled_table("spectrum", n .. half .. table.concat(radices, "x"), length)
  end
  fill(n, convolution, chirps, spectrum, outputs)
  return function(j, live) return Complex.new(ir.load(chirps(), j, live)) end, function(at)
    return Complex.new(ir.load(spectrum(), digit.compose(at, convolution.spectrum)))
  end
end

return chirp
