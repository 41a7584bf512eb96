"""Jobs: sending, claiming and leasing them."""
