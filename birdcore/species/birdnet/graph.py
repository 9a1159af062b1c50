"""Reading and cutting a LiteRT flatbuffer."""

from collections.abc import Iterator
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

_KINDS = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
NO_PADDING = schema.Padding.VALID
FUSED_RELU = schema.ActivationFunctionType.RELU

Operator = Any


def shapes_of(content: bytes) -> tuple[int, int]:
    """The last dimensions of the first input and output, without unpacking the rest."""
    graph = schema.Model.GetRootAs(content).Subgraphs(0)
    ends = graph.Tensors(graph.Inputs(0)), graph.Tensors(graph.Outputs(0))
    first, last = (int(tensor.ShapeAsNumpy()[-1]) for tensor in ends)
    return first, last


class Graph:
    """Tensors are named by their numbers."""

    def __init__(self, content: bytes) -> None:
        self._model = schema.ModelT.InitFromPackedBuf(content, 0)
        self._graph = self._model.subgraphs[0]
        self.input, self.output = int(self._graph.inputs[0]), int(self._graph.outputs[0])
        self.maker = {int(one): op for op in self._graph.operators for one in op.outputs}

    def kind(self, op: Operator) -> str:
        code = self._model.operatorCodes[op.opcodeIndex]
        return _KINDS[max(code.builtinCode, code.deprecatedBuiltinCode)]

    def of_kind(self, *kinds: str) -> list[Operator]:
        return [op for op in self._graph.operators if self.kind(op) in kinds]

    def constant(self, tensor: int) -> np.ndarray | None:
        """Its values if they are stored, as float32."""
        declared = self._graph.tensors[tensor]
        data = self._model.buffers[declared.buffer].data
        if tensor < 0 or data is None or declared.type != schema.TensorType.FLOAT32:
            return None
        return np.frombuffer(data, "<f4").reshape(() if declared.shape is None else declared.shape)

    def constant_of(self, op: Operator) -> np.ndarray:
        """The first of its inputs that is stored."""
        return next(found for one in op.inputs if (found := self.constant(one)) is not None)

    def set_constant(self, tensor: int, values: np.ndarray) -> None:
        declared = self._graph.tensors[tensor]
        declared.shape, declared.shapeSignature = list(values.shape), None
        self._model.buffers[declared.buffer].data = np.frombuffer(values.tobytes(), np.uint8)

    def before(self, tensor: int) -> Iterator[Operator]:
        """The operators that lead to it, nearest first, by each one's first computed input."""
        while op := self.maker.get(int(tensor)):
            yield op
            computed = [one for one in op.inputs if int(one) in self.maker]
            tensor = computed[0] if computed else -1

    def drop_reshapes_after_means(self) -> None:
        """They compute their shape as they run, which splits the fast path into many."""
        for reshape in self.of_kind("RESHAPE"):
            mean = self.maker.get(int(reshape.inputs[0]))
            target = self._graph.tensors[reshape.outputs[0]].shape
            if mean and self.kind(mean) == "MEAN" and list(target[:-1]) == [1, 1, 1]:
                mean.builtinOptions.keepDims, mean.outputs = True, reshape.outputs
                self.maker[int(reshape.outputs[0])] = mean

    def cut(self, first: int, last: int, shape: tuple[int, ...]) -> bytes:
        """The part between two tensors, as a model of its own. The graph is used up."""
        kept, wanted = {}, [int(last)]
        while wanted:
            op = self.maker.get(tensor := wanted.pop())
            if op and tensor != first and id(op) not in kept:
                kept[id(op)] = op
                wanted += map(int, op.inputs)
        graph, model = self._graph, self._model
        graph.operators = [op for op in graph.operators if id(op) in kept]
        used = {graph.tensors[one].buffer for op in graph.operators for one in op.inputs}
        for number, buffer in enumerate(model.buffers):
            buffer.data = buffer.data if number in used else None
        graph.inputs, graph.outputs = [int(first)], [int(last)]
        graph.tensors[first].shape, graph.tensors[first].shapeSignature = list(shape), None
        model.signatureDefs = model.metadata = None
        builder = flatbuffers.Builder(2**25)
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())
