"""Makes CPython compute as a MicroPython with single precision does: each literal, operation and call gives a float."""

import ast
from array import array
from decimal import Decimal


def single(value):
    if isinstance(value, tuple):
        return tuple(map(single, value))
    return array("f", (value,))[0] if isinstance(value, float) else value


def parsed(value):
    """MicroPython scales a literal's digits by a power of ten, and rounds each of the three."""
    sign, digits, exponent = Decimal(repr(value)).normalize().as_tuple()
    whole, power = single(float("".join(map(str, digits)))), single(10.0 ** abs(exponent))
    return single(whole * power if exponent > 0 else whole / power)


def operands(a, b, divides):
    floats = divides or isinstance(a, float) or isinstance(b, float)
    return (single(float(a)), single(float(b))) if floats else (a, b)


class Single(ast.NodeTransformer):
    def visit_Constant(self, node):
        return ast.Constant(parsed(node.value)) if isinstance(node.value, float) else node

    def visit_Call(self, node):
        return ast.Call(ast.Name("single__", ast.Load()), [self.generic_visit(node)], [])

    def visit_BinOp(self, node):
        self.generic_visit(node)
        name = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv"}.get(type(node.op))
        if not name:
            return node
        return ast.Call(ast.Name("operate__", ast.Load()), [ast.Constant(name), node.left, node.right], [])

    def visit_AugAssign(self, node):
        current = ast.parse(ast.unparse(node.target), mode="eval").body
        if "tree(" in ast.unparse(current):
            return node
        return ast.Assign([node.target], self.visit(ast.BinOp(current, node.op, node.value)))


def in_single_precision(source):
    import builtins
    import operator

    builtins.single__ = single
    builtins.operate__ = lambda name, a, b: single(getattr(operator, name)(*operands(a, b, name == "truediv")))
    return compile(ast.fix_missing_locations(Single().visit(ast.parse(source))), "predictor.py", "exec")
