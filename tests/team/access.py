"""This app's part of the table in accounts/table.py."""

ROUTES = []
