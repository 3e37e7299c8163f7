"""RapidOCR's reading network, cut in two: a trunk that runs once a line, and the output layer of its own alphabet.

The trunk is made to take lines of any height, since it reads them as well at 32 px as at 48, in two thirds of the time.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from coverfinder.base.errors import DamagedFileError
from coverfinder.recognition.reading.letters import BLANK, RIVALS, Letters
from coverfinder.recognition.reading.quantising import quantise

# Where no Latin letter, nor the blank, has this logit, the line shows some other of the 18,000 letters.
_LEAST_LATIN_LOGIT = 8.5
_UNLIKELY_LOGITS = 9.0  # under a column's best


@dataclass(frozen=True, eq=False)
class Columns:
    """What the trunk sees in each 8 px of a line. The head of any alphabet reads from these."""

    features: np.ndarray  # (columns, 384) from the pixels nearby, and of use for any script
    states: np.ndarray  # (columns, 120) with the whole line as context, for the network's own alphabet


class OwnHead:
    """Latin, kana and Chinese. Most lines need only the few hundred Latin letters, which saves a third of the time."""

    def __init__(self, weights: np.ndarray, biases: np.ndarray, alphabet: np.ndarray) -> None:
        self._whole = weights, biases, alphabet
        latin = (alphabet < 0x250) | ((alphabet >= 0x2010) & (alphabet < 0x2030))
        self._latin = np.ascontiguousarray(weights[:, latin]), biases[latin], alphabet[latin]

    def read(self, columns: Columns) -> Letters:
        weights, biases, alphabet = self._latin
        logits = columns.states @ weights + biases
        if logits.max(axis=1).min() < _LEAST_LATIN_LOGIT:
            weights, biases, alphabet = self._whole
            logits = columns.states @ weights + biases
            likely = (logits > logits.max(axis=1, keepdims=True) - _UNLIKELY_LOGITS).any(axis=0)
            likely[:RIVALS] = True
            logits, alphabet = logits[:, likely], alphabet[likely]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return Letters.decoded(odds / odds.sum(axis=1, keepdims=True), alphabet)


def cut_reader(path: Path) -> tuple[bytes, OwnHead]:
    """The trunk, as an ONNX model whose outputs are the fields of `Columns`, and the head that was cut off it."""
    try:
        model = onnx.load(path)
        characters = {entry.key: entry.value for entry in model.metadata_props}["character"]
        graph = model.graph
        nodes = list(graph.node)
        pool_at, product_at = (
            max(i for i, node in enumerate(nodes) if node.op_type == kind) for kind in ("AveragePool", "MatMul")
        )
        pool, product = nodes[pool_at], nodes[product_at]
        bias = next(node for node in nodes[product_at:] if node.op_type == "Add")
        weights, biases = (_take_constant(graph, node.input[1]) for node in (product, bias))
    except Exception as error:  # those of Protocol Buffers and of a graph of another shape share no narrower base
        raise DamagedFileError(f"{path}: not a text recognition model made for RapidOCR ({error!r})") from error
    outputs = [pool.output[0], product.input[0]]
    for attribute in pool.attribute:
        if attribute.name in ("kernel_shape", "strides"):
            attribute.ints[0] = 1
    mean = onnx.helper.make_node("ReduceMean", [pool.input[0]], ["row_mean"], axes=[2])
    pool.input[0] = "row_mean"
    del graph.node[product_at:], graph.output[:], graph.value_info[:]
    graph.node.insert(pool_at, mean)
    graph.output.extend(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs)
    graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
    alphabet = np.array([BLANK, *(ord(letter[:1] or " ") for letter in characters.splitlines()), ord(" ")], np.int32)
    quantise(model)
    return model.SerializeToString(), OwnHead(weights, biases, alphabet)


def _take_constant(graph: onnx.GraphProto, name: str) -> np.ndarray:
    for i, tensor in enumerate(graph.initializer):
        if tensor.name == name:
            return onnx.numpy_helper.to_array(graph.initializer.pop(i))
    return onnx.numpy_helper.to_array(next(node for node in graph.node if name in node.output).attribute[0].t)


def quick_detector(path: Path) -> bytes:
    try:
        model = onnx.load(path)
    except DecodeError as error:
        raise DamagedFileError(f"{path}: not a usable ONNX model ({error})") from error
    quantise(model)
    return model.SerializeToString()
