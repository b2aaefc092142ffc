"""Checks on the modules that the optimiser writes, without running them."""

from pathlib import Path

from corpus_checks.context import Context, Failure, execute, require_none, require_success

LARGEST_SIZE_OVER_SPIRV_OPT = 1.25


def modules_in(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.spv"))


def optimizes(context: Context, shaders: str, *flags: str) -> str:
    """Every module comes out valid, and together they are not much larger than spirv-opt's."""
    sources = context.corpus / shaders
    folder = context.scratch / "-".join(["optimized", shaders, *flags])
    require_success(execute(context.halfpipe, "optimize", "-q", "--validate", *flags, sources,
                            "-o", folder))
    written = modules_in(folder)
    if len(written) != len(modules_in(sources)):
        raise Failure(f"only {len(written)} modules were written")
    results = {module: execute("spirv-val", "--target-env", "vulkan1.3", module)
               for module in written}
    require_none(f"{module.name}: {result.stderr}" for module, result in results.items()
                 if result.returncode)

    peer = context.scratch / "spirv-opt.spv"
    peer_size = 0
    for module in modules_in(sources):
        require_success(execute("spirv-opt", "-O", module, "-o", peer))
        peer_size += peer.stat().st_size
    ratio = sum(module.stat().st_size for module in written) / peer_size
    if ratio > LARGEST_SIZE_OVER_SPIRV_OPT:
        raise Failure(f"they are {ratio:.3f} times the size of spirv-opt's")
    return f"{len(written)} modules, {ratio:.3f} of spirv-opt's size"
