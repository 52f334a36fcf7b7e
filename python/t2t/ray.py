"""Extraction on a Ray Data dataset."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pyarrow as pa
import ray
import ray.data

from ._options import Options
from ._rows import Rows, may_use_gpu

if TYPE_CHECKING:
    from typing_extensions import Unpack

# With one thread, a GPU would wait while its results are searched and decoded.
MOST_THREADS_FOR_A_GPU = 4
# Ray lists Parquet files on one core, and meanwhile reads their footers on another.
CORES_TO_READ = 2


class _Extract:
    def __init__(self, rows: Rows, threads: int) -> None:
        self._rows = rows
        rows.load(threads, next(iter(ray.get_gpu_ids()), None))

    def __call__(self, batch: pa.Table) -> Iterator[pa.Table]:
        yield from self._rows.tables([batch])


def extract(
    dataset: ray.data.Dataset, *, workers: int | None = None, batch_rows: int = 1024, **options: Unpack[Options]
) -> ray.data.Dataset:
    """One row for each triple, and one for each document with an `error` or a `warning`.

    `options` are those of `Extractor`. A worker has `threads` cores, one by default. If the cluster has GPUs it also
    has one of those, unless the options ask for the CPU. Without `workers`, their number grows to fill the cluster.
    """
    rows = Rows(options)
    if not ray.is_initialized():
        ray.init()
    cores, gpus = (int(ray.cluster_resources().get(kind, 0)) for kind in ("CPU", "GPU"))
    uses_gpu = options.get("device") == "gpu" or (gpus > 0 and may_use_gpu(options))
    share = min(cores // max(gpus, 1) - CORES_TO_READ, MOST_THREADS_FOR_A_GPU) if uses_gpu else 1
    threads = options.get("threads") or max(share, 1)
    # Workers that reserved nearly every core would wait for ever for their input.
    is_crowded = cores - CORES_TO_READ < (workers or 1) * threads <= cores
    if is_crowded and not uses_gpu:
        workers = workers or cores // threads
    # A block goes to one worker, and one of Ray's own size is hours of work.
    return dataset.repartition(target_num_rows_per_block=batch_rows).map_batches(
        _Extract,
        fn_constructor_args=[rows, threads],
        batch_format="pyarrow",
        batch_size=batch_rows,
        compute=ray.data.ActorPoolStrategy(size=workers),
        num_cpus=0 if is_crowded else threads,
        num_gpus=int(uses_gpu),
    )
