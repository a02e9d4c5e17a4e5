--- Compiling a user's text. Lua turns every comparison into a boolean, and takes any table for
--- true, so `if x == 0` would quietly take one branch for all points. The text is therefore
--- rewritten, on the same lines, so that comparisons and tests of truth go through metamethods:
--- `a < b` becomes `a |_LESS| b`, and `c then` becomes `c |_TEST then`. No operator binds between
--- `|` and `<`. Likewise `a ^ b` becomes `a ^_POWER^ b`, since on plain numbers Lua would call
--- the C library, whose result varies with the platform.
local scalars = require("scalars")
local steps = require("steps")
local values = require("values")

local fail, operators = steps.fail, steps.operators
local find, match, sub = string.find, string.match, string.sub

local source = {}

--- The globals that the rewritten text needs.
---@type table<string, table>
source.markers = {}

--- What `a | marker` does, by marker, and what the result of that, or of `_POWER ^ b`, does with
--- its other operand.
---@type table<table, fun(value: any): any>, table<table, fun(value: any): any>
local after, before = {}, setmetatable({}, { __mode = "k" })

---@param a any
---@param b any
---@return any
function operators.__bor(a, b)
  if after[b] then
    return after[b](a)
  elseif before[a] then
    return before[a](b)
  end
  return scalars.either(a, b)
end

---@param value any
---@return any
local function test(value)
  if steps.is_traced(value) and steps.kind(value) == "condition" then
    fail(
      "only the device knows this condition: write where(condition, a, b) for `if`, "
        .. "and & | ~ for `and`, `or` and `not`"
    )
  end
  return value
end

local Marker = { __bor = operators.__bor }

---@param a any
---@param b any
---@return any
function operators.__pow(a, b)
  if rawequal(a, source.markers._TEST) then
    return test(b)
  elseif rawequal(a, source.markers._POWER) then
    local pending = setmetatable({}, Marker)
    before[pending] = function(base) return values.power(base, b) end
    return pending
  end
  return before[b](a)
end

Marker.__pow = operators.__pow
source.markers._POWER = setmetatable({}, Marker)

---@param name string
---@param action fun(value: any): any
local function add_marker(name, action)
  source.markers[name] = setmetatable({}, Marker)
  after[source.markers[name]] = action
end

add_marker("_TEST", test)

--- What each word or sign becomes.
local replacements = {
  ["then"] = " |_TEST then",
  ["and"] = " |_TEST and",
  ["or"] = " |_TEST or",
  ["not"] = "not _TEST^ ",
  ["^"] = " ^_POWER^ ",
}

---@param sign string
---@param name string
---@param compare fun(a: any, b: any): any
local function add_comparison(sign, name, compare)
  replacements[sign] = " |" .. name .. "| "
  add_marker(name, function(a)
    local pending = setmetatable({}, Marker)
    before[pending] = function(b) return compare(a, b) end
    return pending
  end)
end

---@param a any
---@param b any
---@return any
local function less(a, b)
  if values.is_value(a) or values.is_value(b) then
    return scalars.less(a, b)
  end
  return a < b
end

---@param a any
---@param b any
---@return any
local function at_most(a, b)
  if values.is_value(a) or values.is_value(b) then
    return scalars.at_most(a, b)
  end
  return a <= b
end

add_comparison("<", "_LESS", less)
add_comparison("<=", "_AT_MOST", at_most)
add_comparison(">", "_MORE", function(a, b) return less(b, a) end)
add_comparison(">=", "_AT_LEAST", function(a, b) return at_most(b, a) end)
add_comparison("==", "_EQUAL", values.equal)
add_comparison("~=", "_UNEQUAL", function(a, b) return scalars.negation(values.equal(a, b)) end)

-- A condition may turn out to be known, and must still take & | and ~.
debug.setmetatable(true, {
  __band = operators.__band,
  __bor = operators.__bor,
  __bxor = operators.__bxor,
  __bnot = operators.__bnot,
})

local TOKENS = {
  "^%-%-[^\r\n]*",
  "^[%w_]+",
  "^<%s*const%s*>",
  "^<%s*close%s*>",
  "^[<>=~]=",
  "^<<",
  "^>>",
  "^[%s(),.]+",
  "^.",
}

--- Where the token that starts at `at` ends. The text has compiled, so its strings do end.
---@param text string
---@param at integer
---@return integer
local function token_end(text, at)
  local level, opened = match(text, "^%[(=*)%[()", sub(text, at, at + 1) == "--" and at + 2 or at)
  local quote = match(text, "^[\"']", at)
  if level then
    return (select(2, find(text, "]" .. level .. "]", opened, true)))
  elseif quote then
    at = find(text, "[\\" .. quote .. "]", at + 1)
    while sub(text, at, at) ~= quote do
      at = find(text, "[\\" .. quote .. "]", at + 2)
    end
    return at
  end
  for _, pattern in ipairs(TOKENS) do
    local _, last = find(text, pattern, at)
    if last then
      return last
    end
  end
  return at
end

---@param text string
---@return string
local function rewrite(text)
  local pieces, at, is_in_while = {}, 1, false
  while at <= #text do
    local last = token_end(text, at)
    local token = sub(text, at, last)
    if token == "until" then
      -- Nothing marks the end of its condition.
      local line = 1
      for place = 1, at do
        line = line + (sub(text, place, place) == "\n" and 1 or 0)
      end
      fail("user:%d: a function cannot use `repeat`: write `while` or `for`", line)
    end
    pieces[#pieces + 1] = token == "do" and is_in_while and " |_TEST do"
      or replacements[token]
      or token
    is_in_while = token == "while" or (is_in_while and token ~= "do")
    at = last + 1
  end
  return table.concat(pieces)
end

---@param text string
---@param globals table
---@return function
local function compile(text, globals)
  local chunk, message = load(text, "=user", "t", globals)
  return chunk or error(message, 0)
end

---@param text string
---@param globals table
---@return function
function source.compile(text, globals)
  text = match(text, "^\239\187\191(.*)") or text
  compile(text, globals)
  return compile(rewrite(text), globals)
end

return source
