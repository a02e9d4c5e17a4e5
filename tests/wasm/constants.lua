--- Puts many results of the elementary functions into a kernel, where a last bit would show.
return function(x)
  local sum = x
  for i = 1, 40 do
    local t = i * 0.37
    local factor = sin(t) * cos(1e9 * t) + exp(-t) * log(t) + tanh(t / 9) * atan(t, -3)
    sum = sum * factor + t ^ 1.7 + log(t, 7) + abs(complex(t, 3))
  end
  return sum
end
