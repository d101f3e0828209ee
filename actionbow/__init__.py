"""Recognise human actions with bags of visual words."""

lazy from actionbow._utils.cluster import use_scheduler
lazy from actionbow.codebook.criteria import select_codebook_size
lazy from actionbow.codebook.kmeans import sweep_codebooks
lazy from actionbow.datasets.catalogue import load_dataset
lazy from actionbow.datasets.dataset import Dataset
lazy from actionbow.encoding.histogram import HistogramEncoder
lazy from actionbow.encoding.vlad import VladEncoder
lazy from actionbow.features.catalogue import make_feature
lazy from actionbow.features.video.detector import detect_interest_points
lazy from actionbow.io.read import read
lazy from actionbow.models.action import ActionClassifier
lazy from actionbow.models.bow import make_bow
lazy from actionbow.models.explanation import explain
lazy from actionbow.models.persistence import load_model, save_model
lazy from actionbow.models.sequential import make_sequential_bow
lazy from actionbow.recordings.motion import Motion
lazy from actionbow.recordings.video import Video
lazy from actionbow.reporting.report import report
lazy from actionbow.segmentation.stream import StreamClassifier
lazy from actionbow.segmentation.timeline import timeline
lazy from actionbow.workflows.evaluate import evaluate
lazy from actionbow.workflows.predict import predict
lazy from actionbow.workflows.train import train

__all__ = [
    "ActionClassifier",
    "Dataset",
    "HistogramEncoder",
    "Motion",
    "StreamClassifier",
    "Video",
    "VladEncoder",
    "detect_interest_points",
    "evaluate",
    "explain",
    "load_dataset",
    "load_model",
    "make_bow",
    "make_feature",
    "make_sequential_bow",
    "predict",
    "read",
    "report",
    "save_model",
    "select_codebook_size",
    "sweep_codebooks",
    "timeline",
    "train",
    "use_scheduler",
]
