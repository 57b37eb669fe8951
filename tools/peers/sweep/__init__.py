"""Times every job through the C API, Python and the command, on scenes drawn from a seed."""
