"""Compute shaders of any size, each of a shape that tempts a compiler to quadratic work."""

from collections.abc import Callable


def shader(body: str) -> str:
    return ("#version 450\nlayout(local_size_x = 64) in;\n"
            "layout(binding = 0) buffer B { float data[]; };\n"
            "layout(binding = 1) uniform sampler2D images[16];\n"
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


def many_loops(size: int) -> str:
    """None can be unrolled, and each carries values out."""
    return shader("".join(f"for (uint k = {n}; k < gl_WorkGroupID.x; ++k) {{ {step(n)}}}\n"
                          for n in range(4 * size)))


def many_samples(size: int) -> str:
    """One coordinate is shared by all, so each sample needs a copy of it or an alias."""
    return shader("".join(f"y += textureLod(images[{n % 16}], vec2(x, x * {n}.5), 0.0).x;\n"
                          for n in range(4 * size)))


SHAPES: dict[str, Callable[[int], str]] = {
    "Straight-line code": straight_line,
    "Many branches": many_branches,
    "Deep nesting": deep_nesting,
    "Register pressure": register_pressure,
    "Many loops": many_loops,
    "Many samples": many_samples,
}
