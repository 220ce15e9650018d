"""Django's settings. Whatever a user may change comes from the environment: see docs/running.md."""

import os
from pathlib import Path
from typing import Any

import environ

from annotator.home import open_home, private_file, secret_key

# Otherwise every run prints a table of harmless notes on the detector's weights.
os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
# By default torch's idle threads spin, and a run takes several times as long when it shares its cores with a browser.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

env = environ.Env()

HOME = open_home()
SECRET_KEY = env.str("ANNOTATOR_SECRET_KEY", "") or secret_key(HOME)
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("ANNOTATOR_HOSTS", default=[])]

DETECTOR = env.str("ANNOTATOR_DETECTOR", "facebook/detr-resnet-50")
BACKBONE = env.str("ANNOTATOR_BACKBONE", "timm/resnet18.a1_in1k")
TRACKER = env.str("ANNOTATOR_TRACKER", "") or None
PREVIEW_GB = env.float("ANNOTATOR_PREVIEW_GB", 20)
UPLOAD_GB = env.float("ANNOTATOR_UPLOAD_GB", 500)
IMPORT_ROOTS = [
    Path(root.strip()).expanduser().resolve() for root in env.list("ANNOTATOR_IMPORT_ROOTS", default=[]) if root.strip()
]
BROKER_URL = env.str("BROKER_URL", "") or f"sqla+sqlite:///{HOME / 'broker.sqlite3'}"

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": private_file(HOME / "annotator.sqlite3")}
}
if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    # Immediate transactions queue for the one writer's lock; deferred ones fail when they upgrade to it.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
DATABASES["default"].update(CONN_MAX_AGE=600, CONN_HEALTH_CHECKS=True)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "annotator",
    "annotator.accounts",
    "annotator.scenes",
    "annotator.labels",
    "annotator.jobs",
    "annotator.imports",
    "annotator.appearance",
    "annotator.proposals",
    "annotator.review",
    "annotator.calibrating",
    "annotator.releases",
    "annotator.team",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "annotator.urls"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATIC_ROOT = Path(__file__).parent / "static"
# The bundle's names do not change with its content, so browsers must ask whether it has.
WHITENOISE_MAX_AGE = 0

LOGIN_URL = "/sign-in/"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL
# Cookies are shared by every port of a host, and other Django sites on localhost use `sessionid`.
SESSION_COOKIE_NAME = "annotator_session"
# How long a sign-in link lasts.
PASSWORD_RESET_TIMEOUT = 24 * 3600
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["annotator.accounts.authentication.SessionAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    # An error may quote its input, and half of a surrogate pair cannot be written as UTF-8.
    "UNICODE_JSON": False,
    "EXCEPTION_HANDLER": "annotator.rest.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "multicam-annotator",
    "VERSION": "1",
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    # Fields of one name, such as `kind` and `state`, have other choices in each resource: keep them inline.
    "POSTPROCESSING_HOOKS": [],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
