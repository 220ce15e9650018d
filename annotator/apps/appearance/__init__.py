"""A project's appearance models, and searching by them."""
