"""The formats that a release is written in, a module each, with their readers."""
