"""This app's part of the table in accounts/test_access.py."""

ROUTES = []


def prepare(sequence, admin, route, method):
    """Called before each request. Returns the ids in its address, and the test client's arguments or None."""
    return {}, None
