"""Sentence vectors from all-MiniLM-L6-v2 on ONNX Runtime.

The weights are the full-precision ones: with dynamic quantisation, a text's vector depends on the rest of its batch.
"""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from termloom.core.cache import get_cache_directory
from termloom.core.errors import TermloomError, UsageError
from termloom.core.progress import ProgressCallback

Vectors = NDArray[np.float32]

MODEL_ID = "Xenova/all-MiniLM-L6-v2"
MODEL_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MAX_TOKENS = 256
_BATCH_TOKENS = 1024
_CACHE_CHUNK_SIZE = 900


class Embedder:
    """The embedding model in `directory`, or else the hub's model, which is downloaded on first use.

    Raises `UsageError` if `directory` lacks `tokenizer.json` or `model.onnx`.
    """

    def __init__(self, directory: str | Path | None = None) -> None:
        if directory is None:
            self._weights_path, self._tokenizer_path = (
                _fetch_model_file("onnx/model.onnx"),
                _fetch_model_file("tokenizer.json"),
            )
            return
        candidate_paths = (Path(directory, "model.onnx"), Path(directory, "onnx", "model.onnx"))
        self._weights_path = next((path for path in candidate_paths if path.is_file()), candidate_paths[0])
        self._tokenizer_path = Path(directory, "tokenizer.json")
        if not (self._weights_path.is_file() and self._tokenizer_path.is_file()):
            raise UsageError(
                f"{directory}: an embedding model needs tokenizer.json, and model.onnx or onnx/model.onnx."
            )

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each of `texts`, so that a dot product is a cosine. Long texts are truncated."""
        tokenizer, session = self._model
        tokens = [list(tokenizer.encode(text[: 20 * MAX_TOKENS]).ids) for text in texts]
        by_length: dict[int, list[int]] = {}
        for row, ids in enumerate(tokens):
            if len(ids) > MAX_TOKENS:
                del ids[MAX_TOKENS - 1 : -1]
            by_length.setdefault(len(ids), []).append(row)
        vectors = np.empty((len(texts), session.get_outputs()[0].shape[-1]), np.float32)
        for length, rows in by_length.items():  # equal lengths need no padding
            batch_size = _BATCH_TOKENS // length
            for batch in (rows[start : start + batch_size] for start in range(0, len(rows), batch_size)):
                input_ids = np.array([tokens[row] for row in batch], np.int64)
                feed = {
                    "input_ids": input_ids,
                    "attention_mask": np.ones_like(input_ids),
                    "token_type_ids": 0 * input_ids,
                }
                states = session.run(
                    None, {model_input.name: feed[model_input.name] for model_input in session.get_inputs()}
                )[0]
                vectors[batch] = states.mean(axis=1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def embed_cached(self, texts: Sequence[str], progress: ProgressCallback | None = None) -> Vectors:
        """Like `embed`, through a disk cache that stores each vector in half precision under its text's hash.

        `progress` is called as uncached `texts` are embedded. Raises `TermloomError` if the cache is unusable.
        """
        if not texts:
            return self.embed(texts)
        keys = {text: hashlib.blake2b(text.encode(errors="replace"), digest_size=12).digest() for text in texts}
        path, vectors_by_key = get_cache_directory("vectors") / f"{self.digest}.sqlite", dict[bytes, bytes]()
        try:
            with closing(sqlite3.connect(path, timeout=60)) as database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                lookup_keys = list(keys.values())
                for key_chunk in (
                    lookup_keys[start : start + _CACHE_CHUNK_SIZE]
                    for start in range(0, len(lookup_keys), _CACHE_CHUNK_SIZE)
                ):
                    placeholders = ",".join("?" * len(key_chunk))
                    vectors_by_key.update(
                        database.execute(f"SELECT * FROM vectors WHERE key IN ({placeholders})", key_chunk)
                    )
                missing = sorted((text for text, key in keys.items() if key not in vectors_by_key), key=len)
                for start in range(0, len(missing), _CACHE_CHUNK_SIZE):
                    chunk = missing[start : start + _CACHE_CHUNK_SIZE]
                    rows = zip(chunk, self.embed(chunk).astype(np.float16), strict=True)
                    new_vectors = {keys[text]: row.tobytes() for text, row in rows}
                    with database:
                        database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", new_vectors.items())
                    vectors_by_key.update(new_vectors)
                    if progress:
                        progress(start + len(chunk), len(missing))
        except sqlite3.Error as error:
            raise TermloomError(f"{path}: {error}. It is only a cache, and can be deleted.") from error
        half_precision = np.frombuffer(b"".join(vectors_by_key[keys[text]] for text in texts), np.float16)
        return half_precision.reshape(len(texts), -1).astype(np.float32)

    @cached_property
    def digest(self) -> str:
        """A hash of the tokenizer and the weights, which identifies the model."""
        digest = hashlib.sha256(self._tokenizer_path.read_bytes())
        with self._weights_path.open("rb") as file:
            return hashlib.file_digest(file, lambda: digest).hexdigest()[:16]

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        threads = os.environ.get("OMP_NUM_THREADS", "")
        options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            tokenizer = Tokenizer.from_file(str(self._tokenizer_path))
            tokenizer.padding = tokenizer.truncation = None
            compiled = tokenizer.compile()
            session = onnxruntime.InferenceSession(self._weights_path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # neither library has a base class for its errors
            raise TermloomError(
                f"{self._tokenizer_path.parent}: the embedding model cannot be loaded: {error}"
            ) from error
        return compiled, session


def _fetch_model_file(name: str) -> Path:
    """Return the path of the model's file `name`, downloading it only if it is not in the hub's cache."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(MODEL_ID, name, revision=MODEL_REVISION), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(MODEL_ID, name, revision=MODEL_REVISION))
    except Exception as error:  # the hub lets its HTTP library's errors through
        raise TermloomError(
            f"The embedding model {MODEL_ID} could not be fetched ({type(error).__name__}). "
            "Give a directory that contains it with --embeddings, or use --no-embeddings."
        ) from error
