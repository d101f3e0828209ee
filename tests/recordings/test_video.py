import tracemalloc
import wave

import av
import numpy as np
import pytest
from builders import write_video

import actionbow as ab


def make_ramp(count=20, shape=(35, 51)):
    """Frame t has brightness 10·t, and a white square at the top left."""
    frames = np.broadcast_to(np.arange(count, dtype=np.uint8)[:, None, None] * 10, (count, *shape)).copy()
    frames[:, :8, :8] = 255
    return frames


def get_frame_numbers(frames):
    return [round(np.median(frame) / 10) for frame in frames]


@pytest.mark.parametrize(
    ("name", "codec"), [("a.AVI", "ffv1"), ("a.mp4", "libx264"), ("a.mov", "libx264"), ("a.webm", "libvpx-vp9")]
)
def test_containers_with_odd_sizes(tmp_path, name, codec):
    video = ab.read(write_video(tmp_path / name, make_ramp(), codec=codec, fps=25))
    assert (video.shape, len(video), video.fps, video.duration) == ((35, 51), 20, pytest.approx(25), pytest.approx(0.8))
    assert get_frame_numbers(video.frames()) == list(range(20))


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_a_rotated_phone_clip_comes_out_upright(tmp_path, degrees):
    stored = np.rot90(make_ramp(), -degrees // 90, axes=(1, 2))
    video = ab.read(write_video(tmp_path / "phone.mp4", stored, rotation=degrees))
    assert video.shape == (35, 51)
    assert next(video.frames())[:6, :6].min() > 200


def test_a_variable_rate_is_resampled_by_time(tmp_path):
    ticks = [0, 1, 2, 5, 8, 9]
    video = ab.read(write_video(tmp_path / "vfr.mp4", make_ramp(6), ticks=ticks))
    assert get_frame_numbers(video.frames(30)) == [0, 1, 2, 2, 3, 3, 3, 4, 4, 5]
    assert get_frame_numbers(ab.read(tmp_path / "vfr.mp4", fps=30).frames(30)) == list(range(6))


def test_a_header_that_misstates_the_length(tmp_path):
    path = write_video(tmp_path / "a.avi", make_ramp(), codec="ffv1")
    data = bytearray(path.read_bytes())
    for tag, offset in ((b"avih", 24), (b"strh", 40)):
        data[data.index(tag) + offset] = 200
    path.write_bytes(data)
    video = ab.read(path)
    assert (len(video), video.duration) == (20, pytest.approx(20 / 30))


@pytest.mark.parametrize(("name", "codec"), [("cut.mp4", "libx264"), ("cut.avi", "ffv1")])
def test_a_truncated_file_is_named(tmp_path, name, codec):
    noise = np.random.default_rng(0).integers(256, size=(20, 40, 40), dtype=np.uint8)
    path = write_video(tmp_path / name, noise, codec=codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ValueError, match=f"{name}: .*truncated"):
        len(ab.read(path))


def test_audio_and_text_are_rejected(tmp_path):
    with wave.open(str(tmp_path / "sound.mp4"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    with pytest.raises(ValueError, match=r"sound\.mp4: .*audio only"):
        ab.read(tmp_path / "sound.mp4")
    (tmp_path / "notes.avi").write_text("not a video")
    with pytest.raises(ValueError, match=r"notes\.avi: .*not a video"):
        ab.read(tmp_path / "notes.avi")


def test_decoding_holds_one_frame_at_a_time(tmp_path):
    video = ab.read(write_video(tmp_path / "long.mp4", np.zeros((300, 240, 320), np.uint8)))
    next(video.frames())
    tracemalloc.start()
    count = sum(1 for _ in video.frames())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < 20 * 240 * 320) == (300, True)


@pytest.mark.parametrize(("name", "codec"), [("a.avi", "ffv1"), ("a.mp4", "libx264"), ("a.webm", "libvpx-vp9")])
def test_an_interval_of_a_file(tmp_path, name, codec):
    video = ab.read(write_video(tmp_path / name, make_ramp(24), codec=codec, fps=4))
    assert get_frame_numbers(video.between(0.5, 1.5).frames()) == [2, 3, 4, 5]
    assert get_frame_numbers(video.between(4, 6).between(4.25, 5).frames()) == [17, 18, 19]
    assert video.between(4, 6).between(4.25, 5).start_time == pytest.approx(4.25)


@pytest.mark.parametrize(
    ("degrees", "hflip", "vflip"), [(0, True, False), (0, False, True), (90, True, False), (-90, True, False)]
)
def test_a_mirrored_clip_is_displayed_as_a_player_does(tmp_path, degrees, hflip, vflip):
    displayed = make_ramp(3, (36, 52))
    unflipped = displayed[:, :: -1 if vflip else 1, :: -1 if hflip else 1]
    stored = np.rot90(unflipped, -degrees // 90, axes=(1, 2))
    with av.open(tmp_path / "selfie.mp4", "w") as container:
        stream = container.add_stream("libx264", rate=30, height=stored.shape[1], width=stored.shape[2])
        stream.set_display_rotation(degrees, hflip=hflip, vflip=vflip)
        for grey in stored:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(grey), format="gray")))
        container.mux(stream.encode())
    np.testing.assert_allclose(next(ab.read(tmp_path / "selfie.mp4").frames())[:6, :6], 255, atol=40)
