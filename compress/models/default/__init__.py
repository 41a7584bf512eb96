"""The log-linear model over safe cuts and connected sentences."""
