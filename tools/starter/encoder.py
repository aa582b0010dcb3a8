"""The sentence encoder whose view of words and passages the table is made from."""

from hashlib import sha256
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from likewire.methods.general.packing import unit

NAME = "Xenova/all-MiniLM-L6-v2"
_BATCH = 64
_MOST_PIECES = 128


def embed(texts: list[str], cache: Path) -> np.ndarray:
    """A unit vector for each text. It takes minutes, so the result is kept in `cache`."""
    kept = cache / f"{sha256('|'.join([NAME, *texts]).encode()).hexdigest()[:16]}.npy"
    if not kept.exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.save(kept, _embed(texts).astype(np.float16))
    return np.load(kept).astype(np.float32)


def _embed(texts: list[str]) -> np.ndarray:
    tokenizer = Tokenizer.from_file(hf_hub_download(NAME, "tokenizer.json"))
    tokenizer.enable_truncation(_MOST_PIECES)
    tokenizer.no_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    network = onnxruntime.InferenceSession(hf_hub_download(NAME, "onnx/model_quantized.onnx"), options)
    pieces = [encoded.ids for encoded in tokenizer.encode_batch(texts)]
    lengths = np.array(list(map(len, pieces)))
    vectors = np.empty((len(texts), 384), np.float32)
    for length in np.unique(lengths):  # texts of one length need no padding
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, -(-len(rows) // _BATCH)):
            ids = np.array([pieces[row] for row in batch])
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors[batch] = network.run(None, inputs)[0].sum(1)
    return unit(vectors)
