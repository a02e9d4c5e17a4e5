--- Moves index 0 to the centre of every axis.
return shift(function(length) return length // 2 end)
