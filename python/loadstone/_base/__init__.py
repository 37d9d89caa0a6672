"""What every other layer uses: errors, options, memory limits and labelled tables."""
