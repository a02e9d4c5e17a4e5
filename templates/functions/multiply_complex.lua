--- Multiplies by a complex array, such as a filter's response.
local factor = extra.complex_array(side .. "_factor", size)

return function(x, at) return x * factor[at.place] end
