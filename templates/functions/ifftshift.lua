--- Moves the centre of every axis to index 0.
return shift(function(length) return -(length // 2) end)
