"""What every child of `serve` needs. Importing it sets Django up, so that no request waits for a view's imports."""

from importlib import import_module

import django
from django.conf import settings

django.setup()
import_module(settings.ROOT_URLCONF)
import_module("annotator.server.asgi")
