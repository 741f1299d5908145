"""Speed and memory, side by side with other tools. Run `python -m benchmarks`; see docs/performance.md."""
