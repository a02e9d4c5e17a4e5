--- Multiplies by a real array, such as a window.
local factor = extra.real_array(side .. "_factor", size)

return function(x, at) return x * factor[at.place] end
