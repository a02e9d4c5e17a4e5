--- Arrays in device memory: the only place that knows addresses, planes and stored types.
local Complex = require("complex")
local ir = require("ir")
local list = require("list")

---@class Array
---@field plane string "in", "out" or "workspace", or the name of an extra
---@field extra_count integer? an extra's elements
---@field type string
---@field is_complex boolean
---@field planar boolean
---@field pairs boolean whether two neighbouring reals may move as one access
---@field cache "keep"|"stream"|"coherent"
---@field address fun(at: Point): Value, Truth the element, and whether the point is stored at all
---@field rank fun(dimension: Digit|Batch): number the rough distance along a dimension
---@field decode fun(value: Complex, request: Request): Complex
---@field encode fun(value: Complex, request: Request): Complex
local Array = {}
Array.__index = Array

--- One load or store. It answers one request, or two if it moves a pair of reals.
---@class Access
---@field index Value
---@field live Truth
---@field first integer
---@field is_pair boolean

--- The types that pack a complex sample into a byte, and how that byte is loaded.
local PACKED = { i4 = "i8", u4 = "u8" }

--- The two parts of a packed sample. The real one is the byte's high half, and so has its sign.
---@param byte Value
---@param is_signed boolean
---@return Value re
---@return Value im
local function unpacked(byte, is_signed)
  local high = ir.floor(byte * 0.0625)
  -- A signed low half counts from the nearest multiple of 16, and not from the one below.
  local base = is_signed and ir.floor(byte * 0.0625 + 0.5) or high
  return high, byte - base * 16
end

---@param value Complex
---@return Complex
local function unchanged(value) return value end

---@param fields table
---@return Array
function Array.new(fields)
  fields.decode, fields.encode = fields.decode or unchanged, fields.encode or unchanged
  return setmetatable(fields, Array)
end

--- All addresses come before the first access, so that accesses under one condition stay together.
---@param requests Request[]
---@return Access[]
function Array:accesses(requests)
  local accesses = {}
  for number, request in ipairs(requests) do
    local index, inside = self.address(request.at)
    local live, last =
      ir.both(ir.both(request.at.exists, request.live), inside), accesses[#accesses]
    local follows = self.pairs and last and not last.is_pair and last.live == live
    if follows and index - last.index == 1 and last.index % 2 == 0 then
      last.index, last.is_pair = last.index // 2, true
    else
      accesses[#accesses + 1] = { index = index, live = live, first = number, is_pair = false }
    end
  end
  return accesses
end

---@param access Access
---@param suffix string
---@return Buffer
function Array:buffer(access, suffix)
  if self.extra_count then
    return ir.extra(self.plane, self.type, 2, self.extra_count)
  elseif PACKED[self.type] then
    return ir.plane(self.plane, PACKED[self.type], 1, false)
  end
  local two = access.is_pair or (self.is_complex and not self.planar)
  return ir.plane(self.plane .. suffix, self.type, two and 2 or 1, access.is_pair)
end

---@param requests Request[]
---@return Complex[]
function Array:load(requests)
  local values = {}
  for _, access in ipairs(self:accesses(requests)) do
    local re, im = ir.load(self:buffer(access, ""), access.index, access.live, self.cache)
    if access.is_pair then
      values[access.first + 1], im = Complex.new(im, 0), 0
    elseif PACKED[self.type] then
      re, im = unpacked(re, self.type == "i4")
    elseif self.is_complex and self.planar then
      im = ir.load(self:buffer(access, "_imag"), access.index, access.live, self.cache)
    end
    values[access.first] = Complex.new(re, im or 0)
  end
  return list.map(values, function(value, index) return self.decode(value, requests[index]) end)
end

---@return integer
function Array:element_bytes()
  local bits = assert(math.tointeger(tonumber(self.type:match("%d+"))))
  return math.max(1, bits * (self.is_complex and not self.planar and 2 or 1) // 8)
end

--- Asks for the cache lines that hold these points, which a later block will load.
---@param requests Request[]
function Array:prefetch(requests)
  for _, access in ipairs(self:accesses(requests)) do
    ir.prefetch(self:buffer(access, ""), access.index, access.live)
    if self.is_complex and self.planar then
      ir.prefetch(self:buffer(access, "_imag"), access.index, access.live)
    end
  end
end

---@param slots Slot[]
function Array:store(slots)
  local values = list.map(slots, function(slot) return self.encode(slot.value, slot) end)
  for _, access in ipairs(self:accesses(slots)) do
    local value, index, live = values[access.first], access.index, access.live
    local second = access.is_pair and values[access.first + 1].re or value.im
    ir.store(self:buffer(access, ""), index, live, value.re, second, self.cache)
    if self.is_complex and self.planar then
      ir.store(self:buffer(access, "_imag"), index, live, value.im, 0, self.cache)
    end
  end
end

return Array
