"""Troubles that are no fault of the work, and pass: it is right to wait, and try again."""

import errno

from botocore import exceptions as s3
from django.db import InterfaceError, OperationalError

DISK_FULL = "the server's disk is full"
NO_DATABASE = "the database cannot be reached"
NO_STORAGE = "the file storage cannot be reached"


def outage(error: BaseException) -> str:
    """What is out, or nothing if this is an error of another kind."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    if isinstance(error, OperationalError | InterfaceError):
        return DISK_FULL if "disk is full" in str(error) or "No space left" in str(error) else NO_DATABASE
    if isinstance(error, s3.ConnectionError | s3.HTTPClientError | s3.IncompleteReadError):
        return NO_STORAGE
    if isinstance(error, s3.ClientError) and error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500:
        return NO_STORAGE
    cause = error.__cause__ or getattr(error, "last_exception", None)  # as S3's transfers wrap it
    return outage(cause) if cause else ""
