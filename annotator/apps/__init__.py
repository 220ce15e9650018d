"""The Django apps. Each has the same parts: see docs/architecture.md."""
