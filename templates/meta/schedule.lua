---@meta schedule
--- What a schedule expands to, as gen/lua/schedule.c hands it to templates/main.lua. Templates
--- build what it says, and decide none of it. gen/schedule/expansion.h gives the meanings.

---@class Factor
---@field id integer names its digit
---@field method string "butterfly", "real", or the template that computes it
---@field length integer
---@field inner Factor[]
---@field slot integer its digit's weight in the scratch, on an axis that is slotted there
---@field is_halved boolean it is real, and keeps half of its frequencies
---@field reorders boolean it is a radix of 1 at an end of a cosine transform's axis

---@class AxisSchedule
---@field id integer names the digit of a cosine transform's samples
---@field factors Factor[]
---@field is_folded boolean
---@field is_compact boolean

--- One layout of the scratch. The lists go by axis.
---@class Region
---@field home Side? the side of the problem that holds it, unless the workspace does
---@field is_complex boolean
---@field is_slotted boolean[]
---@field extents integer[]
---@field offset integer the complex points of each transform that precede it in the workspace

---@class PassSpec
---@field stages { axis: integer, is_merged: boolean }[] a merged one runs with the one before
---@field turn integer? the stage after which a convolution turns back
---@field lines integer
---@field twiddles "table"|"products"|"computed" the last only in a device function
---@field skips_padding boolean[] by axis
---@field tiles integer of one group, in a joined pass
---@field share integer of each round of tickets
---@field region Region? where it finds its data, unless it is the first

---@class KernelSpec
---@field passes PassSpec[] with those of a convolution's way back
---@field join "launch"|"l2"|"cluster"
---@field threads integer
---@field resident integer
---@field exchange ExchangeKind
---@field cache "keep"|"stream"
---@field ahead integer how many blocks later the one comes whose tile a block prefetches, or 0
---@field run integer the terms of a sum that each line takes, or 0
---@field widened { id: integer, count: integer }[] the digits that a group takes neighbours along
---@field cluster integer
---@field slices integer
---@field round integer
---@field trail integer

---@class Schedule
---@field axes AxisSchedule[]
---@field kernels KernelSpec[]
---@field turns_in_registers boolean whether a convolution turns back with no exchange
---@field has_partial_sums boolean whether one more kernel must add them up
---@field scratch_volume integer the most elements that one transform has between passes
---@field workspace_points integer the complex points of workspace for one transform
---@field counters integer likewise, for the joins through L2
