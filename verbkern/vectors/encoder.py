"""Frozen contextual encoders from Hugging Face, as vectors for the words of parsed sentences."""

from __future__ import annotations

import hashlib
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from verbkern.errors import VerbkernError
from verbkern.extras import need

# The layers that are used, as shares of the depth: 6, 8 and 10 of 12. The last layers are left out
# because they are specialised for the pretraining task.
_LAYER_SHARES = (1 / 2, 2 / 3, 5 / 6)
_BATCH_PIECES = 2048
_MOST_PIECES_A_WORD = 16
_LONGEST_WINDOW = 512


class _Window(NamedTuple):
    """A run of word pieces that fits the encoder, and which of them make up each word it serves."""

    sentence: int
    pieces: list[int]
    words: dict[int, slice]


def torch_device() -> str:
    """Name the GPU that PyTorch finds, or else the processor."""
    found = need("torch", "encoder").accelerator.current_accelerator(check_available=True)
    return found.type if found else "cpu"


class Encoder:
    """A Hugging Face model, by name or folder. Only weights are loaded, and no code is run."""

    def __init__(self, name: str) -> None:
        self.name, self._lock = name, threading.Lock()
        self._torch, transformers = need("torch", "encoder"), need("transformers", "encoder")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            options = {"trust_remote_code": False}
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, add_prefix_space=True, **options
            )
            self._model, loaded = transformers.AutoModel.from_pretrained(
                name, weights_only=True, output_loading_info=True, **options
            )
        except Exception as error:  # the hub's client and each file format have their own kinds
            cause = str(error).strip().partition("\n")[0][:160]
            raise VerbkernError(
                f"the encoder {name!r} could not be loaded ({cause}); "
                "give a Hugging Face name or a folder"
            ) from None
        self._check_complete(loaded["missing_keys"])
        if self._model.eval().config.is_encoder_decoder:
            self._model = self._model.get_encoder()
        depth = self._model.config.num_hidden_layers
        self._layers = sorted({max(round(share * depth), 1) for share in _LAYER_SHARES})
        # Layers above the last one that is used are dropped, to save time.
        if hasattr(body := getattr(self._model, "encoder", None), "layer") and body is not None:
            body.layer = body.layer[: self._layers[-1]]
        self._window = min(
            self._tokenizer.model_max_length,
            getattr(self._model.config, "max_position_embeddings", 999) - 2,
            _LONGEST_WINDOW,
        )
        self.fingerprint = self._fingerprint()
        # Where the processor has bfloat16 it is several times faster, and moves vectors by 1%.
        self._device = torch_device()
        if self._device == "cpu" and getattr(self._torch.cpu, "_is_avx512_bf16_supported", bool)():
            self._model = self._model.to(self._torch.bfloat16)
        self._model = self._model.to(self._device)

        # Besides the weights, these decide the vectors, so the cache must tell them apart.
        pieces = self._tokenizer.backend_tokenizer.to_str() if self._tokenizer.is_fast else ""
        described = f"{self.fingerprint} {self._model.dtype} {self._window} {pieces}"
        self.cache_key = hashlib.sha256(described.encode()).hexdigest()

    def _check_complete(self, missing: Iterable[str]) -> None:
        """Refuse a checkpoint with gaps, which transformers would fill at random."""
        if used := sorted(key for key in missing if not re.search(r"pooler|^decoder\.", key)):
            cause = f"its checkpoint lacks {len(used)} of its weights, such as {used[0]}"
        elif len(self._tokenizer) <= len(self._tokenizer.all_special_ids):
            cause = "it lacks its tokenizer's vocabulary"
        else:
            return
        raise VerbkernError(f"the encoder {self.name!r} is incomplete: {cause}")

    def _fingerprint(self) -> str:
        """Hash a sample of the weights, except the pooler's, which is unused and may be random."""
        digest = hashlib.sha256(str(self._layers).encode())
        for name, weights in sorted(self._model.state_dict().items()):
            if "pooler" not in name:
                digest.update(weights.flatten()[::97].float().contiguous().numpy().tobytes())
        return digest.hexdigest()[:32]

    @cached_property
    def _ends(self) -> tuple[list[int], list[int]]:
        """The special pieces before and after a text."""
        plain, full = (
            self._tokenizer("a", add_special_tokens=add)["input_ids"] for add in (False, True)
        )
        start = full.index(plain[0])
        return full[:start], full[start + len(plain) :]

    def _windows(self, number: int, words: Sequence[str]) -> Iterator[_Window]:
        """Cover a sentence with windows, which overlap if it is too long for the encoder.

        Each word takes its vector from a window in which it has context on both sides.
        """
        encoded = self._tokenizer(list(words), is_split_into_words=True, add_special_tokens=False)
        pieces: list[list[int]] = [[] for _ in words]
        for word, piece in zip(encoded.word_ids(), encoded["input_ids"], strict=True):
            pieces[word].append(piece)
        before, after = self._ends
        room = self._window - len(before) - len(after)
        longest = min(_MOST_PIECES_A_WORD, room // 4)
        pieces = [each[:longest] or [self._tokenizer.unk_token_id or 0] for each in pieces]
        flat, start = (
            [piece for each in pieces for piece in each],
            np.cumsum([0, *map(len, pieces)]).tolist(),
        )
        step, spans = len(flat) if len(flat) <= room else room // 2, dict[int, dict[int, slice]]()
        for word, (first, stop) in enumerate(pairwise(start)):
            left = max(min(first // step * step - room // 4, len(flat) - room), 0)
            spans.setdefault(left, {})[word] = slice(
                first - left + len(before), stop - left + len(before)
            )
        for left, covered in spans.items():
            yield _Window(number, before + flat[left : left + room] + after, covered)

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """Return each sentence's vectors, of shape (words, layers, width), averaged over pieces."""
        with self._lock, self._torch.inference_mode():
            windows = [
                each
                for number, words in enumerate(sentences)
                for each in self._windows(number, words)
            ]
            shape = len(self._layers), self._model.config.hidden_size
            vectors = [np.empty((len(words), *shape), np.float32) for words in sentences]
            windows.sort(key=lambda window: len(window.pieces))
            while windows:
                size = max(_BATCH_PIECES // len(windows[-1].pieces), 1)
                batch, windows = windows[-size:], windows[:-size]
                for window, states in zip(batch, self._states(batch), strict=True):
                    for word, span in window.words.items():
                        vectors[window.sentence][word] = states[span].sum(axis=0) / (
                            span.stop - span.start
                        )
        return vectors

    def _states(self, batch: Sequence[_Window]) -> np.ndarray:
        """Encode a batch of windows, as an array of shape (windows, pieces, layers, width)."""
        torch, width = self._torch, len(batch[-1].pieces)
        padding = self._tokenizer.pad_token_id or 0
        ids = torch.tensor([each.pieces + [padding] * (width - len(each.pieces)) for each in batch])
        mask = torch.arange(width) < torch.tensor([len(each.pieces) for each in batch])[:, None]
        states: Any = self._model(
            input_ids=ids.to(self._device),
            attention_mask=mask.long().to(self._device),
            output_hidden_states=True,
        ).hidden_states
        return torch.stack([states[layer] for layer in self._layers], dim=2).float().cpu().numpy()


load_encoder = cache(Encoder)
