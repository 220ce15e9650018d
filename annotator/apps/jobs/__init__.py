"""Background work. The job row is the truth; a Celery message only says which row to look at."""
