"""Whatever is done with a release's files alone. No Django."""
