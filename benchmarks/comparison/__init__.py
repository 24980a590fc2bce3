"""The parts of benchmarks/compare: building, measuring and reporting."""
