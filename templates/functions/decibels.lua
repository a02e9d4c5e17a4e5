--- 10 log10 |x|^2, and -300 for silence. `max` would hide a NaN.
return function(x)
  local power = x.re ^ 2 + x.im ^ 2
  return 10 * log10(where(power < 1e-30, 1e-30, power))
end
