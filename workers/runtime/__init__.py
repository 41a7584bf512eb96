"""What runs inside and around a worker."""
