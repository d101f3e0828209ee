"""An upload button without the 10 MB limit of ipywidgets' FileUpload."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import anywidget
import traitlets

MAX_UPLOAD_BYTES = 500 * 10**6


class ChunkedUpload(anywidget.AnyWidget):
    """A button that uploads one file in chunks. `value` becomes (name, bytes) when the file is complete.

    Parameters
    ----------
    label : str
    suffixes : sequence of str
        The suffixes that the file dialog offers.
    on_progress, on_error : function
        Each is called with a message.
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    label = traitlets.Unicode().tag(sync=True)
    accept = traitlets.Unicode().tag(sync=True)
    value = traitlets.Any()

    def __init__(
        self, label: str, suffixes: Sequence[str], on_progress: Callable[[str], None], on_error: Callable[[str], None]
    ) -> None:
        super().__init__(label=label, accept=",".join(suffixes))
        self._on_progress, self._on_error = on_progress, on_error
        self._header: Mapping[str, Any] = {}
        self._content = bytearray()
        self.on_msg(self.handle_message)

    def handle_message(self, _widget: object, message: Mapping[str, Any], buffers: Sequence[bytes]) -> None:
        """Handle a message from upload.js: the start of a file, a chunk or a read error."""
        if message["event"] == "start":
            self.value = None
            self._header, self._content = message, bytearray()
        elif message["id"] != self._header.get("id"):
            return  # a later upload has replaced this one
        name, size = self._header["name"], self._header["size"]
        if message["event"] == "error":
            self._on_error(f"{name}: the browser cannot read it ({message['message']})")
        elif size > MAX_UPLOAD_BYTES:
            self._on_error(
                f"{name}: has {size / 1e6:.0f} MB, and the limit of an upload is {MAX_UPLOAD_BYTES / 1e6:.0f} MB. "
                "Give its path in the notebook's parameters instead"
            )
        else:
            self._append_chunk(b"".join(buffers), name, size)

    def _append_chunk(self, chunk: bytes, name: str, size: int) -> None:
        self._content += chunk
        if len(self._content) < size:
            self._on_progress(f"Uploading {name}: {len(self._content) / size:.0%}")
            self.send({"id": self._header["id"], "offset": len(self._content)})
            return
        content, self._content = bytes(self._content), bytearray()
        self.value = (name, content)
