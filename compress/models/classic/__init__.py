"""Daumé III and Marcu's noisy-channel model."""
