// Jupyter's server closes the connection on a message over 10 MB, so a file travels in chunks.
const CHUNK_BYTES = 4 * 2 ** 20;

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: model.get("accept") });
  const button = Object.assign(document.createElement("button"), { textContent: model.get("label") });
  input.hidden = true;
  button.className = "jupyter-button";
  button.style.width = "max-content";
  button.style.margin = "2px 8px 2px 2px";
  button.onclick = () => input.click();
  el.append(button, input);

  let file = null;
  let uploadId = "";
  input.onchange = () => {
    if (!input.files.length) return;
    file = input.files[0];
    uploadId = String(Math.random());
    model.send({ event: "start", id: uploadId, name: file.name, size: file.size });
    input.value = ""; // so that the same file can be chosen again
  };

  // The kernel requests each chunk in turn.
  async function sendChunk({ id, offset }) {
    if (id !== uploadId) return;
    try {
      const chunk = await file.slice(offset, offset + CHUNK_BYTES).arrayBuffer();
      model.send({ event: "chunk", id }, undefined, [chunk]);
    } catch (error) {
      model.send({ event: "error", id, message: error.message });
    }
  }
  model.on("msg:custom", sendChunk);
  return () => model.off("msg:custom", sendChunk);
}

export default { render };
