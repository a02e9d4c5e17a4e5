---@meta ir
--- The `ir` module, through which templates build kernels. This file only declares it: the code is
--- in gen/lua/, and gen/ir/operations.h gives the meaning of each node.
---
--- Every function simplifies. Equal values are one node, and so are equal under `==`; a value that
--- is known comes back as a plain Lua integer or boolean; what no store needs is dropped. Except
--- where it says otherwise, a function needs a kernel to be under way.

--- An integer or a real that is known only on the device. It belongs to one kernel, and if it was
--- made in a region, to that region. `//` and `%` take integers: a dividend that is not
--- negative wherever the result is used, and a divisor that is always positive.
---@class Node
---@operator add(Value): Value
---@operator sub(Value): Value
---@operator mul(Value): Value
---@operator idiv(Value): Value
---@operator mod(Value): Value
---@operator unm: Value

--- A truth that is known only on the device. Lua's own `if`, `and` and `not` take it for true.
---@class Condition

---@class Variable

--- An array that the current kernel reaches.
---@class Buffer

---@alias Value Node|number
---@alias Truth Condition|boolean

--- How long data is worth caching. What another block of the launch stored needs "coherent".
---@alias Cache "keep"|"stream"|"coherent"

---@class KernelOptions
---@field threads integer
---@field resident integer? the blocks that should fit on a multiprocessor at once
---@field is_setup boolean? whether it runs just once, to fill tables

---@class ir
---@field most_threads integer the device's limit on a block
---@field largest_twiddle_table integer a stage that needs more entries multiplies two tables
---@field has_fast_literals boolean whether a table written in the source is as fast as a buffer
---@field can_prefetch boolean whether the target has `ir.prefetch`
---@field has_wide_integers boolean whether the target computes in 64 bits what passes 32
local ir = {}

-- Kernels

--- Begins a kernel. Kernels are launched in the order that they are made.
---@param options KernelOptions
function ir.begin_kernel(options) end

--- Ends the kernel. Both values may depend only on `ir.argument`s.
---@param blocks Value
---@param clear Value? the bytes at the workspace's start to zero before each launch
function ir.end_kernel(blocks, clear) end

--- One more than the kernels that have ended. It needs none to be under way.
---@return integer
function ir.kernel_number() end

--- Gathers every `size` consecutive blocks into a cluster.
---@param size integer
function ir.cluster(size) end

--- One line for the reader of the source.
---@param words string
function ir.comment(words) end

-- Inputs

--- The thread's index in its block.
---@return Value
function ir.thread() end

--- The block's index in the grid.
---@param blocks Value how many there are
---@return Value
function ir.block(blocks) end

--- An integer that each launch gives, by its name in the manifest's formulas.
---@param name string
---@param low integer
---@param high integer
---@return Value
function ir.argument(name, low, high) end

--- The launch's scale, times the problem's norm.
---@return Value
function ir.scale() end

--- An integer's text as a manifest's formula. It may depend only on `ir.argument`s.
---@param value Value
---@return string
function ir.formula(value) end

-- Values

---@param a Value an integer
---@param b Value an integer
---@return Value
function ir.minimum(a, b) end

--- A real, rounded down to a whole real.
---@param value Value
---@return Value
function ir.floor(value) end

--- The lesser of `value` and `most`, with the caller's promise that it is not below `least`.
---@param value Value
---@param least integer
---@param most Value
---@return Value
function ir.within(value, least, most) end

--- The same value, with the caller's promise that it lies between the two bounds. It costs nothing.
---@param value Value
---@param low integer
---@param high integer
---@return Value
function ir.assume(value, low, high) end

---@param a Value an integer
---@param b Value an integer
---@return Truth
function ir.less(a, b) end

---@param a Value an integer
---@param b Value an integer
---@return Truth
function ir.equal(a, b) end

---@param a Truth
---@param b Truth
---@return Truth
function ir.both(a, b) end

---@param a Truth
---@return Truth
function ir.negation(a) end

--- `a` where the condition holds, and `b` elsewhere.
---@param condition Truth
---@param a Value
---@param b Value
---@return Value
function ir.select(condition, a, b) end

--- a / b, of reals.
---@param a Value
---@param b Value
---@return Value
function ir.ratio(a, b) end

---@param real Value
---@return Value
function ir.square_root(real) end

---@param real Value
---@return Truth
function ir.is_zero(real) end

--- exp(-2 pi i k / n), as constants that keep the precision of a long double. If only the device
--- knows k, it computes them, to about a unit of roundoff, in some thirty operations.
---@param k Value
---@param n integer
---@return Value re
---@return Value im
function ir.root(k, n) end

-- Memory

--- One of the caller's planes.
---@param name string "in", "in_imag", "out", "out_imag" or "workspace"
---@param type string the stored type, such as "f32" or "i16"
---@param lanes 1|2 the scalars in an element
---@param as_pairs boolean? views a real plane as pairs, so that the program asks for alignment
---@return Buffer
function ir.plane(name, type, lanes, as_pairs) end

--- A read-only buffer among the launch's extras, which has at least `least_count` elements.
---@param name string
---@param type string the stored type
---@param lanes 1|2
---@param least_count integer
---@return Buffer
function ir.extra(name, type, lanes, least_count) end

--- The workspace, as 32-bit counters.
---@return Buffer
function ir.counters() end

--- A device function's complex values. Each thread has `count`, and indexes them by constants.
---@param count integer
---@return Buffer
function ir.registers(count) end

--- Lays out an array in shared memory, so that the sample accesses meet few bank conflicts. All of
--- a kernel's tiles lie in the same memory.
---@param lanes 1|2
---@param extents integer[]
---@param writes Value[][] a few accesses, as coordinates
---@param reads Value[][]
---@param writes_in_order boolean whether neighbouring threads should write neighbouring elements
---@return Buffer
---@return integer[] strides
function ir.tile(lanes, extents, writes, reads, writes_in_order) end

--- So many complex values of shared memory, which the template lays out by itself.
---@param count integer
---@return Buffer
function ir.plain_tile(count) end

--- An element, converted from its stored type. Where `live` is false it is zero, with no access.
---@param buffer Buffer
---@param index Value
---@param live Truth?
---@param cache Cache?
---@return Value first
---@return Value second only from a buffer with two lanes
function ir.load(buffer, index, live, cache) end

---@param buffer Buffer
---@param index Value
---@param live Truth?
---@param first Value
---@param second Value? for a buffer with two lanes
---@param cache Cache?
function ir.store(buffer, index, live, first, second, cache) end

--- Asks for the cache line that holds an element of a plane to be brought into L2.
---@param buffer Buffer
---@param index Value
---@param live Truth?
function ir.prefetch(buffer, index, live) end

--- A store to the tile of the cluster's block `rank`.
---@param buffer Buffer
---@param index Value
---@param live Truth?
---@param first Value
---@param second Value?
---@param rank Value
---@param is_expected boolean? whether it counts towards that block's `ir.expect`
function ir.send(buffer, index, live, first, second, rank, is_expected) end

-- Tables

--- The kernel's complex constants, which `ir.roots` and `ir.spectrum` add to.
---@return Buffer
function ir.constants() end

--- Adds exp(-2 pi i exponent(j) / n) for j below `count`, or zero where the exponent is nil.
---@param n integer
---@param count integer
---@param exponent fun(j: integer): integer?
---@return integer first its place in `ir.constants()`
function ir.roots(n, count, exponent) end

--- Adds the forward transform of such a sequence, divided by `count`.
---@param n integer
---@param count integer
---@param exponent fun(j: integer): integer?
---@param frequency fun(place: integer): integer which frequency each place holds
---@return integer first its place in `ir.constants()`
function ir.spectrum(n, count, exponent, frequency) end

--- Adds `count` 32-bit integers to those that `ir.look_up` reads.
---@param count integer
---@param element fun(j: integer): integer
---@return integer first
function ir.integers(count, element) end

--- One of the integers, with the caller's promise that it is from 0 to `most`.
---@param place Value
---@param most integer
---@param given Buffer? an `ir.given_table` to read instead
---@return Value
function ir.look_up(place, most, given) end

--- A complex table that set-up kernels fill. Plans share it if its name and key are equal.
---@param name string
---@param key string all that its content depends on, but for the precision
---@param count integer
---@return Buffer
function ir.filled_table(name, key, count) end

--- A table that each launch of a general kernel binds, of complex values or else of integers.
---@param name string
---@param has_integers boolean?
---@return Buffer
function ir.given_table(name, has_integers) end

-- Load and store functions

---@class TracedFunction
---@field shifts integer[] from the transform's own index to the one that it sees, by axis
---@field sees_stored boolean whether no index map lies between it and memory

--- A side's functions of values, in the order that they apply. It needs no kernel to be under way.
---@param side Side "input" or "output"
---@return TracedFunction[]
function ir.functions(side) end

--- Applies one of them to a value.
---@param side Side "input" or "output"
---@param number integer
---@param re Value
---@param im Value
---@param index Value[]
---@param position Value[] in the shape that the function sees
---@param batch Value[]
---@param batch_extents Value[]
---@return Value re
---@return Value im
function ir.apply_function(side, number, re, im, index, position, batch, batch_extents) end

-- Regions. Each lasts until the matching `ir.end_region`, and a block's threads must agree on the
-- value that opens it. A value that is made inside leaves it only through a variable.

--- Runs the region if the condition holds.
---@param condition Truth
function ir.begin_if(condition) end

--- Runs the region `count` times.
---@param count Value
---@return Value index from 0
function ir.begin_loop(count) end

--- Runs the region once for each index below `count`, which the block's threads share out. It may
--- hold no barrier.
---@param count Value
---@param threads Value how many the block has
---@return Value index
function ir.begin_each(count, threads) end

--- Opens a region that holds nothing but cases, and runs the one for `value`, if there is one.
---@param value Value
function ir.begin_choice(value) end

---@param value integer
function ir.begin_case(value) end

function ir.end_region() end

--- A variable of each thread: a real, or an integer that stays between the two bounds.
---@param first Value what it holds at first
---@param low integer?
---@param high integer?
---@return Variable
function ir.variable(first, low, high) end

--- What the variable holds now. A later assignment does not change the result.
---@param variable Variable
---@return Value
function ir.read(variable) end

---@param variable Variable
---@param value Value
function ir.assign(variable, value) end

-- Order

--- Orders all of the block's earlier accesses before all its later ones.
function ir.barrier() end

--- The first half of such a barrier over a whole cluster.
function ir.cluster_arrive() end

--- The second half.
function ir.cluster_wait() end

--- Says, before `ir.cluster_arrive`, how many elements will be sent to this block.
---@param elements Value
function ir.expect(elements) end

--- Waits for those elements, which is cheaper than a barrier.
function ir.receive() end

--- Adds one to a counter, once for the whole block, and yields the value before.
---@param counters Buffer
---@param index Value
---@param count Value how many tickets are drawn in all
---@return Value
function ir.ticket(counters, index, count) end

--- Adds one to a counter, once for the whole block, and publishes the block's earlier stores.
---@param counters Buffer
---@param index Value
function ir.signal(counters, index) end

--- Waits for a counter to reach `count`, and then sees what was published.
---@param counters Buffer
---@param index Value
---@param count Value
function ir.await(counters, index, count) end

return ir
