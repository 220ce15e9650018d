"""Django's settings. Whatever a user may change comes from the environment: see docs/reference/settings.md."""

import os
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.http.request import split_domain_port

from annotator.server.exposure import public_origin, trusted_proxy
from annotator.server.home import open_home, private_file, secret_key

# Otherwise every run prints a table of harmless notes on the detector's weights.
os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
# By default torch's idle threads spin, and a run takes several times as long when it shares its cores with a browser.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# Arrow's own allocator keeps a heap for each thread that has read a file, and the web server has many threads.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

env = environ.Env()

HOME = open_home()
SECRET_KEY = env.str("ANNOTATOR_SECRET_KEY", "") or secret_key(HOME)
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("ANNOTATOR_HOSTS", default=[])]

# Where the team reaches the server. With https, a proxy in front of it does the TLS: see docs/guides/administrator.md.
PUBLIC_URL = public_origin(env.str("ANNOTATOR_PUBLIC_URL", ""))
BEHIND_TLS = PUBLIC_URL.startswith("https:")
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(PUBLIC_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = BEHIND_TLS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if BEHIND_TLS else 0
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
# A result for each sequence of a release.
DATA_UPLOAD_MAX_NUMBER_FILES = 200
PROXY = trusted_proxy(BEHIND_TLS, env.str("ANNOTATOR_PROXY", ""))
# Whether others reach the server through something in front of it, even if it listens on this machine alone.
PROXIED = bool(PUBLIC_URL or PROXY or env.str("ANNOTATOR_HOSTS", ""))
WEB_PROCESSES = max(env.int("ANNOTATOR_WEB_PROCESSES", min(os.cpu_count() or 1, 4)), 1)
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **{name: ["'none'"] for name in ("default-src", "base-uri", "frame-ancestors")},
        **{name: ["'self'"] for name in ("script-src", "style-src", "connect-src", "media-src", "form-action")},
        "img-src": ["'self'", "data:", "blob:"],
    }
}

DETECTOR = env.str("ANNOTATOR_DETECTOR", "facebook/detr-resnet-50")
BACKBONE = env.str("ANNOTATOR_BACKBONE", "timm/resnet18.a1_in1k")
TRACKER = env.str("ANNOTATOR_TRACKER", "") or None
PREVIEW_GB = env.float("ANNOTATOR_PREVIEW_GB", 20)
UPLOAD_GB = env.float("ANNOTATOR_UPLOAD_GB", 500)
IMPORT_ROOTS = [
    Path(root.strip()).expanduser().resolve() for root in env.list("ANNOTATOR_IMPORT_ROOTS", default=[]) if root.strip()
]
SILENCE_S = env.float("ANNOTATOR_SILENCE_S", 30)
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
    "annotator.apps.accounts",
    "annotator.apps.sequences",
    "annotator.apps.labels",
    "annotator.apps.jobs",
    "annotator.apps.imports",
    "annotator.apps.registry",
    "annotator.apps.appearance",
    "annotator.apps.runs",
    "annotator.apps.review",
    "annotator.apps.audits",
    "annotator.apps.calibrations",
    "annotator.apps.releases",
    "annotator.apps.team",
    "annotator.apps.backups",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "rest_framework",
    "drf_spectacular",
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotator.server.failures.HugeIdsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotator.server.urls"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATIC_ROOT = Path(__file__).parents[1] / "static"
# The bundle's names do not change with its content, so browsers must ask whether it has.
WHITENOISE_MAX_AGE = 0
WHITENOISE_USE_FINDERS = True
STATICFILES_FINDERS = ["django.contrib.staticfiles.finders.FileSystemFinder"]
STATICFILES_DIRS = [str(files("drf_spectacular_sidecar") / "static")]

LOGIN_URL = "/sign-in/"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL
# Cookies are shared by every port of a host, and other Django sites on localhost use `sessionid`.
# With the prefix, a browser takes it only from this very host, and not from another under the same domain.
SESSION_COOKIE_NAME = "__Host-annotator_session" if BEHIND_TLS else "annotator_session"
CSRF_FAILURE_VIEW = "annotator.server.failures.csrf_failure"
# How long a sign-in link or a reset link lasts.
PASSWORD_RESET_TIMEOUT = 24 * 3600
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "annotator.apps.accounts.passwords.Revoker"},
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "annotator.apps.accounts.sessions.Users"]
# By name and address together: by name alone a stranger could lock anyone out, and by address one typist an office.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_CLIENT_IP_CALLABLE = "annotator.server.exposure.network_of"
AXES_USERNAME_CALLABLE = "annotator.apps.accounts.sessions.lockout_name"
AXES_LOCKOUT_CALLABLE = "annotator.server.failures.locked_out"
AXES_DISABLE_ACCESS_LOG = True
# It stores a failed attempt's form, and `next` may be an invitation's link.
AXES_SENSITIVE_PARAMETERS = ["next", "csrfmiddlewaretoken"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.apps.accounts.authentication.TokenAuthentication",
        "annotator.apps.accounts.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["annotator.server.parsing.StorableJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "annotator.server.schema.Schema",
    # An error may quote its input, and half of a surrogate pair cannot be written as UTF-8.
    "UNICODE_JSON": False,
    "EXCEPTION_HANDLER": "annotator.server.rest.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "multicam-annotator",
    "VERSION": "1",
    "DESCRIPTION": "A frame is a source frame number, a range includes both ends, and lengths are in metres.",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "filter": True, "defaultModelsExpandDepth": 0, "validatorUrl": None},
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    # Fields of one name, such as `kind` and `state`, have other choices in each resource: keep them inline.
    "POSTPROCESSING_HOOKS": ["annotator.server.schema.add_errors"],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"()": "annotator.server.logs.Formatter", "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
    },
    "filters": {"failures": {"()": "annotator.server.logs.Failures"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "annotator.audit": {"level": "INFO"},
        "annotator.apps.jobs": {"level": "INFO"},
        "axes": {"level": "ERROR"},
        "django.request": {"level": "WARNING", "filters": ["failures"]},
    },
}
