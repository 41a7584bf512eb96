"""Adapters for other libraries. Each needs its extra, and `import dropleaf` loads none."""
