"""A Ray cluster that talks to nothing but loopback, for benchmarks and tests."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch


@contextmanager
def local_ray(**resources: int) -> Iterator[Any]:
    """Gives the module `ray`, which must not have been imported before."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Without this file Ray asks the clouds' metadata addresses where it runs, even with usage statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        environment = {
            "HOME": home,
            "HF_HOME": os.environ.get("HF_HOME", str(cache / "huggingface")),
            "RAY_USAGE_STATS_ENABLED": "0",
            # On Linux too, this makes loopback the node's address.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            # Each is an interpreter to start, and the files are local.
            "RAY_DATA_PARQUET_FOOTER_NUM_ACTORS": "1",
        }
        with patch.dict(os.environ, environment):
            import ray

            ray.init("local", include_dashboard=False, object_store_memory=500 << 20, _temp_dir=home, **resources)
            try:
                yield ray
            finally:
                ray.shutdown()
