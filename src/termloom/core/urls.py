"""Removal of passwords and tokens from the URLs of source documents."""

import re
from urllib.parse import unquote_plus

_USER_INFORMATION = re.compile(r"^((?:[a-z][a-z0-9+.-]*:)?//|(?=[^/:@\s]+:[^/@\s]+@[^/]+/))[^/?#]*@", re.IGNORECASE)
_UNESCAPED_PASSWORD = re.compile(r"^([a-z][a-z0-9+.-]*://)[^/?#:\[]*:(?!\d*(?:[/?#]|$))[^@]*@", re.IGNORECASE)
"""User information whose password has a `/`, `?` or `#`. What follows the colon cannot be a port."""
_PARAMETER = re.compile(r"([?&;#])([^?&;#]*)")
_SECRET_NAME = re.compile(
    r"token|secret|passw|passphrase|passcode|credential|signature|session|sessid|apikey|accesskey|authoriz|authkey"
    r"|x-amz-|x-goog-|(?<![a-z])(?:key|auth|pass|pwd|pw|sig|sid|jwt|ticket|bearer|hmac|otp|login|user(?:name)?)(?![a-z])"
)
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_OPAQUE_VALUE = re.compile(r"(?=.*\d)(?:[0-9a-f]{32,}|(?=.*[a-z])(?=.*[A-Z])[\w+/=.~-]*[A-Za-z0-9]{16}[\w+/=.~-]*)")
"""A generated key under any name: a long hexadecimal number, or a long run of digits and letters in both cases."""


def remove_url_secrets(url: str) -> str:
    """Return `url` without its user name and password, and without the parameters that look like credentials.

    Other parameters stay, since they often identify the article. A URL without secrets is returned unchanged.
    """
    url = _UNESCAPED_PASSWORD.sub(r"\1", _USER_INFORMATION.sub(r"\1", url))
    parts = [re.split(r"[?&;#]", url, maxsplit=1)[0]]
    pending_delimiter = ""
    for delimiter, parameter in _PARAMETER.findall(url):
        if delimiter in "?#":
            pending_delimiter = delimiter
        if not _is_secret(parameter):
            parts.append((pending_delimiter or delimiter) + parameter)
            pending_delimiter = ""
    return "".join(parts)


def redact_name(name: str) -> str:
    """Return the document id or title `name`, with its secrets removed if it is a URL."""
    return remove_url_secrets(name) if "://" in name else name


def _is_secret(parameter: str) -> bool:
    name, separator, value = parameter.partition("=")
    if not separator:
        return False
    if _SECRET_NAME.search(_WORD_BOUNDARY.sub("_", unquote_plus(name)).lower()):
        return True
    decoded_value = unquote_plus(value.replace("+", "%2B"))
    if "://" in decoded_value and "%" in value:  # A nested URL, as in a proxy's address. Deeper nesting is dropped.
        return "%25" in value or remove_url_secrets(decoded_value) != decoded_value
    return bool(_USER_INFORMATION.match(decoded_value) or _OPAQUE_VALUE.fullmatch(decoded_value[:512]))
