"""The tokens and input vectors of the shipped model, computed once for each distinct whitespace-delimited chunk."""

from array import array
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from termloom.nlp.chunk_tokenizer import ChunkTokenizer, Token
from termloom.nlp.onnx_sessions import open_session
from termloom.nlp.spacy_files import read_layers
from termloom.nlp.token_embedding import look_up_vectors

_MAX_CACHED_CHUNKS = 1 << 18


class TokenTable:
    """Tokenizes and embeds as the spaCy pipeline in `directory` does.

    A token id indexes `texts` and `vectors`, until the next call of `tokenize_texts`. The id 0 is padding.
    """

    def __init__(self, directory: Path) -> None:
        self._tokenizer, self._mixer = ChunkTokenizer(directory / "tokenizer"), open_session(directory / "mixer.onnx")
        self._tables = read_layers(directory / "tok2vec")["hashembed"]
        self._ids_by_token: dict[Token, int] = {}
        self._rows_by_chunk: dict[str, bytes] = {}
        self.texts = [""]
        self.vectors: NDArray[np.float32] = np.zeros((1, self._tables[0]["E"].shape[1]), np.float32)

    def tokenize_texts(self, texts: Sequence[str], padding: int) -> tuple[NDArray[np.intc], NDArray[np.intc]]:
        """Return the ids of the tokens of `texts`, with `padding` zeros around each text, and the tokens' widths.

        The chunks of a text are separated by single spaces. A token's width includes the space after it, if any.
        """
        if len(self._rows_by_chunk) > _MAX_CACHED_CHUNKS:
            self._ids_by_token, self._rows_by_chunk, self.texts = {}, {}, [""]
        self._rows_by_chunk[""] = array("i", [0, 0] * padding).tobytes()
        chunks = f" {'  '.join(texts)} ".split(" ")
        if new_chunks := set(chunks).difference(self._rows_by_chunk):
            self._add_chunks(new_chunks)
        rows = np.frombuffer(b"".join(map(self._rows_by_chunk.__getitem__, chunks)), np.intc)
        return rows[::2], rows[1::2]

    def _add_chunks(self, chunks: set[str]) -> None:
        first_id, new_ids = len(self.texts), dict[Token, int]()
        rows_by_chunk = {}
        for chunk in chunks:
            rows = array("i")
            for token in self._tokenizer.split_chunk(chunk):
                token_id = self._ids_by_token.get(token) or new_ids.setdefault(token, first_id + len(new_ids))
                rows.extend((token_id, len(token[0])))
            rows[-1] += 1
            rows_by_chunk[chunk] = rows.tobytes()
        if tokens := list(new_ids):
            end_id = first_id + len(tokens)
            if end_id > len(self.vectors):
                self.vectors = np.pad(self.vectors, ((0, end_id), (0, 0)))
            inputs = {"hashed_vectors": look_up_vectors(tokens, self._tables)}
            self.vectors[first_id:end_id] = self._mixer.run(None, inputs)[0]
            self.texts += [text for text, _ in tokens]
        self._ids_by_token |= new_ids
        self._rows_by_chunk |= rows_by_chunk
