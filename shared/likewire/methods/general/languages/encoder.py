"""The multilingual sentence encoder. It comes as BERT's weights. ONNX Runtime runs them, with no PyTorch."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import snapshot_download
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from likewire.errors import InputError
from likewire.model_file.ragged import Array

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
_PIECES_AT_ONCE = 1024
_FUSED = "com.microsoft"


def encoder_folder(named: Path | None) -> Path:
    if named is None:
        try:
            return Path(snapshot_download(NAME, allow_patterns=list(FILES)))
        except OSError as error:
            message = (
                f"cannot download the encoder {NAME} ({error}). Put it in a folder, and set LIKEWIRE_ENCODER to that"
            )
            raise InputError(message, code="no_encoder") from error
    if missing := [name for name in FILES if not (named / name).is_file()]:
        raise InputError(f"{named} is no folder of the encoder {NAME}: it lacks {missing[0]}", code="no_encoder")
    return named


class SentenceEncoder:
    def __init__(self, folder: Path) -> None:
        try:
            config = json.loads((folder / "config.json").read_bytes())
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            weights = load_file(folder / "model.safetensors")
            self._pieces = weights["embeddings.word_embeddings.weight"]
            self._positions = weights["embeddings.position_embeddings.weight"]
            self._positions += weights["embeddings.token_type_embeddings.weight"][0]
            network = _network(weights, config)
        except Exception as error:  # the readers of these files raise no narrower one
            raise InputError(f"{folder} holds no whole BERT model, as {NAME} is: {error}", code="no_encoder") from error
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # on busy cores it only wastes them
        self._session = onnxruntime.InferenceSession(network, options)

    def embed(self, words: list[str], track: Callable[[list[Array]], Iterable[Array]] = iter) -> Array:
        """`track` may show the progress through the batches."""
        pieces = [encoded.ids for encoded in self._tokenizer.encode_batch(words)]
        lengths = np.array(list(map(len, pieces)))
        batches = []
        for length in np.unique(lengths).tolist():  # words of one length need no padding
            rows = np.flatnonzero(lengths == length)
            batches += np.array_split(rows, -(-len(rows) * length // _PIECES_AT_ONCE))
        vectors = np.empty((len(words), self._pieces.shape[1]), np.float32)
        for batch in track(batches):
            given = self._pieces[[pieces[row] for row in batch]]
            [states] = self._session.run(None, {"pieces": given, "positions": self._positions[: given.shape[1]]})
            vectors[batch] = states.mean(1)
        return vectors


def _network(weights: Mapping[str, Array], config: Mapping[str, Any]) -> bytes:
    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def constant(value: Array) -> str:
        constants.append(numpy_helper.from_array(value, f"constant{len(constants)}"))
        return constants[-1].name

    def node(operator: str, *inputs: str, domain: str = _FUSED, **attributes: Any) -> str:
        nodes.append(helper.make_node(operator, inputs, [f"value{len(nodes)}"], domain=domain, **attributes))
        return str(nodes[-1].output[0])

    def linear(name: str, value: str) -> str:
        product = node("MatMul", value, constant(weights[f"{name}.weight"].T), domain="")
        return node("Add", product, constant(weights[f"{name}.bias"]), domain="")

    def normed_sum(name: str, value: str, other: str) -> str:
        scale, shift = (constant(weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        return node("SkipLayerNormalization", value, other, scale, shift, epsilon=config["layer_norm_eps"])

    state = normed_sum("embeddings", "pieces", "positions")
    for layer in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
        projected = [linear(f"{layer}.attention.self.{part}", state) for part in ("query", "key", "value")]
        attended = node("MultiHeadAttention", *projected, num_heads=config["num_attention_heads"])
        state = normed_sum(f"{layer}.attention.output", linear(f"{layer}.attention.output.dense", attended), state)
        widened = node("Gelu", linear(f"{layer}.intermediate.dense", state))
        state = normed_sum(f"{layer}.output", linear(f"{layer}.output.dense", widened), state)

    *inputs, output = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("pieces", "positions", state)
    )
    graph = helper.make_graph(nodes, "encoder", inputs, [output], constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    network: bytes = helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()
    return network
