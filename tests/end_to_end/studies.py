"""Made-up runs for partitur diff and partitur model."""

from cubex_writer import write_cubex


def write_run(name, seconds, ranks=1, rng=None, noise=0.05, visits=None, **options):
    """`seconds` maps call paths such as "main/solve", depth first, to own times: one for all ranks, or a list.

    The noise is uniform, and the same on all ranks, so that no mean removes it."""
    def row(value):
        factor = 1 + rng.uniform(-noise, noise) if rng else 1
        return [one * factor for one in (value if isinstance(value, list) else [value] * ranks)]

    paths = [(path.count("/"), path.split("/")[-1]) for path in seconds]
    counts = [[(visits or {}).get(path, 1)] * ranks for path in seconds]
    metrics = {"visits": counts, "time": [row(value) for value in seconds.values()]}
    return write_cubex(f"{name}.cubex", paths, metrics, ranks, **options)


def path_of(entry):
    return "/".join(entry["call_path"])
