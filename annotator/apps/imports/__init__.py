"""Bringing recordings and calibrations in through the browser."""
