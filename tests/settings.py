"""The real settings, in a data folder that is thrown away."""

import atexit
import gc
import os
import shutil
import tempfile

# By default the collector runs after every 700 new objects, which is slow while libraries are imported.
gc.set_threshold(50_000)
os.environ["ANNOTATOR_HOME"] = tempfile.mkdtemp(prefix="annotator-tests-")
atexit.register(shutil.rmtree, os.environ["ANNOTATOR_HOME"], ignore_errors=True)
os.environ.pop("BROKER_URL", None)
# Servers that tests start inherit this environment, and must never reach a database that someone works in.
os.environ.pop("DATABASE_URL", None)
if "ANNOTATOR_TEST_DATABASE_URL" in os.environ:
    os.environ["DATABASE_URL"] = os.environ["ANNOTATOR_TEST_DATABASE_URL"]

from annotator.server.settings import *  # noqa: E402, F403
from annotator.server.settings import DATABASES, HOME  # noqa: E402

if os.environ.pop("DATABASE_URL", None) is None:
    # A file, not memory: jobs write from a second thread.
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
