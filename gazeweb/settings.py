"""One set of settings for a laptop and for a shared server. The environment tells them apart."""

import secrets
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF
from django.conf import global_settings
from filelock import FileLock

from processing.errors import InputError

django_stubs_ext.monkeypatch()
env = environ.Env()

HOME = Path(env.str("GAZEWEB_HOME", "") or "~/.gazeweb").expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)


def stored_secret(path: Path) -> str:
    with FileLock(path.with_suffix(".lock")):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def s3_options(url: str) -> dict[str, object]:
    from botocore.config import Config

    parts = urlsplit(url)
    bucket = parts.path.strip("/")
    if parts.scheme not in ("https", "http") or not (parts.username and parts.password and bucket) or "/" in bucket:
        raise InputError(
            "GAZEWEB_S3_URL must be like https://KEY:SECRET@s3.example.org/BUCKET, with any / in SECRET as %2F"
        )
    # Not every S3 server knows Amazon's newer checksums.
    plain = {"request_checksum_calculation": "when_required", "response_checksum_validation": "when_required"}
    return {
        "endpoint_url": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}",
        "access_key": unquote(parts.username),
        "secret_key": unquote(parts.password),
        "bucket_name": bucket,
        "region_name": parse_qs(parts.query).get("region", ["us-east-1"])[0],
        "client_config": Config(
            s3={"addressing_style": "path"}, connect_timeout=10, retries={"max_attempts": 3}, **plain
        ),
    }


SECRET_KEY = env.str("GAZEWEB_SECRET_KEY", "") or stored_secret(HOME / "secret-key")
DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
SERVED_AT = HOME / "address"  # where the site last ran, for commands that print a link

# A shared server has a public address, and stands behind a proxy that speaks HTTPS.
SITE_URL = env.str("GAZEWEB_URL", "").strip().rstrip("/")
if SITE_URL:
    address = urlsplit(SITE_URL)
    if address.scheme != "https" or not address.hostname or address.path:
        raise InputError("GAZEWEB_URL must be https:// and a host's name, as in https://gaze.example.org")
    ALLOWED_HOSTS.append(address.hostname)
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST, SECURE_REDIRECT_EXEMPT = address.netloc, ["^healthz$"]
    SECURE_HSTS_SECONDS, SECURE_HSTS_INCLUDE_SUBDOMAINS, SECURE_HSTS_PRELOAD = 365 * 86400, True, True

SENDS_MAIL = bool(env.str("EMAIL_URL", ""))
if SENDS_MAIL:
    vars().update(env.email_url("EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("GAZEWEB_MAIL_FROM", "") or f"gazeweb@{ALLOWED_HOSTS[-1]}"
EMAIL_TIMEOUT = 10

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "gazeweb",
    "studies.jobs",
    "studies.labs",
    "studies.catalog",
    "studies.coding",
    "studies.analysis",
    "studies.reports",
    "studies.privacy",
    "studies.api",
    "studies.operations",
    "allauth",
    "allauth.account",
    "allauth.mfa",
]
MIDDLEWARE = [
    "gazeweb.middleware.no_body_for_head",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "gazeweb.middleware.keep_private",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "studies.labs.middleware.identify",
    "gazeweb.middleware.each_form_once",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "gazeweb.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "gazeweb.formats",
                "gazeweb.navigation",
            ],
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME / "gazeweb.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                # Without secure_delete, erased rows could still be read from the file's free pages.
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
            },
        }
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# Counts of failed sign-ins are shared by all processes, and outlast a restart.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "throttles",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

# Stored files have no URL. They leave only through views that check who is asking.
MEDIA_ROOT = HOME / "files"
if s3_url := env.str("GAZEWEB_S3_URL", ""):
    STORAGES = global_settings.STORAGES | {
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": s3_options(s3_url)}
    }
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2000  # A scheme has five for each code.
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20  # A form may list the names of 100,000 calibration images.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS, WHITENOISE_AUTOREFRESH = True, False

AUTH_USER_MODEL = "labs.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL, LOGIN_REDIRECT_URL = "account_login", "/"
ACCOUNT_ADAPTER = "studies.labs.adapters.Accounts"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = False
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_RATE_LIMITS = {"login": "120/m/ip", "reset_password": "20/m/ip,5/h/key"}  # A class may share one address.
PASSWORD_RESET_TIMEOUT = 86400
MFA_ADAPTER, MFA_TOTP_ISSUER = "studies.labs.adapters.TwoFactor", "gazeweb"
MFA_ALLOW_UNVERIFIED_EMAIL = True  # An account comes only from an invitation to its address.
MFA_TOTP_TOLERANCE = 1
SESSION_EXPIRE_AT_BROWSER_CLOSE = True  # Lab computers are often shared.
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "object-src": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

# A running job that shows no sign of life for the first is given to another worker, and a decoder may stand still for
# the second.
STALE_S, STUCK_S = env.int("GAZEWEB_STALE_S", 30), env.int("GAZEWEB_STUCK_S", 900)
# What the scheduler does, about once a minute.
CHORES = [
    "studies.privacy.erasure.erase_due",
    "studies.privacy.leftovers.clear_leftovers",
    "studies.analysis.applying.code_new_uploads",
    "studies.operations.news.send_news",
    "studies.operations.usage.count_storage",
]
CELERY_BROKER_URL = env.str("REDIS_URL", "") or f"sqla+sqlite:///{HOME / 'broker.sqlite3'}"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_POOL_START_METHOD = "spawn"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 60
CELERY_WORKER_ENABLE_REMOTE_CONTROL = CELERY_WORKER_HIJACK_ROOT_LOGGER = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "impersonal": {"class": "gazeweb.logs.Impersonal", "format": "%(asctime)s %(levelname)s %(message)s"}
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "impersonal"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "studies.jobs": {"level": "INFO"},
    },
}
