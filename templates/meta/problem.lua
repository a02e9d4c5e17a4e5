---@meta problem
--- The problem, as gen/lua/problem.c hands it to templates/main.lua.

--- An axis that is stored in blocks of `size` indices, `stride` elements apart.
---@class Blocks
---@field size integer 0 if it is not
---@field stride integer

--- One side of a problem. A stride or an extent of `false` is given at launch.
---@class Layout
---@field name "in"|"out"
---@field type string
---@field is_complex boolean
---@field aligned boolean whether neighbouring reals may be moved as pairs
---@field has_strides boolean
---@field windows Window[]
---@field stored integer[] the indices that each axis stores
---@field is_signal boolean
---@field lacks_last_batch boolean as a signal does, or a sum
---@field blocks Blocks[]
---@field strides (integer|false)[]
---@field batch_strides (integer|false)[]
---@field stride_names string[] the launch argument of each, batch first
---@field functions string those fused onto it, joined by commas

--- An axis's cosine, sine or Hartley transform. An inverse comes as the type that computes it.
---@class Trigonometric
---@field type 1|2|3|4|nil nil for Hartley's
---@field is_sine boolean
---@field is_orthogonal boolean

---@class FilterWords
---@field firsts integer[] the index in the signal where overlap-save's first segment starts
---@field channels integer
---@field is_circular boolean
---@field is_correlation boolean

--- The Fourier transform along an axis: complex, or between real samples and half a spectrum.
---@alias Form "complex"|"to_spectrum"|"from_spectrum"

--- gen/schedule/axes.h gives the meanings.
---@class AxisSpec
---@field form Form
---@field length integer of its Fourier transform
---@field windows table<Side, Window> which points of that transform hold data
---@field hop integer 0 unless it runs by overlap-save
---@field segments integer

---@class Problem
---@field kind string as it is written
---@field arithmetic "f32"|"f64"
---@field shape integer[]
---@field axes AxisSpec[]
---@field batch (integer|false)[]
---@field inverse boolean
---@field planar boolean
---@field in_place boolean
---@field yields_real boolean before any function on the store
---@field wraps boolean
---@field sum "batch"|"root"|"overlap"|"window"|nil
---@field overlaps boolean whether that is one of the last two
---@field input Layout
---@field output Layout
---@field trigonometric Trigonometric[]? by axis
---@field filter FilterWords?
---@field frames Frames?
