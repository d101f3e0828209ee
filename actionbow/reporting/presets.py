"""The parameters of the two standard runs. A notebook's own defaults are the papers' settings."""

from typing import Any

# A notebook takes those entries that it has a parameter for.
PRESETS: dict[str, dict[str, Any]] = {
    "demo": {
        "dataset": "simulated-mocap",
        "sizes": [1, 2, 4, 7, 12, 20, 30],
        "n_words": 30,
        "video_datasets": ["simulated-video"],
        "skeleton_datasets": ["simulated-mocap"],
        "runs": 2,
        "n_seeds": 1,
        "max_folds": 1,
        "example_counts": [1, 3],
        "noise_levels": [0, 4],
        "side_runs": 1,
        "clip_counts": [10, 24],
        "subaction_counts": [1, 3, 8],
        "sample_sizes": [100, 200, 400],
        "criterion_options": {
            "gap": {"references": 2, "reference_size": 1000},
            "affinity_propagation": {"sample_size": 300},
            "smrs": {"sample_size": 100},
        },
    },
    "papers": {
        "dataset": "berkeley-mhad",
        "skeleton_datasets": ["berkeley-mhad", "utd-mhad", "utkinect", "penn-action", "sbu"],
        "video_datasets": ["ut-interaction-1", "ut-interaction-2"],
    },
}

# The demo's notebooks mostly import and draw, on one core each. At full size a notebook uses every core itself, and
# the times that it measures need an otherwise idle machine.
MAX_CONCURRENT_NOTEBOOKS = {"demo": 4, "papers": 1}
# Notebooks 04 and 06 reuse the cached results of the first two. The shortest come last, to fill idle cores.
CONCURRENT_ORDER = ("05", "03", "06", "04", "07", "02", "01")
