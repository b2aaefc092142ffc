"""Compute shaders of any size, each of a shape that tempts a compiler to quadratic work."""

from collections.abc import Callable


def shader(body: str) -> str:
    return ("#version 450\nlayout(local_size_x = 64) in;\n"
            "layout(binding = 0) buffer B { float data[]; };\n"
            "void main() {\nuint i = gl_GlobalInvocationID.x;\n"
            f"float x = data[i], y = data[i + 64];\n{body}data[i] = x + y;\n}}\n")


def step(n: int) -> str:
    return f"x = x * y + {n % 7}.5; y = fract(y - x);\n"


def straight_line(size: int) -> str:
    return shader("".join(step(n) for n in range(10 * size)))


def many_branches(size: int) -> str:
    """A store keeps each branch from becoming a select."""
    return shader("".join(f"if (x > y) {{ data[i + {n}] = x; {step(n)}}} else y += x;\n"
                          for n in range(4 * size)))


def deep_nesting(size: int) -> str:
    """The conditions are uniform, since the hardware's branch stack is only 64 deep."""
    return shader("".join(f"if (gl_WorkGroupID.x != {n}) {{ data[i + {n}] = x; {step(n)}"
                          for n in range(size)) + "x *= y; }\n" * size)


def register_pressure(size: int) -> str:
    """Each value is needed once on the way up and again on the way down."""
    count = 4 * size
    return shader("".join(f"float v{n} = x = fract(x * y + 0.5);\n" for n in range(count))
                  + "".join(f"x = x * v{n} + y;\n" for n in reversed(range(count))))


SHAPES: dict[str, Callable[[int], str]] = {
    "Straight-line code": straight_line,
    "Many branches": many_branches,
    "Deep nesting": deep_nesting,
    "Register pressure": register_pressure,
}
