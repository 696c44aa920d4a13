"""Serialization of stored values: MessagePack, compressed by Zstandard with a checksum."""

from compression import zstd
from functools import cache
from typing import Any, cast

import msgspec

CHECKSUM_OPTIONS: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
DECODE_ERRORS = (msgspec.DecodeError, zstd.ZstdError)
"""Exceptions that `decode_blob` raises for a corrupt value or one with a different schema."""


def encode_blob(value: object) -> bytes:
    """Return `value` as MessagePack, compressed by Zstandard with a checksum."""
    return zstd.compress(msgspec.msgpack.encode(value), options=CHECKSUM_OPTIONS)


def decode_blob[T](blob: bytes, value_type: type[T]) -> T:
    """Decode `blob` as an instance of `value_type`. Raises one of `DECODE_ERRORS` if it is invalid."""
    return cast(T, _get_decoder(cast(Any, value_type)).decode(zstd.decompress(blob)))


def is_intact(blob: bytes) -> bool:
    """Return whether `blob` passes its checksum and holds one well-formed value of any type."""
    try:
        decode_blob(blob, msgspec.Raw)
    except DECODE_ERRORS:
        return False
    return True


@cache
def _get_decoder(value_type: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(value_type)
