"""From tokens to discourse and syntax trees."""
