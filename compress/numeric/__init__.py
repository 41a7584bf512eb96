"""Array types and compiled kernels, which every layer uses."""
