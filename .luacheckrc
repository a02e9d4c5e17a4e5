-- Templates see Lua 5.4 without io, os or debug, and define no globals.
std = "lua54"
not_globals = { "io", "os", "debug", "package", "dofile", "loadfile" }
max_line_length = 100

-- Declarations for the language server: functions with no bodies.
files["templates/meta"] = { unused_args = false }

-- The tracer builds the sandbox, in a Lua state of its own.
files["gen/trace/tracer"] = { read_globals = { "debug" } }
-- What the built-in functions use of the globals that gen/trace/tracer/main.lua gives them.
files["templates/functions"] = {
  read_globals = { "abs", "extra", "log10", "shift", "side", "size", "where" },
}
files["tests/wasm"] = {
  read_globals = { "abs", "atan", "complex", "cos", "exp", "log", "sin", "tanh" },
}
