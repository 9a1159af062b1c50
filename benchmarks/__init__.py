"""Each module measures something: `python -m benchmarks.NAME [--quick]`."""
