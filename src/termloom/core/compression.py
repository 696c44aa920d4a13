"""Fast compression of the many small values that linking holds or stores."""

from compression import zstd
from threading import local


class _ThreadState(local):
    def __init__(self) -> None:
        self.compressor = zstd.ZstdCompressor(
            options={zstd.CompressionParameter.checksum_flag: 1, zstd.CompressionParameter.compression_level: -1}
        )


_THREAD_STATE = _ThreadState()


def compress_bytes(data: bytes) -> bytes:
    """Return `data` as one Zstandard frame with a checksum. Unlike `zstd.compress`, it reuses its context."""
    return _THREAD_STATE.compressor.compress(data, zstd.ZstdCompressor.FLUSH_FRAME)
