"""This app's part of the table in accounts/test_access.py."""

ROUTES = []
