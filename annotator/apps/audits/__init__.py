"""Audits: random checks that measure the errors of a range of labels."""
