import os
import signal
import threading
import time

import numpy as np
import pandas as pd
import pytest
from builders import run_command
from distributed import Client, LocalCluster

import actionbow as ab
from actionbow.datasets.example import write_example
from actionbow.studies.manousaki2018.sweep import run_sweep

ON_LOOPBACK = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


def test_a_cluster_gives_the_local_results_and_survives_losing_a_worker(simulated, tmp_path, monkeypatch):
    simulated = simulated.select(np.isin(simulated.labels, simulated.classes[:3]))

    def run_study(cache):
        monkeypatch.setenv("ACTIONBOW_CACHE", str(tmp_path / cache))
        table = run_sweep(simulated, ["joint_angles", "joint_distances"], [5, 10], 2)[
            ["feature", "classifier", "size", "run", "test", "cv"]
        ]
        return table, ab.ActionClassifier().fit(simulated.recordings, simulated.labels).predict_proba(
            simulated.recordings
        )

    local = run_study("local")
    with LocalCluster(**ON_LOOPBACK) as cluster, Client(cluster, set_as_default=False) as client:
        pids, killed = client.run(os.getpid), []

        def stop_busy_worker():
            while not killed:
                for address in [address for address, tasks in client.processing().items() if tasks][:1]:
                    os.kill(pids[address], signal.SIGTERM)
                    killed.append(address)
                time.sleep(0.01)

        threading.Thread(target=stop_busy_worker, daemon=True).start()
        with ab.use_scheduler(cluster.scheduler_address):
            remote = run_study("remote")
    assert killed
    pd.testing.assert_frame_equal(remote[0], local[0])
    assert remote[1] == pytest.approx(local[1], abs=1e-6)


def test_commands_and_notebooks_send_their_work_to_the_scheduler(tmp_path, monkeypatch):
    monkeypatch.setenv("ACTIONBOW_CACHE", str(tmp_path / "cache"))
    write_example(tmp_path / "data", subjects=2)
    ab.train(tmp_path / "data", tmp_path / "model")
    predict = "predict", "model", "data/punching/simulated_s01_take1.csv", "data/throwing/simulated_s02_take1.csv"
    with LocalCluster(**ON_LOOPBACK) as cluster, Client(cluster, set_as_default=False) as client:

        def run_on_cluster(*arguments):
            before = sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
            result = run_command(*arguments, "--scheduler", cluster.scheduler_address, cwd=tmp_path)
            assert result.returncode == 0, result.stderr
            assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > before
            return result.stdout

        assert run_on_cluster(*predict) == run_command(*predict, cwd=tmp_path).stdout
        run_on_cluster("report", "07", "-p", "folder=data")
