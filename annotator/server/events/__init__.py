"""What is pushed to open pages: edits, the progress of jobs, and who else is there. See docs/architecture.md."""
