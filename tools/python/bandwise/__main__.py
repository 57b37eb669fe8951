"""`python -m bandwise` is the command."""

from _bandwise_command import main

main()
