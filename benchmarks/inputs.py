"""Simulated inputs of any size. No setting of the package was chosen on them."""

import copy
from functools import cache
from itertools import islice, permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np

import actionbow as ab
from actionbow.datasets.example import write_csv
from actionbow.datasets.mhad import ACTIONS
from actionbow.datasets.synthetic.skeletons import Actor
from actionbow.datasets.synthetic.videos import render_video
from actionbow.recordings.gaps import interpolate_rows
from actionbow.recordings.layouts import LAYOUTS

FPS = 30
FRAME_COUNTS = (100, 3_000, 30_000)
_SUBJECT_COUNT = 20
_TEMPORARY_DIRECTORY = TemporaryDirectory()


def get_temporary_path(name: str) -> Path:
    """Return a path in a directory that is deleted when the process ends."""
    return Path(_TEMPORARY_DIRECTORY.name, name)


@cache
def _simulate_actions() -> list[list[ab.Motion]]:
    """Simulate each action for each subject."""
    generator = np.random.default_rng(7)
    actors = map(Actor.sample_random, generator.spawn(_SUBJECT_COUNT))
    return [[actor.simulate_action(action, generator) for action in ACTIONS] for actor in actors]


@cache
def make_bodies(recording_count: int, class_count: int = 10, frame_count: int = 80) -> ab.Dataset:
    """Simulate the 25 joints of a Kinect 2. A class is two actions in a row, and every second subject is tested."""
    generator, joints = np.random.default_rng(recording_count), LAYOUTS["kinect2"]
    actions = _simulate_actions()
    # The joints that the actors lack are at the pelvis.
    columns = ab.Motion(np.zeros((1, len(joints), 3)), joints, FPS).columns
    names_by_column = {columns[name]: name for name in actions[0][0].joints}
    sources = [names_by_column.get((index,), "pelvis") for index in range(len(joints))]
    tracks = [[motion.select(sources) - motion.joint("pelvis")[0] for motion in motions] for motions in actions]

    action_pairs = list(islice(permutations(range(len(ACTIONS)), 2), class_count))
    labels = np.arange(recording_count) % class_count
    subjects = np.arange(recording_count) // class_count % _SUBJECT_COUNT
    motions = []
    for label, subject in zip(labels, subjects, strict=True):
        track = np.concatenate([tracks[subject][action] for action in action_pairs[label]])
        progress = np.linspace(0, 1, round(frame_count * generator.uniform(0.7, 1.3))) ** generator.uniform(0.8, 1.25)
        positions = interpolate_rows(track, progress * (len(track) - 1))
        positions += 0.01 * generator.standard_normal(positions.shape, np.float32)
        motions.append(ab.Motion(positions, joints, FPS, name=f"s{subject}_{len(motions)}"))
    return ab.Dataset("simulated", motions, labels, subjects, np.unique(subjects)[1::2].tolist(), simulated=True)


def make_landmarks(layout: str, recording_count: int) -> ab.Dataset:
    """Simulate a layout's points as fixed mixtures of a body's joints. They move smoothly, but have no anatomy."""
    bodies, joints = make_bodies(recording_count, frame_count=40), LAYOUTS[layout]
    mixtures = np.random.default_rng(0).dirichlet(np.full(25, 0.1), len(joints))
    motions = [ab.Motion(mixtures @ body.positions, joints, FPS, name=body.name) for body in bodies.recordings]
    return copy.replace(bodies, recordings=motions)


def make_pairs(recording_count: int) -> ab.Dataset:
    """Simulate two people who face each other, the second performing the action backwards."""
    bodies = make_bodies(recording_count)
    joints = [f"person{number}/{joint}" for number in (1, 2) for joint in LAYOUTS["kinect2"]]
    motions = []
    for body in bodies.recordings:
        partner_positions = body.positions[::-1] * (-1, 1, -1) + (0, 0, 1.5)
        motions.append(ab.Motion(np.hstack([body.positions, partner_positions]), joints, FPS, name=body.name))
    return copy.replace(bodies, recordings=motions)


@cache
def make_long_motion(frame_count: int) -> ab.Motion:
    """Simulate one action after another."""
    parts = make_bodies(frame_count // 150 + 1, frame_count=240).recordings
    return parts[0].with_positions(np.concatenate([part.positions for part in parts])[:frame_count])


@cache
def write_long_csv(frame_count: int) -> Path:
    """Write `make_long_motion(frame_count)`."""
    path = get_temporary_path(f"motion_{frame_count}.csv")
    write_csv(make_long_motion(frame_count), path)
    return path


@cache
def write_directory(recording_count: int) -> Path:
    """Write `make_bodies(recording_count)` as CSV files, with a subdirectory for each class."""
    data, directory = make_bodies(recording_count), get_temporary_path(f"dataset_{recording_count}")
    for motion, label in zip(data.recordings, data.labels, strict=True):
        write_csv(motion, directory / f"class{label}" / f"{motion.name}.csv")
    return directory


@cache
def write_video(frame_count: int) -> Path:
    """Write H.264 video of 1280×720 pixels in which an actor performs one action after another."""
    generator, size, path = np.random.default_rng(0), (1280, 720), get_temporary_path(f"video_{frame_count}.mp4")
    motions = (motion for subject_motions in _simulate_actions() for motion in subject_motions)
    frames = (frame for motion in motions for frame in render_video(motion, generator).frames())
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate=FPS, options={"preset": "ultrafast"})
        stream.cctx.width, stream.cctx.height = size
        for frame in islice(frames, frame_count):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(cv2.resize(frame, size), format="gray")))
        container.mux(stream.encode())
    return path
